"""The values that a job's output can take, found once for all the jobs that read it."""

from typing import TYPE_CHECKING, NamedTuple

from matrixaudit.expressions import to_text
from matrixaudit.simulation.facts import ANY_SCENARIO
from matrixaudit.simulation.occasions import Occasion
from matrixaudit.simulation.scenario import Mode, Scenario
from matrixaudit.simulation.sites import Address, Site
from matrixaudit.unknown import Unknown, hole

if TYPE_CHECKING:
    from matrixaudit.simulation.runs import Lookup
    from matrixaudit.simulation.simulator import Simulator

_BUDGET = 100


class Output(NamedTuple):
    site: Site
    callers: Address
    name: str


def possible_values(
    simulator: "Simulator", output: Output, occasion: Occasion, lookup: "Lookup"
) -> tuple[str, ...]:
    """Those of a job that runs. A hole stands for the ones that there was no budget to find."""
    site, callers, name = output

    def value(scenario: Scenario) -> str:
        run = simulator.start(scenario, site.workflow, occasion, lookup)
        job = (run.leg_at(site.caller, callers).call if site.caller else run).job(site)
        job.runs = True
        return to_text(job.output(name))

    found: dict[str, None] = {}
    search = simulator.search(value, ANY_SCENARIO, mode=Mode.COARSE, budget=_BUDGET, pairs=True)
    for facts, text in search:
        if len(found) > 1 and len(facts.premises.files) > 1:
            break
        found[text] = None
        if found.keys() == {"true", "false"}:
            break
    if search.gave_up and len(facts.premises.files) == 1:
        found[hole(Unknown(f"{site.name}.{name}"))] = None
    return tuple(found)
