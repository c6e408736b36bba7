"""The findings of `check`, for a terminal."""

import re
import textwrap
from collections.abc import Iterator

from matrixaudit.documents import parse_yaml
from matrixaudit.errors import AuditError
from matrixaudit.findings import Finding
from matrixaudit.output.terminal import plain, styled, unresolved_lines
from matrixaudit.output.view import STYLES, View, details, excuse

_MAX_SOURCE_WIDTH = 140
_MIN_WIDTH = 60


def report(view: View, width: int | None = None) -> str:
    """Prose is wrapped only if there is a `width`, so that a pipe gets whole lines to search."""
    width = width and max(width, _MIN_WIDTH)
    blocks = [list(_finding(finding, view, width)) for finding in view.findings]
    blocks += ([_line("waived", w.finding), f"  = reason: {plain(excuse(w))}"] for w in view.waived)
    if "existing" in view.shows:
        blocks.append([_line("fixed", finding) for finding in view.report.fixed])
    if "note" in view.shows:
        blocks.append(list(unresolved_lines(view.report.unresolved)))
    blocks.append([*view.scope(), *view.tally()])
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _line(fate: str, finding: Finding) -> str:
    heading = styled(f"{fate}[{plain(finding.rule)}]", "dim")
    return f"{heading}: {plain(f'{finding.location}: {finding.message}')}"


def _finding(finding: Finding, view: View, width: int | None) -> Iterator[str]:
    file, line, column = finding.location
    style, margin = STYLES[finding.severity], " " * len(str(line))
    heading = styled(f"{finding.severity}[{finding.rule}]", style)
    age = styled(" (existing)", "dim") * (finding.state == "existing")
    yield f"{heading}: {styled(plain(finding.message), 'bold')}{age}"
    yield f"{margin}{styled('-->', 'blue')} {plain(file)}:{line}:{column}"
    source = (view.report.read(file) or "").split("\n")[line - 1 : line]
    is_about_file = (line, column, finding.label) == (1, 1, "")
    if source and source[0].strip() and not is_about_file:
        room = min(width or _MAX_SOURCE_WIDTH, _MAX_SOURCE_WIDTH) - len(margin) - 3
        text, *pointers = _excerpt(source[0], column, plain(finding.label), room)
        bar = styled("|", "blue")
        yield f"{margin} {bar}"
        yield f"{styled(str(line), 'blue')} {bar} {text}"
        yield from (f"{margin} {bar} {styled(pointer, style)}" for pointer in pointers)
    for heading, text in details(finding):
        yield from _detail(margin, heading, text, width)
    if finding.witness:  # on one line, to be copied
        yield from _detail(margin, "replay", view.replay.command(finding), None)


def _excerpt(source: str, column: int, label: str, room: int) -> list[str]:
    """The line of source, and the lines that point at it."""
    source = source.replace("\t", " ").rstrip()
    start = max(min(column, len(source)) - 1, len(source) - len(source.lstrip()))
    before, rest = plain(source[:start]), plain(source[start:])
    if len(before) > room // 2:
        before = "…" + before[-room // 4 :]
    if len(before + rest) > room:
        rest = rest[: room - len(before) - 1] + "…"
    indent, underline = " " * len(before), "^" * min(len(rest), len(plain(_marked(source, start))))
    pointer = f"{indent}{underline} {label}".rstrip()
    return [
        before + rest,
        *([pointer] if len(pointer) <= room else [indent + underline, indent + label]),
    ]


def _marked(source: str, start: int) -> str:
    """One item or entry of a list or mapping in brackets, else all that is left but a comment."""
    try:
        nodes = [parse_yaml(source, "")]
    except AuditError:  # it is no YAML, or not on its own
        nodes = []
    for node in nodes:
        members = node.value if isinstance(node.value, list) else list(node.mapping.values())
        for each in members if node.style == "flow" else ():
            if (0, start) in (each.start, (each.key or each).start):
                return source[start : each.end[1]]
        nodes += members
    return re.split(r"\s#\s", source[start:])[0].rstrip()


def _detail(margin: str, heading: str, text: str, width: int | None) -> Iterator[str]:
    indent = " " * len(f"{margin} = {heading}: ")
    lines = [plain(text)]
    if width:
        room = width - len(indent)
        wrapped = textwrap.wrap(lines[0], room, break_long_words=False, break_on_hyphens=False)
        lines = wrapped or lines
    yield f"{margin} {styled('=', 'blue')} {styled(heading, 'bold')}: {lines[0]}"
    yield from (indent + plain(line) for line in lines[1:])
