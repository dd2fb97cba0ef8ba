"""Samples for the array family, one module per topic of `opcanon.ops.array`."""
