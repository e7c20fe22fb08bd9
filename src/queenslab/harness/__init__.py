"""Running solvers: in supervised worker processes, under limits, into a store."""
