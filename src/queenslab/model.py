"""Solvers written for release 0.1.0 import the model from here."""

from queenslab.core.model import Groups, Integers, Model

__all__ = ["Groups", "Integers", "Model"]
