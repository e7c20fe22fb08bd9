"""Running batches on Dask. Each task hands its batch to a supervisor, as a local pool does."""

import os
import queue
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from queenslab.errors import InputError
from queenslab.harness.machine import Machine, this_machine
from queenslab.harness.schedule import Batch, Order, Report, Result, UnderWay
from queenslab.harness.supervisor import Supervisor

try:
    import distributed
except ImportError:
    raise InputError(
        'running on Dask needs the extra `cluster`: in the checkout, pip install ".[cluster]"'
    ) from None

IDLE_SECONDS = 10
"""How long a Dask worker keeps warm solvers for a study that has gone quiet."""


class Cluster:
    """Runs batches on Dask, in a `with` block. `scheduler` is an address or an open client."""

    def __init__(
        self, scheduler: "str | distributed.Client", say: Callable[[str], None], folder: str
    ) -> None:
        self.reports: queue.SimpleQueue[Report | BaseException] = queue.SimpleQueue()
        self._say, self._folder = say, folder
        self._study = uuid.uuid4().hex
        self._futures: set[Any] = set()
        self._threads: int | None = None
        self._counted = -float("inf")
        self._owns_client = isinstance(scheduler, str)
        self._client: Any = scheduler
        if isinstance(scheduler, str):
            try:
                self._client = distributed.Client(scheduler, timeout=10, set_as_default=False)
            except (OSError, ValueError) as error:
                raise InputError(f"--scheduler {scheduler}: cannot connect: {error}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._client.status == "running":
            with suppress(OSError):
                self._client.cancel(list(self._futures))
                self._client.run(_release, self._study, on_error="ignore")
        if self._owns_client:
            self._client.close()

    def capacity(self) -> int:
        if time.monotonic() > self._counted + 2:
            if self._client.status != "running":
                raise _lost("the connection to the scheduler was lost")
            try:
                threads = sum(self._client.nthreads().values())
            except OSError:
                raise _lost("the connection to the scheduler was lost") from None
            if threads == 0 != self._threads:
                self._say("waiting for Dask workers")
            self._threads, self._counted = threads, time.monotonic()
        return 2 * (self._threads or 1)

    def under_way(self) -> list[UnderWay]:
        return []

    def abandon(self) -> None:
        self.reports = queue.SimpleQueue()
        with suppress(OSError):
            self._client.cancel(list(self._futures))

    def submit(self, batch: Batch) -> None:
        reports = self.reports

        def deliver(future: Any) -> None:
            try:
                results, machine = future.result()
            except InputError as error:
                reports.put(error)
            except BaseException as error:
                reports.put(_lost(f"Dask gave up a batch ({type(error).__name__}: {error})"))
            else:
                reports.put(Report(batch, 0, results, machine, last=True))
            self._futures.discard(future)

        # Wrapped, or Dask would search every tuple in the batch for tasks.
        work = _Work(self._study, self._folder, batch.order())
        future = self._client.submit(work.run, key=f"queenslab-{uuid.uuid4().hex}", pure=False)
        self._futures.add(future)
        future.add_done_callback(deliver)


def _lost(cause: str) -> InputError:
    return InputError(f"{cause}; finished runs are stored, and the same command goes on from there")


class _Work:
    """An order, on its way to a Dask worker."""

    def __init__(self, study: str, folder: str, order: Order) -> None:
        self.study, self.folder, self.order = study, folder, order

    def run(self) -> tuple[list[Result], Machine]:
        with _lock:
            seat = next((seat for seat in _idle if seat.study == self.study), None)
            if seat:
                _idle.pop(seat).cancel()
        seat = seat or _Seat(self.study, self.folder)
        worker = distributed.get_worker()
        seat.task = worker.state.tasks[worker.get_current_task()]
        try:
            results = [result for chunk in seat.supervisor.run(self.order) for result in chunk]
        except BaseException:
            seat.supervisor.close()
            raise
        with _lock:
            _idle[seat] = threading.Timer(IDLE_SECONDS, _retire, [seat])
            _idle[seat].daemon = True
            _idle[seat].start()
        return results, this_machine()


class _Seat:
    """A supervisor that stays warm on a Dask worker from one task to the next."""

    task: Any

    def __init__(self, study: str, folder: str) -> None:
        self.study = study
        # Dask cannot stop a running task, but it does mark one that nobody waits for.
        self.supervisor = Supervisor(
            say=lambda _: None,
            cancelled=lambda: self.task.state == "cancelled",
            folder=folder if os.path.isdir(folder) else None,
        )


_lock = threading.Lock()
_idle: dict[_Seat, threading.Timer] = {}


def _retire(seat: _Seat) -> None:
    with _lock:
        timer = _idle.pop(seat, None)
    if timer:
        timer.cancel()
        seat.supervisor.close()


def _release(study: str) -> None:
    for seat in list(_idle):
        if seat.study == study:
            _retire(seat)
