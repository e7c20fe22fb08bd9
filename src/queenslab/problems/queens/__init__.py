"""Queens completion."""
