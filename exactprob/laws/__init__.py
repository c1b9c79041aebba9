"""The laws that a variable can follow. Parameters are numbers, symbols or other variables."""

import importlib
import pkgutil

from exactprob.laws.constructors import constructor
from exactprob.laws.families import FAMILIES

# A family registers itself when its file is imported. Type checkers read __init__.pyi instead.
for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
globals().update({name: constructor(family) for name, family in FAMILIES.items()})
__all__ = sorted(FAMILIES)
