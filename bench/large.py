"""How `minconflicts` scales: empty and half-full boards, each as one whole `solve` command.

python bench/large.py [--largest 1000000]
"""

import argparse
import json
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from queenslab.plugins.problems import draw
from timing import verdict

ROUNDS = 3
MOST_SECONDS, MOST_MEGABYTES, MOST_GROWTH = 5, 500, 20


def solve(file):
    """The run's seconds and peak, the command's seconds, and the most that its processes held."""
    command = [sys.executable, "-m", "queenslab", "solve", file, "-s", "minconflicts", "--json"]
    with tempfile.TemporaryFile() as output:
        started, held = time.perf_counter(), 0
        process = psutil.Popen(command, stdout=output)
        (waiter := threading.Thread(target=process.wait)).start()
        while waiter.is_alive():
            with suppress(psutil.Error):
                members = process, *process.children(recursive=True)
                held = max(held, sum(member.memory_info().rss for member in members))
            waiter.join(0.02)
        seconds = time.perf_counter() - started
        output.seek(0)
        run = json.load(output)
    if run["status"] != "solvable":
        raise SystemExit(f"{file}: {run['status']}")
    return run["seconds"], run["peak_megabytes"], seconds, held / 2**20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--largest", type=int, default=1_000_000)
    largest = parser.parse_args().largest
    for share in 0, 0.5:
        before = None
        for n in (n for n in (100_000, 1_000_000, 10_000_000) if n <= largest):
            with tempfile.TemporaryDirectory() as folder:
                file = Path(folder, "board.jsonl")
                file.write_text(json.dumps(draw("random", n, int(share * n)).to_json()))
                figures = list(map(median, zip(*(solve(file) for _ in range(ROUNDS)), strict=True)))
            text = "run {:.3f} s, {:.0f} MB; whole command {:.2f} s, {:.0f} MB".format(*figures)
            print(f"N = {n:,}, K = {int(share * n):,}: {text}")
            if n == 1_000_000:
                met = figures[2] < MOST_SECONDS and figures[3] < MOST_MEGABYTES
                print(f"  under {MOST_SECONDS} s and {MOST_MEGABYTES} MB: {verdict(met)}")
            if before:
                run, whole = (figures[at] / before[at] for at in (0, 2))
                met = verdict(max(run, whole) <= MOST_GROWTH)
                print(f"  ten times the N: run {run:.1f}×, command {whole:.1f}× the time; {met}")
            before = figures


if __name__ == "__main__":
    main()
