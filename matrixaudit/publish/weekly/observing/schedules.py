"""Whether each workflow that has a schedule still fires."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from matrixaudit.census.schedules import crons_of
from matrixaudit.census.schedules_calendar import next_time
from matrixaudit.github.replies import Run
from matrixaudit.publish.weekly.auditing import Audit
from matrixaudit.publish.weekly.observing.reader import Reader
from matrixaudit.workflows import Workflow

_GRACE = timedelta(hours=36)
"""GitHub delays runs and drops some. With this, a nightly one must be missed twice."""


class Firing(NamedTuple):
    workflow: str
    status: Literal["disabled", "stopped", "unlisted", "unseen", "unread", "firing"]
    runs: list[Run] | None = None
    """The scheduled ones, newest first. None if they were not read."""
    state: str = ""
    """GitHub's word for the workflow."""
    due: datetime | None = None
    """The first time after its last run at which it should have fired."""


def firings(audit: Audit, reader: Reader) -> Iterator[Firing]:
    for workflow in audit.catalog.workflows.values():
        if crons_of(workflow):
            yield _firing(workflow, reader, audit.now)


def _firing(workflow: Workflow, reader: Reader, now: datetime) -> Firing:
    if reader.workflows is None:
        return Firing(workflow.file, "unread")
    listed = reader.workflows.get(workflow.file)
    if listed is None:
        return Firing(workflow.file, "unlisted", [])
    runs = reader.scheduled_runs(listed)
    if listed.state != "active":
        return Firing(workflow.file, "disabled", runs, listed.state)
    if not runs:
        return Firing(workflow.file, "unread" if runs is None else "unseen", runs)
    times = (next_time(cron, runs[0].created_at) for cron in crons_of(workflow))
    due = min(filter(None, times), default=None)
    has_stopped = due is None or now - due > _GRACE
    return Firing(workflow.file, "stopped" if has_stopped else "firing", runs, due=due)
