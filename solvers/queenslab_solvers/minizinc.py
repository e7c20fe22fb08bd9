"""MiniZinc, with any installed back end. Each run compiles a model and searches it."""

import json
import math
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any

from queenslab import Answer, InputError, Option, Solver, Task
from queenslab.constraints.constraint import Constraint
from queenslab.constraints.objective import Objective
from queenslab.core.model import Stated
from queenslab.core.solver import SCRATCH_VARIABLE
from queenslab.errors import unknown
from queenslab.lowering.minizinc import FORM, LARGEST_VALUE, GecodeWriter, Writer, refuses
from queenslab_solvers.costs import Cost, handed_back
from queenslab_solvers.program import Program
from queenslab_solvers.tally import GaveUpError, SolverError, require_within, seeded_order, tally

LARGEST_IN_FLOATS = 10_000
"""For a back end that works in floating point, whose tolerances must not hide a difference of 1."""
GECODE = "org.gecode.gecode"
CONSISTENCIES = {"arc": " :: domain", "bounds": " :: bounds", "own": ""}
SEARCHES = {"own": "", "weighted": "dom_w_deg", "domain": "first_fail", "static": "input_order"}
GRACE_SECONDS = 5
"""It prints its counters only once it has stopped, after all the solutions still on their way."""
EARLY_SECONDS = 0.2
"""A back end's own clock may stop it so long before the limit."""


