"""The contracts: instance, constraints, model, solver and generator."""
