"""A quick test of whether a counting argument is likely to be found."""

import numpy as np

from queenslab_solvers.backtrack.compiling.jit import kernel
from queenslab_solvers.backtrack.network.links import span
from queenslab_solvers.backtrack.search.choice import estimate_odds, new_survey
from queenslab_solvers.backtrack.search.subtree import Subtree

TIGHTNESS_SWEEPS = 40
TIGHT = 0.5
"""An instance is tight if its variables' odds miss their sums of 1 by more than this in all."""


def is_tight(root: Subtree) -> bool:
    """Whether Sinkhorn's scaling fails to settle, as it soon does where there is room to spare."""
    return _tightness(root, TIGHTNESS_SWEEPS) > TIGHT


@kernel
def _tightness(root: Subtree, sweeps: int) -> float:
    network, survey = root.network, new_survey(root.network)
    for literal in range(len(network.groups)):
        survey.live[literal] = literal
    estimate_odds(network, survey, len(network.groups), sweeps)
    tightness = 0.0
    for variable in range(network.variables):
        total = 0.0
        for literal in span(network.starts, variable):
            total += survey.odds[literal]
        tightness += np.abs(total - 1)
    return tightness
