"""The exercises against brute force and the judges' cases, and how they refuse bad input."""

import json
import re
import subprocess
import sys
from fractions import Fraction
from itertools import combinations, pairwise, permutations, product

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from oracle import queens_solutions
from queenslab import InputError, Queens
from queenslab.plugins.problems import draw
from queenslab.search import Search
from queenslab.teaching.exercises import CATALOGUE, find_exercise
from queenslab.teaching.exercises.handover import Handover


def output(name, *lines):
    rows = (line if isinstance(line, str) else " ".join(map(str, line)) for line in lines)
    exercise = find_exercise(name).read("\n".join(rows))
    if isinstance(exercise, Handover):
        return list(exercise.output(exercise.solve(print)))
    return list(exercise.output(Search(exercise)))


def assert_completes(puzzle, lines):
    grid = [line.split(" ") for line in lines]
    boxes = [
        [grid[top + i // 3][left + i % 3] for i in range(9)]
        for top, left in product((0, 3, 6), repeat=2)
    ]
    for unit in *grid, *zip(*grid, strict=True), *boxes:
        assert sorted(unit) == list("123456789")
    for clue, digit in zip(puzzle.split(), " ".join(lines).split(), strict=True):
        assert clue in ("0", digit)


@pytest.mark.reference
def test_every_published_case_passes(reference):
    lines = (reference / "exercises" / "cases.jsonl").read_text().splitlines()
    cases = [json.loads(line) for line in lines]
    assert {case["exercise"] for case in cases} == {entry.name for entry in CATALOGUE}
    for case in cases:
        found = output(case["exercise"], case["input"])
        if case["exercise"] == "sudoku":
            assert_completes(case["input"], found)
        else:
            assert "".join(line + "\n" for line in found) == case["output"], case


@pytest.mark.parametrize("variant", range(1, 13))
@settings(max_examples=15)
@given(st.data())
def test_n_and_m_lists_what_its_variant_allows(variant, data):
    numbers = st.sampled_from([1, 2, 9, 10, 10_000])
    pool = data.draw(st.lists(numbers, min_size=1, max_size=5, unique=variant < 9))
    n, m = len(pool), data.draw(st.integers(1, len(pool)))
    lines = [(n, m), pool]
    if variant < 5:
        pool, lines = range(1, n + 1), lines[:1]
    picks = permutations(pool, m) if variant % 4 in (1, 2) else product(pool, repeat=m)
    allowed = {pick for pick in picks if variant % 2 or list(pick) == sorted(pick)}
    expected = [" ".join(map(str, pick)) for pick in sorted(allowed)]
    assert output(f"n-and-m-{variant}", *lines) == expected


@given(st.lists(st.integers(-4, 4), min_size=1, max_size=9), st.integers(-5, 5))
def test_subset_sum_counts_the_non_empty_subsets(numbers, target):
    sums = [sum(s) for size in range(1, 10) for s in combinations(numbers, size)]
    assert output("subset-sum", (len(numbers), target), numbers) == [str(sums.count(target))]


@given(
    st.integers(1, 30),
    st.lists(st.tuples(st.sampled_from("+-*/"), st.integers(1, 30)), min_size=1, max_size=5),
)
def test_insert_operators_finds_both_extremes(first, rest):
    signs, numbers = zip(*rest, strict=True)

    def value(order):
        x = first
        for sign, y in zip(order, numbers, strict=True):
            x = {"+": x + y, "-": x - y, "*": x * y, "/": int(Fraction(x, y))}[sign]
        return x

    values = list(map(value, set(permutations(signs))))
    found = output("insert-operators", [len(rest) + 1], [first, *numbers], map(signs.count, "+-*/"))
    assert found == [str(max(values)), str(min(values))]


@given(st.lists(st.sampled_from("abeikouyz"), min_size=3, unique=True), st.integers(3, 9))
def test_password_lists_the_words_with_a_vowel_and_two_consonants(letters, length):
    length = min(length, len(letters))
    words = map("".join, combinations(sorted(letters), length))
    expected = [word for word in words if 1 <= len(set(word) & set("aeiou")) <= length - 2]
    assert output("password", (length, len(letters)), letters) == expected


@given(st.lists(st.integers(-100, 100), min_size=3, max_size=6))
def test_max_difference_equals_the_best_permutation(numbers):
    best = max(sum(abs(a - b) for a, b in pairwise(order)) for order in permutations(numbers))
    assert output("max-difference", [len(numbers)], numbers) == [str(best)]


@given(st.integers(1, 4), st.integers(1, 5), st.randoms(use_true_random=True))
def test_alphabet_path_equals_the_longest_of_all_walks(height, width, random):
    rows = ["".join(random.choices("ABCDEFGHYZ", k=width)) for _ in range(height)]
    grid = {(r, c): rows[r][c] for r in range(height) for c in range(width)}

    def longest(r, c, used):
        if (r, c) not in grid or grid[r, c] in used:
            return len(used)
        around = (r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1)
        return max(longest(*cell, used + grid[r, c]) for cell in around)

    assert output("alphabet-path", (height, width), *rows) == [str(longest(0, 0, ""))]


@pytest.mark.parametrize("n", range(1, 11))
def test_good_sequence_is_the_least_with_no_doubled_block(n):
    everything = map("".join, product("123", repeat=n))
    assert output("good-sequence", [n]) == [
        next(digits for digits in everything if not re.search(r"(.+)\1", digits))
    ]


@given(st.permutations(["".join(w) for w in product("abc", repeat=3)]), st.integers(3, 20))
def test_word_ladder_equals_breadth_first_search(shuffled, size):
    begin, target, words = shuffled[-1], shuffled[3], shuffled[:size]
    reached, expected = {begin}, 0
    for steps in range(1, size + 1):
        reached = {w for w in words for v in reached if sum(map(str.__ne__, v, w)) == 1}
        if target in reached:
            expected = steps
            break
    assert output("word-ladder", ladder(begin, target, words)) == [str(expected)]


def ladder(begin="hit", target="cog", words=("hot", "dot", "cog")):
    return json.dumps({"begin": begin, "target": target, "words": words})


def tickets(*pairs):
    return json.dumps({"tickets": pairs})


AIRPORTS = st.sampled_from(["AAA", "BBB", "ICN", "ZZZ"])
WALKS = st.lists(AIRPORTS, min_size=2, max_size=7).map(lambda w: list(pairwise(["ICN", *w])))


@settings(max_examples=150)
@given(WALKS | st.lists(st.tuples(AIRPORTS, AIRPORTS), min_size=2, max_size=5))
def test_itinerary_is_the_first_of_all_routes_or_says_there_is_none(flights):
    assume(len({airport for flight in flights for airport in flight}) >= 3)
    routes = [
        ["ICN", *(destination for _, destination in order)]
        for order in permutations(flights)
        if all(a[1] == b[0] for a, b in pairwise([("", "ICN"), *order]))
    ]
    if routes:
        assert output("itinerary", tickets(*flights)) == [json.dumps(min(routes))]
    else:
        with pytest.raises(InputError, match="no route"):
            output("itinerary", tickets(*flights))


def test_itinerary_flies_no_ticket_more_than_twice_on_the_way_past_a_trap():
    trap = list(permutations(["AAA", "BBB", "CCC", "DDD", "EEE", "FFF"], 2))
    flights = [("ICN", "AAA"), ("ICN", "ZZZ"), ("ZZZ", "ICN"), *trap]
    exercise = find_exercise("itinerary").read(tickets(*flights))
    search = Search(exercise, branch_limit=2 * len(flights))
    assert json.loads(next(exercise.output(search)))[:4] == ["ICN", "ZZZ", "ICN", "AAA"]


@pytest.mark.parametrize("n", range(1, 9))
def test_n_queen_counts_as_brute_force_does(n):
    assert output("n-queen", [n]) == [str(len(list(queens_solutions(Queens(n)))))]


@pytest.mark.parametrize("clues", [0, 20, 40, 81])
def test_sudoku_prints_one_grid_that_keeps_the_clues(clues):
    puzzle = "\n".join(" ".join(map(str, row)) for row in draw("sudoku", 9, clues).grid)
    assert_completes(puzzle, output("sudoku", puzzle))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("n-and-m-1", "", "line 1: the input ends before N"),
        ("n-and-m-1", "3 4", "M: 4 is outside 1..3"),
        ("n-and-m-1", "3 2\n\n7", "line 3: expected the end of the input, found '7'"),
        ("n-and-m-3", "8 1", "N: 8 is outside 1..7"),
        ("n-and-m-5", "2 1\n4 4", "line 2: 4 is given twice"),
        ("n-and-m-9", "2 1\n4 x", "line 2: number 2 of 2: expected a whole number in 1..10000"),
        ("subset-sum", "1 " + "9" * 5000, "S: expected a whole number"),
        ("n-queen", "15", "N: 15 is outside 1..14"),
        ("sudoku", "0 " * 80, "ends before cell [8, 8]"),
        ("sudoku", "1 1 " + "0 " * 79, "the givens clash"),
        ("sudoku", "0 2 3 4 5 6 7 8 9 1 " + "0 " * 71, "no solution"),
        ("insert-operators", "3\n1 2 3\n1 0 0 0", "line 3: the counts add up to 1"),
        ("insert-operators", "5 100 100 100 100 100 0 0 4 0", "× 100 is outside the limit"),
        ("password", "3 3\na b C", "line 2: letter 3 of 3: expected one lowercase letter"),
        ("password", "3 3\na b a", "'a' is given twice"),
        ("max-difference", "3\n1 2 101", "101 is outside -100..100"),
        ("alphabet-path", "2 2\nAB\nC", "line 3: row 2: expected 2 capital letters"),
        ("good-sequence", "81", "outside 1..80"),
        ("word-ladder", '{\n"begin"', "line 2, column 8: not valid JSON"),
        ("word-ladder", "[" * 100_000, "nested too deeply"),
        ("word-ladder", ladder(target="hit"), "target: must differ"),
        ("word-ladder", ladder(words=["hot", "cogs", "dot"]), "words[1]: expected 3 lowercase"),
        ("word-ladder", ladder(words=["hot", "dot", "hot"]), "words[2]: 'hot' is given twice"),
        ("word-ladder", ladder(words=["hot"]), "3 to 50 words"),
        ("itinerary", "[]", 'object with "tickets"'),
        ("itinerary", '{"tickets": [], "ticket": 1}', "unknown key 'ticket'"),
        ("itinerary", tickets(["ICN"]), "tickets[0]: expected a pair"),
        ("itinerary", tickets(["ICN", 7]), "tickets[0]: expected three capital letters"),
        ("itinerary", tickets(["ICN", "AAA"]), "2 airports, expected 3..10000"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_is_refused_with_its_place(name, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        output(name, text)


def test_the_command_takes_the_judges_number_and_keeps_counters_off_the_output(cli):
    done = cli("exercise", 15650, "--stats", input="\ufeff3 2\r\n")
    assert done.stdout == "1 2\n1 3\n2 3\n"
    assert done.stderr == "branches: 6, prunings: 6, backtracks: 6\n"


def test_an_empty_answer_prints_nothing(cli):
    done = cli("exercise", "password", input="3 3\nb c d\n")
    assert (done.returncode, done.stdout) == (0, "")


def test_without_a_name_the_command_lists_the_exercises(cli):
    assert len(re.findall(r"(?:Baekjoon|Programmers) \d+", cli("exercise").stdout)) == 22


def test_a_mistyped_name_gets_the_nearest(cli):
    done = cli("exercise", "n-queens")
    assert done.returncode == 2
    assert "did you mean 'n-queen'" in done.stderr


@pytest.mark.parametrize(
    ("name", "text", "unwanted"),
    [
        ("n-and-m-1", "2 1", "numpy|numba|queenslab_solvers"),
        ("sudoku", "0 " * 81, r"queenslab_solvers\.(cpsat|sat|constraint|textbook|external)"),
    ],
    ids=["on the engine", "handed over"],
)
def test_an_exercise_imports_neither_pandas_nor_an_unused_solver(name, text, unwanted):
    script = (
        "import atexit, sys; from queenslab.cli import main;"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); main()"
    )
    command = [sys.executable, "-c", script, "exercise", name]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    modules = done.stderr.split()
    # The catalogue loads every exercise, so these two runs speak for all.
    assert "queenslab.teaching.exercises.itinerary" in modules
    pattern = f"pandas|ortools|pysat|constraint|altair|{unwanted}"
    assert [module for module in modules if re.fullmatch(pattern, module)] == []
