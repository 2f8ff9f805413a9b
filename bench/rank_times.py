#!/usr/bin/env python3
"""Compares ranks of one thread with one process of as many threads, and prints a Markdown table.

Each FILES is `matrix.h5,rhs.h5`. A time is the median of set-up plus solve, and the memory is the
peak resident size of the process, or of the largest rank.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    setup: float
    solve: float
    megabytes: float


def run_once(command: list[str]) -> Cost:
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        report = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]  # with the greatest peak of all its descendants
    return Cost(report["setup_seconds"], report["solve_seconds"], usage.ru_maxrss / 1024)


def median_cost(command: list[str], repeats: int) -> Cost:
    costs = [run_once(command) for _ in range(repeats)]
    return Cost(*(statistics.median(values) for values in zip(*costs, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--cgsolve", default="build/cgsolve")
    parser.add_argument("--mpiexec", default="mpiexec")
    parser.add_argument("--ranks", type=int, default=8)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    count = str(arguments.ranks)
    launcher = [*shlex.split(arguments.mpiexec), "-n", count, f"{arguments.cgsolve}-mpi"]

    print("| problem | threads, s | ranks, s | speed | process, MB | a rank, MB | share |")
    print("| --- |" + " --: |" * 6)
    with tempfile.TemporaryDirectory() as folder:
        for files in arguments.files:
            words = [*files.split(","), "--device", "cpu", "--json", "-o", f"{folder}/x.h5"]
            one = median_cost([arguments.cgsolve, *words, "--threads", count], arguments.repeats)
            many = median_cost([*launcher, *words, "--threads", "1"], arguments.repeats)
            print(
                f"| {Path(words[0]).stem} | {one.setup:.2f} + {one.solve:.2f} "
                f"| {many.setup:.2f} + {many.solve:.2f} "
                f"| {(one.setup + one.solve) / (many.setup + many.solve):.2f} "
                f"| {one.megabytes:.0f} | {many.megabytes:.0f} "
                f"| {many.megabytes / one.megabytes:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
