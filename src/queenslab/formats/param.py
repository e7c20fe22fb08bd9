"""The three forms of CSPLib's `.param` files."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from queenslab.errors import InputError
from queenslab.formats.hints import Hints
from queenslab.problems import Instance, Origin, Queens


def read(text: str, file: str, hints: Hints) -> Iterator[Instance]:
    try:
        statements = re.findall(r"(\w+)\s*=\s*([-\d\s,\[\]]+)", text)
        values = {key: json.loads(value) for key, value in statements}
        if "n" not in values:
            raise InputError("expected `letting n = 8`, or JSON")
        n, diagonals, origin = values["n"], values.get("diags", []), None
        if hints.diagonals is not None and "diags" in values:
            if hints.diagonals > len(diagonals):
                raise InputError(f"--diagonals {hints.diagonals}: it has only {len(diagonals)}")
            diagonals = diagonals[: hints.diagonals]
            origin = Origin(k=hints.diagonals)
        yield Queens(
            n,
            values.get("init", []),
            [(row - 1, column - 1) for row, column in values.get("blocks", [])],
            [line for line, is_sum in diagonals if is_sum],
            [line - (n - 1) for line, is_sum in diagonals if not is_sum],
            name=None if file == "-" else Path(file).stem,
            origin=origin,
        )
    except ValueError as error:
        raise InputError(f"{file}: {error}") from None
