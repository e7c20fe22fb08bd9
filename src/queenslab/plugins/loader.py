"""Loading a user's code, from a file or an entry point, and telling when it has changed."""

import ast
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from importlib import import_module, invalidate_caches
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from queenslab import __version__
from queenslab.errors import InputError, PluginError, blame, place, place_of


class Plugin(NamedTuple):
    """A user's module, as another process finds it again.

    `name` is None for a file that stands alone, and `folder` is where its imports start.
    """

    path: str
    digest: str
    folder: str
    name: str | None = None

    @property
    def files(self) -> list[Path]:
        """The plugin's file, and the user's other files that it imports."""
        path, folder = Path(self.path), Path(self.folder)
        if folder.name in ("site-packages", "dist-packages"):
            return list(dict.fromkeys([path, *module_files(self.name or "", folder)]))
        return with_neighbours([path], folder)

    @property
    def module_name(self) -> str:
        return self.name or f"queenslab_file_{self.digest[-12:]}"

    def load_anew(self) -> ModuleType:
        """Run it again, once it has been taken out of `sys.modules`."""
        return import_module(self.name) if self.name else _run(self, Path(self.path).read_bytes())

    def load(self) -> ModuleType:
        sys.path += [self.folder] if self.folder not in sys.path else []
        try:
            module = import_module(self.name) if self.name else load_file(Path(self.path))
        except ImportError as error:
            raise PluginError(f"{place(self.path)}: a worker cannot import it: {error}") from None
        if plugin_of(module).digest != self.digest:
            raise InputError(
                f"{place(self.path)} has changed since it was loaded, or differs between "
                "machines; run the command again, or in Python, load it again"
            )
        return module


_loaded: dict[Path, ModuleType] = {}
_MARK = "__queenslab_plugin__"


def installed(group: str) -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=group)}


def load_entry(kind: str, entry: EntryPoint) -> Any:
    try:
        return entry.load()
    except Exception as error:
        reason = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{kind} {entry.name} is unavailable: {reason}") from None


def package_version(entry: EntryPoint) -> str:
    if not entry.dist:
        return "unversioned"
    # After a pull, an editable installation still has the old version on record.
    version = __version__ if entry.dist.name == "queenslab" else entry.dist.version
    return f"{entry.dist.name} {version}"


def load_file(given: Path) -> ModuleType:
    """The file's module, which is run again only if it or a neighbour has changed."""
    path = given.resolve()
    if any(name.startswith(".") for name in _imported_names(path)):
        return _import_from_package(path)
    try:
        source = given.read_bytes()
        plugin = _with_digest(Plugin(str(path), "", str(path.parent)), source)
    except OSError as error:
        raise InputError(f"{given}: {error.strerror}") from None
    if path in _loaded:
        if plugin_of(_loaded[path]) == plugin:
            # A copy of the file has the same module name, and may have taken it since.
            sys.modules[_loaded[path].__name__] = _loaded[path]
            return _loaded[path]
        stale = set(map(str, plugin.files))
        for name, other in list(sys.modules.items()):
            file = getattr(other, "__dict__", {}).get("__file__")
            if file in stale and not name.startswith(("queenslab", "__")):
                del sys.modules[name]
    _refuse_namesakes(plugin)
    try:
        module = _run(plugin, source)
    except (Exception, SystemExit) as error:
        unplaced = PluginError(f"{given}: {type(error).__name__}: {error}")
        raise blame(error, list(map(str, plugin.files))) or unplaced from None
    # A neighbour that imports this file must get these very classes.
    with suppress(ImportError, ValueError):
        if path.stem.isidentifier() and (spec := find_spec(path.stem)) and spec.origin == str(path):
            sys.modules.setdefault(path.stem, module)
    _loaded[path] = module
    return module


def _run(plugin: Plugin, source: bytes) -> ModuleType:
    module = sys.modules[plugin.module_name] = ModuleType(plugin.module_name)
    vars(module).update({"__file__": plugin.path, _MARK: (None, plugin)})
    sys.path += [plugin.folder] if plugin.folder not in sys.path else []
    invalidate_caches()
    # Compiled from the bytes just hashed: cached bytecode could be an older version's.
    with redirect_stdout(sys.stderr):
        exec(compile(source, plugin.path, "exec", dont_inherit=True), vars(module))
    return module


def load_function(given: str, name: str, *parameters: str) -> tuple[Callable[..., Any], str]:
    """A file's function that takes these parameters, and the file's digest."""
    module = load_file(Path(given).expanduser())
    wanted = f"def {name}({', '.join(parameters)})"
    if not callable(function := getattr(module, name, None)):
        raise PluginError(f"{given}: expected `{wanted}`; see docs/methods.md")
    try:
        inspect.signature(function).bind(*parameters)
    except TypeError:
        raise PluginError(f"{place_of(function)}: expected `{wanted}`") from None
    return function, plugin_of(module).digest


def _refuse_namesakes(plugin: Plugin) -> None:
    """Refuse two plugins that import different files of one name: both would get the same."""
    for file in plugin.files[1:]:
        for folder in {path.parent for path in _loaded}:
            other = folder / file.relative_to(plugin.folder)
            if other.is_file() and other.read_bytes() != file.read_bytes():
                raise PluginError(
                    f"{place(plugin.path)}: it imports {place(str(file))}, but {place(str(other))} "
                    "lies beside another plugin and would take its place; rename one of them"
                )


def _import_from_package(path: Path) -> ModuleType:
    """Import a file under its full name in its package, which its relative imports need."""
    folder = next(parent for parent in path.parents if not (parent / "__init__.py").is_file())
    name = ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__")
    sys.path += [str(folder)] if str(folder) not in sys.path else []
    try:
        with redirect_stdout(sys.stderr):
            return import_module(name)
    except (Exception, SystemExit) as error:
        unplaced = PluginError(f"{place(str(path))}: {type(error).__name__}: {error}")
        raise blame(error, list(map(str, module_files(name, folder)))) or unplaced from None


def plugin_of(module: ModuleType) -> Plugin:
    """A module's `Plugin`, with the digest that it had when first asked for since its loading."""
    spec, plugin = vars(module).get(_MARK, (None, None))
    if plugin is None or spec is not module.__spec__:
        path = Path(str(module.__file__)).resolve()
        depth = module.__name__.count(".") + (path.name == "__init__.py")
        in_package = (path.parent / "__init__.py").is_file() and depth
        folder, name = (path.parents[depth], module.__name__) if in_package else (path.parent, None)
        plugin = _with_digest(Plugin(str(path), "", str(folder), name), path.read_bytes())
        vars(module)[_MARK] = module.__spec__, plugin
    return Plugin(*plugin)


def _with_digest(plugin: Plugin, source: bytes) -> Plugin:
    digest = hashlib.sha256(source)
    for neighbour in plugin.files[1:]:
        digest.update(neighbour.read_bytes())
    return plugin._replace(digest=f"sha256:{digest.hexdigest()[:12]}")


def with_neighbours(files: list[Path], folder: Path) -> list[Path]:
    """These files, and what they import from `folder`, however indirectly or late."""
    found = list(files)
    for file in found:
        for name in _imported_names(file):
            found += [other for other in module_files(name, folder) if other not in found]
    return found


def module_files(name: str, folder: Path) -> list[Path]:
    """The module of that name in the folder, or all of the package that holds it."""
    if name == ".":
        return []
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
            elif isinstance(node, ast.ImportFrom) and node.level:
                yield "."
            elif isinstance(node, ast.ImportFrom) and node.module:
                yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
