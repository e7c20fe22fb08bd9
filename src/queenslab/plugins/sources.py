"""The Python files that a user's solver is made of, so that its version can follow them."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def with_neighbours(files: list[Path], folder: Path) -> list[Path]:
    """These files, and what they import from `folder`, however indirectly or late."""
    found = list(files)
    for file in found:
        for name in _imported_names(file):
            found += [other for other in module_files(name, folder) if other not in found]
    return found


def module_files(name: str, folder: Path) -> list[Path]:
    """The module of that name in the folder, or all of the package that holds it."""
    top = folder / name.partition(".")[0]
    if (top / "__init__.py").is_file():
        return sorted(top.rglob("*.py"))
    file = folder / f"{name.replace('.', '/')}.py"
    return [file] if file.is_file() else []


def _imported_names(file: Path) -> Iterator[str]:
    with suppress(SyntaxError, ValueError, OSError):  # Running it will say what is wrong.
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
