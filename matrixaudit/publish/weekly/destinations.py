"""Where a report is kept. Each is read again just before it is written, to keep a late edit."""

from pathlib import Path
from typing import Protocol

from matrixaudit.publish.weekly import files
from matrixaudit.publish.weekly.document import Document, parse


class Destination(Protocol):
    max_characters: int | None

    def read(self) -> Document: ...

    def write(self, text: str, *, has_news: bool) -> str:
        """Replaces what was last read, and returns what came of it in words."""


class MarkdownFile:
    max_characters: int | None = None

    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self) -> Document:
        return parse(files.read(self._path), str(self._path))

    def write(self, text: str, *, has_news: bool) -> str:
        files.write(self._path, text)
        return f"Wrote {self._path}."
