"""Any DIMACS solver in place of an engine: a CNF file in, competition output back."""

import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from queenslab import Task
from queenslab.core.solver import SCRATCH_VARIABLE
from queenslab.disk import require_room
from queenslab.errors import brief
from queenslab.lowering.cnf import Clause, clause_line, dimacs_header
from queenslab_solvers.program import OUTPUT_LIMIT, Program, excerpt
from queenslab_solvers.tally import GaveUpError, SolverError

EXIT_CODES = {b"SATISFIABLE": 10, b"UNSATISFIABLE": 20, b"UNKNOWN": 0, b"INDETERMINATE": 0}
_VERDICT = re.compile(rb"^(?:s +)?(%s)[ \t\r]*$" % b"|".join(EXIT_CODES), re.MULTILINE)
_GAVE_UP = re.compile(rb"^c +UNKNOWN[ \t\r]*$", re.MULTILINE)
_STATISTICS = re.compile(rb"^c -+ \[ statistics \]", re.MULTILINE)
"""CaDiCaL's heading, under which it leaves out the counters that are zero."""
_VALUES = re.compile(rb"^v\b(.*)$", re.MULTILINE)
_COUNTED = b"decisions", b"conflicts", b"propagations", b"restarts"
_COUNTER = re.compile(rb"^(?:c +)?(%s) *: *(\d{1,18})\b" % b"|".join(_COUNTED), re.MULTILINE)


class DimacsProgram(Program):
    needs_result_file = False
    """Set once it finds a solution and prints none: MiniSat writes it to a second file."""


class DimacsRun:
    """One program on one task. Each solve runs it afresh on all the clauses so far."""

    def __init__(self, program: DimacsProgram, task: Task) -> None:
        self.program = program
        self.task = task
        self.clauses: list[Clause] = []
        self.lines: list[str] = []
        self.variables = self.clause_count = 0
        self.counters: dict[bytes, int] = {}

    def add(self, clauses: Iterable[Clause]) -> None:
        added = list(clauses)
        self.clauses += added
        self.clause_count += len(added)
        self.lines.append("".join(map(clause_line, added)))
        self.variables = max([self.variables, *(abs(x) for clause in added for x in clause)])

    def add_at_most_one(self, variables: list[int]) -> None:
        raise NotImplementedError("DIMACS has no native constraints")

    def solve(self, assumed: Sequence[int] = ()) -> list[int] | None:
        self.variables = max([self.variables, *map(abs, assumed)])
        units: list[Clause] = [[literal] for literal in assumed]
        header = dimacs_header(self.variables, len(self.clauses) + len(units))
        with tempfile.TemporaryDirectory(dir=os.environ.get(SCRATCH_VARIABLE)) as folder:
            formula = Path(folder, "formula.cnf")
            with formula.open("w") as file:
                file.writelines([header, *self.lines, *map(clause_line, units)])
            try:
                return self._solve(formula, Path(folder, "result"), units)
            except SolverError:
                require_room()  # While the files are still there.
                raise

    def _solve(self, formula: Path, result: Path, units: list[Clause]) -> list[int] | None:
        verdict, output = self._run(formula, result)
        silent = verdict == b"SATISFIABLE" and not _VALUES.search(output)
        if silent and not self.program.needs_result_file:
            self.program.needs_result_file = True
            verdict, output = self._run(formula, result)
        zeros = dict.fromkeys(_COUNTED, 0) if _STATISTICS.search(output) else {}
        for name, number in (zeros | dict(_COUNTER.findall(output))).items():
            self.counters[name] = self.counters.get(name, 0) + int(number)
        if not EXIT_CODES[verdict]:
            raise GaveUpError(f"{self.program.name} printed {verdict.decode()}")
        if verdict == b"UNSATISFIABLE":
            return None
        values = b" ".join(_VALUES.findall(output))
        if not values:
            with suppress(OSError), result.open("rb") as file:
                values = file.read(self._output_limit).removeprefix(b"SAT")
        return self._checked(values, units)

    def effort(self) -> dict[str, int]:
        return {name.decode(): number for name, number in self.counters.items()}

    @property
    def _output_limit(self) -> int:
        return OUTPUT_LIMIT + 12 * self.variables

    def _run(self, formula: Path, result: Path) -> tuple[bytes, bytes]:
        name = self.program.name
        files = [str(formula), str(result)] if self.program.needs_result_file else [str(formula)]
        with formula.open("rb") as stdin:
            output, code = self.program.run(
                self.task, stdin, files, (0, 10, 20), self._output_limit
            )
        verdicts = set(_VERDICT.findall(output))
        if not verdicts and _GAVE_UP.search(output):
            verdicts = {b"UNKNOWN"}
        if len(verdicts) != 1:
            problem = "contradicting verdicts" if verdicts else "no line such as 's SATISFIABLE'"
            raise SolverError(f"{name} printed {problem}: {excerpt(output)}")
        [verdict] = verdicts
        if code not in (0, EXIT_CODES[verdict]):
            raise SolverError(f"{name} printed {verdict.decode()}, yet exited with code {code}")
        return verdict, output

    def _checked(self, values: bytes, units: list[Clause]) -> list[int]:
        """A false assignment would be counted, and a repeated one counted for ever."""
        name = self.program.name
        if not values.strip():
            raise SolverError(f"{name} printed SATISFIABLE, but gave no values")
        try:
            true = {number for number in map(int, values.split()) if number > 0}
        except ValueError:
            raise SolverError(
                f"{name} gave values that are not numbers: {excerpt(values)}"
            ) from None
        assignment = [v if v in true else -v for v in range(1, self.variables + 1)]
        for clause in filter(set(assignment).isdisjoint, self.clauses + units):
            raise SolverError(f"{name} gave values that break the clause {brief(list(clause))}")
        return assignment
