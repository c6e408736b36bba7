"""The way out for changed files: a patch, or the work tree."""

import difflib
import io
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from matrixaudit.audit.storing import replace_file
from matrixaudit.errors import AuditError


class Change(NamedTuple):
    """Both texts are a file's bytes, decoded as UTF-8 with `surrogateescape`."""

    file: str
    before: str
    after: str


def patch_lines(change: Change) -> Iterator[str]:
    """A unified diff, with paths from the root."""
    before, after = (io.StringIO(text, newline="\n").readlines() for text in change[1:])
    names = (_quoted(f"{side}/{change.file}") for side in "ab")
    for line in difflib.unified_diff(before, after, next(names), next(names)):
        yield from (
            [line] if line.endswith("\n") else [f"{line}\n", "\\ No newline at end of file\n"]
        )


def rewrite(root: Path, change: Change) -> None:
    """Replaces the file in one step, with its mode. Raises `AuditError`."""
    path = _direct(root, change.file)
    try:
        if path.read_bytes() != _encoded(change.before):
            raise AuditError(f"{change.file} changed during the audit; run the command again")
        replace_file(path, _encoded(change.after))
    except OSError as error:
        raise AuditError(f"cannot write {change.file}: {error.strerror}") from None


def create(root: Path, file: str, text: str) -> bool:
    """False, with nothing written, if the file exists. Raises `AuditError`."""
    if os.path.lexists(root / file):
        return False
    try:
        with _direct(root, file).open("xb") as stream:
            stream.write(_encoded(text))
    except OSError as error:
        raise AuditError(f"cannot write {file}: {error.strerror}") from None
    return True


def _direct(root: Path, file: str) -> Path:
    path = root.resolve() / file
    if path.resolve() != path:
        raise AuditError(f"{file} is reached through a symbolic link, so it is not written")
    return path


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _quoted(name: str) -> str:
    """As git quotes a name that holds a space or a control character."""
    escaped = re.sub(r'[\x00-\x20"\\\x7f]', lambda found: f"\\{ord(found[0]):03o}", name)
    return name if escaped == name else f'"{escaped}"'
