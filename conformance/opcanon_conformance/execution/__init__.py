"""Choosing cases, and running them in worker processes that a backend may crash or hang."""
