#!/usr/bin/env python3
"""Times the preconditioners on both sides of each threshold in the rule of `auto`.

Prints a Markdown table. Needs the cgsolve package.
"""

import argparse
import statistics
from collections.abc import Iterator
from functools import reduce
from typing import Any, Literal

import numpy as np
import scipy.sparse

import cgsolve

Kind = Literal["jacobi", "multigrid", "cholesky"]
KINDS: tuple[Kind, ...] = ("jacobi", "multigrid", "cholesky")
Case = tuple[str, Any, tuple[Kind, ...]]


def laplacian(*sides: int) -> Any:
    lines = (scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side)) for side in sides)
    return reduce(scipy.sparse.kronsum, lines)


def cases(rows: int) -> Iterator[Case]:
    for width in (8, 16, 32, 64):
        yield f"grid, {width} wide", laplacian(width, rows // width), ("multigrid", "cholesky")

    side = round(rows ** (1 / 3))
    cube = laplacian(side, side, side)
    for coupling in (0.5, 0.8, 0.95, 0.99):
        heat_step = cube + scipy.sparse.identity(side**3) * (6 / coupling - 6)
        yield f"cube, coupling {coupling}", heat_step, ("jacobi", "multigrid")

    offsets = range(-64, 65)
    values = [128.0001 if offset == 0 else -1.0 for offset in offsets]
    band = scipy.sparse.diags(values, offsets, (rows // 4, rows // 4))
    yield "full band, 64 wide", band, ("jacobi", "cholesky")


def solve_once(a: Any, kind: Kind, device: str) -> float:
    solver = cgsolve.Solver(a, preconditioner=kind, device=device)
    result = solver.solve(np.random.default_rng(0).random(solver.n), rtol=1e-8)
    if not result.converged:
        raise SystemExit(f"{kind} ended as {result.status}")
    return 1e3 * (solver.setup_seconds + result.solve_seconds)


def median_time(a: Any, kind: Kind, device: str) -> float:
    return statistics.median(solve_once(a, kind, device) for _ in range(5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2**21, help="of the grids (2097152)")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    print("| matrix | " + " | ".join(f"{kind}, ms" for kind in KINDS) + " |")
    print("| --- | --- | --- | --- |")
    for name, matrix, kinds in cases(arguments.rows):
        a = matrix.todia()
        times = {kind: f"{median_time(a, kind, arguments.device):.1f}" for kind in kinds}
        print(f"| {name} | " + " | ".join(times.get(kind, "") for kind in KINDS) + " |", flush=True)


if __name__ == "__main__":
    main()
