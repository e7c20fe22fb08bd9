"""The entry for regions in the table of formats. Their grids are never guessed."""

from queenslab.formats.format import Format
from queenslab.problems.regions.rules import Regions

FORMATS = (
    Format(
        "regions",
        "a grid of regions",
        "regions",
        fits=lambda opening: opening.options.problem,
        read=lambda lines, options: Regions.read(lines),
    ),
)
