"""Every op, with the keywords and defaults of `tf.raw_ops`. Results are NumPy arrays."""

import typing as _typing  # `Any` is an op

from opcanon.spec import registry as _registry


def __getattr__(name: str) -> _typing.Any:
    if name == "__all__":
        return _registry.op_names()
    if not _registry.has_op(name):
        raise AttributeError(name if name.startswith("_") else _registry.unknown_op_message(name))
    function = globals()[name] = _registry.get_op(name).function
    return function


def __dir__() -> list[str]:
    return _registry.op_names()
