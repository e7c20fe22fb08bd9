import json
import re
import shutil
import subprocess
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

import queenslab
from oracle import boards, solutions
from queenslab import InputError, Queens, Sudoku, load
from queenslab.cli.convert import _write_board
from queenslab.core.generator import Stream
from queenslab.formats import jsonl
from queenslab.lowering.dimacs import write_dimacs
from queenslab.plugins.problems import draw
from queenslab.problems.queens import param
from queenslab.problems.queens.generators import excluded_diagonals

sudokus = st.sampled_from([4, 9, 16, 25]).flatmap(
    lambda n: st.builds(draw, st.just("sudoku"), st.just(n), st.integers(0, n * n))
)
CASES = [
    Queens(8, [(4, 1), (3, 3)]),
    Queens(6, blocked=[(0, 1)], excluded_sums=[0], excluded_differences=[5]),
    Queens(3),
    Queens(4, [(0, 0), (1, 1)]),
    Queens(1, [(0, 0)]),
    Sudoku([[1, 0, 0, 0], [0, 0, 2, 0], [0, 0, 0, 0], [0, 4, 0, 0]]),
]


def only(board, *kinds):
    return board.with_givens(given for given in board.givens() if given.kind in kinds)


def drawable(board):
    return Queens(board.n, board.queens, set(board.blocked) - set(board.queens))


@pytest.fixture(scope="module")
def round_trip(tmp_path_factory):
    file = tmp_path_factory.mktemp("trip") / "instance"

    def trip(write, instances):
        file.write_text("".join(line for instance in instances for line in write(instance)))
        return load(file)

    return trip


@given(st.lists(boards() | sudokus, min_size=1, max_size=3))
def test_json_lines_round_trip_with_their_origin(round_trip, instances):
    back = round_trip(jsonl.write, instances)
    assert [(i, i.origin) for i in back] == [(i, i.origin) for i in instances]


@given(boards(), st.sampled_from([("queen",), ("blocked",), ("sum", "difference")]))
def test_param_files_round_trip(round_trip, board, kinds):
    assert round_trip(param.write, [only(board, *kinds)]) == [only(board, *kinds)]


@given(st.lists(boards().map(drawable), min_size=1) | st.lists(sudokus, min_size=1, max_size=2))
def test_drawn_boards_round_trip(round_trip, instances):
    assert round_trip(_write_board, instances) == instances


@pytest.mark.parametrize(
    ("write", "instance"),
    [
        (param.write, CASES[1]),
        (param.write, CASES[-1]),
        (_write_board, CASES[1]),
        (_write_board, Queens(4, [(0, 0)], [(0, 0)])),
    ],
)
def test_what_a_format_cannot_hold_is_refused(write, instance):
    with pytest.raises(InputError, match="use --to jsonl"):
        next(write(instance))


def test_a_refusal_leaves_the_output_file_as_it_was(cli, tmp_path):
    (tmp_path / "out").write_text("precious")
    boards = '{"n": 4}\n{"n": 4, "excluded_sums": [1]}\n'
    for target in "board", "dimacs":
        assert cli("convert", "-", "--to", target, "-o", "out", input=boards).returncode == 2
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


def test_a_param_file_keeps_the_order_of_its_diagonals(cli, tmp_path):
    diagonals = [[9, 0], [3, 1], [2, 0], [3, 1], [11, 1], [4, 0]]
    (tmp_path / "in.param").write_text(f"n = 8\nnumdiags = 6\ndiags = {diagonals}")
    for flags, kept in [((), 6), (("--diagonals", 3), 3)]:
        done = cli("convert", "in.param", "--to", "param", *flags)
        assert done.stdout.endswith(f"letting diags = {diagonals[:kept]}\n")


def test_generated_diagonals_are_written_in_the_order_of_their_drawing(cli, tmp_path):
    line = cli("generate", "--generator", "diagonals", "-n", 12, "-k", 10, "--samples", 1).stdout
    cli("convert", "-", "--to", "param", "-o", "a", input=line)
    for k in range(1, 11):
        prefix = excluded_diagonals(Stream("diagonals 12 10 0 0"), 12, k)
        assert load(tmp_path / "a", diagonals=k) == [prefix]


def test_diagonals_that_have_lost_their_order_give_no_prefix(tmp_path):
    board, file = Queens(8, excluded_sums=[3], excluded_differences=[0]), tmp_path / "a.param"
    for _ in range(2):
        file.write_text("".join(param.write(board)))
        assert queenslab.load(file, diagonals=2) == queenslab.load(file) == [board]
        with pytest.raises(InputError, match=r"a\.param:2: --diagonals 1: .* lost their order"):
            queenslab.load(file, diagonals=1)
        [board] = queenslab.load(file)


def test_a_formula_past_the_limit_is_refused_in_little_memory():
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="too many clauses"):
            next(write_dimacs(Queens(3000)))
        assert tracemalloc.get_traced_memory()[1] < 120 * 2**20
    finally:
        tracemalloc.stop()


def converted(cli, instance, target, file):
    done = cli("convert", "-", "--to", target, "-o", file, input=json.dumps(instance.to_json()))
    assert done.returncode == 0, done.stderr


@pytest.mark.skipif(not shutil.which("cadical"), reason="needs cadical")
@pytest.mark.parametrize("instance", CASES)
def test_cadical_solves_the_dimacs_and_the_comments_decode_its_answer(cli, tmp_path, instance):
    converted(cli, instance, "dimacs", file := tmp_path / "a.cnf")
    done = subprocess.run(["cadical", "-q", "--strict", file], capture_output=True, text=True)
    expected = [instance.assignment_of(solution) for solution in solutions(instance)]
    assert done.returncode == (10 if expected else 20)
    if expected:
        variable = {instance.variable_name(v): v for v in range(instance.variable_count)}
        chosen = dict(instance.fixed)
        for number, name, value in re.findall(r"c (\d+): (.*) = (\d+)", file.read_text()):
            if number in done.stdout.split():
                chosen[variable[name]] = int(value)
        assert [value for _, value in sorted(chosen.items())] in expected


@pytest.mark.skipif(not shutil.which("minizinc"), reason="needs minizinc")
@pytest.mark.parametrize("instance", CASES)
def test_minizinc_finds_exactly_the_solutions(cli, tmp_path, instance):
    converted(cli, instance, "minizinc", file := tmp_path / "a.mzn")
    command = ["minizinc", "--solver", "gecode", "--all-solutions", file]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    found = [json.loads(line) for line in printed.splitlines() if line.startswith("[")]
    assert sorted(found) == [instance.assignment_of(solution) for solution in solutions(instance)]
    assert "=====" in printed
