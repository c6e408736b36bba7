"""The rules. To add one, write a function under `@rule` in a module of this package."""

import importlib
import pkgutil

from matrixaudit.rules.analysis import Analysis
from matrixaudit.rules.registry import RULES, Rule

__all__ = ["RULES", "Analysis", "Rule"]

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
