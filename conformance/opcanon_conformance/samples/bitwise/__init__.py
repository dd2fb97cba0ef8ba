"""Samples for the bitwise family, one module per topic of `opcanon.ops.bitwise`."""
