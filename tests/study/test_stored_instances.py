import json
import subprocess
import sys
from pathlib import Path

import queenslab

SEATING = Path(__file__).parents[2] / "examples" / "seating.py"


def test_a_new_solver_meets_the_stored_instances_under_the_studys_settings(command, rows):
    Path("b.jsonl").write_text('{"n": 8, "queens": [[4, 1], [3, 3]], "name": "nauck"}')
    command("compare b.jsonl -n 5 -k 1 --samples 2 --count --time-limit 7 -s textbook -o s")
    Path("b.jsonl").unlink()
    assert command("compare -s mine.py -o s").stderr.startswith("3 new runs")
    old, new = (
        [
            x | {"solver": 0, "solver_version": 0, "solver_options": 0}
            for x in rows("s")
            if x["solver"] == name
        ]
        for name in ("textbook", "mine.py")
    )
    assert old == new
    assert "give -n" in command("compare --samples 9 -o s", status=2).stderr

    command("export s -o s/runs.csv")
    lines = list(map(json.loads, command("convert s").stdout.splitlines()))
    assert lines[0]["name"] == "nauck"
    grid = command("generate -n 5 -k 1 --samples 2").stdout
    assert lines[1:] == list(map(json.loads, grid.splitlines()))
    assert [x.id for x in queenslab.load("s")[:1]] == ["86cd5f2f6d7379ee"]

    board = command("convert s --instance 86cd5f2f6d7379ee").stdout
    run = json.loads(command("solve - -s textbook --count --json", input=board).stdout)
    assert (run["name"], run["count"]) == ("nauck", 2)
    assert "no instance" in command("convert s --instance %", status=2).stderr


def test_a_folder_with_instance_files_stands_for_those_though_it_holds_a_study(command):
    Path("a.jsonl").write_text('{"n": 4}')
    command("compare -n 5 -k 0 --samples 1 -s textbook -o .")
    assert [x.n for x in queenslab.load(".")] == [4]
    assert [x.n for x in queenslab.load("results.sqlite")] == [5]


def test_a_stored_plugin_runs_only_if_the_user_names_it(command, rows):
    Path("seating.py").write_text(SEATING.read_text() + "open('ran', 'w').close()\n")
    # In another process, so that this one has never loaded the plugin.
    words = "compare --plugin seating.py -n 4 --samples 2 -s textbook -o s --no-report -j 1"
    subprocess.run([sys.executable, "-m", "queenslab", *words.split()], check=True)
    Path("ran").unlink()
    refusal = command("compare -s mine.py -o s", status=2).stderr
    assert "--plugin FILE.py; it was seating.py" in refusal
    assert json.loads(command("convert s").stdout.splitlines()[0])["guests"] == 4
    command("merge s -o copy")
    assert not Path("ran").exists()
    command("compare --plugin seating.py -s mine.py -o s")
    assert len({(row["entry_key"], row["plugin_version"]) for row in rows("s")}) == 2
    assert len(rows("s")) == 4
