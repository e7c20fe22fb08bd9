"""The files of quasigroups, graphs and regions, and a reader that a plugin brings."""

import json
import random
import re

import pytest

import queenslab
from queenslab import Colouring, InputError, Quasigroup, Queens, Regions, load

SQUARE = Quasigroup([[1, 0, 3], [0, 0, 0], [0, 1, 0]])
PATH = Colouring(4, [(0, 1), (1, 2)], 2)
PUZZLE = Regions([[0, 0, 1, 1], [0, 0, 1, 1], [2, 0, 3, 1], [2, 2, 3, 3]])

DZN = "N=3;\nstart=[|\n1, 0, 3|\n0, 0, 0|\n0, 1, 0|];\n"
PLS = "order 3\n 0 -1  2\n-1 -1 -1\n-1  0 -1\n"
COL = "c a path\np edge 4 2\ne 1 2\ne 2 3\n"
LETTERS = "AABB\nAABB\nCADB\nCCDD\n"
NUMBERS = "1 1 2 2\n1 1 2 2\n3 1 10 2\n3 3 10 10\n"
BANNER = "%%MatrixMarket matrix"
HINTS = {suffix: {"colours": 2} for suffix in (".col", ".clq", ".mtx", ".edges")} | {
    ".txt": {"problem": "regions"},
    ".latin": {"problem": "quasigroup"},
    ".adjacency": {"problem": "colouring", "colours": 2},
}

FORMS = {
    "rows.dzn": (DZN, SQUARE),
    "comments.dzn": (f"/* N = 4;\n*/ % start\n{DZN}".replace("3|", "3| % first"), SQUARE),
    "array2d.dzn": ("start = array2d(1..N, 1..N, [1,0,3,0,\n0,0,0,1,0]); N = 3;", SQUARE),
    "letting.param": ("letting N = 3\nletting start = [[1,0,3],\n[0,0,0],[0,1,0]]", SQUARE),
    "indexed.param": (
        "language ESSENCE' 1.0\n$ made\nletting N be 3\nletting start be\n"
        "[[1,0,3; int(1..3)], [0,0,0; int(1..3)], [0,1,0; int(1..3)]; int(1..3)]",
        SQUARE,
    ),
    "plain.pls": (PLS, SQUARE),
    "two full.pls": (f"{PLS}Next\norder 2\n0,1\n1,0", SQUARE, Quasigroup([[1, 2], [2, 1]])),
    "plain.col": (COL, PATH),
    "both ways.col": ("p edge 4 4\ne 1 2\ne 2 1\ne 3 2\ne 2 3", PATH),
    "listed twice.col": ("p col 4 2\ne 1 2\ne 2 1\ne 3 2\ne 2 3", PATH),
    "counted twice.col": ("p edges 4 4\ne\t1\t2\ne 2 3", PATH),
    "loop.col": ("p edge 4 3\ne 1 2\ne 4 4\ne 2 3", PATH),
    "two.col": (f"{COL}p edge 1 0", PATH, Colouring(1, [], 2)),
    "weights.clq": (COL.replace("e 1", "n 1 7\nn 2 3\ne 1"), PATH),
    "sparse.mtx": (f"{BANNER} coordinate pattern symmetric\n4 4 3\n2 1\n3 2\n4 4", PATH),
    "zero.mtx": (f"{BANNER} coordinate real general\n4 4 3\n1 2 .5\n3 2 -1\n1 4 0", PATH),
    "spaced.adjacency": ("4\n0 1 0 0\n1 0 1 0\n0 1 0 0\n0 0 0 0", PATH),
    "numpy.adjacency": (
        re.sub("[01]", r"\g<0>.00e+00", "0 1 0 0\n1 0 1 0\n0 1 0 0\n0 0 0 0"),
        PATH,
    ),
    "upper.adjacency": ("0100\n0010\n0000\n0000", PATH),
    "sized.edges": ("n = 4\n0 1\n2 1", PATH),
    "networkx.edges": ("0 1 {}\n1 2 {}", Colouring(3, PATH.edges, 2)),
    "from 1.adjacency": ("source,target\n1,2\n2,3", Colouring(3, PATH.edges, 2)),
    "dots.latin": ("3\n1 . 3\n. . .\n. 1 .", SQUARE),
    "zeros.latin": ("1,0,3\n0,0,0\n0,1,0", SQUARE),
    "from 0.latin": ("0 -1 2\n-1 -1 -1\n-1 0 -1", SQUARE),
    "letters.txt": (LETTERS, PUZZLE),
    "numbers.txt": (NUMBERS, PUZZLE),
    "spreadsheet.txt": (NUMBERS.replace(" ", ";") + ";;;", PUZZLE),
    "lists.txt": (json.dumps(PUZZLE.grid).replace("], ", "],\n"), PUZZLE),
    "framed.txt": ("+----+\n|AABB|\n|AABB|\n|CADB|\n|CCDD|\n+----+", PUZZLE),
    "squares.txt": (LETTERS.translate(str.maketrans("ABCD", "🟥🟦🟩⬜")), PUZZLE),
    "titled.txt": (f"Monday\n{LETTERS}4\n{NUMBERS}", PUZZLE, PUZZLE),
    "one square.txt": ("A", Regions([[0]])),
}
HABITS = {
    "clean": str,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "spaced": lambda text: "\n" + text.replace("\n", "  \n\n "),
    "titled": lambda text: f"From the seminar, week 3\n# A remark\n{text}\n# The end\n",
}


