"""The entries for quasigroups in the table of formats. A bare grid is never guessed to be one."""

from collections.abc import Iterator

from queenslab.formats.format import Format, ReadOptions
from queenslab.formats.lines import Line
from queenslab.problems.quasigroup.reader import fits_pls, fits_statements, latin
from queenslab.problems.quasigroup.rules import Quasigroup


def _read(lines: Iterator[Line], options: ReadOptions) -> Iterator[Quasigroup]:
    return Quasigroup.read(lines)


FORMATS = (
    Format("dzn", "a quasigroup's data", "quasigroup", (".dzn",), fits_statements, _read),
    Format("param", "a quasigroup's data", "quasigroup", (".param",), fits_statements, _read),
    Format("pls", "a .pls file", "quasigroup", (".pls",), fits_pls, _read),
    Format("latin", "a Latin square", "quasigroup", read=lambda *x: map(Quasigroup, latin(*x))),
)
