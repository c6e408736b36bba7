"""The ways in which one leg can run, and what its steps reach in each."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from matrixaudit.documents import Node
from matrixaudit.shell.result import Doubt, Effects
from matrixaudit.simulation.facts import ANYTHING, Premises
from matrixaudit.simulation.occasions import Occasion
from matrixaudit.simulation.payloads import Entry
from matrixaudit.simulation.runs import Address, LegRun, Run
from matrixaudit.simulation.scenario import Scenario
from matrixaudit.simulation.simulator import Simulator
from matrixaudit.simulation.sites import Site
from matrixaudit.steps import Machine, is_tolerated, time_limit
from matrixaudit.unknown import HOLE
from matrixaudit.workflows import CheckName, Step, contexts_read, text_of

ANY_SCENARIO = Premises(free=ANYTHING)
_LEG_BUDGET = 8
"""Past this many scenarios, a leg's steps are explored one by one instead of together."""
_STEP_BUDGET = 24


class StepVisit(NamedTuple):
    step: Step
    position: int
    effects: Effects
    statuses: tuple[str, ...]
    """The contexts that it posts."""
    limit: float | None
    """Its `timeout-minutes` in seconds: None if it has none, infinite if that is not known."""
    is_tolerated: bool
    env: Mapping[str, str]
    """What the workflow puts into its environment, with a hole for what depends on the run."""


@dataclass(frozen=True, eq=False)
class Visit:
    """One leg as it runs in some scenarios. A leg that can run in several ways has several."""

    site: Site
    address: Address
    name: CheckName
    machine: Machine
    limit: float | None
    """As for a step."""
    is_tolerated: bool
    steps: tuple[StepVisit, ...]


class Variant(NamedTuple):
    premises: Premises
    """The facts that the visit rests on."""
    visit: Visit


class LegExplorer(NamedTuple):
    """Explores a leg on the assumption that its job runs."""

    simulator: Simulator
    site: Site
    address: Address
    occasion: Occasion

    def variants(self, payload: Callable[[str], Entry]) -> list[Variant]:
        positions = range(len(self.site.job.steps))
        found, gave_up = self._explore(payload, positions, _LEG_BUDGET)
        reached = set() if gave_up else {s.position for each in found for s in each.visit.steps}
        # Only a step whose condition met a fact can have been passed over.
        for position in positions if any(each.premises.answers for each in found) else ():
            if position not in reached:
                alone, gave_up = self._explore(payload, [position], _STEP_BUDGET, pairs=True)
                found += [variant for variant in alone if variant.visit.steps]
                if gave_up and not any(variant.visit.steps for variant in alone):
                    found.append(Variant(ANY_SCENARIO, self._undecided(found[0].visit, position)))
        return found

    def _explore(
        self,
        payload: Callable[[str], Entry],
        positions: Sequence[int],
        budget: int,
        *,
        pairs: bool = False,
    ) -> tuple[list[Variant], bool]:
        def visit(scenario: Scenario) -> Visit:
            run = Run(scenario, self.site.workflow, self.occasion, payload)
            return _visit(run.leg_at(self.site, self.address), positions)

        search = self.simulator.search(visit, ANY_SCENARIO, budget=budget, pairs=pairs)
        found: list[Variant] = []
        for facts, seen in search:
            if len(facts.premises.files) > 1 and any(each.visit.steps for each in found):
                break
            found.append(Variant(facts.premises._replace(answers=facts.chosen), seen))
        return found, search.gave_up

    def _undecided(self, like: Visit, position: int) -> Visit:
        step = self.site.job.steps[position]
        text = step.run.text if step.run else ""
        doubt = Doubt("too many scenarios to tell whether the step runs", (step.location,), text)
        seen = StepVisit(step, position, Effects(None, doubts=(doubt,)), (), None, False, {})
        return Visit(**{**vars(like), "steps": (seen,)})


def _visit(leg: LegRun, positions: Sequence[int]) -> Visit:
    job = leg.site.job
    return Visit(
        leg.site,
        leg.address,
        leg.check_name,
        leg.machine,
        time_limit(job.timeout, leg),
        leg.is_tolerated,
        tuple(_step_visits(leg, positions)),
    )


def _step_visits(leg: LegRun, positions: Sequence[int]) -> Iterator[StepVisit]:
    for position in positions:
        if outcome := leg.steps.outcome(position):
            scope = leg.steps.scope(position)
            step, effects = scope.step, outcome.effects
            env = {}
            if effects.commands or effects.doubts:
                nodes = {**leg.site.job.env, **step.env}
                env = {name: _fixed_text(node, leg) for name, node in nodes.items()}
                env = {**leg.steps.exports(position), **env}
            limit = time_limit(step.timeout, scope)
            tolerated = is_tolerated(step.continue_on_error, scope)
            yield StepVisit(step, position, effects, outcome.statuses, limit, tolerated, env)


def _fixed_text(node: Node, leg: LegRun) -> str:
    """Evaluating more would split the search on facts that no command reads."""
    return text_of(node, leg) if contexts_read(node) <= {"matrix"} else HOLE
