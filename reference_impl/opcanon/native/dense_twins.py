"""Twins of the definitions that work on dense tensors."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opcanon.native.dispatch import need, run
from opcanon.spec.dtypes import Array, float32, float64

# In the order of c/exponentials.c.
_FUNCTIONS = ("exp", "tanh", "logistic")


def rounded_once(function: Callable[..., Any], *operands: Array) -> Array:
    name, x = getattr(function, "__name__", ""), operands[0]
    need(name in _FUNCTIONS and x.dtype == float32)
    result = np.empty(x.shape, float32)
    if run("exponential", x, _FUNCTIONS.index(name), result):
        unsure = np.flatnonzero(np.isnan(result))
        result.put(unsure, function(x.take(unsure).astype(float64)).astype(float32))
    return result
