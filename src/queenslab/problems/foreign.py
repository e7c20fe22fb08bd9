"""Naming the forms that people often have and that are not read, or not without a flag."""

import re
from collections.abc import Sequence
from itertools import dropwhile

from queenslab.errors import InputError
from queenslab.formats.lines import BadLine, Line
from queenslab.problems import FORMATS
from queenslab.problems.queens.squares import begins, numbers_in

_AS_JSON = 'write the instance as JSON, such as {"n": 8, "queens": [[4, 1], [3, 3]]}'
_NO_MODELS = (
    f"queenslab reads instances, not models, so {_AS_JSON}, or state your own problem as "
    "docs/problems.md shows"
)
_CNF = re.compile(r"p\s+w?cnf\s+[0-9]", re.I)
_IS_CNF = f"this is a DIMACS CNF formula; {_NO_MODELS}"
_FORMS = (
    (_CNF, ".cnf", _IS_CNF),
    (re.compile(r"<instance\b"), None, f"this is an XCSP3 model; {_NO_MODELS}"),
    (re.compile(r"<\?xml"), ".xml", f"this is XML, such as XCSP3 is; {_NO_MODELS}"),
    (
        re.compile(r'(constraint\s.*[;(]|solve\s.*;|include\s+"|array\s*\[|var\s.*:|int\s*:)'),
        ".mzn",
        f"this is a MiniZinc model; {_NO_MODELS}. MiniZinc data (.dzn) is read",
    ),
    (
        re.compile(r"(num|block)\(\d+[.,\d ]*\)\."),
        None,
        "these look like ASP facts; give --format asp, or name the file *.lp",
    ),
    (
        re.compile(r"(.*;)?\s*((blocks|init)\s*=\s*(\[\||array2d)|S\s*=\s*\d\s*;)"),
        None,
        "this looks like MiniZinc data; give --format dzn, or name the file *.dzn",
    ),
    (
        re.compile(
            r"(?!(letting|init|blocks?|diags?|start)\b)[\w .:\[\]]+=[\w. (]*\[\s*(\[|$)", re.I
        ),
        ".py",
        "this is a grid assigned to a name, as in Python; keep only its rows, each on a line "
        "of its own, such as [0, 3, 4, 0],",
    ),
    (
        re.compile(r"""\[\s*\[?\s*["'][.Qq_xX#-]{2,}["']"""),
        None,
        "this is a JSON list of drawn boards; give each row a line of its own, such as .Q.., or "
        + _AS_JSON,
    ),
)


def refusal(opening: Sequence[Line], suffix: str) -> InputError | None:
    """None if its suffix or header names a format of ours, whose own error says more."""
    if any(suffix in one.suffixes for one in FORMATS.values()):
        return None
    if any(begins(line.text) for line in opening):
        return None
    for pattern, own_suffix, cause in _FORMS:
        if line := next((x for x in opening if pattern.match(x.text[:1000].strip())), None):
            return BadLine(line.number, cause)
        if suffix == own_suffix:
            return InputError(cause)
    return _of_pairs([line for line in opening if not line.is_comment])


def refuse_cnf(opening: Sequence[Line]) -> None:
    """Short clauses could pass for a Sudoku's rows, so this cannot wait until reading fails."""
    for line in opening:
        if _CNF.match(line.text):
            raise BadLine(line.number, _IS_CNF)


def _of_pairs(lines: list[Line]) -> BadLine | None:
    body = dropwhile(lambda line: line.is_heading and not numbers_in(line.text[:1000]), lines)
    rows = {line.number: numbers_in(line.text[:1000]) for line in body}
    lengths = [len(row) for row in rows.values()]
    if not rows or not all(lengths):
        return None
    first = min(rows)
    if set(lengths[lengths[0] == 1 :]) == {2}:
        what = "the number of queens, and then " * (lengths[0] == 1)
        return BadLine(
            first,
            f"this looks like {what}pairs of a row and a column; give --format pairs with -n and "
            f"--base, or {_AS_JSON}",
        )
    if max(lengths) > 1 and all(len(x) % 2 and x[0] == max(x) > 1 for x in rows.values()):
        return BadLine(
            first,
            "each line looks like a board's size, and then pairs of a row and a column; give "
            f"--format size-pairs with --base, or {_AS_JSON}",
        )
    return None
