"""The documentation site and its translations."""
