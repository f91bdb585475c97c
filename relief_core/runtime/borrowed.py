"""Everything that is imported from the private parts of other libraries.

When one of them moves a name, this is the only file to mend.
"""

from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.cpython.unsafe.numbers import trailing_zeros
from sklearn.utils._param_validation import (
    Interval,
    RealNotInt,
    StrOptions,
    validate_parameter_constraints,
)
from sklearn.utils._set_output import _get_output_config as get_output_config

__all__ = [
    "Interval",
    "RealNotInt",
    "StrOptions",
    "cgutils",
    "cpu_target",
    "get_output_config",
    "trailing_zeros",
    "validate_parameter_constraints",
]
