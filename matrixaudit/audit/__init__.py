"""Puts the parts together: a path and options in, a result out."""

from matrixaudit.audit.checking import check
from matrixaudit.audit.listing import list_contexts
from matrixaudit.audit.opening import Options
from matrixaudit.audit.results import Check, Context, Listing, Report, Simulation, Target
from matrixaudit.audit.simulating import simulate

__all__ = [
    "Check",
    "Context",
    "Listing",
    "Options",
    "Report",
    "Simulation",
    "Target",
    "check",
    "list_contexts",
    "simulate",
]
