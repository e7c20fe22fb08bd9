"""Saving a case, and the command that checks it again."""

import json
import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from queenslab.core.instance import Instance
from queenslab.core.run import Conditions
from queenslab.core.solver import Mode
from queenslab.plugins.solvers import SolverInfo


def save_for_replay(
    case: Instance,
    heading: str,
    folder: Path | None,
    solvers: Sequence[SolverInfo],
    limits: Conditions,
) -> tuple[str, Path | None]:
    """The command and the file. Without a folder, the command carries the case itself.

    It works from any folder.
    """
    line = json.dumps(replace(case, name=None).to_json(), separators=(",", ":"))
    path = None
    if folder:
        path = folder / f"{heading.replace(' ', '-')}-{case.id}.jsonl"
        path.write_text(f"{line}\n")
    source = "-" if path is None else f"./{path}" if str(path).startswith("-") else str(path)
    words = ["queenslab", "check", source]
    for solver in solvers:
        words += ["-s", solver.spec]
    if limits.mode == Mode.COUNT and all(solver.can_count for solver in solvers):
        words.append("--count")
    words += ["--time-limit", f"{limits.time_limit:g}"] if limits.time_limit else []
    words += ["--memory-limit", f"{limits.memory_limit:g}"] if limits.memory_limit else []
    command = ("" if path else f"echo {shlex.quote(line)} | ") + shlex.join(words)
    relative = path and not path.is_absolute()
    if relative or any(solver.names_files for solver in solvers):
        command = f"cd {shlex.quote(os.getcwd())} && {command}"
    return command, path
