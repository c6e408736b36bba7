"""A scenario in; checks, outputs and commands reached out. Also the search for scenarios."""

from matrixaudit.simulation.facts import ANY_SCENARIO, GUESSES, Facts, Premises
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
from matrixaudit.simulation.simulator import Confirmed, Simulator
from matrixaudit.simulation.sites import Site
from matrixaudit.simulation.situation import BAD_RESULTS, Situation
from matrixaudit.simulation.survey import Survey
from matrixaudit.simulation.visits import Reach, StepVisit, Visit

__all__ = [
    "ANY_SCENARIO",
    "BAD_RESULTS",
    "GUESSES",
    "HEAD_COMMIT",
    "MERGE_QUEUE",
    "Confirmed",
    "Facts",
    "Fault",
    "JobRun",
    "LegRun",
    "Mode",
    "Occasion",
    "Premises",
    "Reach",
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
    "occasions_of",
]
