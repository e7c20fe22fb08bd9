"""Instance files: finding them, telling their format, reading and writing them.

A reader takes numbered lines and the user's hints, yields instances, and raises `BadLine`.
"""

from queenslab.formats.files import read_instances
from queenslab.formats.hints import Hints
from queenslab.problems.queens.notation import typed_instance

__all__ = ["Hints", "read_instances", "typed_instance"]
