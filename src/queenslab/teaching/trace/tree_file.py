"""Tracing the tree in a user's file, and showing where a mistake in it lies."""

import inspect
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from queenslab.errors import InputError, PluginError, blame, place, place_of, unknown
from queenslab.plugins.loader import load_file, plugin_of
from queenslab.search import Tree
from queenslab.teaching.trace.recording import Trace, Walk
from queenslab.teaching.trace.trees import trace_tree

_METHODS = [name for name, x in vars(Tree).items() if inspect.isfunction(x)]
_WRONG_RESULTS = {
    "not iterable": ("candidates", "candidates() must return a list, or yield"),
    "unhashable": ("key", "key() must return something hashable, such as a tuple"),
}


def trace_file(spec: str, walk: Walk, max_steps: int) -> Trace:
    """Trace the tree in a file. `spec` is FILE.py, or FILE.py:NAME for one of several."""
    file, _, name = spec.rpartition(":") if ".py:" in spec else (spec, "", "")
    module = load_file(Path(file).expanduser())
    found = _find(module, file, name)
    kind = found if isinstance(found, type) else type(found)
    try:
        with redirect_stdout(sys.stderr):  # What the user's code prints is no part of the trace.
            return trace_tree(_made(found) if found is kind else found, walk, max_steps)
    except (Exception, SystemExit) as error:
        files = list(map(str, plugin_of(module).files))
        raise blame(error, files) or _blame_method(error, kind) from None


def _find(module: ModuleType, file: str, name: str) -> Any:
    """Find the tree in a user's module, or else a class to make one from."""
    trees: dict[str, Any] = {key: x for key, x in vars(module).items() if isinstance(x, Tree)}
    classes: dict[str, Any] = {
        key: x
        for key, x in vars(module).items()
        if isinstance(x, type) and issubclass(x, Tree) and x is not Tree
    }
    if not trees and not classes:
        raise InputError(f"{file}: found no subclass of queenslab.search.Tree; see docs/search.md")
    if name:
        if name not in trees | classes:
            raise InputError(f"{file}: {unknown('tree', name, trees | classes)}")
        return (trees | classes)[name]
    bases = {base for x in classes.values() for base in x.__mro__[1:]}
    choices = trees or {key: x for key, x in classes.items() if x not in bases}
    first, *others = choices
    if others:
        raise InputError(
            f"{file}: it has several trees ({', '.join(choices)}); "
            f"choose one, as in --tree {file}:{first}"
        )
    return choices[first]


def _made(kind: type[Tree[Any]]) -> Tree[Any]:
    name = kind.__name__
    if missing := " and ".join(f"`{method}`" for method in sorted(kind.__abstractmethods__)):
        raise PluginError(f"{_place_of_class(kind)}: {name} does not define {missing}")
    signature = inspect.signature(kind)
    try:
        signature.bind()
    except TypeError:
        raise PluginError(
            f"{_place_of_class(kind)}: {name} needs arguments; end the file with a line such as "
            f"`tree = {name}({', '.join(signature.parameters)})`, with your values"
        ) from None
    return kind()


def _blame_method(error: BaseException, kind: type[Tree[Any]]) -> PluginError:
    """An error that names the user's method whose arguments or result broke the search."""
    cause = f"{type(error).__name__}: {error}"
    suspects = _WRONG_RESULTS | {f".{name}()": (name, "") for name in _METHODS}
    for symptom, (name, advice) in suspects.items():
        if symptom in cause and (method := getattr(kind, name)) is not getattr(Tree, name):
            return PluginError(f"{place_of(method)}: {advice or cause}")
    return PluginError(f"{_place_of_class(kind)}: {cause}")


def _place_of_class(kind: type) -> str:
    with suppress(OSError, TypeError):  # It has no source.
        return place(inspect.getfile(kind), inspect.getsourcelines(kind)[1])
    return kind.__name__