class MiniZinc(Solver):
    """MiniZinc, with Gecode or any other installed back end."""

    options = (
        Option("solver", "gecode", "the back end, by an id or tag from `minizinc --solvers`"),
        Option("search", "own", "how it picks a variable", tuple(SEARCHES)),
        Option("consistency", "arc", "of its all-different", tuple(CONSISTENCIES)),
    )
    kinds = tuple(FORM.kinds)
    widest = None
    counts_past_helpers = True
    optimises = True
    branch_unit = "nodes"

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        if not shutil.which("minizinc"):
            raise InputError("it needs the program minizinc: sudo apt-get install minizinc")
        self.program = Program("minizinc")
        self.back_end = _back_end(settings["solver"])
        self.in_floats = "mip" in self.back_end["tags"]
        # To those, -a means each better solution, and not all of them.
        self.can_count = "-a" in self.back_end["stdFlags"] and not self.in_floats

    def refuses(self, constraint: Constraint) -> bool:
        return refuses(constraint)

    def version(self) -> str:
        own = _ask("--version").partition("version ")[2].split()[0].rstrip(",")
        return f"MiniZinc {own}, {self.back_end['name']} {self.back_end['version']}"

    def changed_defaults(self) -> list[str]:
        chosen = ((name, self.settings[name]) for name in ("consistency", "search"))
        return [f"{name}={value} (default own)" for name, value in chosen if value != "own"]

    def solve(self, task: Task) -> Answer:
        largest = LARGEST_IN_FLOATS if self.in_floats else LARGEST_VALUE
        require_within(task.stated, largest)
        if (cost := Cost(task)).reach > largest:
            return handed_back(task)
        # A back end goes through all settings of the variables that it prints.
        projects = task.counting and bool(task.stated.helpers)
        if not self.can_count or task.stated.helpers:
            task.keep = None  # The harness then lists solutions by asking about parts.
        if not (domains := task.stated.compact_domains) or not all(domains):
            return replace(tally(task, [] if domains else [[]]), branches=0, backtracks=0)
        said: dict[str, Any] = {}
        printed = task.stated.shown if projects else range(len(domains))
        with tempfile.TemporaryDirectory(dir=os.environ.get(SCRATCH_VARIABLE)) as folder:
            file = Path(folder, "model.mzn")
            file.write_text("".join(self._model(task, printed, cost)))
            task.start_search()
            found = self._solutions(task, file, said, bool(cost.terms))
            if projects:
                answer = replace(tally(task, _padded(found, task.stated)), solution=None)
            else:
                answer = tally(task, cost.watched(found) if cost.terms else found)
        if "solveTime" in said:  # All but the search: starting up, and compiling.
            task.build_seconds = max(0, perf_counter() - task.started - said["solveTime"])
        else:
            task.build_seconds += said.get("flatTime", 0)
        refuted_at_once = said.get("status") == "UNSATISFIABLE" and "flatTime" not in said
        return replace(
            answer,
            branches=said.get("nodes", 0 if refuted_at_once else None),
            backtracks=said.get("failures"),
            bound=cost.bound(said.get("objectiveBound")) if cost.terms else None,
            counters={name: said[name] for name in ("propagations", "restarts") if name in said},
        )

    def _model(self, task: Task, printed: Sequence[int], cost: Cost) -> Iterator[str]:
        size = len(task.stated.variables)
        names, order = [f"x{v}" for v in range(size)], seeded_order(task, size).tolist()
        made = GecodeWriter if self.back_end["id"] == GECODE else Writer
        writer = made(task.stated, names, CONSISTENCIES[self.settings["consistency"]])
        yield from map(writer.declaration, order)
        yield from writer.constraints()
        searched = filter(set(printed).__contains__, order)
        objective = Objective((), (), False).with_terms(dict(cost.terms), 0) if cost.terms else None
        yield writer.solve(searched, SEARCHES[self.settings["search"]], objective)
        yield f"output [show({writer.array(printed)})];\n"

    def _solutions(
        self, task: Task, file: Path, said: dict[str, Any], improves: bool
    ) -> Iterator[list[int]]:
        """It reads to the end before it gives a lone solution, as the counters come last."""
        flags = ["--solver", self.back_end["id"], "--json-stream", "-s", str(file)]
        wants_all = improves or task.counting or task.keep is not None
        if improves:  # With neither flag, it prints only its last solution.
            flags += [flag for flag in ("-i", "-a") if flag in self.back_end["stdFlags"]][:1]
        elif wants_all:
            flags += ["-a"]
        flags += ["-r", str(task.seed % 2**31)] if "-r" in self.back_end["stdFlags"] else []
        # Its clock leaves out starting up, so this only backs up the interrupt at the limit.
        if task.seconds_left < 2**21:
            flags += ["--time-limit", str(math.ceil(1000 * task.seconds_left) or 1)]
        found = None
        for line in self.program.lines(task, flags, GRACE_SECONDS):
            record: Any = json.loads(line) if line.startswith(b"{") else {"type": "comment"}
            if record["type"] == "error":
                raise SolverError(f"MiniZinc: {record.get('message')}")
            said |= record.get("statistics") or (record if record["type"] == "status" else {})
            if record["type"] == "solution":
                found = json.loads(record["output"]["default"])
                yield from [found] if wants_all else []
        if found is not None and not wants_all:
            yield found
        elif said.get("status") not in ("UNSATISFIABLE", "ALL_SOLUTIONS", "OPTIMAL_SOLUTION"):
            if said.get("status") == "ERROR":
                raise SolverError(f"MiniZinc: {self.back_end['name']} failed")
            if task.seconds_left < EARLY_SECONDS:
                raise TimeoutError
            raise GaveUpError(f"{self.back_end['name']} stopped with no verdict")


def _padded(found: Iterator[list[int]], model: Stated) -> Iterator[list[int]]:
    """The values of the shown variables, with a 0 for each helper. They serve only to count."""
    for values in map(iter, found):
        yield [0 if variable in model.helpers else next(values) for variable in range(model.real)]


def _ask(flag: str) -> str:
    return subprocess.run(["minizinc", flag], capture_output=True, text=True, check=True).stdout


def _back_end(name: str) -> dict[str, Any]:
    """By its id, the id's last word or a tag. MiniZinc also lists some whose library is missing."""
    listed = [one for one in json.loads(_ask("--solvers-json")) if not one.get("isGUIApplication")]
    usable = {one["id"].lower(): one for one in listed if not one.get("requiredFlags")}
    short = {key.rpartition(".")[2]: one for key, one in usable.items()}
    tagged = [key for key, one in usable.items() if name.lower() in one.get("tags", ())]
    if not (found := (usable | short).get(name.lower())):
        if not tagged:
            raise unknown("installed back end", name, short)
        if len(tagged) > 1:
            raise InputError(
                f"several back ends have the tag {name}: name one of {', '.join(tagged)}"
            )
        found = usable[tagged[0]]
    return {"stdFlags": [], "tags": [], **found}
