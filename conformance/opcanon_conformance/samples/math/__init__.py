"""Samples for the math family, one module per topic of `opcanon.ops.math`."""
