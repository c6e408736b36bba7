"""Our own file, in which `contexts --save` keeps a list for use without the network."""

import json
import os
import shutil
from pathlib import Path

from matrixaudit.documents import Node
from matrixaudit.errors import AuditError
from matrixaudit.protection.model import Branch, Protection
from matrixaudit.protection.reading import at, read_list

FORMAT = "matrixaudit-protection"
VERSION = 1


def read(document: Node, branch: Branch) -> list[Protection]:
    version = document.get("version") or document
    if version.value != VERSION:
        raise version.error(f"only version {VERSION} of this file can be read; upgrade matrixaudit")
    if not isinstance(at(document, "contexts").value, list):
        raise document.error("the list of 'contexts' is missing; save the file again")
    notices = other_branch_notices(at(document, "branch"), branch)
    queue = at(document, "merge_queue").value is True
    return [read_list(at(document, "contexts"))._replace(merge_queue=queue, notices=notices)]


def other_branch_notices(name: Node, branch: Branch) -> tuple[str, ...]:
    if name.text in ("", branch.name):
        return ()
    return (f"{name.file} describes the branch {name.text!r}, not {branch.name!r}",)


def save_protection(protection: Protection, branch: str, path: Path) -> None:
    """Writes the whole file or nothing, and replaces only a file that was saved this way."""
    document = {
        "format": FORMAT,
        "version": VERSION,
        "branch": branch,
        "merge_queue": protection.merge_queue,
        "contexts": [{"name": each.name, "app_id": each.app_id} for each in protection.contexts],
    }
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and not (target.is_file() and _is_ours_or_empty(target)):
            raise AuditError(f"{path} exists and is not a saved list; remove it or choose another")
        _replace(target, json.dumps(document, indent=2, ensure_ascii=False) + "\n")
    except OSError as error:
        raise AuditError(f"cannot write {path}: {error.strerror}") from None


def _is_ours_or_empty(path: Path) -> bool:
    content = path.read_bytes()
    return not content or f'"{FORMAT}"'.encode() in content


def _replace(target: Path, text: str) -> None:
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
    try:
        with draft.open("x", encoding="utf-8", errors="backslashreplace", newline="\n") as stream:
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
