"""Judging answers by evidence: cross-checking solvers, and explaining instances."""
