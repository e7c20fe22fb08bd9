"""Running a command in this process, as if it had a process of its own."""

import os
import subprocess
import sys
import tempfile
import threading
import warnings
from contextlib import ExitStack, contextmanager, suppress
from functools import cache

import pytest

from queenslab.cli import main
from queenslab.plugins import loader, twin
from queenslab.plugins.problems import _catalogue

_PATH = sys.path.copy()
_add_audit_hook = sys.addaudithook


def run_command(words, folder, input=""):
    """What `subprocess.run` would return. An exception that escapes the command is raised."""
    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.chdir(folder)
        patch.setattr(sys, "argv", ["queenslab", *words])
        patch.setattr(sys, "addaudithook", _audit_hooks().append)
        stack.callback(_audit_hooks().clear)
        patch.setattr(threading, "excepthook", threading.__excepthook__)
        stack.enter_context(_no_plugins(folder.parent))
        out, err = (stack.enter_context(tempfile.TemporaryFile("w+")) for _ in range(2))
        with (
            _piped(input) as source,
            _stream("stdin", 0, source),
            _stream("stdout", 1, out.fileno()),
            _stream("stderr", 2, err.fileno(), errors="backslashreplace"),
            warnings.catch_warnings(record=True) as warned,
            pytest.raises(SystemExit) as ended,
        ):
            main()
        out.seek(0)
        err.seek(0)
        errors = err.read() + "".join(
            warnings.formatwarning(w.message, w.category, w.filename, w.lineno)
            for w in warned
            if not issubclass(w.category, DeprecationWarning | ResourceWarning)
        )
        return subprocess.CompletedProcess(words, ended.value.code or 0, out.read(), errors)


def fresh_catalogue(patch):
    for name, known in vars(_catalogue.__wrapped__()).items():
        patch.setattr(_catalogue(), name, known)


@cache
def _audit_hooks():
    """The running command's. A real hook cannot be removed, so one stands in for them all."""
    hooks = []

    def call_all(event, arguments):
        for hook in hooks:
            hook(event, arguments)

    _add_audit_hook(call_all)
    return hooks


@contextmanager
def _no_plugins(temporary):
    """The command finds no user's file loaded, and leaves none."""

    def take_out():
        files = {name: getattr(m, "__dict__", {}).get("__file__") for name, m in modules.items()}
        return {
            name: modules.pop(name)
            for name, file in files.items()
            if name.startswith("queenslab_file_") or str(file).startswith(str(temporary))
        }

    modules = sys.modules
    hidden = take_out()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", _PATH.copy())
        patch.setattr(loader, "_loaded", {})
        fresh_catalogue(patch)
        try:
            yield
        finally:
            twin._twin_in.cache_clear()  # A twin ends with its command.
            take_out()
            modules.update(hidden)


@contextmanager
def _piped(text):
    def feed():
        with suppress(BrokenPipeError), open(writing, "w") as pipe:
            pipe.write(text)

    reading, writing = os.pipe()
    (feeder := threading.Thread(target=feed)).start()
    try:
        yield reading
    finally:
        os.close(reading)
        feeder.join()


@contextmanager
def _stream(name, number, target, **options):
    """Redirect the descriptor too: commands ask what it is, and libraries write to it."""
    old, saved = getattr(sys, name), os.dup(number)
    os.dup2(target, number)
    try:
        with open(number, "w" if number else "r", closefd=False, **options) as new:
            setattr(sys, name, new)
            yield
    finally:
        setattr(sys, name, old)
        os.dup2(saved, number)
        os.close(saved)
