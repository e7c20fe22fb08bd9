"""The model in other forms: groups, clauses and MiniZinc."""
