"""Twins of the definitions that work on dense tensors."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np

from opcanon.native.dispatch import How, need, run
from opcanon.spec.dtypes import Array, float16, float32, float64

# In the order of c/exponentials.c.
_FUNCTIONS = (
    np.exp,
    np.tanh,
    "opcanon.ops.math.exponentials.logistic",
    "opcanon.ops.nn.activations.exponential_linear",
)


def rounded_once(function: Callable[..., Any], *operands: Array) -> Array:
    # The ops import their twins, so a function of theirs is known here only by its name.
    key = f"{function.__module__}.{function.__name__}" if isinstance(function, FunctionType) else function
    x = operands[0]
    need(key in _FUNCTIONS and x.dtype == float32)
    result = np.empty(x.shape, float32)
    if run("exponential", x, _FUNCTIONS.index(key), result):
        unsure = np.flatnonzero(np.isnan(result))
        result.put(unsure, function(x.take(unsure).astype(float64)).astype(float32))
    return result


def _half_arithmetic(how: How) -> Callable[..., Array]:
    """NumPy converts float16 one element at a time. Its other dtypes need no help."""

    def twin(*, x: Array, y: Array) -> Array:
        need(x.dtype == float16 and x.ndim >= y.ndim and x.shape[x.ndim - y.ndim :] == y.shape)
        result = np.empty(x.shape, float16)
        run("half_arithmetic", x, y, how, result)
        return result

    return twin


add, subtract, multiply = map(_half_arithmetic, (How.add, How.subtract, How.multiply))
