"""Compiling with Numba: typed decorators, a cache that is never stale, and warming up."""

import hashlib
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import config, event
from numba.core.runtime.nrt import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent
_SIBLING_IMPORT = re.compile(rf"^from {__package__}\.(\w+) import", re.MULTILINE)
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True, "_nrt": False}
_ALLOCATING: dict[str, Any] = {"no_cpython_wrapper": True}
_settings: Any = config


def _load_lightly(store: Any, signature: Any, context: Any) -> Any:
    """Numba would first set up its whole compiler, which takes longer than all the loading."""
    rtsys.initialize(context)
    return store._load_overload(signature, context)


def kernel(function: Function) -> Function:
    """A compiled function that Python calls. It is cached on disk and releases the GIL."""
    compiled: Any = njit(function, **_OPTIONS)
    if folder := _cache_root():
        users_choice = _settings.CACHE_DIR
        _settings.CACHE_DIR = str(folder / _digest(Path(function.__code__.co_filename)))
        try:
            compiled.enable_caching()
        finally:
            _settings.CACHE_DIR = users_choice
        compiled._cache.load_overload = partial(_load_lightly, compiled._cache)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A part of a kernel. It may not allocate, which spares it all reference counting."""
    return cast(Function, njit(function, **_OPTIONS, **_INLINED))


def allocating(function: Function) -> Function:
    """A part of a kernel that makes arrays."""
    return cast(Function, njit(function, **_OPTIONS, **_ALLOCATING))


@contextmanager
def announcing_compilation(say: Callable[[str], None]) -> Iterator[None]:
    """Tell the user, once, if anything inside has to be compiled instead of loaded."""

    class Announcer(event.Listener):
        said = False

        def on_start(self, _: object) -> None:
            if not self.said:
                self.said = True
                say("compiling the backtrack solver; later runs start at once")

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield


@cache
def _digest(source: Path) -> str:
    """Covers a file and the siblings that it imports: Numba itself watches only the file."""
    text = source.read_text(encoding="utf-8")
    siblings = (_PACKAGE / f"{name}.py" for name in _SIBLING_IMPORT.findall(text))
    parts = [text, *(_digest(sibling) for sibling in siblings if sibling != source)]
    return hashlib.sha256("".join(parts).encode()).hexdigest()[:16]


@cache
def _cache_root() -> Path | None:
    """The first place that takes files. Cached code gets run, so it must be the user's own."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    places = [_settings.CACHE_DIR, _PACKAGE / "__pycache__", home, tempfile.gettempdir()]
    for place in filter(os.path.isabs, places):
        folder = Path(place, f"queenslab-kernels-{os.getuid()}")
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if folder.lstat().st_uid == os.getuid() and os.access(folder, os.W_OK):
                return folder
    return None