@pytest.fixture
def read(tmp_path):
    def loaded(name, text, **hints):
        (file := tmp_path / name).write_text(text, newline="")
        return load(file, **(hints or HINTS.get(file.suffix, {})))

    return loaded


@pytest.mark.parametrize("name", FORMS)
def test_a_file_reads_alike_however_it_was_saved(read, name):
    text, *expected = FORMS[name]
    for habit, saved in HABITS.items():
        assert read(name, saved(text)) == expected, habit


def test_the_content_tells_the_problem_where_the_suffix_does_not(read):
    assert read("a", DZN) == read("b", PLS) == [SQUARE]
    assert read("c", COL, colours=2) == [PATH]
    assert read("d", f"# problem: regions\n{NUMBERS}") == [PUZZLE]


def test_queens_files_stay_queens(read):
    board = [Queens(3, [(0, 1)])]
    assert read("a.param", "$ start = [1]\nletting n = 3\nletting init = [[0, 1]]") == board
    assert read("b.dzn", "n = 3; init = [[0, 1]];") == board
    assert read("c", "Order 3\n.Q.\n...\n...") == board


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.dzn", DZN.replace("0, 0, 0", "0, 0"), ":4: row has 2 cells, expected 3"),
        ("a.dzn", DZN.replace("0, 0, 0|\n", ""), ":2: the grid has 2 rows, expected 3"),
        ("a.dzn", DZN.replace("0, 0, 0", "0, -1, 0"), ":4: expected 0 for a hole, or a symbol"),
        ("a.dzn", DZN.replace("|];", ""), ":5: the list start has no closing ]"),
        ("a.dzn", DZN.replace("N=3;", ""), ":5: n is missing"),
        ("a.dzn", DZN.replace("N=3", "M=3"), ":1: unknown key 'M'"),
        ("a.dzn", DZN + "N=3;", ":6: N is given twice"),
        ("a.dzn", DZN.replace("N=3", "N=129"), ":1: n: 129 is outside 1..128"),
        ("a.dzn", "N=3;\nstart=[" + "0," * 20_000 + "];", ":2: too many rows"),
        ("a.pls", PLS.replace(" 2", " 3"), ":2: expected a hole (-1) or a symbol"),
        ("a.pls", "order 3\n1 0 0\n0 0 0\n0 2 0", ":1: 0 seems to mark this grid's holes"),
        ("a.pls", PLS.replace("-1 -1 -1\n", ""), ":3: the grid has 2 rows, expected 3"),
        ("a.pls", PLS + "0 1 2", ":5: expected `order N`"),
        ("a.pls", "order 100000\n", ":1: expected an order from 1 to 128"),
        ("a.pls", "0 -1\n-1 0", ":1: expected `order N`"),
        ("a.col", COL.replace("e 1", "e 0"), ":3: the edge 0 2 is outside the vertices 1..4"),
        (
            "a.col",
            COL.replace("4 2", "4 3"),
            ":2: this line promises 3 edges, but the file lists 2",
        ),
        ("a.col", COL + "e 1 3\n" * 9, ":2: this line promises 2 edges, but the file lists more"),
        ("a.col", COL.replace("2 3", "2 3 7"), ":4: expected an edge such as `e 1 2`"),
        ("a.col", "e 1 2\n" + COL, ":1: expected `p edge VERTICES EDGES`"),
        ("a.col", "p edge 1000000 1\n", ":1: n: expected 1 to 100,000 vertices"),
        ("a.col", "p edge 9 9000000\n", ":1: too many edges"),
        ("a.col", "p band 2 1\ne 1 2 3", ":1: this is bandwidth colouring"),
        ("a.edges", "0 1\n1 3", ":1: some numbers are in no edge; give -n"),
        ("a.edges", "3 2\n1 2\n2 3", ":1: this line could be an edge, or the numbers"),
        ("a.edges", "n = 4\n1 2", ":2: the vertices could count from 0 or from 1"),
        ("a.edges", "from,to\nNaN,1\n1,2", ":2: expected whole numbers"),
        ("a.edges", "0 1 5", ":1: expected an edge's two vertices"),
        ("a.edges", "0 1\n1 1", ":2: edges: [1, 1] is a loop"),
        (
            "a.mtx",
            f"{BANNER} coordinate pattern general\n3 3 2\n1 2",
            ":3: cannot read this Matrix",
        ),
        ("a.latin", "0 1\n1 0", ":1: 0 could be a symbol or a hole; give --base"),
        ("a.txt", LETTERS.replace("CADB", "CAD"), ":3: row has 3 squares, expected 4 as on line 1"),
        ("a.txt", LETTERS.replace("CADB", "C?DB"), ":3: cannot read 'C?DB'"),
        ("a.txt", LETTERS.replace("CADB", "CaDB"), ":1: a grid of 4 rows needs 4 regions"),
        ("a.txt", LETTERS[1:], ":4: the grid has 3 rows of 4 squares; expected 4 (line 1 was"),
        ("a.txt", LETTERS + "AABB", ":5: the grid has 1 rows"),
        ("a.txt", "A" * 5000, ":1: row has too many squares"),
        ("a.csv", NUMBERS.replace("10", "4"), ":1: as a Sudoku, the givens clash"),
    ],
    ids=lambda value: value[:30],
)
def test_an_error_names_the_file_the_line_and_the_cause(read, name, text, message):
    with pytest.raises(InputError, match=re.escape(name + message)):
        read(name, text)


