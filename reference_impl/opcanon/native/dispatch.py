"""Loading the kernels, and choosing between a definition and its twin."""

import importlib
import os
from collections.abc import Callable
from enum import IntEnum
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from opcanon.spec.constraints import is_observed

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def _load() -> tuple[Any, str]:
    if os.environ.get("OPCANON_PURE", "0") not in ("", "0"):
        return None, "NumPy only: OPCANON_PURE is set"
    try:
        return importlib.import_module("opcanon.native._kernels"), "C kernels"
    except ModuleNotFoundError:
        return None, "NumPy only: the C kernels were not built"
    except ImportError as error:
        return None, f"NumPy only: the C kernels do not load: {error}"


kernels, _status = _load()


def status() -> str:
    """Which path is active, in words."""
    return _status


class How(IntEnum):
    """How a kernel combines two values, by the name of NumPy's function. The order is that of kernels.h."""

    add = 0
    subtract = 1
    multiply = 2
    maximum = fmax = 3  # these differ only for NaN, which kernels decline
    minimum = fmin = 4


class Declined(Exception):
    """A twin leaves this call to the definition."""


def need(condition: object) -> None:
    if not condition:
        raise Declined


def run(kernel: str, *arguments: Any) -> int:
    """Call a kernel of c/kernels.h."""
    outcome: int = getattr(kernels, kernel)(*arguments)
    if outcome < 0:
        raise Declined
    return outcome


def accelerated(twin: Callable[..., Result]) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]:
    """Try `twin` before the decorated definition. It gives the same bits or declines, so errors come from the latter.

    Twins make no remarks, and so never run under `observe`.
    """

    def decorate(definition: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
        @wraps(definition)
        def either(*positional: Parameters.args, **named: Parameters.kwargs) -> Result:
            if kernels is not None and not is_observed():
                try:
                    return twin(*positional, **named)
                except Declined:
                    pass
            return definition(*positional, **named)

        return either

    return decorate
