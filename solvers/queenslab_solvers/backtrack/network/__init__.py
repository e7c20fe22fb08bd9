"""The model as arrays of literals and groups, and the state of a search in them."""
