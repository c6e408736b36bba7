"""The census as one page. `census_parts.html` has its sections as macros, for other pages too."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from matrixaudit.audit.census import CensusReport
from matrixaudit.census.model import Census, SuiteRun
from matrixaudit.output import census_grid, page
from matrixaudit.output.census_grid import STATUSES, Mark, grid_of, mark_of, routes_of
from matrixaudit.output.census_limits import charts_of

STYLES, SCRIPTS = ("census.css",), ("census.js",)
_WHEN = {
    "every-pr": "Every PR",
    "some-prs": "Some PRs",
    "merge-queue": "Merge queue",
    "post-merge": "After merge",
    "scheduled": "Scheduled",
    "manual": "By hand",
    "never": "Never",
    "unknown": "Unknown",
}
_SHORT_EVENTS = {
    "pull_request": "PR",
    "pull_request_target": "PR",
    "merge_group": "queue",
    "push": "push",
    "schedule": "cron",
}


def render(report: CensusReport) -> str:
    return page.render(
        "census.html",
        report.target,
        styles=STYLES,
        scripts=SCRIPTS,
        unresolved=report.unresolved,
        **values(report.census),
    )


def values(census: Census) -> dict[str, Any]:
    """What the macros read. Import them `with context`."""
    counts = Counter(suite.status for suite in census.suites)
    return {
        "census": census,
        "grid": grid_of(census.suites),
        "charts": charts_of(census.limits),
        "counts": {status: counts[status] for status in STATUSES},
        "when_words": _WHEN,
        "words": census_grid,
        "routes": routes_of,
        "triggers": _triggers,
    }


def _triggers(runs: Iterable[SuiteRun]) -> str:
    """What fits in a cell: `PR, push`, or `PR +3` for the earliest and how many more."""
    events = {run.event for run in runs if mark_of(run) is not Mark.MANUAL}
    words = [word for event, word in _SHORT_EVENTS.items() if event in events]
    words += ["other"] * bool(events - _SHORT_EVENTS.keys())
    words = list(dict.fromkeys(words)) or ["by hand"]
    return ", ".join(words) if len(words) <= 2 else f"{words[0]} +{len(words) - 1}"
