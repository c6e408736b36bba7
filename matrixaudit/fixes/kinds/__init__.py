"""The kinds of fix. To add one, write a function under `@mends` in a module of this package."""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
