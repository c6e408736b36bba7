"""A report as Markdown, whole or cut down to a size."""

from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import quote

from matrixaudit.errors import AuditError
from matrixaudit.findings import Location
from matrixaudit.output import census_markdown, markdown
from matrixaudit.publish.markup import Links, folded
from matrixaudit.publish.posts import MAX_BYTES
from matrixaudit.publish.weekly import blocks, footer
from matrixaudit.publish.weekly.document import Document
from matrixaudit.publish.weekly.sections import Content

_ITEM_CAPS = (100, 50, 25, 10, 5, 2, 0)
_CUT = "This report was shortened to fit. `--output` and `--html` give all of it."


def render(content: Content, around: Document, links: Links, fits: Callable[[str], bool]) -> str:
    """The whole text. Lists give way until it fits; the state and what people wrote never do."""
    for is_brief in (False, True):
        stored = footer.encode(content.state, brief=is_brief)
        for cap in (None, *_ITEM_CAPS):
            text = around.holding(_Writer(links, cap).report(content), stored)
            if fits(text):
                return text
    raise AuditError(
        f"the report's state and the text around it exceed the {MAX_BYTES:,} bytes of an issue,"
        " so nothing was changed; shorten that text, or use --output"
    )


class _Writer(NamedTuple):
    links: Links
    cap: int | None
    """The most items in one list. With a cap, the census is left out too."""

    def report(self, content: Content) -> str:
        parts = [f"# {content.title}", self._line(content.stamp)]
        parts.append("\n".join(f"- {self._line(line)}" for line in content.headlines))
        for section in content.sections:
            parts += [f"## {section.title}", *map(self._block, section.blocks)]
        parts += _census(content) if self.cap is None else [_CUT]
        return "\n\n".join(parts) + "\n"

    def _block(self, block: blocks.Block) -> str:
        if isinstance(block, blocks.Paragraph):
            return self._line(block.line)
        if isinstance(block, blocks.Folded):
            return folded(block.summary, self._block(block.block))
        match block:
            case blocks.Table(header, rows):
                cells = ((self._line(c, in_table=True) for c in row) for row in rows[: self.cap])
                text = census_markdown.table(header, cells)
            case blocks.Bullets(lines):
                text = "\n".join(f"- {self._line(line)}" for line in lines[: self.cap])
            case blocks.Findings(findings):
                text = "\n".join(map(self.links.finding, findings[: self.cap]))
            case blocks.Claims(claims):
                text = census_markdown.claims(claims[: self.cap])
        left_out = len(block.items) - len(block.items[: self.cap])
        return text + f"\n\nNot shown: {left_out:,} more." * bool(left_out)

    def _line(self, line: blocks.Line, *, in_table: bool = False) -> str:
        return "".join(self._span(span, in_table) for span in line).strip(" ")

    def _span(self, span: blocks.Span, in_table: bool) -> str:
        match span:
            case blocks.Code(text):
                return markdown.code(text, in_table=in_table)
            case blocks.Link(text, url):
                return f"[{markdown.text(text)}]({quote(url, safe=':/', errors='replace')})"
            case blocks.Badge(text, tone):
                return f"**{text}**" if tone in ("block", "warn", "unknown") else text
            case Location():
                place = self.links.place(span)
                return place.replace("|", r"\|") if in_table else place
            case str():
                words = markdown.prose(span, in_table=in_table)
                return (
                    " " * span.startswith(" ") + words + " " * (span.endswith(" ") and bool(words))
                )


def _census(content: Content) -> Iterator[str]:
    census = content.audit.census
    if census.suites or census.schedules:
        yield "## Census"
    if census.suites:
        yield folded("Every suite", census_markdown.suites(census.suites))
    if census.schedules:
        yield folded("Every schedule", census_markdown.schedules(census.schedules))
