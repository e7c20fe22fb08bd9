import json
import os
import shutil
from pathlib import Path

import queenslab

EXAMPLE = Path(__file__).parents[2] / "examples" / "latin.py"


def test_a_new_problem_takes_one_file_and_one_table_entry(tmp_path, cli):
    problems = shutil.copytree(Path(queenslab.__file__).parent, tmp_path / "queenslab") / "problems"
    shutil.copy(EXAMPLE, problems)
    with open(problems / "__init__.py", "a") as table:
        table.write("from queenslab.problems.latin import Latin\nPROBLEMS['latin'] = Latin\n")
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    cornered = json.dumps({"problem": "latin", "n": 4, "clues": [[0, 0, 1]]})
    stuck = json.dumps({"problem": "latin", "n": 2, "clues": [[0, 0, 1], [1, 1, 2]]})

    solvers = ("backtrack", "textbook", "cpsat", "sat", "constraint")
    flags = [word for solver in solvers for word in ("-s", solver)]
    done = cli("solve", "-", "--count", "--json", *flags, input=f"{cornered}\n{stuck}", env=env)
    counts = [json.loads(line)["count"] for line in done.stdout.splitlines()]
    assert counts == [576 // 4] * 5 + [0] * 5  # There are 576 Latin squares of order 4.
    assert "clue 2 at [1, 1]" in cli("explain", "-", input=stuck, env=env).stdout
    assert cli("check", "-", "-s", "textbook", input=cornered, env=env).returncode == 0
