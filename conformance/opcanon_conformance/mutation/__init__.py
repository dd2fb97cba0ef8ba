"""Measuring what the cases catch, by planting faults in the reference. docs/guides/suite-power.md gives the method."""
