"""An auditor for GitHub Actions. The names in `__all__` are its Python API; the rest is private."""

import importlib
from typing import TYPE_CHECKING

from matrixaudit.errors import AuditError

__all__ = ["AuditError", "CensusReport", "Finding", "Report", "Severity", "check", "take_census"]

if TYPE_CHECKING:
    from matrixaudit.audit.api import check, take_census
    from matrixaudit.audit.census import CensusReport
    from matrixaudit.audit.results import Report
    from matrixaudit.findings import Finding, Severity
else:
    # Every command imports this package, and `--version` needs none of the auditor.
    _HOMES = {
        "CensusReport": "audit.census",
        "Finding": "findings",
        "Report": "audit.results",
        "Severity": "findings",
        "check": "audit.api",
        "take_census": "audit.api",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
