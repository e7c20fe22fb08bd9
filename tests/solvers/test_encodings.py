"""Encodings of "at most one": ours, and a user's."""

import json
import shutil
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import pytest
from pysat.solvers import Solver as Engine

from queenslab import InputError, Queens, Study
from queenslab.plugins.solvers import load_solver
from queenslab_solvers.sat.encodings import ENCODINGS, Numbering
from queenslab_solvers.sat.engines import ENGINES

EXAMPLES = Path(__file__).parents[2] / "examples"
OWN = f"sat:encoding={EXAMPLES / 'sequential.py'}"
needs_checker = pytest.mark.skipif(not find_spec("drup"), reason="needs drup")
PAIRS = "from itertools import combinations\ndef at_most_one(literals, new_variable):\n"


@pytest.mark.parametrize("name", ENCODINGS)
def test_an_encoding_has_the_truth_table_of_at_most_one(name):
    for size in *range(2, 11), 19, 20, 37, 50, 65:
        literals = list(range(1, size + 1))
        clauses = list(ENCODINGS[name](literals, Numbering(size)))
        pairs = ({a, b} for a in range(size + 1) for b in range(a + 1))
        whole = (
            {x for x, on in zip(literals, row, strict=True) if on}
            for row in product((0, 1), repeat=size)
        )
        with Engine("glucose4", bootstrap_with=clauses) as engine:
            for true in whole if size <= 10 else pairs:
                allowed = engine.solve([x if x in true else -x for x in literals])
                assert allowed == (len(true - {0}) < 2), (size, true)


def test_the_new_encodings_have_their_published_sizes():
    def size(name, n):
        numbering = Numbering(n)
        return len(list(ENCODINGS[name](list(range(1, n + 1)), numbering))), numbering.top - n

    assert size("product", 36) == (2 * 36 + 2 * 15, 12)
    assert size("bimander", 64) == (64 // 2 + 64 * 5, 5)
    assert size("commander", 54) == (7 * (18 + 6) + 15, 18 + 6)


def test_the_formulas_size_is_counted_without_the_clauses_that_counting_adds(ask):
    # 8 rows and columns of 4 squares, and 10 diagonals: 2 of 4, and 4 each of 3 and of 2.
    wanted = {"variables": 16, "clauses": 8 * (1 + 6) + 2 * 6 + 4 * 3 + 4}
    for spec in "sat", "sat:engine=kissat404":
        assert ask(spec, Queens(4), count=True).counters.items() >= wanted.items()
    native = ask("sat:encoding=native", Queens(4)).counters
    assert (native["clauses"], native["native_constraints"]) == (8, 18)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_users_encoding_counts_on_every_engine_with_any_seed(ask, engine):
    for seed in 0, 3:
        assert ask(f"{OWN},engine={engine}", Queens(6), count=True, seed=seed).count == 4
    if engine != "kissat404":
        counters = ask(f"{OWN},engine={engine}", Queens(6), count=True).counters
        assert counters.get("propagations", 1) > 0 <= counters["restarts"]


@pytest.mark.skipif(not shutil.which("cadical"), reason="needs cadical")
def test_a_users_encoding_goes_to_a_program_too(ask):
    answer = ask(f"{OWN},command=cadical", Queens(6), count=True)
    assert answer.count == 4
    assert answer.counters["propagations"] > 0


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "for a, b in zip(literals, literals[1:]): yield [-a, -b]",
            r"bad.py:2: at_most_one: it is wrong for 3 literals: it allows the assignment 1 0 1",
        ),
        (
            "yield literals; yield from ([-a, -b] for a, b in combinations(literals, 2))",
            "wrong for 2 literals: it forbids the assignment 0 0, in which none is true",
        ),
        ("yield [-literals[1]]", r"forbids the assignment 0 1, in which literals\[1\] alone is"),
        ("return [[-a, -b] for a, b in combinations(literals[:20], 2)]", "wrong for 21 literals"),
        ("yield [-literals[0], 10**6]", r"it yields \[-\d, 1000000\]; a clause is a list"),
        ("yield [0]", r"it yields \[0\]"),
        ("yield from literals", "a clause is a list"),
        ("pass", "it returns None"),
        ("while True: yield [-literals[0], -literals[1]]", "over 10,020 clauses for 2 literals"),
        ("yield [-literals[2]]", "bad.py:3: IndexError"),
    ],
)
def test_a_wrong_encoding_is_refused_with_its_counter_example(tmp_path, body, message):
    (file := tmp_path / "bad.py").write_text(f"{PAIRS}    {body}\n")
    with pytest.raises(InputError, match=message):
        load_solver(f"sat:encoding={file}")


def test_an_encoding_may_use_up_its_argument_and_reuse_a_list(ask, tmp_path):
    (file := tmp_path / "thrifty.py").write_text(f"""{PAIRS}
    clause = [0, 0]
    while literals:
        clause[0] = -literals.pop()
        for other in literals:
            clause[1] = -other
            yield clause
""")
    assert ask(f"sat:encoding={file}", Queens(7), count=True).count == 40


def test_a_clause_may_be_an_array_or_a_set(ask, tmp_path):
    for kind in "__import__('numpy').array", "set":
        body = f"return map({kind}, combinations([-x for x in literals], 2))"
        (file := tmp_path / f"as_{len(kind)}.py").write_text(f"{PAIRS}    {body}\n")
        assert ask(f"sat:encoding={file}", Queens(6), count=True).count == 4


@pytest.mark.parametrize("clauses", ["[[]]", "[]"], ids=["too strong", "too weak"])
def test_an_encoding_that_is_wrong_only_on_long_rows_is_caught_there(ask, tmp_path, clauses):
    body = f"return {clauses} if len(literals) > 39 else combinations([-x for x in literals], 2)"
    (file := tmp_path / "late.py").write_text(f"{PAIRS}    {body}\n")
    with pytest.raises(InputError, match="wrong for 40 literals"):
        ask(f"sat:encoding={file}", Queens(40))


@needs_checker
def test_the_examples_go_from_file_to_report_in_one_command(cli, tmp_path):
    solvers = "-s", f"{OWN},prove=true", "-s", f"classic:order={EXAMPLES / 'middle.py'}"
    assert cli("compare", "-n", 6, "-k", 1, "--samples", 8, *solvers, "-o", ".").returncode == 0
    runs = Study(tmp_path).runs
    refuted = runs[runs["solver"].str.startswith("sat") & runs["status"].eq("unsolvable")]
    assert refuted["proved"].tolist() == [True] * len(refuted) != []
    page = (tmp_path / "report.html").read_text()
    assert all(word in page for word in ("proof checked", ">checks<", ">clauses<", "peak memory"))
    lines = {
        name: len((EXAMPLES / f"{name}.py").read_text().splitlines())
        for name in ("sequential", "middle")
    }
    assert lines == {"sequential": 10, "middle": 5}


def test_a_wrong_encoding_stores_nothing(cli, tmp_path):
    (tmp_path / "bad.py").write_text(f"{PAIRS}    return []\n")
    done = cli("compare", "-n", 6, "-s", "sat:encoding=bad.py", "-o", "study")
    assert (done.returncode, "allows the assignment 1 1" in done.stderr) == (2, True)
    assert not (tmp_path / "study" / "results.sqlite").exists()
    assert "FILE.py" in cli("solve", "-n", 6, "-s", "sat:encoding=bad").stderr
    assert json.loads(cli("solve", "-n", 6, "-s", OWN, "--count", "--json").stdout)["count"] == 4
