"""The entries for queens in the table of formats."""

from queenslab.formats.format import Format
from queenslab.problems.queens import drawn, facts, notation, param, squares

FORMATS = (
    Format("json", "PyCSP3 data", "queens", from_json=param.from_pycsp3),
    Format("asp", "ASP facts", "queens", (".lp", ".asp"), facts.fits, facts.read),
    Format("dzn", "MiniZinc data", "queens", (".dzn",), param.fits_dzn, param.read_dzn),
    Format("param", "a .param file", "queens", (".param",), param.fits, param.read),
    Format("squares", "a CSV of squares", "queens", (), squares.fits, squares.read),
    Format("fen", "FEN", "queens", (".fen",), notation.fits_fen, notation.read_fen),
    Format("chess", "chess notation", "queens", (), notation.fits_squares, notation.read_squares),
    Format("pairs", "rows and columns", "queens", read=squares.read_pairs),
    Format("size-pairs", "sizes and pairs", "queens", read=squares.read_size_pairs),
)
BOARD = Format("board", "a drawn board", "queens", (), drawn.fits, drawn.read)
