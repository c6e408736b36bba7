"""The files that `init` writes."""

from matrixaudit.fixes.starting.configuration import first_configuration
from matrixaudit.fixes.starting.workflows import first_workflow

__all__ = ["first_configuration", "first_workflow"]
