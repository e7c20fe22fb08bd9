"""An external solver for queens. It knows nothing of queenslab, so any language would do.

Try it with: queenslab solve -n 8 -s "external:command=python3 examples/program.py"
"""

import json
import sys


def solutions(question):
    n = question["n"]
    queens = question.get("queens", [])

    def is_open(row, column):
        return (
            [row, column] not in question.get("blocked", [])
            and row + column not in question.get("excluded_sums", [])
            and row - column not in question.get("excluded_differences", [])
            and all(c == column for r, c in queens if r == row)
        )

    choices = [[column for column in range(n) if is_open(row, column)] for row in range(n)]

    def extend(columns):
        row = len(columns)
        if row == n:
            yield columns
            return
        for column in choices[row]:
            if all(abs(column - c) not in (0, row - r) for r, c in enumerate(columns)):
                yield from extend([*columns, column])

    return extend([])


def answer(question):
    if question["problem"] != "queens":
        return {"status": "unknown", "message": "this program only knows queens"}
    found = solutions(question)
    first = next(found, None)
    if first is None:
        return {"status": "unsolvable"}
    if question["mode"] == "count":
        return {"status": "solvable", "solution": first, "count": 1 + sum(1 for _ in found)}
    return {"status": "solvable", "solution": first}


if __name__ == "__main__":
    print(json.dumps(answer(json.loads(sys.stdin.readline()))))
