"""Ops of the math family."""
