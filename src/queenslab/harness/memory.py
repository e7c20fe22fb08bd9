"""Peaks of resident memory, in bytes. Only Linux can start a peak afresh, or tell another's."""

import os
import resource
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


class OwnPeak:
    """The peak of this process's resident memory."""

    def __init__(self) -> None:
        self._switch: int | None = None
        with suppress(OSError):
            self._switch = os.open("/proc/self/clear_refs", os.O_WRONLY)
        self._highest = 0

    def restart(self) -> None:
        if self._switch is not None:
            os.write(self._switch, b"5")

    def forget(self) -> None:
        """Measure growth from here, where the system allows that."""
        self.restart()
        self._highest = 0
        self.read()

    def read(self) -> tuple[int | None, int]:
        """The peak since the last restart, if known, and how far it exceeds all earlier ones."""
        # A forked process starts this count afresh; one made by exec would inherit it.
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        peak *= 1 if sys.platform == "darwin" else 1024
        growth = max(0, peak - self._highest)
        self._highest += growth
        return peak if growth or self._switch is not None else None, growth


def peak_of(process: int) -> int:
    """A process's peak of memory. It is 0 if that has ended, or if the system does not tell."""
    with suppress(OSError, IndexError):
        return 1024 * int(
            Path(f"/proc/{process}/status").read_bytes().split(b"VmHWM:")[1].split()[0]
        )
    return 0


def below(process: int) -> Iterator[int]:
    """The descendants of a process. psutil would read every process of the machine for them."""
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{process}/task"):
            listed = Path(f"/proc/{process}/task/{thread}/children").read_bytes()
            for child in map(int, listed.split()):
                yield child
                yield from below(child)
