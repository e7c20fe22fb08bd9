"""Counting arguments, which refute an instance or strike out literals without a search."""
