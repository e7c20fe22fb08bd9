"""No command replaces what it reads, or a store."""

import os
import shutil
from pathlib import Path

import pytest

SEATING = Path(__file__).parents[2] / "examples" / "seating.py"


@pytest.mark.parametrize(
    ("words", "victim"),
    [
        ("convert boards/b.jsonl --to dimacs", "boards/b.jsonl"),
        ("convert boards/b.jsonl", "./boards/../boards/b.jsonl"),
        ("convert boards/b.jsonl", "link.txt"),
        ("convert boards/b.jsonl", "same.txt"),
        ("convert boards", "boards/b.jsonl"),
        ("trace boards/b.jsonl", "link.txt"),
        ("generate --plugin seating.py --generator feuds -n 4", "seating.py"),
        ("export s", "s/results.sqlite"),
        ("generate -n 4", "s/results.sqlite"),
        ("trace -n 4", "store.txt"),
    ],
)
def test_an_output_never_replaces_an_input_or_a_store(command, words, victim):
    Path("boards").mkdir()
    Path("boards/b.jsonl").write_text('{"n": 5}')
    shutil.copy(SEATING, ".")
    command("compare -n 4 -k 1 --samples 1 -s textbook -o s")
    os.symlink("boards/b.jsonl", "link.txt")
    os.link("boards/b.jsonl", "same.txt")
    os.symlink("s/results.sqlite", "store.txt")
    before = Path(victim).read_bytes()
    assert f"-o {victim}: that " in command(f"{words} -o {victim}", status=2).output
    assert Path(victim).read_bytes() == before


def test_a_command_replaces_its_own_earlier_output(command):
    for n in 4, 5:
        command(f"convert -n {n} -o out.jsonl")
        assert f'"n":{n}' in Path("out.jsonl").read_text().replace(" ", "")


def test_a_users_file_with_the_locks_name_is_left_alone(command):
    Path("s").mkdir()
    Path("s/results.lock").write_text("my notes")
    command("compare -n 4 -s textbook -o s", status=2)
    assert Path("s/results.lock").read_text() == "my notes"
