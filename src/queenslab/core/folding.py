"""From what `build` states to the model."""

from queenslab.core.constraints import Builder
from queenslab.core.model import Model


def folded(stated: Builder) -> Model:
    raise NotImplementedError
