"""Keeping compiled kernels on disk. The cache only saves time: if it fails, they are compiled."""

import gzip
import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import config
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.registry import cpu_target
from numba.core.runtime.nrt import rtsys

_PACKAGE = Path(__file__).parents[1]
_settings: Any = config
_NumbaCache: Any = FunctionCache
_NumbaFiles: Any = IndexDataCacheFile


class _CheckedFiles(_NumbaFiles):  # type: ignore[misc]
    """Cache files with gzip's checksum, because damaged machine code would load and run."""

    def _save_data(self, name: str, data: Any) -> None:
        super()._save_data(name, gzip.compress(self._dump(data), compresslevel=0))

    def _load_data(self, name: str) -> Any:
        return pickle.loads(gzip.decompress(super()._load_data(name)))


class _KernelCache(_NumbaCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file.__class__ = _CheckedFiles

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first set up its whole compiler, which takes longer than all the loading.
        rtsys.initialize(context)
        try:
            loaded = self._load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None
        # Numba numbers its files without a lock, so one may hold another signature's code.
        return loaded if loaded and loaded.signature.args == tuple(signature) else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


def cache_for(function: Callable[..., Any], options: str) -> Any:
    """A cache in the first writable folder that the user owns, since cached code gets run."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = Path(function.__code__.co_filename).parent
    users_choice = _settings.CACHE_DIR
    places = [users_choice, _PACKAGE / "__pycache__", home, _temporary()]
    for place in filter(os.path.isabs, places):
        root = Path(place, f"queenslab-kernels-{os.getuid()}")
        _settings.CACHE_DIR = str(root / _key(options, folder))
        try:
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            if root.lstat().st_uid == os.getuid():
                found = _KernelCache(function)
                # Numba falls back on folders of its own, where a kernel could go stale.
                if Path(found.cache_path).is_relative_to(root):
                    return found
        except (OSError, RuntimeError):
            continue
        finally:
            _settings.CACHE_DIR = users_choice
    return NullCache()


def _temporary() -> str:
    with suppress(OSError):  # On a full disk there is none.
        return tempfile.gettempdir()
    return ""


@cache
def _key(options: str, folder: Path) -> str:
    """A hash of all that decides the machine code of the kernels in a folder.

    Numba watches only a kernel's own file, and not those whose functions it inlines.
    """
    processor = cpu_target.target_context.codegen().magic_tuple()
    files = {*_PACKAGE.rglob("*.py"), *folder.glob("*.py")}
    sources = [file.read_bytes() for file in sorted(files)]
    facts = options, processor, numba.__version__, sys.version, _settings.BOUNDSCHECK, sources
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
