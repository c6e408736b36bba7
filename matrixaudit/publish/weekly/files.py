"""A report's place on disk. Bytes that are not UTF-8 come back out as they went in."""

import os
from pathlib import Path

from matrixaudit.audit.storing import replace_file
from matrixaudit.errors import AuditError, SourceError


def read(path: Path) -> str:
    """Empty if there is no such file. Raises `AuditError`."""
    try:
        content = _ordinary(path).read_bytes()
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise AuditError(f"cannot read {path}: {error.strerror}") from None
    if b"\0" in content:
        raise SourceError("this is UTF-16 or no text at all; save it as UTF-8", str(path))
    return content.decode(errors="surrogateescape")


def write(path: Path, text: str) -> None:
    """All of it or nothing, keeping the file's mode and any link to it. Raises `AuditError`."""
    try:
        target = _ordinary(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        replace_file(target, text.encode(errors="surrogateescape"))
    except OSError as error:
        raise AuditError(f"cannot write {path}: {error.strerror}") from None


def _ordinary(path: Path) -> Path:
    if os.path.lexists(path) and not path.is_file():
        raise AuditError(f"{path} is not an ordinary file")
    return path.resolve()
