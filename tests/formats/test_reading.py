import gzip
import json

import pytest

from queenslab import InputError, Queens, Sudoku, load

NAUCK = Queens(8, [(3, 3), (4, 1)])
SMALL = Queens(5, [(0, 1), (3, 2)])
BLOCKED = Queens(5, [(0, 1)], [(1, 0), (4, 4)])
DIAGONALS = Queens(5, excluded_sums=[4], excluded_differences=[-4, 1])

LINE = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79"
SOLUTION = "534678912672195348198342567859761423426853791713924856961537284287419635345286179"
ROWS = [LINE[i : i + 9] for i in range(0, 81, 9)]
NINE = Sudoku([[int(c) for c in row.replace(".", "0")] for row in ROWS])
FOUR = Sudoku([[0, 3, 4, 0], [4, 0, 0, 2], [1, 0, 0, 3], [0, 2, 1, 0]])
SIXTEEN = Sudoku(
    [[(4 * r + r // 4 + c) % 16 + 1 if (r + c) % 3 else 0 for c in range(16)] for r in range(16)]
)


def sixteen(symbols, gap="", between="\n"):
    return between.join(gap.join(symbols[value] for value in row) for row in SIXTEEN.grid)


def boxed(bar, rule):
    rows = [bar.join(" ".join(row[i : i + 3]) for i in (0, 3, 6)) for row in ROWS]
    return f"\n{rule}\n".join("\n".join(rows[i : i + 3]) for i in (0, 3, 6))


FORMS = {
    "json line": ('{"n": 8, "queens": [[4, 1], [3, 3]]}', NAUCK),
    "json object": (json.dumps(NAUCK.to_json(), indent=2), NAUCK),
    "json array": (json.dumps([NAUCK.to_json(), FOUR.to_json()], indent=1), NAUCK, FOUR),
    "json array on a line": (json.dumps([SMALL.to_json()] * 2), SMALL, SMALL),
    "json lines": ('{"n": 4}\n# next\n{"n": 5}', Queens(4), Queens(5)),
    "json of a table": ('{"n": 8.0, "name": null, "queens": null}', Queens(8)),
    "param init": ("letting n = 8\nletting init = [[4, 1], [3, 3]]", NAUCK),
    "param blocks": (
        "letting n = 5\nletting blocks = [[2,1],\n[5,5],\n]",
        Queens(5, (), BLOCKED.blocked),
    ),
    "param diags": ("n =  5\nnumdiags =  3\ndiags =  [[4, 1], [0, 0], [5, 0]]", DIAGONALS),
    "param comments": (
        "language ESSENCE' 1.0\n$ Nauck, n = 9\nletting n be 8 $ size\n"
        "letting init be [[4, 1; int(1..2)], $ b4\n [3, 3]; int(1..2)]",
        NAUCK,
    ),
    "param size alone": ("n = 6", Queens(6)),
    "dots": (".Q...\n.....\n.....\n..Q..\n.....", SMALL),
    "spaces": (". q . . .\n. . . . .\n. . . . .\n. . q . .\n. . . . .", SMALL),
    "dashes": ("-Q---\n-----\n-----\n--Q--\n-----", SMALL),
    "dashes in a frame": ("-------\n-Q---\n-----\n-----\n--Q--\n-----\n-------", SMALL),
    "dots in dashes": ("-----\n.Q...\n.....\n.....\n..Q..\n.....\n-----", SMALL),
    "underscores": ("_ ♛ _ _ _\nX _ _ _ _\n_ _ _ _ _\n_ _ _ _ _\n_ _ _ _ x", BLOCKED),
    "hashes": ("# a comment\n.Q...\n#....\n.....\n.....\n....#", BLOCKED),
    "a row of hashes": ("###\n...\n...", Queens(3, blocked=[(0, 0), (0, 1), (0, 2)])),
    "blank cells": (
        "+---+---+---+\n|   | Q |   |\n+---+---+---+\n|   |   |   |\n+---+---+---+\n"
        "| X |   |   |\n+---+---+---+",
        Queens(3, [(0, 1)], [(2, 0)]),
    ),
    "box drawing": ("┌───────┐\n│ . ♛ . │\n│ . . . │\n│ . . . │\n└───────┘", Queens(3, [(0, 1)])),
    "ranks and files": ("  a b c\n3 . Q . 3\n2 . . . 2\n1 . . . 1\n  a b c", Queens(3, [(0, 1)])),
    "as solve draws": ("   0 1 2\n0  .[Q].\n1  . . .\n2  . . .", Queens(3, [(0, 1)])),
    "matrix": ("0 1 0 0 0\n0 0 0 0 0\n0 0 0 0 0\n0 0 1 0 0\n0 0 0 0 0", SMALL),
    "matrix as csv": ("0;1;0\n0;0;0\n1;0;0", Queens(3, [(0, 1), (2, 0)])),
    "matrix of numpy": ("[[0 1 0]\n [0 0 0]\n [1 0 0]]", Queens(3, [(0, 1), (2, 0)])),
    "matrix of python": ("[[0, 1, 0],\n [0, 0, 0],\n [1, 0, 0]]", Queens(3, [(0, 1), (2, 0)])),
    "spreadsheet": (",Q,\n,,\nX,,", Queens(3, [(0, 1)], [(2, 0)])),
    "two boards": ("Q.\n..\n\nSecond\n...\n.Q.\n...", Queens(2, [(0, 0)]), Queens(3, [(1, 1)])),
    "wide board": ("\n".join(["." * 81] * 80 + ["Q" + "." * 80]), Queens(81, [(80, 0)])),
    "tabs": ("\tQ\t\n\t\t\nX\t\t", Queens(3, [(0, 1)], [(2, 0)])),
    "counted": ("1\n3\n.Q.  # first\n...\n...", Queens(3, [(0, 1)])),
    "short titles": ("3x3\nQ1\n2024-05-01\n# x\n.Q.\n...\n...", Queens(3, [(0, 1)])),
    "frame of hashes": ("#####\n#.Q.#\n#...#\n#...#\n#####", Queens(3, [(0, 1)])),
    "roof": (" _ _ _\n|_|Q|_|\n|_|_|_|\n|_|_|_|", Queens(3, [(0, 1)])),
    "two of dashes": ("-Q-\n---\n---\n\n---\n--Q\n---", Queens(3, [(0, 1)]), Queens(3, [(1, 2)])),
    "fen labelled": ('FEN: 1q3/5/5/2q2/5 w\n[FEN "8/8/8/3Q4/1Q6/8/8/8 w - - 0 1"]', SMALL, NAUCK),
    "chess labelled": ("n = 8\nQueens: b4\nd5", NAUCK),
    "chess long first": ("n = 30\naa4 d5\nf1", Queens(30, [(26, 26), (25, 3), (29, 5)])),
    "tsv": ("n = 5\nlabel\trow\tcolumn\tnote\n\t0\t1\t7\nb\t3\t2\t", SMALL),
    "sudoku spaced remarks": (f"49151\n{' '.join(LINE)}\n{' '.join(ROWS)} hard", NINE, NINE),
    "sudoku rows and remark": ("Sudoku, easy\n" + "\n".join(ROWS) + " easy", NINE),
    "sudoku barred rules": (boxed("|", "---|---|---").replace(" ", ""), NINE),
    "sudoku as lists": ("[\n" + ",\n".join(str(list(row)) for row in NINE.grid) + "\n]", NINE),
    "fen": ("8/8/8/3Q4/1Q6/8/8/8 w - - 0 1", NAUCK),
    "fen lines": ("1q3/5/5/2q2/5\n" + "/".join(["10"] * 10), SMALL, Queens(10)),
    "chess": ("n = 8\nb4 d5", NAUCK),
    "chess with commas": ("n = 8\nB4, Qd5,\n", NAUCK),
    "chess past z": ("n = 30\na1\nad30", Queens(30, [(29, 0), (0, 29)])),
    "csv": ("n,row,column\n5,0,1\n5,3,2", SMALL),
    "csv from 1": ('n = 5\n"Column";"ROW";Kind\n2;1;queen\n1;2;blocked\n;;\n5;5;X', BLOCKED),
    "csv of pandas": (",row,col,n,remark\n0,0.0,1.0,5,nice\n1,3.0,2.0,5", SMALL),
    "sudoku line": (LINE, NINE),
    "sudoku zeros": (LINE.replace(".", "0"), NINE),
    "sudoku remarks": (
        f"# easy\n{LINE}:1:{SOLUTION}\n{LINE} rated 1.2\n{LINE}#x",
        NINE,
        NINE,
        NINE,
    ),
    "sudoku rows": ("\n".join(ROWS), NINE),
    "sudoku spaced": ("\n".join(" ".join(row.replace(".", "0")) for row in ROWS), NINE),
    "sudoku dashes": ("\n".join(ROWS).replace(".", "-"), NINE),
    "sudoku drawn": (boxed(" | ", "------+-------+------"), NINE),
    "sudoku bands": (boxed("  ", ""), NINE),
    "sudoku plain rules": (boxed("|", "-----------------"), NINE),
    "sudoku spreadsheet": ("\n".join(",".join(row).replace(".", "") for row in ROWS), NINE),
    "sudoku headers": ("\n".join(["Grid 01", *ROWS, "Grid 02", *ROWS]), NINE, NINE),
    "sudoku csv": (f"id,Solution,Puzzle\n7,{SOLUTION},{LINE}\n8,,{LINE}", NINE, NINE),
    "sudoku one column": (f"quizzes\n{LINE}", NINE),
    "sudoku 4 line": (".34.4..21..3.21.\n0340400210030210:1", FOUR, FOUR),
    "sudoku 4 rows": (". 3 | 4 .\n4 . | . 2\n----+----\n1 . | . 3\n. 2 | 1 .", FOUR),
    "sudoku 16 numbers": (sixteen([str(i) for i in range(17)], " "), SIXTEEN),
    "sudoku 16 letters": (sixteen(".ABCDEFGHIJKLMNOP"), SIXTEEN),
    "sudoku 16 hex": (sixteen(".0123456789abcdef", " "), SIXTEEN),
    "sudoku 16 line": (sixteen("0123456789ABCDEFG", between=""), SIXTEEN),
}

SAVINGS = {
    "plain": ("a.txt", str.encode),
    "windows": ("A.TXT", lambda text: f"{text}\n".replace("\n", "\r\n").encode("utf-8-sig")),
    "loose": ("a.dat", lambda text: f"\n{text}\n\n".replace("\n", "  \n\n").encode()),
    "titled": ("a.csv", lambda text: f"My puzzles, saved 2024/01/05\n{text}".encode()),
    "gzipped": ("a.txt.GZ", lambda text: gzip.compress(text.encode())),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_the_same_however_it_is_saved(read, form, saving):
    text, *expected = FORMS[form]
    name, encode = SAVINGS[saving]
    assert read(encode(text), name) == expected


@pytest.mark.parametrize(
    ("text", "flag", "hints", "expected"),
    [
        ("b4 d5", "-n", {"n": 8}, NAUCK),
        ("row,column\n0,1\n3,2", "-n", {"n": 5}, SMALL),
        ("row,column,n\n4,1,8\n3,3,8", "--base", {"base": 0}, NAUCK),
        ("row,column,n\n5,2,8\n4,4,8", "--base", {"base": 1}, NAUCK),
        ("0100\n0000\n0000\n0000", "--problem", {"problem": "queens"}, Queens(4, [(0, 1)])),
        ("....\n" * 4, "--problem", {"problem": "sudoku"}, Sudoku([[0] * 4] * 4)),
        (
            "1A" + "." * 254,
            "--alphabet 0123456789ABCDEF",
            {"alphabet": "0123456789abcdef"},
            Sudoku([[2, 11] + [0] * 14] + [[0] * 16] * 15),
        ),
    ],
)
def test_a_file_that_could_mean_two_things_names_the_flag(read, text, flag, hints, expected):
    with pytest.raises(InputError, match=flag):
        read(text)
    assert read(text, **hints) == [expected]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "a.txt: no instance found"),
        ("Dear diary", "a.txt: no instance found"),
        (
            '{"n": 8}\n\n{"n": 8, "quens": []}',
            "a.txt:3: unknown key 'quens'; did you mean 'queens'",
        ),
        ('{"n": 8}\n{"n": 8', "a.txt:2: not valid JSON"),
        ('"n": 8}\n{"n": 8}', "a.txt:1:"),
        ('[\n{"n": 8},\n{"n": 0}\n]', "a.txt:3: n: 0 is outside"),
        ('[\n{"n": 8},\n', "no closing ]"),
        ('{"n": 8, "n": 9}', "given twice"),
        ('{"grid": []}', '"problem": "sudoku"'),
        ("letting n = 8\nletting inits = []", "a.txt:2: unknown key 'inits'"),
        (
            "letting n = 8\nletting blocks = [[1,1],\n[0,3]]",
            "a.txt:3: expected a row or column from 1",
        ),
        ("letting n = 8\nletting init = [[1,1],\n[2]]", "a.txt:3: row has 1 cells"),
        ("leting init = [[4,1]]\nletting n = 8", "a.txt:1:"),
        ('"n": 6, "queens": []\n{"n": 8}', "a.txt:1:"),
        (f"{LINE}\n{LINE[:40]}?{LINE[41:]} hard\n{LINE}", "a.txt:2:"),
        (f"solution,givens\n{LINE},{LINE}", "which column"),
        ("n,row,column,blocked\n5,0,1,1", "unknown header 'blocked'"),
        ("n = 8\nQ..\n...\n...", "n = 8 is stated"),
        (". * .\n. . .\n. . .", "a.txt:1: cannot read"),
        ("letting init = []", "n is missing"),
        ("n = 5\nnumdiags = 2\ndiags = [[4, 1]]", "a.txt:2: numdiags differs"),
        ("Q....\n.....\n....\n.....\n.....", "a.txt:3: row has 4 squares, expected 5"),
        ("Q....\n.....\n..K..\n.....\n.....", "a.txt:3: cannot read '..K..' as a row"),
        ("Q....\n.....\n.....", "a.txt:3: the grid has 3 rows of 5"),
        ("8/8/8/3K4/8/8/8/8", "rank 5 has 'K'"),
        ("8/8/8/3Q3/8/8/8/8", "rank 5 has 7 squares"),
        ("n = 8\nb4\nj9", "a.txt:3: j9 is off"),
        ("row,colunm\n0,1", "did you mean 'column'"),
        ("row,column,n\n0,1,5\n5,1,5", "a.txt:3: row 5, column 1 is off"),
        ("row,column,n\n0,1,5\n#N/A,3,5", "a.txt:3: row: expected a whole number"),
        ("row,column,n\n0,one,5", "a.txt:2: column: expected a whole number"),
        (f"{LINE}\n{LINE[1:]}\n{LINE}", "a.txt:2: 80 cells"),
        (f"{LINE}\n{LINE[1:]}:1:{LINE}", "a.txt:2:"),
        (f"{LINE}\n{LINE[1:]} rated hard", "a.txt:2:"),
        (f"{LINE}\n{LINE[1:]}z", "a.txt:2: 'z' is no symbol"),
        ("\n".join(["Grid 01", *ROWS[:8], "Grid 02", *ROWS]), "a.txt:10:"),
        (f"puzzle,rating\n{LINE[1:]},3", "a.txt:2: the puzzle has 80 cells"),
        ("n = 8".encode("utf-16"), "save the file as UTF-8"),
        pytest.param(gzip.compress(b"n = 8")[:-9], "damaged gzip", id="cut gzip"),
    ],
)
def test_an_error_names_the_file_the_line_and_the_cause(read, text, message):
    with pytest.raises(InputError) as error:
        read(text)
    assert message in str(error.value)


def test_diagonals_takes_a_prefix_and_sets_k(read):
    [board] = read(FORMS["param diags"][0], diagonals=2)
    assert board == Queens(5, excluded_sums=[4], excluded_differences=[-4])
    assert board.origin.k == 2
    with pytest.raises(InputError, match="lists only 3"):
        read(FORMS["param diags"][0], diagonals=4)


def test_a_folder_gives_its_instance_files_named_and_in_order(tmp_path):
    (tmp_path / "b.PARAM").write_text("letting n = 5")
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(f"{LINE}\n{LINE}".encode()))
    for other in "README.txt", "._b.param", "plot.png":
        (tmp_path / other).write_bytes(b"\0")
    assert [instance.name for instance in load(tmp_path)] == ["a #1", "a #2", "b"]


@pytest.mark.reference
@pytest.mark.slow
def test_the_published_files_read_in_full(reference):
    counts = {
        "queens/diagonals": 200,
        "queens/blocked": 50,
        "sudoku/norvig-top95.txt": 95,
        "sudoku/norvig-17-clue-2000.txt": 2000,
        "sudoku/tdoku-test-puzzles.txt": 43,
    }
    assert {path: len(load(reference / path)) for path in counts} == counts
