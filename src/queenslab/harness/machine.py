"""The software and hardware that a study runs on."""

import platform
import re
import socket
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import psutil

from queenslab import __version__
from queenslab.harness.pool import usable_cores

_LIBRARIES = ("numba", "numpy", "ortools", "python-constraint2", "python-sat")


def current_setup() -> dict[str, str]:
    setup = {
        "queenslab": __version__,
        "python": f"{platform.python_implementation()} {platform.python_version()}",
        "system": f"{platform.system()} {platform.release()} {platform.machine()}",
        "cpu": _processor(),
        "cores": str(usable_cores()),
        "memory": f"{psutil.virtual_memory().total / 2**30:.0f} GB",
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
