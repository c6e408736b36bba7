"""The required contexts set against the simulation: who reports each, and when nobody does."""

from matrixaudit.gating.forecast import Forecast, ReportedCheck, forecast
from matrixaudit.gating.gating import Gating, Requirement
from matrixaudit.gating.losses import Cause, Loss
from matrixaudit.gating.producers import Producer, Producers
from matrixaudit.gating.slips import Slip, SlipFinder

__all__ = [
    "Cause",
    "Forecast",
    "Gating",
    "Loss",
    "Producer",
    "Producers",
    "ReportedCheck",
    "Requirement",
    "Slip",
    "SlipFinder",
    "forecast",
]
