"""JSON Lines: one instance a line."""

import json
from collections.abc import Iterator

from queenslab.errors import InputError
from queenslab.formats.hints import Hints
from queenslab.problems import Instance, instance_from_json


def read(text: str, file: str, hints: Hints) -> Iterator[Instance]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield instance_from_json(json.loads(line))
            except ValueError as error:
                raise InputError(f"{file}:{number}: {error}") from None


def write(instance: Instance) -> str:
    return json.dumps(instance.to_json()) + "\n"
