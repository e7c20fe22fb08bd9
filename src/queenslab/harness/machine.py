"""The software and hardware that a study runs on."""

import os
import platform
import re
import socket
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import psutil

from queenslab import __version__

_LIBRARIES = ("numba", "numpy", "ortools", "python-constraint2", "python-sat")


class Machine(NamedTuple):
    """The host and hardware on which a run was timed."""

    host: str
    hardware: str


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def this_machine() -> Machine:
    return Machine(socket.gethostname(), _hardware())


@cache
def _hardware() -> str:
    system = f"{platform.system()} {platform.machine()}"
    return f"{_processor()}, {os.cpu_count()} cores, {_memory()}, {system}"


def _memory() -> str:
    return f"{psutil.virtual_memory().total / 2**30:.0f} GB"


def current_setup() -> dict[str, str]:
    setup = {
        "queenslab": __version__,
        "python": f"{platform.python_implementation()} {platform.python_version()}",
        "system": f"{platform.system()} {platform.release()} {platform.machine()}",
        "cpu": _processor(),
        "cores": str(usable_cores()),
        "memory": _memory(),
        "host": socket.gethostname(),
    }
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            setup[library] = metadata.version(library)
    return setup


def _processor() -> str:
    with suppress(OSError):
        if model := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()):
            return model[1]
    return platform.processor() or platform.machine()
