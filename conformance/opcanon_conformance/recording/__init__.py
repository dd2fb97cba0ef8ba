"""Turning samples into cases, on which the reference and real TensorFlow agree."""
