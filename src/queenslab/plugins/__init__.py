"""Loading what users bring: solvers, problems and generators."""
