import shlex
import sys
from functools import cache

import pytest

from queenslab import InputError, Task
from queenslab.core.solver import Mode
from queenslab.plugins.solvers import load_solver


@cache
def warmed(spec):
    try:
        solver, _ = load_solver(spec)
    except InputError as error:
        if " install " in str(error):  # CI has them all.
            pytest.skip(str(error))
        raise
    solver.warm_up(print)
    solve = solver.solve

    def in_its_form(task):
        """As the harness sets it."""
        task.form = solver.form
        return solve(task)

    solver.solve = in_its_form
    return solver


@pytest.fixture(scope="session")
def solver():
    return warmed


@pytest.fixture(scope="session")
def ask():
    """Put an instance to a solver in this process, with no harness to mend its answer."""

    def answer(spec, instance, count=False, time_limit=None, seed=0):
        solver = warmed(spec)
        return solver.solve(Task(instance, Mode.COUNT if count else Mode.SOLVE, time_limit, seed))

    return answer


@pytest.fixture
def program(tmp_path):
    """Save some Python as a program, and return the command that runs it."""

    def command(source):
        path = tmp_path / "a program.py"
        path.write_text(f"import os, sys, time\n{source}\n")
        return shlex.join([sys.executable, "-S", str(path)])

    return command
