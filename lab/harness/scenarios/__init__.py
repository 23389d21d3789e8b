"""Importing a module of scenarios registers them."""

import importlib
import pkgutil

from ..catalog import SCENARIOS

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f".{_module.name}", __name__)

__all__ = ["SCENARIOS"]
