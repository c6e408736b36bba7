"""When, and how often, some commands run."""

from collections.abc import Iterable, Sequence

from matrixaudit.census.model import When
from matrixaudit.census.schedules import crons_of, occasion_of
from matrixaudit.census.schedules_calendar import runs_per_week
from matrixaudit.simulation import Reach, Stage, Survey

_WHEN: dict[Stage, When] = {
    Stage.BEFORE_MERGE: "some-prs",
    Stage.MERGE_QUEUE: "merge-queue",
    Stage.POST_MERGE: "post-merge",
    Stage.SCHEDULED: "scheduled",
    Stage.MANUAL: "manual",
}
EARLIEST_FIRST: tuple[When, ...] = ("every-pr", *_WHEN.values(), "never")


def earliest(survey: Survey, reaches: Iterable[Reach]) -> When:
    """Never `every-pr`, which takes a search: see `Survey.always`."""
    stages = {each.stage for visit in {r.visit for r in reaches} for each in survey.visits[visit]}
    return next((when for stage, when in _WHEN.items() if stage in stages), "never")


def scheduled_runs(survey: Survey, reaches: Sequence[Reach]) -> float:
    """In a week. The legs that one cron starts together count as one run."""
    rates = {
        (visit.site.workflow.file, cron.text): runs_per_week(cron)
        for visit in {reach.visit for reach in reaches}
        for cron in crons_of(visit.site.workflow)
        if occasion_of(cron) in survey.visits[visit]
    }
    return sum(rates.values())
