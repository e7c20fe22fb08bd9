"""Running a user's code so that it has the same result in every process.

Python orders a set of text differently in each process, unless its hash seed is fixed. The
workers' seed is fixed, and this process's is not. So it keeps a *twin*: a process with the
workers' seed, which repeats the work. If the two results differ, a fresh copy of the user's
modules tells why. It shares this process's order of sets, but not what a script has changed.
"""

import io
import os
import pickle
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import lru_cache
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

from queenslab.plugins.loader import Plugin

T = TypeVar("T")

FIXED_HASH_SEED = {"PYTHONHASHSEED": "0"}
_BOOTSTRAP = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as twin; twin._serve()"
_NO_USERS = {"__main__", "queenslab", "queenslab_solvers", *sys.stdlib_module_names}
_lock = threading.RLock()


class Address(NamedTuple):
    """Where a user's problem or generator is: its name in the last of the plugins it needs."""

    plugins: tuple[Plugin, ...]
    name: str

    @classmethod
    def of(cls, offer: object, module: str, plugins: tuple[Plugin, ...]) -> "Address":
        members = vars(sys.modules[module]).items()
        return cls(plugins, next((name for name, x in members if x is offer), ""))


def twins_result(
    own: T, address: Address, work: Callable[..., T], *arguments: Any, key: Callable[[T], object]
) -> T | None:
    """The twin's result of `work(offer, *arguments)`, if only set order makes it differ from `own`.

    With None, `own` stands: the twin agrees, or it cannot know what this process means.
    """
    if not sys.flags.hash_randomization:
        return None
    with _lock, suppress(Exception):
        twin = _twin(address)
        if key(theirs := twin.ask(address.name, work, arguments)) == key(own):
            return None
        if twin.copy and key(twin.copy.run(address.name, work, arguments)) == key(own):
            return theirs
        if key((copy := _Copy(address.plugins[-1])).run(address.name, work, arguments)) == key(own):
            twin.restart(copy)  # Both must have read the user's files as they are now.
            return twin.ask(address.name, work, arguments)
    return None


def ask_twin(address: Address, work: Callable[..., T], *arguments: Any) -> T:
    """The result of `work(offer, *arguments)` in the twin. Its exception is raised here."""
    with _lock:
        return _twin(address).ask(address.name, work, arguments)


def surroundings() -> tuple[object, ...]:
    """What a new process takes from this one. A warm one is out of date once that has changed."""
    return os.getpid(), os.getcwd(), *sys.path, *os.environ.items()


def _twin(address: Address) -> "_Twin":
    return _twin_in(address.plugins, surroundings())


@lru_cache(4)
def _twin_in(plugins: tuple[Plugin, ...], _: object) -> "_Twin":
    return _Twin(plugins)


class _Twin:
    def __init__(self, plugins: tuple[Plugin, ...]) -> None:
        self._plugins = plugins
        self._end: Callable[[], object] = lambda: None
        self.restart(None)

    def restart(self, copy: "_Copy | None") -> None:
        self._end()
        self.copy = copy
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOTSTRAP, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | FIXED_HASH_SEED,
        )
        assert process.stdin
        assert process.stdout
        self._requests, self._replies = process.stdin, process.stdout
        self._end = weakref.finalize(self, _end, process, os.getpid())
        pickle.dump(self._plugins, self._requests)

    def ask(self, name: str, work: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        request = pickle.dumps((name, work, arguments))
        try:
            pickle.dump(request, self._requests)
            self._requests.flush()
            reply = pickle.load(self._replies)
        except BaseException:
            _twin_in.cache_clear()  # Its late reply would pass for the next one.
            raise
        result: T | Exception = pickle.loads(reply)
        if isinstance(result, Exception):
            raise result
        return result


def _end(process: "subprocess.Popen[bytes]", owner: int) -> None:
    if os.getpid() == owner:
        with suppress(BrokenPipeError), process:
            process.kill()


def _serve() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in 0, 1:  # The user's code reads nothing, and prints to nowhere.
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    *_, module = [plugin.load() for plugin in pickle.load(requests)]
    while True:
        request = pickle.load(requests)
        try:
            name, work, arguments = pickle.loads(request)
            reply = pickle.dumps(work(getattr(module, name), *arguments))
        except Exception as error:
            reply = pickle.dumps(error)
        pickle.dump(reply, replies)
        replies.flush()


class _Copy:
    """A plugin and the user's modules behind it, loaded anew and kept out of `sys.modules`."""

    def __init__(self, plugin: Plugin) -> None:
        self._files = set(map(str, plugin.files))
        self._modules: dict[str, ModuleType] = {}
        with self._in_place():
            self._module = plugin.load_anew()

    def run(self, name: str, work: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        with self._in_place():
            return work(getattr(self._module, name), *arguments)

    @contextmanager
    def _in_place(self) -> Iterator[None]:
        originals = self._take_out()
        sys.modules.update(self._modules)
        try:
            with redirect_stdout(unseen := io.StringIO()), redirect_stderr(unseen):
                yield
        finally:
            self._modules = self._take_out()
            sys.modules.update(originals)

    def _take_out(self) -> dict[str, ModuleType]:
        names = [name for name, module in list(sys.modules.items()) if self._is_users(module)]
        return {name: sys.modules.pop(name) for name in names}

    def _is_users(self, module: ModuleType) -> bool:
        own = getattr(module, "__dict__", {})
        file, package = str(own.get("__file__")), str(own.get("__name__")).partition(".")[0]
        is_library = package in _NO_USERS or "-packages" in file or not file.endswith(".py")
        return file in self._files or not is_library
