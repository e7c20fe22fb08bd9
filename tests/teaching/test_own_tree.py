"""Tracing a student's own tree, from Python and from a file."""

from pathlib import Path

import pytest

from queenslab import InputError, Queens, trace
from queenslab.search import Tree

KNAPSACK = Path(__file__).parents[2] / "examples" / "knapsack.py"
BITS = """from queenslab.search import Tree
class Bits(Tree):
    def candidates(self):
        return [0, 1]
    def goal(self):
        return len(self.path) == 2
"""


class Odd(Tree):
    """Nothing says that a candidate or a reason is text."""

    def candidates(self):
        return [None, "two\nlines", 3]

    def promising(self, candidate):
        return candidate != 3

    def reason(self, candidate):
        pass

    def goal(self):
        return bool(self.path)


def test_any_tree_is_traced_from_python(tmp_path):
    traced = trace(Odd(), "count")
    assert str(traced).splitlines() == [
        "Odd",
        "start",
        "├ None  ✓ solution",
        "├ two lines  ✓ solution",
        "└ 3  ✗ not promising",
        "branches: 2, prunings: 1, backtracks: 2, solutions: 2",
        "2 solutions. The search is complete.",
    ]
    traced.save(tmp_path / "odd.txt")
    assert (tmp_path / "odd.txt").read_text() == f"{traced}\n"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: trace(Odd), "found the class Odd"),
        (lambda: trace(Odd(), "all"), "choose from best, count, first"),
        (lambda: trace(Odd(), max_steps=0), "max_steps: 0 is outside"),
        (lambda: trace(Odd(), solver="classic"), "leave it out"),
        (lambda: trace(Queens(4), "best"), "no scores"),
        (lambda: trace(Odd()).save("odd.png"), "use .html"),
        (lambda: trace(Odd()).save("no/such/folder.html"), "No such file"),
    ],
)
def test_a_wrong_call_is_explained(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_files_tree_is_searched_for_its_best_score(run):
    # Within a weight of 5, the stove and the rope are worth 7, and the tent alone 5.
    lines = run("--tree", KNAPSACK, "--best").stdout.splitlines()
    assert [line.split("record: ")[1] for line in lines if "✓" in line] == ["5", "7"]
    assert lines[-1].startswith("Best score: 7.")


def test_a_tree_is_found_by_its_class_or_its_name_and_its_prints_stay_apart(run):
    Path("bits.py").write_text(BITS + "    def apply(self, bit):\n        print('hello')\n")
    done = run("bits.py", "--count")
    assert "4 solutions." in done.stdout
    assert ("hello" in done.stdout, "hello" in done.stderr) == (False, True)
    Path("two_trees.py").write_text(BITS + "a, b = Bits(), Bits()\nb.goal = lambda: True\n")
    assert "1 solution." in run("--tree", "two_trees.py:b", "--count").stdout
    assert "did you mean 'Bits'" in run("--tree", "two_trees.py:bit").stderr
    assert "leave out -n" in run("--tree", "two_trees.py:a", "-n", 4).stderr


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1", "student.py: found no subclass of queenslab.search.Tree"),
        (BITS + "def (", "student.py:7: SyntaxError"),
        (BITS.replace("len(self.path)", "self.pth"), "student.py:6: AttributeError"),
        (BITS.replace("return [0, 1]", "pass"), "student.py:3: candidates() must return a list"),
        (BITS.replace("def goal", "def done"), "student.py:2: Bits does not define `goal`"),
        (BITS + "    def promising(self): ...", "student.py:7: TypeError: Bits.promising() takes"),
        (BITS + "    def key(self): return self.path", "student.py:7: key() must return"),
        (BITS + "    def undo(self, bit): exit()", "student.py:7: SystemExit"),
        (BITS + "    def __init__(self, n, m): ...", "such as `tree = Bits(n, m)`"),
        (BITS + "    def score(self): pass", "student.py:7: score() must return a number"),
        (
            BITS + "a, b = Bits(), Bits()",
            "several trees (a, b); choose one, as in --tree student.py:a",
        ),
        (BITS, "student.py:2: NotImplementedError: best() needs a score method"),
    ],
    ids=lambda text: text[-24:],
)
def test_a_mistake_in_the_file_is_reported_with_its_line(run, source, message):
    Path("student.py").write_text(source)
    done = run("--tree", "student.py", "--count" if "exit" in source else "--best")
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
