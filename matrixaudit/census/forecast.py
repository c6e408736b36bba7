"""For one event: the suites that run, those that might, and those that do not."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from matrixaudit.census.drivers import Driver
from matrixaudit.census.inventory import Choice
from matrixaudit.census.reachability import Reachability
from matrixaudit.simulation import Fault, Scenario, Site, Situation
from matrixaudit.simulation.sites import Address
from matrixaudit.unknown import display

_BUDGET = 48
"""The ways of filling in what the event leaves unknown that are tried for one job."""


class SuiteForecast(NamedTuple):
    """Ids, in order."""

    running: tuple[str, ...]
    uncertain: tuple[str, ...]
    idle: tuple[str, ...]


class _Job:
    """What the survey saw of the steps that have to do with suites. No other step is evaluated."""

    def __init__(self) -> None:
        self.positions: set[int] = set()
        self.env: dict[tuple[Address, int], Mapping[str, str]] = {}
        self.choices: set[Choice] = set()
        self.drivers: dict[int, set[Driver]] = {}


class _Way(NamedTuple):
    choices: set[Choice]
    drivers: set[Driver]
    runs: bool


def forecast_suites(
    reachability: Reachability, situation: Situation, faults: Sequence[Fault]
) -> SuiteForecast:
    running: set[str] = set()
    possible: set[str] = set()
    drivers: set[Driver] = set()
    started: set[Site] = set()
    touched: dict[Choice, set[str]] = {}
    for site, job in _jobs(reachability).items():
        ways = _ways(reachability, site, job, situation, faults)
        for choice in {choice for way in ways for choice in way.choices} - touched.keys():
            selection, suites = choice
            touched[choice] = {suite.id for suite in suites if selection.touches(suite)}
            possible.update(touched[choice], (s.id for s in suites if selection.might_touch(s)))
        running |= set.intersection(*(set().union(*(touched[c] for c in w.choices)) for w in ways))
        drivers.update(*(way.drivers for way in ways))
        started.update([site] if any(way.runs for way in ways) else ())
    suites_left = [s for s in reachability.inventory.suites if s.id not in possible]
    for suite in suites_left:
        calls = reachability.calls_for(suite, automatic=False)
        is_named = any(driver.names(suite, reachability.inventory.tree) for driver in drivers)
        if is_named or any(v.site in started for v, _ in calls):
            possible.add(suite.id)
    idle = {suite.id for suite in suites_left} - possible
    groups = running, possible - running, idle
    return SuiteForecast(*(tuple(map(display, sorted(ids))) for ids in groups))


def _jobs(reachability: Reachability) -> dict[Site, _Job]:
    jobs = {visit.site: _Job() for visit in reachability.survey.visits}
    for choice, route in reachability.routes.items():
        for visit, step, _ in route.reaches if choice.suites else ():
            job = jobs[visit.site]
            job.choices.add(choice)
            job.positions.add(step.position)
            job.env[visit.address, step.position] = step.env
    for visit, position, driver in reachability.suspects:
        jobs[visit.site].positions.add(position)
        jobs[visit.site].drivers.setdefault(position, set()).add(driver)
    return {site: job for site, job in jobs.items() if job.positions or site.job.uses}


def _ways(
    reachability: Reachability, site: Site, job: _Job, situation: Situation, faults: Sequence[Fault]
) -> list[_Way]:
    """The event may tell more of a command's words than the survey knew, so it is read again."""
    occasions = situation.occasions(site.workflow)

    def way(scenario: Scenario) -> _Way:
        legs = [leg for run in scenario.runs(site.workflow, occasions) for leg in run.legs_at(site)]
        found = _Way(set(), set(), bool(legs))
        for leg in legs:
            for position in sorted(job.positions):
                if outcome := leg.steps.outcome(position):
                    env = job.env.get((leg.address, position), {})
                    commands = outcome.effects.commands
                    chosen = reachability.inventory.choices(commands, env, leg.machine)
                    found.choices.update(choice for _, choice in chosen)
                    found.drivers.update(job.drivers.get(position, ()))
        return found

    premises = situation.premises(site.workflow)
    search = reachability.survey.simulator.search(way, premises, faults=faults, budget=_BUDGET)
    ways = [answer for _, answer in search]
    if search.gave_up:  # a way that was not tried may run all of it, or nothing
        everything = _Way(job.choices, set().union(*job.drivers.values()), True)
        ways += (everything, _Way(set(), set(), False))
    return ways
