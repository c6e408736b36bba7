"""The findings of `check`, for a terminal."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from matrixaudit.audit import Report
from matrixaudit.findings import Finding, Severity
from matrixaudit.output.terminal import (
    counted,
    plain,
    protection_source,
    styled,
    unresolved_lines,
    what_was_audited,
)

_STYLES = {Severity.BLOCK: "red", Severity.WARN: "yellow", Severity.NOTE: "blue"}
_NOUNS = {Severity.BLOCK: "block", Severity.WARN: "warning", Severity.NOTE: "note"}
_MAX_SOURCE_WIDTH = 140


def report(result: Report, *, shows_notes: bool = False, replay_with: Sequence[str] = ()) -> str:
    """`replay_with` are the arguments that make `simulate` look at the same tree."""
    lines = []
    for finding in result.findings:
        if shows_notes or finding.severity is not Severity.NOTE:
            lines += [*_finding(finding, result, replay_with), ""]
    if shows_notes and result.unresolved:
        lines += [*unresolved_lines(result.unresolved), ""]
    return "\n".join([*lines, *_summary(result, shows_notes=shows_notes), ""])


def _finding(finding: Finding, result: Report, replay_with: Sequence[str]) -> Iterator[str]:
    file, line, column = finding.location
    style, margin = _STYLES[finding.severity], " " * len(str(line))
    heading = styled(f"{finding.severity}[{finding.rule}]", style)
    yield f"{heading}: {styled(plain(finding.message), 'bold')}"
    yield f"{margin}{styled('-->', 'blue')} {plain(file)}:{line}:{column}"
    source = (result.read(file) or "").split("\n")[line - 1 : line]
    if source and source[0].strip():
        text, start, width = _excerpt(source[0], column)
        bar = styled("|", "blue")
        yield f"{margin} {bar}"
        yield f"{styled(str(line), 'blue')} {bar} {text}"
        pointer = f"{'^' * width} {plain(finding.label)}".rstrip()
        yield f"{margin} {bar} {' ' * start}{styled(pointer, style)}"
    for heading, text in _details(finding, replay_with):
        yield f"{margin} {styled('=', 'blue')} {styled(heading, 'bold')}: {plain(text)}"


def _excerpt(source: str, column: int) -> tuple[str, int, int]:
    """The line to show, and the start and width of its underline."""
    source = source.replace("\t", " ").rstrip()
    start = max(min(column, len(source)) - 1, len(source) - len(source.lstrip()))
    before, rest = plain(source[:start]), plain(source[start:])
    if len(before) > _MAX_SOURCE_WIDTH // 2:
        before = "…" + before[-_MAX_SOURCE_WIDTH // 4 :]
    if len(before + rest) > _MAX_SOURCE_WIDTH:
        rest = rest[: _MAX_SOURCE_WIDTH - len(before) - 1] + "…"
    return before + rest, len(before), len(re.split(r"\s+#\s", rest)[0])


def _details(finding: Finding, replay_with: Sequence[str]) -> Iterator[tuple[str, str]]:
    if finding.witness:
        yield "when", finding.witness.summary
    if len(finding.trace) > 1:
        yield "chain", " → ".join(map(str, finding.trace))
    yield from finding.details
    yield "help", finding.help
    if finding.witness:
        yield "replay", shlex.join(["matrixaudit", "simulate", *replay_with, *finding.witness.args])


def _summary(result: Report, *, shows_notes: bool) -> Iterator[str]:
    yield from what_was_audited(result.target)
    if result.target.protection_source is not None:
        statuses = Counter(context.status for context in result.contexts)
        tally = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
        required = counted(len(result.contexts), "required context")
        yield f"{required} {protection_source(result.target)}{': ' * bool(tally)}{tally}."
    severities = Counter(finding.severity for finding in result.findings)
    parts = [
        styled(counted(severities[each], _NOUNS[each]), _STYLES[each] if severities[each] else "")
        for each in Severity
    ]
    parts += [f"{len(result.unresolved):,} unresolved"] * bool(result.unresolved)
    is_hiding = not shows_notes and (severities[Severity.NOTE] or result.unresolved)
    yield ", ".join(parts) + (" (--show note lists them all)." if is_hiding else ".")
