"""The backends that `opcanon check` can run."""
