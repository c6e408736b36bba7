"""Everything that can run: each leg of each job, on each occasion, with what its steps reach."""

import math
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property

from matrixaudit.findings import Unresolved
from matrixaudit.memo import Memo
from matrixaudit.simulation.facts import ANY_SCENARIO, Premises
from matrixaudit.simulation.occasions import HEAD_COMMIT, Occasion, occasions_of
from matrixaudit.simulation.outputs import Outputs
from matrixaudit.simulation.runs import LegRun
from matrixaudit.simulation.scenario import Mode, Scenario
from matrixaudit.simulation.simulator import Simulator
from matrixaudit.simulation.sites import Address, Site, identity
from matrixaudit.simulation.visits import LegExplorer, Reach, Variant, Visit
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
        self.may_be_empty: dict[Site, Occasion] = {}
        """The jobs whose computed matrix may have no leg, each with the first such occasion."""
        self._addresses: dict[tuple[Site, Occasion], list[Address]] = {}
        self._first: dict[tuple[Site, Hashable], Address] = {}
        self._gaps: list[Unresolved] = []
        self._legs: Memo[str | Outputs, list[Variant]] = Memo()
        for workflow in simulator.workflows:
            occasions = occasions_of(workflow, simulator.home.branch)
            for site in (site for job in simulator.jobs[workflow.file] for site in job.walk()):
                for occasion in self.occasions[site.caller] if site.caller else occasions:
                    self._survey(site, occasion)

    @cached_property
    def unresolved(self) -> list[Unresolved]:
        visits = (visit for visit in self.visits if not self.is_echo(visit))
        found = (gap for visit in visits for gap in _unresolved_in(visit))
        return list(dict.fromkeys((*self._gaps, *found)))

    def is_echo(self, visit: Visit) -> bool:
        """Whether it is only a job of the audited branch again, named after some other branch."""
        return (
            not is_known(visit.name.text)
            and all(occasion.is_elsewhere for occasion in self.visits[visit])
            and not all(occasion.is_elsewhere for occasion in self.occasions[visit.site])
        )

    def always(self, reaches: Iterable[Reach]) -> bool | None:
        """Whether every pull request runs one of these commands. None if undecided."""
        wanted = [each for each in reaches if any(o.counts for o in self.visits[each.visit])]
        wanted.sort(
            key=lambda each: (not each.visit.site.always_runs, bool(each.step.step.condition))
        )

        def misses(scenario: Scenario) -> bool:
            return not any(each.happens(scenario, HEAD_COMMIT) for each in wanted)

        search = self.simulator.search(misses, budget=_JOB_BUDGET)
        return False if search.first() else None if search.gave_up else True

    def _survey(self, site: Site, occasion: Occasion) -> None:
        addresses = self._legs_that_can_run(site, occasion)
        if addresses is None:
            return
        self._addresses[site, occasion] = addresses
        self.occasions[site].append(occasion)
        lookup = self.simulator.lookup(site.workflow, occasion)
        is_free = all(each.always_runs and each.static_legs for each in site.chain)
        for found in () if site.inner else addresses:
            address = self._first.setdefault((site, identity(site, found)), found)
            explorer = LegExplorer(self.simulator, site, address, occasion)
            seen: set[Hashable] = set()
            for premises, visit in self._legs.recall((site, address), lookup, explorer.variants):
                is_news = not seen.issuperset(marks := _marks(visit))
                if is_news and (
                    is_free or not premises.answers or self._can_run(visit, occasion, premises)
                ):
                    seen.update(marks)
                    self.visits.setdefault(visit, []).append(occasion)

    def _legs_that_can_run(self, site: Site, occasion: Occasion) -> list[Address] | None:
        """None if the job never runs."""
        if site.always_runs and site.static_legs:
            callers = self._addresses[site.caller, occasion] if site.caller else [()]
            return [(*caller, leg) for caller in callers for leg in site.static_legs]

        def running(scenario: Scenario) -> list[Address] | None:
            run = scenario.run(site.workflow, occasion)
            if run.obstacle or not any(job.runs for job in run.jobs_at(site)):
                return None
            return [leg.address for leg in run.legs_at(site)]

        expected = math.prod(len(each.static_legs or ()) for each in site.chain)
        found: dict[Hashable, Address] | None = None
        search = self.simulator.search(
            running, ANY_SCENARIO, mode=Mode.COARSE, budget=_JOB_BUDGET, pairs=True
        )
        for facts, addresses in search:
            if found and len(facts.premises.files) > 1:
                break
            if addresses == []:
                self.may_be_empty.setdefault(site, occasion)
            if addresses is not None:
                found = found or {}
                for address in addresses:
                    found.setdefault(identity(site, address), address)
            if found and len(found) == expected:
                break
        if search.gave_up and not found:
            reason = f"too many scenarios to tell whether the job '{site.job.id}' can run"
            self._gaps.append(Unresolved.at(site.job.location, reason))
            return [leg.address for leg in self.legs_regardless(site, occasion)]
        return None if found is None else list(found.values())

    def legs_regardless(self, site: Site, occasion: Occasion) -> list[LegRun]:
        """The legs that a job would have if it and its callers ran."""

        def legs(scenario: Scenario) -> list[LegRun]:
            runs = [scenario.run(site.workflow, occasion)]
            for each in site.chain:
                found = [leg for run in runs for leg in run.job(each).legs]
                runs = [leg.call for leg in found]
            return found

        return next(iter(self.simulator.search(legs, mode=Mode.COARSE)))[1]

    def _can_run(self, visit: Visit, occasion: Occasion, premises: Premises) -> bool:
        def runs(scenario: Scenario) -> bool:
            return any(visit.legs(scenario, [occasion]))

        search = self.simulator.search(
            runs, premises, mode=Mode.COARSE, budget=_CHECK_BUDGET, pairs=True
        )
        return search.first() is not None or search.gave_up


def _marks(visit: Visit) -> list[Hashable]:
    """What a visit shows, to tell whether another adds to it."""
    leg = visit.name, visit.machine, visit.limit, visit.is_tolerated
    marks: list[Hashable] = [leg]
    for each in visit.steps:
        effects = each.effects
        commands = tuple((command.argv, command.cwd) for command in effects.commands)
        step = each.position, each.limit, each.is_tolerated, each.statuses
        marks.append((leg, step, commands, effects.bounds, effects.doubts, effects.needs_tree))
    return marks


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
