"""A Python subscript as the arguments of `StridedSlice`."""

from typing import Any

import numpy as np

from opcanon.errors import InvalidArgumentError
from opcanon.spec.conversion import to_array
from opcanon.spec.dtypes import SIGNED

_MASKS = ("begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask")
_LIMIT = 2**63 - 1


class SubscriptError(InvalidArgumentError, TypeError):
    """A subscript holds something other than integers, slices, `...` and `None`."""


def slice_arguments(subscript: Any) -> dict[str, Any]:
    masks = dict.fromkeys(_MASKS, 0)
    rows = []
    for position, item in enumerate(subscript if isinstance(subscript, tuple | list) else [subscript]):
        bit = 1 << position
        if isinstance(item, slice):
            masks["begin_mask"] |= bit if item.start is None else 0
            masks["end_mask"] |= bit if item.stop is None else 0
            parts = zip((item.start, item.stop, item.step), (0, 0, 1), strict=True)
            rows.append([default if part is None else _index(part) for part, default in parts])
        elif item is Ellipsis or item is None:
            masks["new_axis_mask" if item is None else "ellipsis_mask"] |= bit
            rows.append([0, 0, 1])
        else:
            masks["shrink_axis_mask"] |= bit
            rows.append([_index(item), _index(item) + 1, 1])
    begin, end, strides = np.array(rows, np.int64).reshape(-1, 3).T
    return {"begin": begin, "end": end, "strides": strides, **masks}


def _index(item: Any) -> int:
    if isinstance(item, int):
        return max(-_LIMIT, min(item, _LIMIT - 1))
    if hasattr(item, "__array__") and (array := to_array(item)).ndim == 0 and array.dtype in SIGNED:
        return _index(array.item())
    raise SubscriptError(f"a subscript holds integers, slices, ... and None, not {item!r:.80}")
