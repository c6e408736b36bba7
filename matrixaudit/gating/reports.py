"""What the jobs of a scenario report."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal

from matrixaudit.simulation import JobRun, Occasion, Scenario, Site
from matrixaudit.unknown import is_known
from matrixaudit.workflows import CheckName, skipped_name

State = Literal["passes", "fails", "missing", "unknown"]


def jobs_in(scenario: Scenario, occasions: Iterable[Occasion], site: Site) -> Iterator[JobRun]:
    return (job for run in scenario.runs(site.workflow, occasions) for job in run.jobs_at(site))


def unreported(
    scenario: Scenario, occasions: Sequence[Occasion], sites: Iterable[Site], names: Collection[str]
) -> list[str]:
    """Those of `names` that none of `sites` can be reporting. Looks no further than it must."""
    left = list(names)
    for job in (job for site in sites for job in jobs_in(scenario, occasions, site)):
        reported = job.names
        known = {spelling for each in reported for spelling in each.spellings}
        unread = [each for each in reported if not is_known(each.text)]
        left = [n for n in left if n not in known and not any(u.could_be(n) for u in unread)]
        if not left:
            break
    return left


def checks_of(job: JobRun) -> Iterator[tuple[CheckName, str]]:
    """Each name with its conclusion. A caller that runs leaves this to the jobs that it calls."""
    if not job.runs or not job.legs:
        yield job.run.nested(skipped_name(job.site.job)), "failure" if job.runs else "skipped"
    elif not job.site.inner:
        yield from ((leg.check_name, leg.conclusion) for leg in job.legs)


def state_of(
    scenario: Scenario, occasions: Sequence[Occasion], sites: Iterable[Site], name: str
) -> State:
    states: set[State] = set()
    for job in (job for site in sites for job in jobs_in(scenario, occasions, site)):
        site = job.site
        if site.has_fixed_name and not site.can_fail_unaided and site not in scenario.faulty:
            checks: Iterable[tuple[CheckName, str]] = [(job.names[0], "success")]
        else:
            checks = checks_of(job)
        for reported, conclusion in checks:
            if name in reported.spellings and conclusion != "unknown":
                states.add("passes" if conclusion in ("success", "skipped") else "fails")
            elif reported.could_be(name):
                states.add("unknown")
    ranked: tuple[State, ...] = ("fails", "unknown", "passes")
    return next((state for state in ranked if state in states), "missing")
