"""Naming the forms that people often have and that no entry in the table reads."""

import re

from queenslab.formats.format import Opening
from queenslab.formats.lines import BadLine

_NO_MODELS = (
    'queenslab reads instances, not models, so write the instance as JSON, such as {"n": 8, '
    '"queens": [[4, 1], [3, 3]]}, or state your own problem as docs/problems.md shows'
)
_FORMS = {
    r"p\s+w?cnf\s+[0-9]": f"this is a DIMACS CNF formula; {_NO_MODELS}",
    r"<instance\b": f"this is an XCSP3 model; {_NO_MODELS}",
    r"<\?xml": f"this is XML, such as XCSP3 is; {_NO_MODELS}",
    r'constraint\s.*[;(]|solve\s.*;|include\s+"|array\s*\[|var\s.*:|int\s*:': (
        f"this is a MiniZinc model; {_NO_MODELS}. MiniZinc data (.dzn) is read"
    ),
    r"(?!(letting|init|blocks?|diags?|start)\b)[\w .:\[\]]+=[\w. (]*\[\s*(\[|$)": (
        "this is a grid assigned to a name, as in Python; keep only its rows, each on a line "
        "of its own, such as [0, 3, 4, 0],"
    ),
    r"""\[\s*\[?\s*["'][.Q_X#-]{2,}["']""": (
        "this is a JSON list of drawn boards; give each row a line of its own, such as .Q.."
    ),
    r"(?=.*\d  +\d)[1-9 ]{50,81}$": (
        "this looks like a Sudoku with spaces for its empty cells; write those as . or 0"
    ),
}


def refusal(opening: Opening, surely: bool = False) -> BadLine | None:
    """`surely` asks before reading, and for CNF alone: short clauses could pass for a grid."""
    for pattern, cause in list(_FORMS.items())[: 1 if surely else None]:
        for number, text in opening.lines[:200]:
            if re.match(pattern, text[:1000].strip(), re.I):
                return BadLine(number, cause)
    return None
