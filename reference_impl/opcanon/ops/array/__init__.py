"""Ops of the array family."""
