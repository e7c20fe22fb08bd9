"""Each exercise's hardest inputs, as real commands, beside the judge's allowance for Python.

python bench/exercises.py

It exits with 1 if an answer is wrong or an allowance is exceeded.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WORST = Path(__file__).resolve().parents[2] / "shared" / "data" / "exercises" / "worst"
COMMAND = [sys.executable, "-m", "queenslab", "exercise"]

# Baekjoon's limits for compiled languages, in seconds and MB.
BASE_LIMITS = {f"n-and-m-{variant}": (1, 512) for variant in range(1, 12)} | {
    "n-and-m-12": (2, 512),
    "subset-sum": (2, 256),
    "n-queen": (10, 128),
    "sudoku": (1, 256),
    "insert-operators": (2, 512),
    "password": (2, 128),
    "max-difference": (1, 256),
    "alphabet-path": (2, 256),
    "good-sequence": (1, 128),
}


def allowance(exercise):
    """Seconds and MB. Programmers stops a run after 10 s, and states no limit on memory."""
    if exercise not in BASE_LIMITS:
        return 10, None
    seconds, megabytes = BASE_LIMITS[exercise]
    return 3 * seconds + 2, 2 * megabytes + 32


def run(exercise, file):
    """The output's SHA-256 (None if the command failed), its seconds and its peak MB.

    A child inherits its parent's peak, so this process never holds an output.
    """
    with file.open("rb") as given, tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen([*COMMAND, exercise], stdin=given, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        digest = hashlib.file_digest(output, "sha256").hexdigest()
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return None if process.returncode else digest, seconds, megabytes


def main():
    if not WORST.is_dir():
        print("skipped: the exercises' inputs are not beside the checkout, in ../shared")
        return 0
    # Compiling happens once for an installation, so it is left out.
    subprocess.run([*COMMAND, "n-queen"], input=b"8", stdout=subprocess.DEVNULL, check=True)
    print(f"{'input':<36}{'seconds':>8}{'allowed':>9}{'MB':>7}{'allowed':>9}")
    missed = False
    for name, expected in json.loads((WORST / "expected.json").read_text()).items():
        digest, seconds, megabytes = run(expected["exercise"], WORST / name)
        most_seconds, most_megabytes = allowance(expected["exercise"])
        faults = {
            "WRONG": digest != expected["sha256"],
            "TOO SLOW": seconds > most_seconds,
            "TOO LARGE": most_megabytes is not None and megabytes > most_megabytes,
        }
        verdict = ", ".join(fault for fault, found in faults.items() if found) or "met"
        figures = f"{seconds:>8.2f}{most_seconds:>9}{megabytes:>7.0f}{most_megabytes or 'n/a':>9}"
        print(f"{name:<36}{figures}  {verdict}", flush=True)
        missed |= any(faults.values())
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
