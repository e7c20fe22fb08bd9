"""Instance files: finding them, reading their lines, and handing those to a problem's reader."""

from queenslab.formats.files import read_instances
from queenslab.formats.hints import Hints

__all__ = ["Hints", "read_instances"]
