"""The limits of commands, steps and jobs, one inside the other."""

import math
from collections.abc import Iterator, Mapping

from matrixaudit.census.model import CommandLimit, JobLimits, StepLimits
from matrixaudit.shell.command import Scope
from matrixaudit.simulation import Site, StepVisit, Survey, Visit
from matrixaudit.steps import DEFAULT_JOB_SECONDS
from matrixaudit.unknown import display

SuitesByStep = Mapping[tuple[Visit, int], Mapping[str, None]]
"""The ids of the suites that a leg runs at each position."""


def nested_limits(survey: Survey, suites: SuitesByStep) -> Iterator[JobLimits]:
    # A leg's visits may each hold only some of its steps.
    legs: dict[tuple[Site, str, float | None, bool], dict[int, StepLimits]] = {}
    for visit in survey.visits:
        leg = visit.site, display(visit.name.text), _job_seconds(visit), visit.limit is None
        for step in visit.steps:
            found = _step_limits(step, tuple(suites.get((visit, step.position), ())))
            if found.suites or found.commands or found.seconds:
                steps = legs.setdefault(leg, {})
                steps[step.position] = max(steps.get(step.position, found), found, key=_size)
    alike: dict[tuple[Site, float | None, bool, tuple[StepLimits, ...]], list[str]] = {}
    for (site, check, seconds, is_default), steps in legs.items():
        in_order = tuple(steps[position] for position in sorted(steps))
        alike.setdefault((site, seconds, is_default, in_order), []).append(check)
    for (site, seconds, is_default, in_order), checks in alike.items():
        yield JobLimits(
            workflow=site.workflow.file,
            job=site.job.id,
            checks=tuple(checks),
            seconds=seconds,
            is_default=is_default,
            steps=in_order,
            location=site.job.location,
        )


def _size(step: StepLimits) -> tuple[float, int]:
    return step.total_seconds, len(step.suites)


def _job_seconds(visit: Visit) -> float | None:
    own = DEFAULT_JOB_SECONDS if visit.limit is None else visit.limit
    return None if own == math.inf else min(own, visit.machine.limit)


def _step_limits(step: StepVisit, suites: tuple[str, ...]) -> StepLimits:
    commands = (
        CommandLimit(label=display(limit.label), seconds=limit.total, location=trace[-1])
        for limit, trace, *_ in step.effects.bounds
        if limit.scope in (Scope.RUN, Scope.TEST) and limit.total
    )
    return StepLimits(
        name=display(step.step.name),
        seconds=None if step.limit == math.inf else step.limit,
        total_seconds=step.effects.cost.seconds,
        commands=tuple(dict.fromkeys(commands)),
        suites=suites,
        location=step.step.location,
    )
