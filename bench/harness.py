"""What the harness costs: the KQueens study beside a bare loop, and how it scales.

python bench/harness.py [--samples 100]
"""

import argparse
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

import queenslab
from queenslab.plugins.solvers import load_solver
from queenslab.study.results import Results

SIZES = "1..80"


def bare_loop(samples):
    """Seconds to generate, solve and check in one warm process, storing nothing."""
    solver, _ = load_solver("backtrack")
    solver.warm_up(print)
    started = time.perf_counter()
    for instance in queenslab.generate(SIZES, samples=samples):
        answer = solver.solve(queenslab.Task(instance))
        assert answer.status.decided
        assert answer.solution is None or not instance.fault(answer.solution)
    return time.perf_counter() - started


def study(samples):
    """The whole command's seconds, its largest process in MB, and its runs' statuses."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "queenslab", "compare", "-n", SIZES, "-o", folder]
        command += ["--samples", str(samples), "-s", "backtrack", "--no-report", "--jobs", "2"]
        started = time.perf_counter()
        process = psutil.Popen(command, stderr=subprocess.DEVNULL)
        largest = 0
        waiter = threading.Thread(target=process.communicate)
        waiter.start()
        while waiter.is_alive():
            with suppress(psutil.Error):
                for member in process, *process.children(recursive=True):
                    largest = max(largest, member.memory_info().rss)
            waiter.join(1)  # Looking more often would take time from the two busy cores.
        seconds = time.perf_counter() - started
        statuses = Counter(Results(Path(folder)).runs.status)
    return seconds, largest / 2**20, statuses


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=100)
    samples = parser.parse_args().samples
    bare = bare_loop(samples)
    print(f"bare loop, {samples} samples: {bare:.1f} s")
    figures = []
    for size in samples, max(1, samples // 10):
        seconds, megabytes, statuses = study(size)
        figures.append((seconds, megabytes))
        print(f"compare, {size} samples: {seconds:.1f} s, {megabytes:.0f} MB, {dict(statuses)}")
    (seconds, megabytes), (small_seconds, small_megabytes) = figures
    print(f"compare / bare loop: {seconds / bare:.2f} (target: at most 1)")
    print(f"ten times the samples: {seconds / small_seconds:.1f} × the time (at most 11), ", end="")
    print(f"{megabytes / small_megabytes:.2f} × the memory (at most 1.2)")


if __name__ == "__main__":
    main()
