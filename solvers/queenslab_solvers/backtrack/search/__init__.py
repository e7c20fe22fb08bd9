"""The depth-first search: its root, its choices, and the driver that runs it."""
