"""Ops of the bitwise family."""
