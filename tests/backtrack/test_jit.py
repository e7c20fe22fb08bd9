"""Compiling and caching, in fresh processes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from queenslab_solvers.backtrack import jit, search

HELPER = """
from queenslab_solvers.backtrack.jit import inlined

@inlined
def number():
    return {}
"""
KERNEL = """
from queenslab_solvers.backtrack.helper import number
from queenslab_solvers.backtrack.jit import announcing_compilation, kernel

@kernel
def answer():
    return number()

with announcing_compilation(print):
    print(answer())
"""


def python(*arguments, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    done = subprocess.run(
        [sys.executable, "-B", *arguments],
        env=inherited | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


@pytest.fixture
def package(tmp_path):
    """An installation with the real `jit` and one small kernel."""
    folder = tmp_path / "site/queenslab_solvers/backtrack"
    folder.mkdir(parents=True)
    (folder.parent / "__init__.py").touch()
    shutil.copy(jit.__file__, folder)
    (folder / "helper.py").write_text(HELPER.format(1))
    (folder / "small.py").write_text(KERNEL)
    return folder


def run_kernel(package, **environment):
    return python(
        "-m", "queenslab_solvers.backtrack.small", PYTHONPATH=package.parents[1], **environment
    )


def test_a_kernel_is_compiled_aloud_once_and_again_when_what_it_inlines_changes(package):
    notice, answer = run_kernel(package)
    assert "compiling" in notice
    assert [answer] == run_kernel(package) == ["1"]
    (package / "helper.py").write_text(HELPER.format(2))
    assert run_kernel(package) == [notice, "2"]


def test_kernels_are_cached_with_neither_a_writable_installation_nor_a_home(package, tmp_path):
    # A file in a folder's place stops even root, whom permissions do not.
    (package / "__pycache__").touch()
    nowhere = {"HOME": os.devnull, "XDG_CACHE_HOME": "", "TMPDIR": tmp_path}
    assert "compiling" in run_kernel(package, **nowhere)[0]
    assert run_kernel(package, **nowhere) == ["1"]


def test_a_fresh_process_solves_from_the_cache_without_setting_up_the_compiler():
    search.warm_up()
    script = """
import sys
from queenslab import Queens, Task
from queenslab.registry import load_solver
print(load_solver("backtrack")[0].solve(Task(Queens(3))).status, "numba.np.linalg" in sys.modules)
"""
    cache = os.environ.get("NUMBA_CACHE_DIR", "")
    assert python("-c", script, NUMBA_CACHE_DIR=cache) == ["unsolvable False"]


def test_vectors_are_right_on_a_processor_without_avx2(tmp_path):
    script = Path(tmp_path, "vectors_only.py")
    script.write_text("""
import numpy as np
from queenslab_solvers.backtrack.jit import kernel
from queenslab_solvers.backtrack.vectors import all_ones, bit_counts, least, lesser, load, store

@kernel
def keys(words):
    counts = bit_counts(load(words, 0) & load(words, 16))
    store(words, 0, lesser(all_ones(words), counts * load(words, 32) + load(words, 48)))
    return least(load(words, 0))

words = np.random.default_rng(0).integers(0, 1 << 16, 64, np.uint16)
a, b, weights, biases = words.reshape(4, 16)
expected = np.bitwise_count(a & b) * weights + biases
print(keys(words) == expected.min(), np.array_equal(words[:16], expected))
""")
    assert python(script, NUMBA_CPU_NAME="generic", NUMBA_CACHE_DIR=tmp_path) == ["True True"]
