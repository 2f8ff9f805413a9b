"""Solves the system of minimal.c, with NumPy alone."""

import numpy as np

import cgsolve

a = 2 * np.eye(4) - np.eye(4, k=1) - np.eye(4, k=-1)
result = cgsolve.Solver(a).solve([0, 0, 0, 5])
print(f"{result.status}: x =", *(f"{value:g}" for value in result.x))
