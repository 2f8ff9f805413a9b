#!/usr/bin/python3
"""Make a regression case, data/regression/NAME.h5, from a small system.

MATRIX holds /A as SciPy's DIA or CSR arrays, with the attribute `shape`. RHS holds /b, and may
hold /x0. The case is those, the options below as attributes, and:

  /x_ref          the solution by LAPACK's dense LU, refined in extended precision
  error_bound     how far from /x_ref an x that meets the tolerance can lie
  up_to_constant  present if the constant vector is in the null space
  recorded        outcome, iterations and hash of x for each run; scripts/record-hashes fills it
"""

import argparse
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.linalg
import scipy.sparse as sp
from numpy.typing import NDArray

Array = NDArray[np.float64]
TEXT = "S1024"  # CASE_TEXT in tests/regression/case.h
EPSILON = float(np.finfo(float).eps)


def dense(group: Any) -> Array:
    members = ("data", "offsets") if "offsets" in group else ("data", "indices", "indptr")
    kind: Any = sp.dia_matrix if "offsets" in group else sp.csr_matrix
    a = kind(tuple(group[name][()] for name in members), shape=tuple(group.attrs["shape"]))
    return np.asarray(a.tocoo().toarray(), dtype=float)


def direct_solve(a: Array, b: Array) -> Array:
    factors = scipy.linalg.lu_factor(a)
    x = np.zeros(len(b), np.longdouble)
    for _ in range(5):
        x += scipy.linalg.lu_solve(factors, (b - a @ x).astype(float))
    return x.astype(float)


def add_reference(case: Any) -> None:
    a, b = dense(case["A"]), case["b"][()]
    if (abs(a.sum(axis=1)) <= 16 * EPSILON * abs(a).sum(axis=1)).all():
        case.attrs["up_to_constant"] = 1
        a += a.diagonal().mean() / len(b)  # lifts the constant vector out of the null space
    x = case["x_ref"] = direct_solve(a, b)
    tolerance = max(case.attrs["rtol"] * scipy.linalg.norm(b), case.attrs["atol"])
    inverse_norm = np.linalg.norm(np.linalg.inv(a), 2)
    case.attrs["error_bound"] = 1.01 * inverse_norm * tolerance + EPSILON * scipy.linalg.norm(x)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ("name", "matrix", "rhs"):
        parser.add_argument(name, metavar=name.upper())
    parser.add_argument("--why", required=True, help="what the case guards against")
    parser.add_argument("--rtol", type=float, default=1e-8)
    parser.add_argument("--atol", type=float, default=0.0)
    parser.add_argument("--max-iterations", type=int, default=20000)
    parser.add_argument("--preconditioners", default="auto none jacobi multigrid cholesky amg")
    parser.add_argument(
        "--expected",
        default="converged",
        help="the outcomes allowed: statuses, or the refusals in tests/regression/regression.c",
    )
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    path = Path(__file__).parent.parent / "data" / "regression" / f"{options.name}.h5"
    with (
        h5py.File(options.matrix) as matrix,
        h5py.File(options.rhs) as rhs,
        h5py.File(path, "x") as case,
    ):
        matrix.copy("A", case)
        for name in sorted({"b", "x0"} & set(rhs)):
            rhs.copy(name, case)
        for name in ("rtol", "atol", "max_iterations"):
            case.attrs[name] = getattr(options, name)
        for name in ("preconditioners", "expected"):
            case.attrs[name] = np.bytes_(getattr(options, name))
        case.attrs["why"] = options.why
        case.attrs.create("recorded", b"", dtype=TEXT)
        if "converged" in options.expected:
            add_reference(case)
    print(f"wrote {path}; now run scripts/record-hashes")


if __name__ == "__main__":
    main()
