"""A scenario in; checks, outputs and commands reached out. Also the search for scenarios."""

from matrixaudit.simulation.facts import Facts, Premises
from matrixaudit.simulation.occasions import (
    HEAD_COMMIT,
    MERGE_QUEUE,
    Occasion,
    Ref,
    Stage,
    occasions_of,
)
from matrixaudit.simulation.runs import JobRun, LegRun, Run
from matrixaudit.simulation.scenario import Fault, Mode, Scenario
from matrixaudit.simulation.search import Search
from matrixaudit.simulation.simulator import Simulator
from matrixaudit.simulation.sites import Site
from matrixaudit.simulation.situation import Situation
from matrixaudit.simulation.survey import Survey, legs_of, reaches
from matrixaudit.simulation.visits import ANY_SCENARIO, StepVisit, Visit

__all__ = [
    "ANY_SCENARIO",
    "HEAD_COMMIT",
    "MERGE_QUEUE",
    "Facts",
    "Fault",
    "JobRun",
    "LegRun",
    "Mode",
    "Occasion",
    "Premises",
    "Ref",
    "Run",
    "Scenario",
    "Search",
    "Simulator",
    "Site",
    "Situation",
    "Stage",
    "StepVisit",
    "Survey",
    "Visit",
    "legs_of",
    "occasions_of",
    "reaches",
]
