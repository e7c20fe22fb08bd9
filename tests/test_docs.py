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


def shows(shown, printed):
    """`…` stands for any text in a line, or alone for any lines. Times may differ."""

    def lines(text):
        text = re.sub(r"\d[\d.,]* [mµ]?s\b", "TIME", text)
        return [line.rstrip() for line in text.splitlines() if not line.startswith("compiling ")]

    pattern = "".join(
        r"(?:.*\n)*?" if line == "…" else ".*".join(map(re.escape, line.split("…"))) + r"\n"
        for line in lines(shown)
    )
    return re.fullmatch(pattern, "".join(f"{line}\n" for line in lines(printed))) is not None


def test_shown_output_is_held_to_all_but_its_times_and_gaps():
    printed = "a: 2 solutions, 0.7 ms\nb\nc d\n"
    assert shows("a: 2 solutions, 1.2 s\n…\nc …\n", printed)
    assert not shows("a: 3 solutions, 0.7 ms\n…\n", printed)
    assert not shows("a: 2 solutions, 0.7 ms\nb\n", printed)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=name)
@pytest.mark.slow
def test_a_pages_examples_run_in_order_and_print_what_it_shows(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "PYTHONUNBUFFERED": "1", "COLUMNS": "80"}

    def run(command, status=0):
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        done = subprocess.run(command, cwd=tmp_path, env=env, input="", **output)
        assert done.returncode == status, f"{command[-1]}\n{done.stdout}"
        return done.stdout

    script = ""
    for language, code in examples(page):
        if language == "python":
            script += code
            continue
        for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", code, re.M):
            declared = re.search(r"# exits (\d+)", command)
            printed = run(["bash", "-c", command], int(declared[1]) if declared else 0)
            assert not shown.strip() or shows(shown, printed), f"{command}\n{printed}"
    if script:
        run([sys.executable, "-c", script])


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_a_pages_links_lead_somewhere(page):
    def leads_somewhere(file, anchor):
        target = page.parent / file if file else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    assert [link for link in links if not leads_somewhere(*link)] == []


def test_the_pages_that_messages_name_exist():
    sources = "".join(
        file.read_text() for x in ("src", "solvers") for file in (ROOT / x).rglob("*.py")
    )
    assert [
        x for x in set(re.findall(r"docs/[\w-]+\.md", sources)) if not (ROOT / x).exists()
    ] == []


def test_every_exported_name_loads_and_is_in_the_manual():
    manual = (ROOT / "docs" / "python.md").read_text()
    assert [
        n for n in queenslab.__all__ if f"`{n}" not in manual or not getattr(queenslab, n)
    ] == []


def test_the_walk_through_prints_the_file_that_it_runs():
    assert (ROOT / "examples/seating.py").read_text() in (ROOT / "docs/problems.md").read_text()
