"""Searches that follow estimated odds to find a rare solution."""
