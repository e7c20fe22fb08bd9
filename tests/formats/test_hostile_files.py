import gzip
import importlib.util
import random
import tracemalloc
from pathlib import Path

import pytest

from queenslab import InputError, Queens, load
from queenslab.limits import MAX_FILE_BYTES
from queenslab.plugins.problems import draw
from queenslab.problems.queens.notation import typed_instance
from queenslab.study.grid import Grid
from support.marks import slow_if

spec = importlib.util.spec_from_file_location("forms", Path(__file__).with_name("test_reading.py"))
spec.loader.exec_module(forms := importlib.util.module_from_spec(spec))

SPLINTERS = [
    *'{}[]",;:|#$=-+./_\n\t 019QXaz♛²٣\x00\x1f\x8b',
    "9" * 30,
    "1e999",
    "null",
    "NaN",
    "..",
]
HINTS = [{}, {}, {"n": 8}, {"base": 1, "n": 5}, {"diagonals": 1}, {"alphabet": "abcd"}]
HINTS += [{"problem": "sudoku"}, {"problem": "queens"}]


def mutated(text, chance):
    for _ in range(chance.randint(1, 4)):
        start = chance.randint(0, len(text))
        end = start + chance.choice([0, 0, 1, 1, 2, 10, 1000])
        borrowed = chance.choice(list(forms.FORMS.values()))[0][: chance.randint(0, 40)]
        text = (
            text[:start] + chance.choice(["", borrowed, *chance.sample(SPLINTERS, 6)]) + text[end:]
        )
    return text


def outcome(read):
    try:
        return read()
    except InputError as error:
        return str(error)


MUTATED = [form for form in forms.FORMS if form != "wide board"]


@pytest.mark.parametrize("form", slow_if(lambda x: x not in MUTATED[::3], MUTATED))
def test_a_mutated_file_gives_instances_or_an_error_that_names_it(tmp_path, form):
    chance = random.Random(form)
    file = tmp_path / "fuzzed"
    for _ in range(40):
        file.write_text(text := mutated(forms.FORMS[form][0], chance))
        result = outcome(lambda: load(file, **chance.choice(HINTS)))
        assert result, text
        assert isinstance(result, list) or result.startswith(f"{file}:"), text


def test_mutated_flags_give_a_result_or_an_error():
    chance = random.Random(0)
    for _ in range(1000):
        assert outcome(lambda: typed_instance(chance.choice("48"), mutated("b4, d3", chance)))
        assert outcome(lambda: typed_instance(mutated("8", chance), None))
        assert outcome(lambda: Grid({"n": mutated("4,8..12:2", chance), "k": 1}))


def bomb(file):
    file.write_bytes(gzip.compress(b"\n" * 2**24, 1) * (MAX_FILE_BYTES // 2**24 + 1))


def sparse(file):
    with open(file, "wb") as stream:
        stream.truncate(MAX_FILE_BYTES + 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (bomb, "after decompression"),
        (sparse, "after decompression"),
        ('{"n": 1000000000000}', "outside 1..10000000"),
        ('{"n": ' + "9" * 5000 + "}", "too many digits"),
        ("letting n = 10000001", "outside 1..10000000"),
        ('{"n": 8, "queens": ' + "[" * 100_000, "nested too deeply"),
        ('{"n": 8, "blocked": [' + "[0,0]," * 2_300_000 + "]}", "too many squares"),
        ("X" * 7000 + "\n", "limit for a drawn board"),
        pytest.param(
            "row,column\n" + "0,0\n" * 250_001, "too many squares", marks=pytest.mark.slow
        ),
        ("999999999/999999999", "more than 2 squares"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else value.__name__,
)
def test_input_past_a_limit_is_refused_in_little_memory(tmp_path, content, cause):
    file = tmp_path / "huge"
    file.write_text(content) if isinstance(content, str) else content(file)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=cause):
            load(file)
        assert tracemalloc.get_traced_memory()[1] < 80 * 2**20
    finally:
        tracemalloc.stop()


def test_the_limits_lie_above_real_use():
    assert Queens(2000).n == 2000
    assert len(draw("random", 100_000, 98_000).queens) == 98_000
