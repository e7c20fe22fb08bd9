"""Counting the solutions of open queens boards, row by row."""
