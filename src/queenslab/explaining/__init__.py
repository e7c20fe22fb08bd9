"""Explaining why an instance has no solution, or what its solutions have in common."""
