"""The exercises, and traces of a search."""
