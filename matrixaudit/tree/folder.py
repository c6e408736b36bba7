"""The files of a work tree."""

import os
from collections.abc import Iterator
from pathlib import Path
from stat import S_ISREG

from matrixaudit.tree import git
from matrixaudit.tree.base import MAX_FILE_BYTES, Tree, parent

_NEVER_TRACKED = {".git", ".venv", ".tox", "node_modules", "__pycache__"}


class FolderTree(Tree):
    """What git tracks or would add below `root`; outside git, every file."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._unlinked: dict[str, bool] = {}
        super().__init__(_listed_by_git(self.root) or _walk(self.root))

    def locate(self, path: str) -> Path | None:
        """Where `path` really is, or None if a link or `..` leads out of the tree.

        Ignored files and git's own folder are outside it too: they hold tokens.
        """
        target = Path(os.path.realpath(self.root / path))
        if not target.is_relative_to(self.root):
            return None
        is_direct = target == self.root / path
        return (
            target if is_direct or self.is_file(target.relative_to(self.root).as_posix()) else None
        )

    def read_bytes(self, path: str) -> bytes | None:
        plain = self.root / path
        try:
            is_plain = self._is_unlinked(parent(path)) and not plain.is_symlink()
            target = plain if is_plain else self.locate(path)
            if target and S_ISREG((found := target.stat()).st_mode):
                return target.read_bytes() if found.st_size <= MAX_FILE_BYTES else None
        except OSError:
            pass
        return None

    def _is_unlinked(self, folder: str) -> bool:
        if folder not in self._unlinked:
            self._unlinked[folder] = self.locate(folder) == self.root / folder
        return self._unlinked[folder]


def _listed_by_git(root: Path) -> set[str]:
    listing = git.ask(root, "ls-files", "-z", "-t", "-c", "-o", "-d", "--exclude-standard") or ""
    entries = listing.split("\0")[:-1]
    deleted = {entry[2:] for entry in entries if entry[0] == "R"}
    return {entry[2:] for entry in entries if entry[-1] != "/"} - deleted


def _walk(root: Path) -> Iterator[str]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name not in _NEVER_TRACKED]
        prefix = Path(folder).relative_to(root).as_posix()
        files = (name for name in names if name not in _NEVER_TRACKED)
        yield from (name if prefix == "." else f"{prefix}/{name}" for name in files)
