"""A quick test of whether a counting argument is likely to be found."""

import numpy as np

from queenslab_solvers.backtrack.choice import estimate_odds, new_survey
from queenslab_solvers.backtrack.jit import kernel
from queenslab_solvers.backtrack.network import span
from queenslab_solvers.backtrack.part import Part

STRAIN_SWEEPS = 40
STRAINED = 0.5
"""By so much in all, the variables' odds may miss their sums of 1."""


def is_strained(part: Part) -> bool:
    """Sinkhorn's scaling soon settles on an instance that has room to spare."""
    return _strain(part, STRAIN_SWEEPS) > STRAINED


@kernel
def _strain(part: Part, sweeps: int) -> float:
    network, survey = part.network, new_survey(part.network)
    for literal in range(len(network.groups)):
        survey.live[literal] = literal
    estimate_odds(network, survey, len(network.groups), sweeps)
    strain = 0.0
    for variable in range(network.variables):
        total = 0.0
        for literal in span(network.starts, variable):
            total += survey.odds[literal]
        strain += np.abs(total - 1)
    return strain
