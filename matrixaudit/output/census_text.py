"""The census for a terminal, within 100 columns. What is too long is wrapped, never cut."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len, chop_cells

from matrixaudit.audit.census import CensusReport
from matrixaudit.census.model import ClaimEntry, Schedule
from matrixaudit.output.census_grid import (
    Grid,
    Mark,
    Row,
    frequency,
    grid_of,
    next_run,
    remarks,
    total,
)
from matrixaudit.output.terminal import plain, styled, unstyled, what_was_audited
from matrixaudit.rules.wording import listed

WIDTH = 100
_STYLES = {"missing": "red", "partial": "yellow", "unknown": "blue", "covered": "green"}
_STATUS_WIDTH = 7
_MARGIN = 2 + _STATUS_WIDTH + 2
_MAX_KIND_WIDTH = 10
_MAX_LISTED = 8


def render(report: CensusReport) -> str:
    census = report.census
    lines = [*_grid(grid_of(census.suites))] if census.suites else []
    lines += [styled(total(census.suites, "suite") + ".", "bold"), ""]
    if census.schedules:
        lines += [styled("Schedules", "bold"), *_each(map(_schedule, census.schedules)), ""]
    if census.claims:
        lines += [styled("Claims", "bold"), *_each(map(_claim, census.claims)), ""]
    for line in what_was_audited(report.target):
        lines += [line] if cell_len(unstyled(line)) <= WIDTH else _wrapped(unstyled(line), 0)
    if report.unresolved:
        lines.append(f"{len(report.unresolved):,} unresolved (--format json lists them).")
    return "\n".join([*lines, ""])


def _grid(grid: Grid) -> Iterator[str]:
    suites = [row.suite for row in grid.rows]
    widths = [
        min(_MAX_KIND_WIDTH, max(len("kind"), *(cell_len(plain(each.kind)) for each in suites))),
        max(len("when*"), *(len(each.when) + each.gating for each in suites)),
        *(max(map(len, environment)) for environment in grid.environments),
    ]
    room = WIDTH - _MARGIN - sum(width + 2 for width in widths)
    widths.insert(0, min(room, max(len("suite"), *(cell_len(plain(each.id)) for each in suites))))
    for header in (
        ("suite", "kind", "when", *(each.os for each in grid.environments)),
        ("", "", "", *(each.arch for each in grid.environments)),
    ):
        if any(header):
            yield styled(" " * _MARGIN + _aligned(header, widths), "dim")
    for heading, rows in grid.sections:
        yield from _wrapped(heading, 0, "bold")
        yield from _each(_row(row, widths) for row in rows)
    yield ""
    legend = [f"{mark.symbol} {mark.meaning}" for mark in grid.marks]
    legend += ["* its failure always blocks a merge"] * any(each.gating for each in suites)
    # No-break spaces keep each entry on one line.
    for line in _wrapped("   ".join(entry.replace(" ", "\xa0") for entry in legend), 0, "dim"):
        yield line.replace("\xa0", " ")


def _row(row: Row, widths: Sequence[int]) -> Iterator[str]:
    suite = row.suite
    start = f"  {styled(suite.status, _STYLES[suite.status])}  "
    name = plain(suite.id)
    if cell_len(name) > widths[0]:
        yield from _beside(start, suite.id)
        start, name = " " * _MARGIN, ""
    kind = chop_cells(plain(suite.kind), _MAX_KIND_WIDTH)[0]
    marks = (styled(c.mark.symbol, "dim" if c.mark is Mark.NONE else "") for c in row.cells)
    yield start + _aligned((name, kind, suite.when + "*" * suite.gating, *marks), widths)
    notes = list(remarks(suite))
    if suite.status == "partial" and suite.unreached:
        notes.append(f"unreached: {listed(suite.unreached, _MAX_LISTED)}")
    yield from _each(_wrapped(note, _MARGIN + 2, "dim") for note in notes)


def _schedule(schedule: Schedule) -> Iterator[str]:
    yield from _wrapped(f"{schedule.cron}  {schedule.location}", 2)
    yield from _wrapped(f"{schedule.description} ({schedule.timezone})", 4)
    yield from _wrapped(f"next: {next_run(schedule)}; {frequency(schedule)}", 4, "dim")
    jobs = listed(schedule.jobs, _MAX_LISTED)
    yield from _wrapped(f"jobs: {jobs or 'none'}", 4, "dim" if jobs else "yellow")
    if schedule.suites:
        yield from _wrapped(f"suites: {listed(schedule.suites, _MAX_LISTED)}", 4, "dim")


def _claim(claim: ClaimEntry) -> Iterator[str]:
    start = f"  {styled(claim.status, _STYLES[claim.status])}  "
    yield from _beside(start, ": ".join(filter(None, (claim.id, claim.description))))
    suites = [f"suites: {listed(claim.suites, _MAX_LISTED)}"] * bool(claim.suites)
    yield from _each(_wrapped(note, _MARGIN + 2, "dim") for note in (*suites, *claim.gaps))


def _aligned(cells: Iterable[str], widths: Sequence[int]) -> str:
    pairs = zip(cells, widths, strict=True)
    return "  ".join(cell + " " * (w - cell_len(unstyled(cell))) for cell, w in pairs).rstrip()


def _beside(start: str, text: str) -> list[str]:
    """`text` after a status, which fills the margin."""
    first, *rest = _wrapped(text, _MARGIN) or [""]
    return [start + first[_MARGIN:], *rest]


def _wrapped(text: str, indent: int, style: str = "") -> list[str]:
    width = WIDTH - indent - 1  # `plain` may add a character to what now starts a line
    lines = textwrap.wrap(plain(text), width, break_on_hyphens=False)
    parts = (part for line in lines for part in chop_cells(line, width))
    return [" " * indent + styled(plain(part), style) for part in parts]


def _each(groups: Iterable[Iterable[str]]) -> Iterator[str]:
    return (line for group in groups for line in group)
