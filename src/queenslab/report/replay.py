"""The shell command that runs one solver on one stored instance again."""

import json
import math
import os
import shlex

import pandas as pd

from queenslab.core.instance import Instance
from queenslab.core.solver import Mode
from queenslab.plugins.problems import redrawn
from queenslab.study.results import Results

LONGEST_INLINE = 30_000


def replay_command(results: Results, run: pd.Series) -> str:
    instance = results.instance(run["entry"])
    notes = results.notes(run)
    solve = ["queenslab", "solve", "-", "-s", notes.spec if notes else run["solver_spec"]]
    if run["repeat"]:
        solve += ["--seed", str(run["repeat"])]
    if run["mode"] == Mode.COUNT:
        solve.append("--count")
    for flag, limit in ("--time-limit", run["time_limit"]), ("--memory-limit", run["memory_limit"]):
        if math.isfinite(limit):
            solve += [flag, f"{limit:g}"]
    steps = _generated(instance) or _written(instance, results.file(run["entry"]))
    command = " | ".join(map(shlex.join, [*steps, solve]))
    # The solver's files may be named from there. If that has moved, the reader knows where to.
    if notes and notes.folder and os.path.isdir(notes.folder):
        return f"cd {shlex.quote(notes.folder)} && {command}"
    return command


def _generated(instance: Instance) -> list[list[str]]:
    if not (instance.origin and redrawn(instance)):
        return []
    generator, k, _, seed, sample, *_ = instance.origin
    grid = f"-n {instance.n} -k {k} --seed {seed} --samples {(sample or 0) + 1}"
    kind = "" if generator == "random" else f"--generator {generator}"
    return [f"queenslab generate {kind} {grid}".split(), ["tail", "-n", "1"]]


def _written(instance: Instance, source: tuple[str, int] | None) -> list[list[str]]:
    text = json.dumps(instance.to_json(), separators=(",", ":"))
    if len(text) > LONGEST_INLINE and source:
        file, position = source
        return [["queenslab", "convert", file, "--to", "jsonl"], ["sed", "-n", f"{position}p"]]
    # Not echo, which in some shells would read a name's backslashes.
    return [["printf", "%s", text]]
