"""Any program as a solver: one JSON line in, one JSON object out."""

import json
import tempfile
from collections.abc import Callable, Mapping
from typing import Any

from queenslab import KINDS, Answer, InputError, Option, Solver, Status, Task
from queenslab.core.solver import require_rules
from queenslab.errors import brief, unknown
from queenslab_solvers.program import Program, excerpt
from queenslab_solvers.tally import SolverError

STATUSES = [status.value for status in Status if status != Status.WRONG]
FIELDS = ("solution", "count", "branches", "backtracks", "message", "counters", "bound")
MOST_WARNINGS = 5


class External(Solver):
    """Any program that reads an instance as JSON and prints its answer as JSON."""

    options = (
        Option("command", "", "the program and its arguments; it comes last"),
        Option("extra_rules", False, "whether it obeys a Sudoku's candidates and oblong boxes"),
        Option("optimises", False, "whether it takes the mode `optimise`"),
    )
    kinds = KINDS
    counts_past_helpers = True  # It reads the instance, and knows what to count.
    branch_unit = "own steps"

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        # With no command it can still be listed, though not run.
        self.program = Program(settings["command"]) if settings["command"] else None
        self.optimises = settings["optimises"]
        self.say: Callable[[str], None] = lambda _: None
        self.extra_rules = ("candidates", "oblong boxes") if settings.get("extra_rules") else ()

    def version(self) -> str:
        return self.program.version() if self.program else ""

    def warm_up(self, say: Callable[[str], None]) -> None:
        self._required_program()
        self.say = say

    def solve(self, task: Task) -> Answer:
        program = self._required_program()
        require_rules(task.instance, self.extra_rules)
        question = task.instance.to_json() | {"mode": task.mode.value}
        # A file, unlike a pipe, never blocks on a program that does not read it.
        with tempfile.TemporaryFile() as stdin:
            stdin.write(f"{json.dumps(question)}\n".encode())
            stdin.seek(0)
            task.start_search()
            try:
                return _answer(program.name, program.run(task, stdin)[0], self.say)
            except TimeoutError:
                return Answer(Status.TIMEOUT)
            except SolverError as error:
                return Answer(Status.ERROR, message=str(error))

    def _required_program(self) -> Program:
        if self.program is None:
            raise InputError('solver external needs a program, as in "external:command=./mine"')
        return self.program


def _answer(name: str, output: bytes, say: Callable[[str], None]) -> Answer:
    """The fields go on as they came: the harness checks every solver's alike."""
    try:
        record = json.loads(output)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise SolverError(f"{name} printed {excerpt(output)}, which is not one JSON object")
    status = record.get("status")
    if status not in STATUSES:
        raise SolverError(
            f"{name} gave the status {brief(status)}, not one of {', '.join(STATUSES)}"
        )
    fields = {field: record[field] for field in FIELDS if field in record}
    if strange := sorted(record.keys() - {"status", *FIELDS}):
        for key in strange[:MOST_WARNINGS]:
            say(f"warning: ignored in the answer of {name}: {unknown('key', key, FIELDS)}")
        fields.setdefault("message", f"ignored the keys {brief(strange)}")  # A cluster is mute.
    return Answer(Status(status), **fields)
