"""Samples for the sparse family, one module per topic of `opcanon.ops.sparse`."""