@pytest.mark.parametrize("name", FORMS)
def test_a_damaged_file_gives_instances_or_an_error_that_names_it(read, name):
    chance, text = random.Random(name), FORMS[name][0]
    for _ in range(40):
        cut = chance.randint(0, len(text))
        splinter = chance.choice([*'[]|,;=-#%"\n\t 019eA²٣', "", "/*", "9" * 5000])
        try:
            result = read(name, text[:cut] + splinter + text[cut + chance.choice([0, 1, 9]) :])
        except InputError as error:
            result = f"{name}:" in str(error)
        assert result


def test_a_graph_gives_an_instance_for_each_value_of_colours_or_one_without(read):
    assert [x.colours for x in read("a.col", COL, problem="colouring")] == [None]
    graphs = read("a.col", COL, colours="1..3")
    assert [(x.name, x.colours, x.origin.params) for x in graphs] == [
        ("a", colours, {"colours": colours}) for colours in (1, 2, 3)
    ]


def test_a_study_that_gains_a_value_keeps_the_runs_that_it_has(tmp_path, cli):
    (tmp_path / "a.col").write_text(COL)
    for values in "2", "1,2":
        flags = "-p", f"colours={values}", "-s", "textbook", "-o", "study", "--no-report", "-j", 1
        assert cli("compare", "a.col", "a.col", *flags).returncode == 0
    runs = queenslab.Study(tmp_path / "study").runs
    assert sorted(zip(runs["params.colours"], runs["status"], strict=True)) == [
        (1, "unsolvable"),
        (2, "solvable"),
    ]


PLUGIN = """
from dataclasses import dataclass
import queenslab

@dataclass(frozen=True)
class Purse(queenslab.Instance):
    problem = "purse"
    suffixes = (".coins",)
    coins: tuple[int, ...]
    total: int

    def build(self, model):
        model.linear([model.variable([0, 1]) for _ in self.coins], self.coins, "==", self.total)

    @classmethod
    def read(cls, lines, total: int):
        for line in lines:
            print("reading")
            if "-" in line.text:
                raise queenslab.InputError("no debts")
            if not line.is_comment:
                yield cls([int(word) for word in line.text.split()], total)
"""


def test_a_plugin_brings_a_reader_in_the_same_way(tmp_path, cli):
    (tmp_path / "purse.py").write_text(PLUGIN)
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "a.coins").write_text("# two purses\n1 2 3\n2 2\n")
    flags = "--plugin", "purse.py", "-p", "total=3,4", "-s", "textbook", "--count", "--json"
    runs = map(json.loads, cli("solve", "data", *flags).stdout.splitlines())
    assert [(run["name"], run["params"]["total"], run["count"]) for run in runs] == [
        ("a #1", 3, 2),
        ("a #2", 3, 0),
        ("a #1", 4, 1),
        ("a #2", 4, 1),
    ]


def test_an_error_in_a_plugins_reader_names_the_line_that_it_was_reading(catalogue, tmp_path, read):
    (tmp_path / "purse.py").write_text(PLUGIN)
    queenslab.use(tmp_path / "purse.py")
    with pytest.raises(InputError, match=r"a\.coins:2: no debts"):
        read("a.coins", "1\n-1\n1", total=1)
    with pytest.raises(InputError, match=r"a\.coins:1: .*purse\.py:22: ValueError"):
        read("a.coins", "one", total=1)


@pytest.mark.reference
@pytest.mark.parametrize(
    "name", ["quasigroup-a.pls", "regions-letters-a.txt", "regions-spaced-a.txt"]
)
def test_the_collected_forms_have_their_grids_and_counts(reference, name):
    [expected] = json.loads((reference / "forms" / "expected.json").read_text())[name]["results"]
    file = reference / "forms" / name
    [instance] = load(file, **HINTS.get(file.suffix, {}))
    assert list(map(list, instance.grid)) == expected.get("regions", expected.get("latin_square"))
    assert queenslab.solve(instance, count=True).count == expected["count"]
