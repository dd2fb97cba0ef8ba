"""Ops of the sparse family."""
