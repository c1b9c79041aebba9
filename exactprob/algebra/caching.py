"""A property that is worked out once."""

import functools
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING or sys.version_info >= (3, 12):
    cached_property = functools.cached_property
else:

    class cached_property(functools.cached_property):
        """As in Python 3.12. That of 3.11 takes a lock, which triples the cost of a small value."""

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            instance.__dict__[self.attrname] = value = self.func(instance)
            return value
