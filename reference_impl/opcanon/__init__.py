"""TensorFlow's ops, specified in NumPy."""

from opcanon import errors, raw_ops
from opcanon.resources import Resources

__version__ = "0.1.0"
__all__ = ["Resources", "errors", "raw_ops"]
