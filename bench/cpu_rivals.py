#!/usr/bin/env python3
"""Times the CPU back end beside SciPy's cg, PyAMG and LAPACK's band Cholesky.

Prints one JSON object a line, which tables.py reads. Needs numpy, scipy, h5py and pyamg.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.linalg
import scipy.sparse
import scipy.sparse.linalg
from numpy.typing import NDArray

Vector = NDArray[np.float64]
RTOL = 1e-8


@dataclass(frozen=True)
class System:
    a: scipy.sparse.csr_matrix
    b: Vector

    def residual(self, x: Vector) -> float:
        return float(np.linalg.norm(self.b - self.a @ x) / np.linalg.norm(self.b))


def timed(work: Callable[[], Vector], repeats: int) -> tuple[float, Vector]:
    """The median time in milliseconds, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        x = work()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times), x


def scipy_iteration(system: System, repeats: int) -> tuple[str, float]:
    """The difference between two runs, as cgsolve-bench times ours."""

    def run(count: int) -> Vector:
        x: Vector
        x, stopped_at = scipy.sparse.linalg.cg(system.a, system.b, maxiter=count, atol=0.0)
        if stopped_at != count:
            sys.exit(f"SciPy's cg ended before {count} iterations; take a larger --size")
        return x

    few, many = 4, 16
    short_run, long_run = (timed(partial(run, count), repeats)[0] for count in (few, many))
    return f"SciPy {scipy.__version__} cg", (long_run - short_run) / (many - few)


def pyamg_solution(system: System, repeats: int) -> tuple[str, float]:
    """The fastest of PyAMG's methods, as CG's preconditioner, that meets the tolerance."""
    import pyamg  # only this contest needs it

    def run(method: str) -> Vector:
        hierarchy = getattr(pyamg, method)(system.a)
        x: Vector = hierarchy.solve(system.b, tol=RTOL, maxiter=1000, accel="cg")
        return x

    first_times = {}
    for method in ("ruge_stuben_solver", "smoothed_aggregation_solver", "rootnode_solver"):
        milliseconds, x = timed(partial(run, method), 1)
        if system.residual(x) <= 1.1 * RTOL:  # PyAMG tests only its updated residual
            first_times[method] = milliseconds
    if not first_times:
        sys.exit("none of PyAMG's methods met the tolerance")
    best = min(first_times, key=first_times.__getitem__)
    return f"PyAMG {pyamg.__version__} {best}", timed(partial(run, best), repeats)[0]


def lapack_solution(system: System, repeats: int) -> tuple[str, float]:
    half_bandwidth = int(system.a[0].indices.max())
    band = np.zeros((half_bandwidth + 1, len(system.b)), order="F")
    for offset in range(half_bandwidth + 1):
        band[offset, : len(system.b) - offset] = system.a.diagonal(-offset)
    solve = partial(scipy.linalg.solveh_banded, band, system.b, lower=True, check_finite=False)
    milliseconds, x = timed(solve, repeats)
    if not system.residual(x) <= RTOL:
        sys.exit("solveh_banded missed the tolerance")
    return f"SciPy {scipy.__version__} solveh_banded", milliseconds


@dataclass(frozen=True)
class Contest:
    problem: str
    size: int
    part: str  # of cgsolve-bench
    rival: Callable[[System, int], tuple[str, float]]
    target_speedup: float
    options: tuple[str, ...] = ()


CONTESTS = {
    "scipy": Contest("varied3d", 160, "iteration", scipy_iteration, 3),
    "pyamg": Contest("jumps3d", 100, "solution", pyamg_solution, 5),
    "lapack": Contest("band32", 2097152, "solution", lapack_solution, 0.6, ("--threads", "2")),
}


def generate(build: Path, problem: str, size: int) -> System:
    with tempfile.TemporaryDirectory() as folder:
        paths = f"{folder}/matrix.h5", f"{folder}/rhs.h5"
        subprocess.run([build / "cgsolve-generate", problem, str(size), *paths], check=True)
        with h5py.File(paths[0]) as matrix, h5py.File(paths[1]) as rhs:
            b = rhs["b"][:]
            diagonals = matrix["A/data"][:], matrix["A/offsets"][:]
    return System(scipy.sparse.dia_matrix(diagonals, shape=(len(b), len(b))).tocsr(), b)


def hold(contest: Contest, build: Path, size: int, repeats: int) -> dict[str, Any]:
    command = [str(build / "cgsolve-bench"), contest.problem, str(size), "--json", *contest.options]
    command += ["--device", "cpu", "--only", contest.part, "--repeats", str(repeats)]
    ours = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    if contest.part == "iteration" and ours["iteration_us"] is None:
        sys.exit("an iteration was too short to time; take a larger --size")
    our_ms = ours["iteration_us"] / 1e3 if contest.part == "iteration" else ours["solution_ms"]
    rival, rival_ms = contest.rival(generate(build, contest.problem, size), repeats)
    return {
        "part": "cpu",
        "card": ours["card"],
        "problem": contest.problem,
        "size": size,
        "timed": contest.part,
        "our_ms": our_ms,
        "copy_percent": ours.get("copy_percent"),
        "rival": rival,
        "rival_ms": rival_ms,
        "speedup": rival_ms / our_ms,
        "target_speedup": contest.target_speedup if size == contest.size else None,
    }


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=CONTESTS, help="one contest, in place of all three")
    parser.add_argument("--size", type=positive, help="in place of each problem's standard size")
    parser.add_argument("--repeats", type=positive, default=5, help="runs in each median (5)")
    parser.add_argument("--build", type=Path, default="build", help="where the programs are")
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else CONTESTS:
        size = arguments.size or CONTESTS[name].size
        try:
            record = hold(CONTESTS[name], arguments.build.resolve(), size, arguments.repeats)
        except (OSError, ImportError, subprocess.CalledProcessError) as error:
            sys.exit(f"{name}: {error}")
        print(json.dumps(record), flush=True)


if __name__ == "__main__":
    main()
