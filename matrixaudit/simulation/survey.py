"""Everything that can run: each leg of each job, on each occasion, with what its steps reach."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property

from matrixaudit.findings import Unresolved
from matrixaudit.memo import Memo
from matrixaudit.simulation.facts import Premises
from matrixaudit.simulation.occasions import HEAD_COMMIT, Occasion, occasions_of
from matrixaudit.simulation.runs import Address, LegRun
from matrixaudit.simulation.scenario import Scenario
from matrixaudit.simulation.simulator import Simulator
from matrixaudit.simulation.sites import Site
from matrixaudit.simulation.visits import ANY_SCENARIO, LegExplorer, StepVisit, Variant, Visit
from matrixaudit.unknown import display, is_known

_JOB_BUDGET = 200
_CHECK_BUDGET = 24


class Survey:
    def __init__(self, simulator: Simulator) -> None:
        self.simulator = simulator
        self.visits: dict[Visit, list[Occasion]] = {}
        """In the order of the workflows and their jobs."""
        self.occasions: dict[Site, list[Occasion]] = {site: [] for site in simulator.sites}
        """Those on which each job can run."""
        self.can_be_empty: dict[Site, Premises] = {}
        """The jobs whose computed matrix has no leg in some scenario, with the first found."""
        self._gaps: list[Unresolved] = []
        self._legs: Memo[str, list[Variant]] = Memo()
        for workflow in simulator.workflows:
            occasions = occasions_of(workflow, simulator.home.branch)
            for site in (site for job in simulator.jobs[workflow.file] for site in job.walk()):
                for occasion in self.occasions[site.caller] if site.caller else occasions:
                    self._survey(site, occasion)

    @cached_property
    def unresolved(self) -> list[Unresolved]:
        found = (gap for visit in self.visits for gap in _unresolved_in(visit))
        return list(dict.fromkeys((*self._gaps, *found)))

    def always(self, steps: Iterable[tuple[Visit, StepVisit]]) -> bool | None:
        """Whether every pull request runs one of these steps as it was seen. None if undecided."""
        wanted = [(v, s) for v, s in steps if any(occasion.counts for occasion in self.visits[v])]
        wanted.sort(key=lambda pair: (not pair[0].site.always_runs, bool(pair[1].step.condition)))

        def misses(scenario: Scenario) -> bool:
            return not any(reaches(scenario, HEAD_COMMIT, visit, step) for visit, step in wanted)

        search = self.simulator.search(misses, budget=_JOB_BUDGET)
        return False if search.first() else None if search.gave_up else True

    def _survey(self, site: Site, occasion: Occasion) -> None:
        addresses = self._addresses(site, occasion)
        if addresses is None:
            return
        self.occasions[site].append(occasion)
        payload = self.simulator.payload(site.workflow, occasion)
        for address in () if site.inner else addresses:
            explorer = LegExplorer(self.simulator, site, address, occasion)
            possible: dict[Visit, None] = {}
            for premises, visit in self._legs.recall(
                (site, address), payload.__getitem__, explorer.variants
            ):
                if not premises.answers or self._can_run(visit, occasion, premises):
                    possible[visit] = None
            for visit in possible:
                self.visits.setdefault(visit, []).append(occasion)

    def _addresses(self, site: Site, occasion: Occasion) -> list[Address] | None:
        """The legs that can run; None if the job never does."""

        def running(scenario: Scenario) -> list[Address] | None:
            run = scenario.run(site.workflow, occasion)
            if run.obstacle or not any(job.runs for job in run.jobs_at(site)):
                return None
            return [leg.address for leg in run.legs_at(site)]

        expected = math.prod(len(each.static_legs or ()) for each in site.chain)
        found: dict[Address, None] | None = None
        search = self.simulator.search(running, ANY_SCENARIO, budget=_JOB_BUDGET, pairs=True)
        for facts, addresses in search:
            if found and len(facts.premises.files) > 1:
                break
            if addresses == [] and occasion.counts:
                self.can_be_empty.setdefault(site, facts.premises._replace(answers=facts.chosen))
            if addresses is not None:
                found = {**(found or {}), **dict.fromkeys(addresses)}
            if found and len(found) == expected:
                break
        if search.gave_up and not found:
            reason = f"too many scenarios to tell whether the job '{site.job.id}' can run"
            self._gaps.append(Unresolved.at(site.job.location, reason))
            return [leg.address for leg in self.legs_regardless(site, occasion)]
        return None if found is None else list(found)

    def legs_regardless(self, site: Site, occasion: Occasion) -> list[LegRun]:
        """The legs that a job would have if it and its callers ran."""

        def legs(scenario: Scenario) -> list[LegRun]:
            runs = [scenario.run(site.workflow, occasion)]
            for each in site.chain:
                found = [leg for run in runs for leg in run.job(each).legs]
                runs = [leg.call for leg in found]
            return found

        return next(iter(self.simulator.search(legs)))[1]

    def _can_run(self, visit: Visit, occasion: Occasion, premises: Premises) -> bool:
        def runs(scenario: Scenario) -> bool:
            return any(legs_of(scenario, [occasion], visit))

        search = self.simulator.search(runs, premises, budget=_CHECK_BUDGET, pairs=True)
        return search.first() is not None or search.gave_up


def legs_of(scenario: Scenario, occasions: Iterable[Occasion], visit: Visit) -> Iterator[LegRun]:
    """The visit's leg in each run of the scenario in which it runs."""
    for run in scenario.runs(visit.site.workflow, occasions):
        leg: LegRun | None = None
        for site, wanted in zip(visit.site.chain, visit.address, strict=True):
            job = (leg.call if leg else run).job(site)
            leg = job.leg(wanted) if job.runs and job.has_leg(wanted) else None
            if leg is None:
                break
        if leg:
            yield leg


def reaches(
    scenario: Scenario, occasions: Iterable[Occasion], visit: Visit, step: StepVisit
) -> bool:
    """Whether the scenario runs a step with the commands that it had on a visit."""
    outcomes = (leg.steps.outcome(step.position) for leg in legs_of(scenario, occasions, visit))
    return any(each and each.effects.commands == step.effects.commands for each in outcomes)


def _unresolved_in(visit: Visit) -> Iterator[Unresolved]:
    job = visit.site.job
    if job.uses:
        yield Unresolved.at(job.node.mapping["uses"].location, f"{job.uses} is not read")
    elif job.matrix and not all(is_known(leg.suffix) for leg in visit.address[-1:]):
        yield Unresolved.at(job.matrix.key_location, f"the matrix of '{job.id}' cannot be read")
    elif (
        job.name
        and not is_known(visit.name.text)
        and all(is_known(leg.suffix) for leg in visit.address)
    ):
        yield Unresolved.at(job.name.location, f"the name of '{job.id}' cannot be read")
    if job.timeout and visit.limit == math.inf:
        yield Unresolved.at(job.timeout.location, "the time limit cannot be read")
    for step in visit.steps:
        if step.step.timeout and step.limit == math.inf:
            yield Unresolved.at(step.step.timeout.location, "the time limit cannot be read")
        for doubt in step.effects.doubts:
            yield Unresolved.at(step.step.location, display(doubt.reason))
