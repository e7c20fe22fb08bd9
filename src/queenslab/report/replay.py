"""The shell command that runs one solver on one stored instance again."""

import json
import math
import shlex

import pandas as pd

from queenslab.generators import GENERATORS, draw
from queenslab.harness.results import Results
from queenslab.problems import Instance
from queenslab.solver import Mode

LONGEST_INLINE = 30_000


def replay_command(results: Results, run: pd.Series) -> str:
    instance = results.instance(run["entry"])
    solve = ["queenslab", "solve", "-", "-s", run["solver_spec"]]
    if run["mode"] == Mode.COUNT:
        solve.append("--count")
    for flag, limit in ("--time-limit", run["time_limit"]), ("--memory-limit", run["memory_limit"]):
        if math.isfinite(limit):
            solve += [flag, f"{limit:g}"]
    steps = _generated(instance) or _written(instance, results.file(run["entry"]))
    return " | ".join(map(shlex.join, [*steps, solve]))


def _generated(instance: Instance) -> list[list[str]]:
    """Nothing, unless the origin really leads to this board: a file may claim any origin."""
    if instance.origin is None:
        return []
    generator, k, _, seed, sample = instance.origin
    if generator is None or k is None or seed is None or sample is None:
        return []
    if generator not in GENERATORS or k not in GENERATORS[generator].counts(instance.n):
        return []
    if draw(generator, instance.n, k, seed, sample).id != instance.id:
        return []
    grid = f"-n {instance.n} -k {k} --seed {seed} --samples {sample + 1}"
    kind = "" if generator == "random" else f"--generator {generator}"
    return [f"queenslab generate {kind} {grid}".split(), ["tail", "-n", "1"]]


def _written(instance: Instance, source: tuple[str, int] | None) -> list[list[str]]:
    text = json.dumps(instance.to_json(), separators=(",", ":"))
    if len(text) > LONGEST_INLINE and source:
        file, position = source
        return [["queenslab", "convert", file, "--to", "jsonl"], ["sed", "-n", f"{position}p"]]
    # Not echo, which in some shells would read a name's backslashes.
    return [["printf", "%s", text]]
