import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import queenslab

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("reports/**/*.md")])


def examples(page):
    return re.findall(r"^```(python|console)\n(.*?)^```$", page.read_text(), re.M | re.S)


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=name)
def test_a_pages_examples_run_in_order(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(command, status=0):
        env = os.environ | {"PATH": path}
        done = subprocess.run(
            command, cwd=tmp_path, env=env, input="", capture_output=True, text=True
        )
        assert done.returncode == status, f"{command[-1]}\n{done.stderr}"

    script = ""
    for language, code in examples(page):
        if language == "python":
            script += code
            continue
        for command in re.findall(r"^\$ ((?:.*\\\n)*.*)", code, re.M):
            declared = re.search(r"# exits (\d+)", command)
            run(["bash", "-c", command], int(declared[1]) if declared else 0)
    if script:
        run([sys.executable, "-c", script])


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_a_pages_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_exported_name_loads_and_is_in_the_manual():
    manual = (ROOT / "docs" / "python.md").read_text()
    assert [
        n for n in queenslab.__all__ if f"`{n}" not in manual or not getattr(queenslab, n)
    ] == []


def test_the_walk_through_prints_the_file_that_it_runs():
    assert (ROOT / "examples/seating.py").read_text() in (ROOT / "docs/problems.md").read_text()
