"""Faster twins of some NumPy definitions, built on C kernels. docs/guides/performance.md explains the rules."""

from opcanon.native.dispatch import accelerated, status

__all__ = ["accelerated", "status"]
