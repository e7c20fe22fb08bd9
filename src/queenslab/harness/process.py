"""A worker process, seen from outside: its pipes, its standard error and its resources."""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any

import psutil

from queenslab.harness import memory, wire
from queenslab.harness.keeper import SIGNAL_EXIT_BASE
from queenslab.plugins.twin import FIXED_HASH_SEED

TAIL_BYTES = 1000
_PIPEFUL = 2**16
# A plain interpreter, not multiprocessing: that needs a __main__ guard, and Dask forbids it.
_BOOTSTRAP = (
    "import sys; sys.path += [p for p in sys.argv[2:] if p not in sys.path]; "
    "supervisor = int(sys.argv[1]); del sys.argv[1:]; "
    "from queenslab.harness.worker import main; main(supervisor)"
)
_ENVIRONMENT = FIXED_HASH_SEED | dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"
)


class WorkerProcess:
    def __init__(self, folder: str | None) -> None:
        self._keeper = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOTSTRAP, str(os.getpid()), *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env=os.environ | _ENVIRONMENT,
            start_new_session=True,
        )
        assert self._keeper.stdin
        assert self._keeper.stdout
        assert self._keeper.stderr
        self._requests, self._replies = self._keeper.stdin, self._keeper.stdout
        self._errors = self._keeper.stderr
        self._tail = b""
        self._poll = select.poll()
        for pipe in self._replies, self._errors:
            os.set_blocking(pipe.fileno(), False)
            self._poll.register(pipe, select.POLLIN)
        self._buffer = bytearray()
        self._children: list[psutil.Process] = []
        self._children_listed = 0.0
        self.ended = False
        self.warm: set[str] = set()
        self.plugins: dict[str, Any] = {}
        self.idle_memory = 0

    def send(self, kind: str, **fields: Any) -> None:
        with suppress(BrokenPipeError):  # `receive` reports the death.
            wire.send(self._requests, kind, **fields)

    def receive(self, seconds: float) -> list[wire.Message]:
        """The messages that arrive within that time. Sets `ended` when no more can."""
        self._poll.poll(seconds * 1000)
        with suppress(BlockingIOError):
            data = os.read(self._replies.fileno(), _PIPEFUL)
            self._buffer += data
            self.ended = not data
        # Second, so that it holds all that was written before those messages.
        with suppress(BlockingIOError):
            written = self._tail + os.read(self._errors.fileno(), _PIPEFUL)
            self._tail = written.rpartition(wire.NEW_RUN)[2][-TAIL_BYTES:]
        return wire.take_whole(self._buffer)

    def has_news(self) -> bool:
        return self._replies.fileno() in dict(self._poll.poll(0))

    def alive(self) -> bool:
        return self._keeper.poll() is None

    def with_last_words(self, cause: str) -> str:
        tail = self._tail.decode(errors="replace").strip()
        return f"{cause}; its standard error ends:\n{tail}" if tail else cause

    def cause_of_death(self) -> str:
        code = self._keeper.wait()
        number = abs(code) if code < 0 else code - SIGNAL_EXIT_BASE
        if number in set(signal.Signals):
            cause = f"was killed by {signal.Signals(number).name} ({signal.strsignal(number)})"
        else:
            cause = f"exited with code {code} and no answer"
        return self.with_last_words(f"the solver {cause}")

    def identify(self, worker: int) -> None:
        """Learn which process is the worker: the one started here is its keeper."""
        with suppress(psutil.Error):
            self._worker = psutil.Process(worker)

    def _descendants(self) -> list[psutil.Process]:
        if time.monotonic() > self._children_listed + 0.05:
            self._children = self._worker.children(recursive=True)
            self._children_listed = time.monotonic()
        return self._children

    def memory(self) -> int:
        """The worker's resident bytes, plus those that its descendants share with no one."""
        total = 0
        with suppress(psutil.Error):
            total += self._worker.memory_info().rss
            for child in self._descendants():
                with suppress(psutil.Error):
                    total += _own_memory(child)
        return total

    def peaks(self) -> tuple[int, int]:
        """The worker's peak of memory in this run, and the sum of its living descendants'."""
        own, others = memory.peak_of(self._worker.pid), 0
        for child in memory.below(self._worker.pid):
            with suppress(psutil.Error):
                if (process := psutil.Process(child)).cmdline() != self._worker.cmdline():
                    others += memory.peak_of(child)
                # A copy of the worker shares its pages: all of them, until it runs a program.
                elif 0 < memory.peak_of(child) != own:
                    used = _own_memory(process)
                    others += used if process.cmdline() == self._worker.cmdline() else 0
        return own, others

    def cpu_clock(self) -> float | None:
        with suppress(psutil.Error):
            return sum(sum(p.cpu_times()[:4]) for p in (self._worker, *self._descendants()))
        return None

    def kill(self) -> None:
        """End the worker and all that it started. What it had sent can still be received."""
        self._keeper.terminate()
        try:
            self._keeper.wait(5)
        except subprocess.TimeoutExpired:
            self._keeper.kill()
            self._keeper.wait()

    def close(self) -> None:
        self.kill()
        with suppress(BrokenPipeError):
            self._requests.close()
        self._replies.close()
        self._errors.close()


def _own_memory(process: psutil.Process) -> int:
    try:
        return process.memory_full_info().uss
    except psutil.AccessDenied:  # So it is on macOS. Shared pages then count too.
        return process.memory_info().rss
