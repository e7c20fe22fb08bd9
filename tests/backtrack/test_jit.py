"""Compiling and caching, in fresh processes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from queenslab.plugins.solvers import load_solver
from queenslab_solvers.backtrack.compiling import cache, jit, vectors

HELPER = """
from queenslab_solvers.backtrack.compiling.jit import inlined

@inlined
def number():
    return {}
"""
KERNEL = """
from .helper import number
from queenslab_solvers.backtrack.compiling.jit import announcing_compilation, kernel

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
    (folder / "compiling").mkdir(parents=True)
    (folder.parent / "__init__.py").touch()
    for module in cache, jit, vectors:
        shutil.copy(module.__file__, folder / "compiling")
    (folder / "helper.py").write_text(HELPER.format(1))
    (folder / "small.py").write_text(KERNEL)
    return folder


def run_kernel(package, **environment):
    return python(
        "-m", "queenslab_solvers.backtrack.small", PYTHONPATH=package.parents[1], **environment
    )


@pytest.mark.slow
def test_a_kernel_is_compiled_aloud_once_and_again_when_what_it_inlines_changes(package):
    notice, answer = run_kernel(package)
    assert "compiling" in notice
    assert [answer] == run_kernel(package) == ["1"]
    (package / "helper.py").write_text(HELPER.format(2))
    assert run_kernel(package) == [notice, "2"]


@pytest.mark.parametrize(
    ("home", "helpers_home"),
    [
        ("backtrack.search", "backtrack.network"),
        ("minconflicts", "backtrack.network"),
        ("minconflicts", "minconflicts"),
    ],
)
@pytest.mark.slow
def test_a_kernel_follows_what_it_inlines_in_any_folder(package, home, helpers_home):
    def write(module, text):
        file = package.parent.joinpath(*module.split(".")).with_suffix(".py")
        file.parent.mkdir(exist_ok=True)
        file.write_text(text)

    write(f"{home}.small", KERNEL.replace(".helper", f"queenslab_solvers.{helpers_home}.helper"))
    for number in "1", "2":
        write(f"{helpers_home}.helper", HELPER.format(number))
        said = python("-m", f"queenslab_solvers.{home}.small", PYTHONPATH=package.parents[1])
        assert said[-1] == number


@pytest.mark.slow
def test_kernels_are_cached_with_neither_a_writable_installation_nor_a_home(package, tmp_path):
    # A file in a folder's place stops even root, whom permissions do not.
    (package / "__pycache__").touch()
    nowhere = {"HOME": os.devnull, "XDG_CACHE_HOME": "", "TMPDIR": tmp_path}
    assert "compiling" in run_kernel(package, **nowhere)[0]
    assert run_kernel(package, **nowhere) == ["1"]


@pytest.mark.parametrize(("suffix", "kept"), [(".nbi", 0), (".nbc", 0.5)])
@pytest.mark.slow
def test_a_truncated_cache_is_compiled_again_and_mended(package, suffix, kept):
    first = run_kernel(package)
    [file] = package.rglob(f"*{suffix}")
    os.truncate(file, int(kept * file.stat().st_size))
    assert run_kernel(package) == first
    assert run_kernel(package) == ["1"]


@pytest.mark.slow
def test_machine_code_that_was_overwritten_is_not_run(package):
    first = run_kernel(package)
    [file] = package.rglob("*.nbc")
    content = bytearray(file.read_bytes())
    start = content.index(b"\x7fELF") + 64
    content[start : start + 200] = bytes(200)
    file.write_bytes(content)
    assert run_kernel(package) == first
    assert run_kernel(package) == ["1"]


@pytest.mark.parametrize("spoiled", ["file", "its folder", "the key's folder"])
@pytest.mark.slow
def test_a_cache_that_cannot_be_written_costs_only_time(package, tmp_path, spoiled):
    first = run_kernel(package)
    [index] = package.rglob("*.nbi")
    if spoiled == "file":
        index.unlink()
        index.mkdir()
    else:
        folder = index.parents[spoiled != "its folder"]
        shutil.rmtree(folder)
        folder.touch()
    assert run_kernel(package, XDG_CACHE_HOME=tmp_path) == first
    assert not list(package.glob("__pycache__/*.nbi")), "there it would go stale"


@pytest.mark.slow
def test_a_full_disk_costs_only_time(package):
    small = package / "small.py"
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    small.write_text(limit + small.read_text())
    assert run_kernel(package)[-1] == "1"


@pytest.mark.slow
def test_each_processor_has_a_cache_folder_of_its_own(package):
    run_kernel(package)
    run_kernel(package, NUMBA_CPU_NAME="generic")
    assert len({file.parent for file in package.rglob("*.nbc")}) == 2


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ("return words[16]", "IndexError"),
        ("return least(load(words, 1))", "IndexError"),
        ("store(words, -1, all_ones(words))", "IndexError"),
        ("if CHECKED: assert not words.any()", "AssertionError"),
    ],
)
@pytest.mark.slow
def test_only_the_checked_mode_tests_indices_and_invariants(package, body, error):
    (package / "small.py").write_text(f"""
import numpy as np
from queenslab_solvers.backtrack.compiling.jit import CHECKED, kernel
from queenslab_solvers.backtrack.compiling.vectors import all_ones, least, load, store

@kernel
def reach(words):
    {body}

try:
    reach(np.ones(48, np.uint16)[16:32])
except Exception as error:
    print(type(error).__name__)
""")
    assert run_kernel(package, QUEENSLAB_CHECK_KERNELS=0) == []
    assert run_kernel(package, QUEENSLAB_CHECK_KERNELS=1) == [error]


def test_a_fresh_process_solves_from_the_cache_without_setting_up_the_compiler():
    load_solver("backtrack")[0].warm_up(print)
    script = """
import sys
from queenslab import Queens, Task
from queenslab.plugins.solvers import load_solver
print(load_solver("backtrack")[0].solve(Task(Queens(3))).status, "numba.np.linalg" in sys.modules)
"""
    cache = os.environ.get("NUMBA_CACHE_DIR", "")
    assert python("-c", script, NUMBA_CACHE_DIR=cache) == ["unsolvable False"]


def test_vectors_are_right_on_a_processor_without_avx2(tmp_path):
    script = Path(tmp_path, "vectors_only.py")
    script.write_text("""
import numpy as np
from queenslab_solvers.backtrack.compiling.jit import kernel
from queenslab_solvers.backtrack.compiling.vectors import all_ones, bit_counts, least, lesser
from queenslab_solvers.backtrack.compiling.vectors import load, store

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
