"""Forms that are easy to misread, each written here for instances that the test knows."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from itertools import product

import pytest

import queenslab
from queenslab import InputError, Queens, Sudoku, load
from queenslab.cli import app
from queenslab.formats import unpacking
from queenslab.plugins.problems import draw

QUEENS = Queens(7, [(0, 2), (4, 5)])
SOLVED = Queens(5, list(enumerate([0, 2, 4, 1, 3])))
BLOCKS = [(0, 5), (2, 2), (5, 0), (5, 1)]
BLOCKED = Queens(6, blocked=BLOCKS)


def latin(high, wide, kept=lambda r, c: (5 * r + c * c) % 7 < 4):
    n = high * wide
    rows = [[(r * wide + r // high + c) % n + 1 for c in range(n)] for r in range(n)]
    grid = [[x * kept(r, c) for c, x in enumerate(row)] for r, row in enumerate(rows)]
    return Sudoku(grid, box_shape=(high, wide))


NINE, FULL = latin(3, 3), latin(3, 3, lambda r, c: True)
OTHER = draw("sudoku", 9, 30)
MARKS = {(r, c): [x for x in (2, 5, 9) if x != r] for r, c in product(range(9), repeat=2)}
MARKS = {(r, c): digits for (r, c), digits in MARKS.items() if not NINE.grid[r][c]}
MARKED = Sudoku(NINE.grid, candidates=[(*cell, digits) for cell, digits in MARKS.items()])


def drawn(board, queen="Q", blocked="X", empty=".", gap=" "):
    signs = dict.fromkeys(board.queens, queen) | dict.fromkeys(board.blocked, blocked)
    rows = ([signs.get((r, c), empty) for c in range(board.n)] for r in range(board.n))
    return "\n".join(map(gap.join, rows))


def rows(puzzle, empty=".", gap="", between="\n", symbol=str):
    return between.join(gap.join(symbol(x) if x else empty for x in row) for row in puzzle.grid)


def framed(puzzle, rule="+---+---+", bar="|", cell=None):
    high, wide = puzzle.box_shape
    cell = cell or (lambda r, c: str(puzzle.grid[r][c] or ".").rjust(2))
    lines = []
    for r in range(puzzle.n):
        cells = [cell(r, c) for c in range(puzzle.n)]
        boxes = [" ".join(cells[c : c + wide]) for c in range(0, puzzle.n, wide)]
        lines += [rule] * (r % high == 0) + [f"{bar} {f' {bar} '.join(boxes)} {bar}"]
    return "\n".join([*lines, rule])


def marks(r, c):
    return "".join(map(str, MARKS.get((r, c), [NINE.grid[r][c]])))


def spread(r, c):
    return "".join(digit if digit in marks(r, c) else "." for digit in "123456789")


def each_cell(text, gap, between):
    return between.join(gap.join(text(r, c) for c in range(9)) for r in range(9))


def facts(base):
    return " ".join(f"block({r + base}, {c + base})." for r, c in BLOCKS)


def dzn(pairs):
    return "[| " + " | ".join(f"{r + 1}, {c + 1}" for r, c in pairs) + " |]"


def on_line(puzzle, empty="."):
    return rows(puzzle, empty, between="")


READ = {
    "kaggle.csv": (f"id,puzzle,solution,clues\n1,{on_line(NINE)},{on_line(FULL)},47", NINE),
    "clues.csv": (f"id,clues\n1,{on_line(NINE)}", NINE),
    "noted.csv": (f'note;puzzle\n"a\n# b;""c""\n";{on_line(NINE)}\n;{on_line(OTHER)}', NINE, OTHER),
    "squares.csv": ('n,note,row,column\n7,"one\n7,x,1,1\nthree",0,2\n7,,4,5', QUEENS),
    "em-dashes.txt": (framed(NINE, "+———+———+———+"), NINE),
    "dashed-board.txt": (drawn(QUEENS, empty="\u2013"), QUEENS),
    "minus-one.txt": ("3\n1\n" + rows(NINE, "-1", "\t", "\t\n"), NINE),
    "minus-one-16.txt": (rows(latin(4, 4), "-1", " "), latin(4, 4)),
    "minus-one-from-0.txt": (rows(NINE, "-1", ",", symbol=lambda x: str(x - 1)), NINE),
    "trailing-commas.csv": (f"{rows(NINE, '0', ',', ',' + chr(10))},\n" * 2, NINE, NINE),
    "dated-commas.csv": (f"2024-05-06\n{rows(NINE, '0', ',', ',' + chr(10))},", NINE),
    "dashed-comment.txt": (f"# {chr(0x2013) * 7}\n{drawn(QUEENS)}", QUEENS),
    "solution-first.csv": (f"{on_line(FULL)},{on_line(NINE)}", NINE),
    "state-first.sdk": (f"[State]\n{rows(FULL)}\n[Puzzle]\n{rows(NINE)}", NINE),
    "puzzle.json": (json.dumps({"name": "a", "puzzle": NINE.grid, "solution": FULL.grid}), NINE),
    "unsorted.sdx": (each_cell(lambda r, c: marks(r, c)[::-1], " ", "\n"), MARKED),
    "groups-on-a-line.txt": (each_cell(marks, " ", " "), MARKED),
    "dated.txt": (f"2024-01-05\n{on_line(NINE)}\n202401\n--------\n{rows(NINE)}", NINE, NINE),
    "clues.json": (json.dumps({"n": 9, "clues": NINE.grid}, indent=1), NINE),
    "blocks.json": (json.dumps({"n": 6, "blocks": BLOCKS}), BLOCKED),
    "one-by-one.lp": ("".join(f"num({i}).\n" for i in range(1, 7)) + facts(1), BLOCKED),
    "range.lp": (f"%* a\nnum(9). *%\n#const n=6.\nnum(1..n). % size\n{facts(1)}", BLOCKED),
    "long-line.lp": ("num(1..6). " + f"{facts(1)} " * 400, BLOCKED),
    "long-line.dzn": (f"n = 6; blocks = {dzn(BLOCKS * 700)};", BLOCKED),
    "from-0.asp": (f"row(0..5). col(0..5).\n{facts(0)}", BLOCKED),
    "blocks.dzn": (f"% made\nblocks = {dzn(BLOCKS)};\nn = 6;", BLOCKED),
    "array2d.dzn": ("n=6;\nblocks=array2d(1..4,1..2,[1,6,3,3,\n6,1,6,2]);", BLOCKED),
    "nested.dzn": ("n = 7;\ninit = [[0, 2], [4, 5]];", QUEENS),
    "sudoku.dzn": (f"start=[|\n{rows(NINE, '_', ', ', '|' + chr(10))}|];\nS=3;", NINE),
    "saved.sdk": (f"[Puzzle]\n{rows(NINE)}\n[State]\n{rows(FULL)}\n[Colours]\n0 1 0", NINE),
    "six.txt": (rows(latin(2, 3), "0"), latin(2, 3)),
    "six-upright.txt": (framed(latin(3, 2)), latin(3, 2)),
    "six-sheet.csv": (rows(latin(2, 3), "", ","), latin(2, 3)),
    "six-lines.txt": (f"{on_line(latin(2, 3))}\n" * 2, latin(2, 3), latin(2, 3)),
    "eight.txt": (rows(latin(2, 4), "-", " "), latin(2, 4)),
    "eight-spaced.txt": (framed(latin(4, 2), "", ""), latin(4, 2)),
    "ten.txt": (rows(latin(2, 5), "0", " "), latin(2, 5)),
    "ten-digits.txt": (rows(latin(2, 5), symbol=lambda x: str(x - 1)), latin(2, 5)),
    "twelve.txt": (framed(latin(3, 4)), latin(3, 4)),
    "twelve-flat.txt": (framed(latin(2, 6)), latin(2, 6)),
    "twelve-letters.txt": (rows(latin(3, 4), "0", symbol="{:X}".format), latin(3, 4)),
    "matrix-of-six.txt": (drawn(Queens(6, [(1, 1)]), "1", empty="0", gap=""), Queens(6, [(1, 1)])),
    "729.txt": (f"{each_cell(spread, '', '')}\n" * 2, MARKED, MARKED),
    "nine-wide.txt": (each_cell(spread, " ", "\n"), MARKED),
    "groups.sdx": (each_cell(marks, " ", "\n").replace("1 ", "u1 ", 1), MARKED),
    "groups-framed.txt": (framed(NINE, ":-----+-----:", cell=marks), MARKED),
}
SAVINGS = {
    "plain": str.encode,
    "windows": lambda text: f"{text}\n".replace("\n", "\r\n").encode("utf-8-sig"),
    "titled": lambda text: f"My puzzles, saved in May\n\n{text}\n\n".encode(),
}


@pytest.mark.parametrize("name", READ)
def test_a_form_is_read_with_no_flag_and_no_warning(read, capsys, name):
    text, *expected = READ[name]
    for encode in SAVINGS.values():
        assert read(encode(text), name) == expected
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("text", "signs", "expected", "warning"),
    [
        (drawn(QUEENS, empty="x"), "empty=X", QUEENS, "no square is empty"),
        (drawn(QUEENS, empty="#", gap=""), "empty=#", QUEENS, "no square is empty"),
        (drawn(SOLVED, "X", empty="-"), "queen=X", SOLVED, "form a solution"),
        (drawn(Queens(9, [(1, 1)]), "B"), "queen=B", Queens(9, [(1, 1)]), "only one symbol"),
        (drawn(SOLVED, "x"), "queen=X", SOLVED, "form a solution"),
        (drawn(QUEENS, "*", empty="_"), "queen=*", QUEENS, None),
        (drawn(QUEENS, "●", empty="○"), "queen=●, empty=○", QUEENS, None),
        (drawn(BLOCKED, blocked="*", gap=""), "blocked=*", BLOCKED, None),
        (drawn(BLOCKED, blocked="2", empty="0"), "blocked=2", BLOCKED, None),
        (drawn(Queens(9, (), BLOCKS), blocked="*"), "blocked=*", Queens(9, (), BLOCKS), None),
        (
            "# a title\n" + drawn(Queens(6, [(1, 1)], BLOCKS), "X", "*", "#"),
            "queen=X,blocked=*,empty=#",
            Queens(6, [(1, 1)], BLOCKS),
            None,
        ),
    ],
)
def test_other_signs_are_warned_of_or_refused_until_they_are_named(
    read, capsys, text, signs, expected, warning
):
    if warning:
        read(text)
        assert warning in (said := capsys.readouterr().err)
        assert "--signs" in said
    else:
        with pytest.raises(InputError, match="--signs"):
            read(text)
    assert read(text, signs=signs) == [expected]
    assert capsys.readouterr().err == ""


def test_a_sudoku_may_name_its_empty_sign(read):
    assert read(rows(NINE, "?"), signs="empty=?") == [NINE]


def test_a_sudoku_without_clues_is_warned_of_unless_it_is_said_to_be_one(read, capsys):
    assert read("." * 81, problem="sudoku") == [Sudoku([[0] * 9] * 9)]
    assert capsys.readouterr().err == ""
    read("." * 81)
    assert "a.txt:1: this was read as a Sudoku with no clue" in capsys.readouterr().err


def test_a_solution_after_its_puzzle_is_left_out_with_a_warning(read, capsys):
    text = f"{rows(NINE)}\nSolution:\n{rows(FULL)}\n{rows(OTHER)}"
    assert read(text) == [NINE, OTHER]
    assert "a.txt:11: each full grid that solves" in capsys.readouterr().err
    assert read(f"# problem: sudoku\n{text}") == [NINE, FULL, OTHER]
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    "grids", [(NINE, OTHER, FULL), (NINE, latin(3, 3, lambda r, c: r < 8 or bool(NINE.grid[r][c])))]
)
def test_other_solutions_and_saved_games_are_warned_of(read, capsys, grids):
    assert read("\n".join(map(on_line, grids))) == list(grids)
    assert "solutions or unfinished games" in capsys.readouterr().err


@pytest.mark.parametrize(
    "text", [each_cell(spread, " ", "\n").replace(".", "7", 1), "1122\n1122\n3344\n.344"]
)
def test_a_grid_that_is_far_from_any_sudoku_is_warned_of(read, capsys, text):
    read(text)
    assert "many clues that clash" in capsys.readouterr().err


def test_signs_tell_capitals_from_small_letters_where_a_file_has_both(read):
    board = Queens(6, [(1, 1)], BLOCKS)
    assert read(drawn(board, "X", "x"), signs="queen=X") == [board]


def test_the_later_of_two_members_with_one_name_is_read(read):
    members = {"./a.param": b"letting n = 3", "a.param": b"letting n = 4"}
    assert read(packed(".tar", members), "a.tar") == [Queens(4)]


def test_a_sudoku_keeps_the_symbols_of_its_file(read):
    [puzzle] = read(rows(latin(4, 4), symbol=lambda x: f"{x - 1:X}"))
    assert (puzzle, puzzle.symbol(1), puzzle.symbol(16)) == (latin(4, 4), "0", "F")


FLAT = latin(2, 6, lambda r, c: r < 11)
UPRIGHT = latin(3, 2, lambda r, c: r < 4)
SIZE_PAIRS = "7 1 3 5 6\n4 4 1", [QUEENS, Queens(4, [(3, 0)])]


@pytest.mark.parametrize(
    ("text", "named", "flags", "expected"),
    [
        ("2\n1 3\n5 6", "--format pairs", {"format": "pairs", "n": 7, "base": 1}, [QUEENS]),
        ("n = 7\n0, 2\n4, 5", "--format pairs", {"format": "pairs"}, [QUEENS]),
        (SIZE_PAIRS[0], "--format size-pairs", {"format": "size-pairs"}, SIZE_PAIRS[1]),
        (READ["one-by-one.lp"][0], "--format asp", {"format": "asp"}, [BLOCKED]),
        (READ["blocks.dzn"][0], "--format dzn", {"format": "dzn"}, [BLOCKED]),
        (READ["sudoku.dzn"][0], "--format dzn", {"format": "dzn"}, [NINE]),
        (rows(UPRIGHT), "--boxes 3x2", {"boxes": "3x2"}, [UPRIGHT]),
        (json.dumps({"clues": UPRIGHT.grid}), "--boxes 3x2", {"boxes": "3x2"}, [UPRIGHT]),
        (rows(FLAT, "0", " "), "--boxes 2x6", {"boxes": "2x6"}, [FLAT]),
        ('{"n": 6, "blocks": [[6, 1]]}', "--base", {"base": 1}, [Queens(6, (), [(5, 0)])]),
        ("0100\n0000\n0000\n0000", "--problem", {"format": "board"}, [Queens(4, [(0, 1)])]),
    ],
)
def test_a_refusal_names_the_flag_that_reads_the_file(read, text, named, flags, expected):
    with pytest.raises(InputError, match=named):
        read(text)
    assert read(text, **flags) == expected


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a", "c four\np cnf 4 4\n1 -2 0\n2 -3 0\n3 -4 0\n4 -1 0", "a:2: this is a DIMACS CNF"),
        ("a", 'include "globals.mzn";\nint: n = 8;\nsolve satisfy;', "MiniZinc model"),
        ("a.xml", '<?xml version="1.0"?>\n<instance format="XCSP3">', "a.xml:2: this is an XCSP3"),
        ("a", f"grid = {[list(row) for row in NINE.grid]}", "assigned to a name"),
        ("a.json", json.dumps([drawn(QUEENS, gap="").split()] * 2), "JSON list of drawn boards"),
        ("a.lp", "num(1..4).\nblock(5,1).", r"a.lp:2: block\(5,1\) is outside 1..4"),
        ("a.lp", "num(1). num(3).", r"num\(2\) is missing"),
        ("a.lp", "num(1..4).\n:- queen(X,1).", "a.lp:2: expected a fact"),
        ("a.lp", "num(1..4).\nblok(1,1).", "did you mean 'block'"),
        ("a.dzn", "n = 4;\nblocks = [| 0, 1 |];", "a.dzn:2: expected a row or column from 1"),
        ("a.dzn", "n = 4;\nblocks = [| 1, 1 | 2 |];", "a.dzn:2: row has 1 cells"),
        ("a.dzn", "n = 4;\ninit = [2, 0, 3, 1];", "a.dzn:2: init must list pairs"),
        ("a.lp", 'num(1..4).\n#include "blocks.lp".', "a.lp:2: expected a fact"),
        ("a.dzn", "n = 4;\nx = [1, 0];", "--problem sudoku"),
        (
            "a.csv",
            'n,row,column,note\n7,0,2,"open\n7,4,5,',
            "a.csv:2: a quoted cell has no closing",
        ),
        ("a.sdx", each_cell(marks, " ", "\n") + "\n1 2 34", "a.sdx:10: cannot read"),
        ("a.txt", rows(latin(2, 3))[:-7], "a.txt:5: the grid has 5 rows of 6"),
        ("a.json", json.dumps({"n": 4, "clues": NINE.grid}), "clues have 9 rows"),
    ],
)
def test_a_refusal_names_the_form_or_the_fault(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(text, name)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"format": "bord"}, "did you mean 'board'"),
        ({"format": "asp", "problem": "sudoku"}, "holds queens"),
        ({"signs": "X"}, "--signs: expected any of"),
        ({"signs": "quen=X"}, "did you mean 'queen'"),
        ({"signs": "queen=X,empty=X"}, "cannot be queen and empty"),
        ({"boxes": "3"}, "--boxes: expected"),
    ],
)
def test_a_bad_flag_is_named(read, flags, message):
    with pytest.raises(InputError, match=message):
        read(drawn(QUEENS), **flags)


MEMBERS = {
    "./set/b.param.gz": gzip.compress(b"letting n = 5"),
    "./set/a.txt": drawn(QUEENS).encode(),
    "./set/more/c.lp": b"num(1..4).",
    "./set/README.txt": b"words",
    "__MACOSX/set/._a.txt": b"\0",
}


def packed(suffix, members=MEMBERS):
    stream = io.BytesIO()
    if suffix == ".zip":
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return stream.getvalue()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name, content in members.items():
            (member := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(member, io.BytesIO(content))
    packers = {".tar": bytes, ".tar.bz2": bz2.compress, ".tar.xz": lzma.compress}
    return packers.get(suffix, gzip.compress)(stream.getvalue())


@pytest.mark.parametrize("suffix", unpacking.ARCHIVE_SUFFIXES)
def test_an_archive_is_read_in_place_under_the_size_limit(read, tmp_path, monkeypatch, suffix):
    found = read(whole := packed(suffix), f"a{suffix}")
    assert [(x.name, x) for x in found] == [("a", QUEENS), ("b", Queens(5)), ("c", Queens(4))]
    assert [file.name for file in tmp_path.iterdir()] == [f"a{suffix}"]
    with pytest.raises(InputError, match=f"a{suffix}/x.param:1: "):
        read(packed(suffix, {"x.param": b"letting n = 0"}), f"a{suffix}")
    with pytest.raises(InputError, match="damaged"):
        read(whole[: min(2048, len(whole) // 2)], f"a{suffix}")
    monkeypatch.setattr(unpacking, "MAX_FILE_BYTES", 2**20)
    third = gzip.compress(b"letting n = 4\n#" + b" " * 400_000)
    with pytest.raises(InputError, match="limit is 1 MB after decompression"):
        read(packed(suffix, {f"{i}.param.gz": third for i in range(3)}), f"a{suffix}")


def test_a_study_file_keeps_the_flags_that_its_files_were_read_with(tmp_path):
    (tmp_path / "a.txt").write_text(drawn(SOLVED, "X"))
    table = {"files": [str(tmp_path / "a.txt")], "signs": "queen=X"}
    queenslab.run(
        {"instances": [{"files": table["files"]}, table], "solvers": ["textbook"]},
        tmp_path / "a",
        report=False,
    )
    queenslab.run(tmp_path / "a" / "study.toml", tmp_path / "b", report=False)
    assert load(tmp_path / "b") == [Queens(5, blocked=SOLVED.queens), SOLVED]


def test_solve_says_what_it_guessed(tmp_path, capsys):
    (tmp_path / "a.txt").write_text(drawn(BLOCKED))
    (tmp_path / "b.param").write_text("letting n = 4")
    with pytest.raises(SystemExit):
        app(["solve", str(tmp_path / "a.txt"), str(tmp_path / "b.param"), "-s", "textbook"])
    [line] = capsys.readouterr().err.splitlines()
    assert line.endswith("a.txt: read as a drawn board: n = 6, 0 queens, 4 blocked squares")


def test_a_typed_board_may_have_blocked_squares(capsys):
    with pytest.raises(SystemExit):
        app(["convert", "-n", "6", "--blocked", "f6, c4 a1 b1"])
    assert json.loads(capsys.readouterr().out)["blocked"] == [list(x) for x in BLOCKS]


PUBLISHED_FLAGS = {
    "count-then-pairs": {"format": "pairs", "n": 8, "base": 0},
    "size-then-pairs": {"format": "size-pairs", "base": 1},
    "other-queen-sign": {"signs": "queen=*"},
    "star": {"signs": "blocked=*"},
    "x-for-empty": {"signs": "empty=X"},
    "x-for-queen": {"signs": "queen=X"},
    "regions": {"problem": "regions"},
}


@pytest.mark.reference
def test_the_collected_forms_give_their_known_counts(reference):
    for name, expected in json.loads((reference / "forms" / "expected.json").read_text()).items():
        flags = next((x for start, x in PUBLISHED_FLAGS.items() if name.startswith(start)), {})
        if name.startswith(("assigned-grid", "json-board-list", "xcsp3")):
            with pytest.raises(InputError, match=r"this is .* such as"):
                load(reference / "forms" / name)
            continue
        found = load(reference / "forms" / name, **flags)
        counts = [queenslab.solve(instance, count=True).count for instance in found]
        assert counts == [result["count"] for result in expected["results"]], name
