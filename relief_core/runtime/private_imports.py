"""Every use of the private parts of numba and scikit-learn.

When one of them moves a name, this is the only file to mend. requirements.txt caps their versions.
"""

from functools import cache
from typing import Any

from numba.core import cgutils, event
from numba.core.registry import cpu_target
from numba.cpython.unsafe.numbers import trailing_zeros
from sklearn.base import BaseEstimator
from sklearn.utils._param_validation import (
    Interval,
    RealNotInt,
    StrOptions,
    validate_parameter_constraints,
)
from sklearn.utils._set_output import _get_output_config as get_output_config

__all__ = [
    "Interval",
    "QuickEstimator",
    "RealNotInt",
    "StrOptions",
    "cgutils",
    "cpu_target",
    "event",
    "get_output_config",
    "stamp_cache",
    "trailing_zeros",
    "validate_parameter_constraints",
]


def stamp_cache(compiled: Any, stamp: str) -> None:
    """Make numba discard this kernel's machine code on disk whenever the stamp changes."""
    index = compiled._cache._cache_file
    # The version is compared before anything is unpickled, which a renamed class could not be.
    index._version = (index._version, stamp)


class QuickEstimator(BaseEstimator):
    @classmethod
    @cache
    def _get_param_names(cls) -> list[str]:
        """Settings are cache keys, so this is asked for at every step."""
        return super()._get_param_names()
