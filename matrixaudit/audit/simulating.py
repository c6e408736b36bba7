"""`simulate`: what one event runs and reports."""

from pathlib import Path

from matrixaudit.audit.opening import Options, open_repository, within_limits
from matrixaudit.audit.results import Simulation
from matrixaudit.gating import forecast
from matrixaudit.simulation import Situation


@within_limits()
def simulate(path: Path, options: Options, situation: Situation) -> Simulation:
    analysis, target = open_repository(path, options)
    outcome = forecast(analysis.gating, situation)
    return Simulation(
        target=target,
        scenario=situation.witness(),
        checks=tuple(outcome.checks),
        merge=outcome.merge,
        required=tuple(outcome.required),
        missing=tuple(name for name, each in outcome.required.items() if each.state == "missing"),
        failing=tuple(name for name, each in outcome.required.items() if each.state == "fails"),
        unresolved=tuple(sorted({*analysis.survey.unresolved, *outcome.unresolved})),
    )
