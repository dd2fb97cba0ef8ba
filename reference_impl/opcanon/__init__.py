"""TensorFlow's ops, specified in NumPy."""

from opcanon import errors, raw_ops
from opcanon.functions import multiply, scalar_mul
from opcanon.resources import Resources
from opcanon.tensors import DenseTensor, IndexedSlices, SparseTensor, constant

__version__ = "0.1.0"
__all__ = [
    "DenseTensor",
    "IndexedSlices",
    "Resources",
    "SparseTensor",
    "constant",
    "errors",
    "multiply",
    "raw_ops",
    "scalar_mul",
]
