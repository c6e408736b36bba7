"""A report's content, apart from its format."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from matrixaudit.census.model import ClaimEntry
from matrixaudit.findings import Finding, Location

Tone = Literal["block", "warn", "note", "unknown", "ok"]
MAX_NAMES = 4


class Code(NamedTuple):
    text: str


class Link(NamedTuple):
    text: str
    url: str


class Badge(NamedTuple):
    text: str
    tone: Tone


Span = str | Code | Link | Badge | Location
"""A string is prose: what it has between backticks is shown as code."""
Line = list[Span]


class Paragraph(NamedTuple):
    line: Line


class Bullets(NamedTuple):
    items: Sequence[Line]


class Table(NamedTuple):
    header: Sequence[str]
    items: Sequence[Sequence[Line]]


class Findings(NamedTuple):
    items: Sequence[Finding]


class Claims(NamedTuple):
    items: Sequence[ClaimEntry]


class Folded(NamedTuple):
    summary: str
    """Our own words only."""
    block: Bullets | Table


Block = Paragraph | Bullets | Table | Findings | Claims | Folded


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]


def sentence(*spans: Span) -> Paragraph:
    return Paragraph(list(spans))


def names(items: Sequence[str]) -> Line:
    line: Line = [span for name in items[:MAX_NAMES] for span in (", ", Code(name))]
    return line[1:] + [f", and {len(items) - MAX_NAMES:,} more"] * (len(items) > MAX_NAMES)
