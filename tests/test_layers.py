import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src" / "queenslab"
SOLVER_CODE = {
    "queenslab_solvers",
    "numba",
    "ortools",
    "pysat",
    "constraint",
    "drup",
    "clingo",
    "pychoco",
}


def imports():
    """Each part of the framework with each module that it imports, even inside a function."""
    for file in SOURCE.rglob("*.py"):
        part = file.relative_to(SOURCE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                yield from ((part, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((part, f"{node.module}.{a.name}".split(".")) for a in node.names)


def test_imports_run_one_way_down_the_documented_layers():
    page = (ROOT / "docs" / "architecture.md").read_text()
    rows = re.findall(r"^\| (`.*?) \|", page.partition("## Layers")[2], re.M)
    layer = {name: i for i, row in enumerate(rows) for name in re.findall(r"`(\w+)/?`", row)}
    layer |= {"__init__": len(rows), "__main__": len(rows)}
    upward = {
        (part, module[1])
        for part, module in imports()
        if module[0] == "queenslab" and module[1] != part and layer.get(module[1], -1) > layer[part]
    }
    assert upward == set()


def test_the_framework_imports_no_solver():
    assert [(part, module) for part, module in imports() if module[0] in SOLVER_CODE] == []


def test_the_generic_layers_import_no_particular_problem():
    particular = {"problems", "Queens", "Sudoku", "Quasigroup", "Colouring", "Regions", "Board"}
    importers = {
        p for p, module in imports() if module[0] == "queenslab" and module[1] in particular
    }
    assert importers <= {"problems", "teaching", "cli", "__init__"}


def test_the_newer_problems_use_the_public_interface_alone():
    for name in "quasigroup", "colouring", "regions":
        text = "".join(file.read_text() for file in (SOURCE / "problems" / name).glob("*.py"))
        inner = re.findall(r"^\s*(?:from|import) queenslab\.(\S+)", text, re.M)
        assert [module for module in inner if not module.startswith(f"problems.{name}")] == []
