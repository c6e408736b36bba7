"""What each cron means, and the jobs that it really starts."""

from datetime import datetime

from matrixaudit.census.model import Schedule
from matrixaudit.census.schedules_calendar import describe, next_time, runs_per_week
from matrixaudit.simulation import Occasion, Site, Survey
from matrixaudit.workflows import Cron, Workflow


def list_schedules(survey: Survey, now: datetime) -> tuple[Schedule, ...]:
    """Every cron, in the order of the files. `suites` is left for the census to fill in."""
    return tuple(
        Schedule(
            workflow=workflow.file,
            cron=cron.text,
            timezone=cron.timezone,
            description=describe(cron),
            next=next_time(cron, now),
            runs_per_week=runs_per_week(cron),
            jobs=tuple(dict.fromkeys(site.job.id for site in started_by(survey, workflow, cron))),
            location=cron.node.location,
        )
        for workflow in survey.simulator.workflows
        for cron in crons_of(workflow)
    )


def crons_of(workflow: Workflow) -> tuple[Cron, ...]:
    trigger = workflow.triggers.get("schedule")
    return trigger.crons if trigger else ()


def occasion_of(cron: Cron) -> Occasion:
    return Occasion("schedule", cron=cron.text)


def started_by(survey: Survey, workflow: Workflow, cron: Cron) -> list[Site]:
    """The jobs that can run on `cron`. A caller counts only if a job that it calls can."""
    occasion = occasion_of(cron)
    sites = (site for job in survey.simulator.jobs[workflow.file] for site in job.walk())
    return [s for s in sites if any(occasion in survey.occasions[leaf] for leaf in s.leaves())]
