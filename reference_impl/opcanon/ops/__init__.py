"""The declarations, one module per topic. `opcanon.spec.registry` finds them."""
