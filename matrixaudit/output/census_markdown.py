"""The census as Markdown. Each section comes without a heading or a final newline."""

from collections.abc import Iterable, Iterator, Sequence

from matrixaudit.audit.census import CensusReport
from matrixaudit.census.model import ClaimEntry, Schedule, SuiteEntry, SuiteRun
from matrixaudit.output.census_grid import (
    Row,
    frequency,
    grid_of,
    next_run,
    remarks,
    routes_of,
    total,
)
from matrixaudit.output.census_limits import Bar, Chart, charts_of
from matrixaudit.output.markdown import code, prose, text
from matrixaudit.output.terminal import unstyled, what_was_audited

_MAX_LISTED = 8


def render(report: CensusReport) -> str:
    census = report.census
    blocks = ["# Census", f"**{total(census.suites, 'suite')}.**"]
    if census.suites:
        blocks.append(suites(census.suites))
    if census.schedules:
        blocks += ["## Schedules", schedules(census.schedules)]
    if census.claims:
        blocks += ["## Claims", claims(census.claims)]
    if runs := list(_runs(census.suites)):
        header = ["Job", "Events", "Machines", "Trace", "Suites"]
        blocks += ["## Runs", table(header, runs)]
    if limits := [_limit(chart, bar) for chart in charts_of(census.limits) for bar in chart.bars]:
        header = ["Job", "Level", "What", "Limit", "Problem", "Where"]
        blocks += ["## Time limits", table(header, limits)]
    if report.unresolved:
        gaps = (
            f"- {code(f'{file}:{line}')}: {prose(why)}" for file, line, why in report.unresolved
        )
        blocks += ["## Unresolved", "\n".join(gaps)]
    blocks.append(text(unstyled(" ".join(what_was_audited(report.target)))))
    return "\n\n".join(blocks) + "\n"


def suites(entries: Sequence[SuiteEntry]) -> str:
    """The suite × environment grid, gaps first, with its legend."""
    grid = grid_of(entries)
    names = [text(str(environment)) for environment in grid.environments]
    header = ["Status", "Suite", "Kind", "When", "Gating", *names, "Notes"]
    legend = ", ".join(f"{text(mark.symbol)} {mark.meaning}" for mark in grid.marks)
    return f"{table(header, map(_suite, grid.rows))}\n\n{legend}".rstrip()


def schedules(entries: Sequence[Schedule]) -> str:
    header = ["Cron", "Meaning", "Time zone", "Next", "How often", "Jobs", "Suites", "Where"]
    return table(header, map(_schedule, entries))


def claims(entries: Sequence[ClaimEntry]) -> str:
    return table(["Status", "Claim", "Description", "Suites", "Gaps"], map(_claim, entries))


def table(header: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    """The cells are Markdown already."""
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _suite(row: Row) -> Iterator[str]:
    suite = row.suite
    yield from (_status(suite.status), _names([suite.id]), text(suite.kind), suite.when)
    yield "yes" if suite.gating else "no"
    yield from (text(cell.mark.symbol) for cell in row.cells)
    notes = [prose(remark, in_table=True) for remark in remarks(suite, is_under_heading=False)]
    if suite.status == "partial" and suite.unreached:
        notes.append(f"unreached: {_names(suite.unreached)}")
    yield "; ".join(notes)


def _runs(entries: Sequence[SuiteEntry]) -> Iterator[list[str]]:
    """One row for each command, with the suites that it runs alike."""
    found: dict[tuple[SuiteRun, ...], list[str]] = {}
    for suite in entries:
        found.setdefault(suite.runs, []).append(suite.id)
    rows: dict[tuple[str, ...], list[str]] = {}
    for runs, ids in found.items():
        for route in routes_of(runs):
            events = sorted({run.event for leg in route.legs.values() for run in leg})
            machines = list(dict.fromkeys(machine for _, machine in route.legs if machine))
            trace = " > ".join(_names([str(place)]) for place in route.trace)
            row = _names([route.job]), _names(events), _names(machines), trace
            rows.setdefault(row, []).extend(ids)
    return ([*row, _names(ids)] for row, ids in rows.items())


def _limit(chart: Chart, bar: Bar) -> Iterator[str]:
    yield from (_names([chart.job]), bar.level, _names([bar.label]), bar.duration)
    yield from (bar.excess and f"**{bar.excess}**", _names([str(bar.location)]))


def _schedule(schedule: Schedule) -> Iterator[str]:
    yield from (_names([schedule.cron]), text(schedule.description), text(schedule.timezone))
    yield from (next_run(schedule), frequency(schedule))
    yield from (_names(schedule.jobs) or "**none**", _names(schedule.suites))
    yield _names([str(schedule.location)])


def _claim(claim: ClaimEntry) -> Iterator[str]:
    yield from (_status(claim.status), _names([claim.id]), text(claim.description or ""))
    yield _names(claim.suites)
    yield "; ".join(prose(gap, in_table=True) for gap in claim.gaps)


def _status(status: str) -> str:
    return status if status == "covered" else f"**{status}**"


def _names(names: Sequence[str]) -> str:
    shown = ", ".join(code(name, in_table=True) for name in names[:_MAX_LISTED])
    return shown + f", and {len(names) - _MAX_LISTED:,} more" * (len(names) > _MAX_LISTED)
