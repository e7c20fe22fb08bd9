"""Starting workers as copies of one process, which has imported the solvers' libraries.

Each is still a new process with its own keeper, pipes and folder. Only the imports are spared,
and they are most of what a small run costs.
"""

import atexit
import gc
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from functools import cache
from importlib import import_module
from multiprocessing.connection import Connection, Pipe
from multiprocessing.reduction import recv_handle, send_handle
from types import SimpleNamespace

IMPORTED = [
    "queenslab.core.folding",
    "queenslab.problems",
    *(f"queenslab_solvers.{name}" for name in ("backtrack", "cpsat", "mip", "sat", "textbook")),
]
_lock = threading.Lock()
_originals = ExitStack()
atexit.register(_originals.close)  # Registered early, so it runs after the pools have closed.


def stand_in():
    """For the `subprocess` module in harness/process.py."""
    owner, usual = os.getpid(), _environment(os.environ)

    def start(command, **options):
        # Python and the libraries read the environment as they start.
        if (os.getpid(), _environment(os.environ)) != (owner, usual):
            return subprocess.Popen(command, **options)
        return _Copy(_original(_environment(options["env"])), options["cwd"])

    return SimpleNamespace(**vars(subprocess) | {"Popen": start})


def _environment(variables):
    return frozenset(item for item in variables.items() if not item[0].startswith("PYTEST_"))


@cache
def _original(environment):
    ours, theirs = Pipe()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", __file__, str(theirs.fileno())],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            cwd="/",
            env=dict(environment),
            start_new_session=True,
        )
    _originals.callback(process.wait)
    _originals.callback(process.kill)
    return ours


class _Copy:
    """As much of `Popen` as the harness uses."""

    def __init__(self, original, folder):
        self._original, self.returncode = original, None
        (its_in, requests), (replies, its_out), (errors, its_err) = (os.pipe() for _ in range(3))
        with _lock:
            original.send((os.path.abspath(folder or "."), list(map(str, sys.path))))
            for pipe in its_in, its_out, its_err:
                send_handle(original, pipe, None)
                os.close(pipe)
            self.pid = original.recv()
        self.stdin = os.fdopen(requests, "wb")
        self.stdout, self.stderr = os.fdopen(replies, "rb"), os.fdopen(errors, "rb")

    def poll(self):
        with _lock:
            if self.returncode is None:
                self._original.send(self.pid)
                self.returncode = self._original.recv()
        return self.returncode

    def wait(self, timeout=float("inf")):
        give_up = time.monotonic() + timeout
        while self.poll() is None:
            if time.monotonic() > give_up:
                raise subprocess.TimeoutExpired("a worker", timeout)
            time.sleep(0.002)
        return self.returncode

    def terminate(self, number=signal.SIGTERM):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self.terminate(signal.SIGKILL)


def _serve(tests):
    """Answer a folder and a path with a new copy's id, and an id with its exit status."""
    from queenslab.harness.worker import main

    for name in IMPORTED:
        import_module(name)
    gc.freeze()
    while True:
        try:
            request = tests.recv()
        except EOFError:
            return
        if isinstance(request, int):
            ended, status = os.waitpid(request, os.WNOHANG)
            tests.send(os.waitstatus_to_exitcode(status) if ended else None)
            continue
        pipes = [recv_handle(tests) for _ in range(3)]
        copy = os.fork()
        for number, pipe in enumerate(pipes):
            if not copy:
                os.dup2(pipe, number)
            os.close(pipe)
        if not copy:
            tests.close()
            os.setsid()
            folder, path = request
            os.chdir(folder)
            sys.path += [entry for entry in path if entry not in sys.path]
            main(os.getppid())
        tests.send(copy)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv.pop())))
