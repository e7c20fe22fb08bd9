"""The search of small subtrees in vector registers."""
