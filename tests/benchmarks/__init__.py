"""`make bench`: the reference's speed beside TensorFlow's. docs/guides/performance.md holds the results."""
