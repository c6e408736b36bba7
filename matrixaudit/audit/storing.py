"""Writes a file so that a crash leaves the old one or the new one, never a part."""

import shutil
import tempfile
from pathlib import Path


def replace_file(path: Path, content: bytes) -> None:
    """An existing file keeps its mode. Raises `OSError`."""
    with tempfile.TemporaryDirectory(prefix=".matrixaudit-", dir=path.parent) as folder:
        written = Path(folder, "new")
        written.write_bytes(content)
        if path.exists():
            shutil.copymode(path, written)
        written.replace(path)
