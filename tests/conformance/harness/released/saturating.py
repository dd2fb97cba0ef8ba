"""The backend that the files beside it were made with: a Mul in three dtypes, whose integers saturate."""

import numpy as np


def Mul(x, y):
    if x.dtype not in (np.float32, np.uint8, np.int32):
        raise NotImplementedError
    if x.dtype == np.float32:
        return x * y
    limits = np.iinfo(x.dtype)
    return np.clip(x.astype(np.int64) * y, limits.min, limits.max).astype(x.dtype)
