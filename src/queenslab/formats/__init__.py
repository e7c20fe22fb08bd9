"""Instance files: finding them, telling their format, reading and writing them."""

from queenslab.formats.files import Found, read_instances
from queenslab.formats.hints import Hints
from queenslab.formats.notation import typed_instance

__all__ = ["Found", "Hints", "read_instances", "typed_instance"]
