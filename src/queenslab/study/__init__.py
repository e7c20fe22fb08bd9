"""A study: its instances, its plan and its store."""
