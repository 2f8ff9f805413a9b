"""Solves one system in place of SciPy's cg, then steps a diffusion problem in time."""

import numpy as np
import scipy.sparse as sp

import cgsolve

SIDE, DT = 100, 50.0

line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(SIDE, SIDE))
laplacian = sp.kronsum(line, line)
source = np.ones((SIDE, SIDE))

steady, info = cgsolve.cg(laplacian, source.ravel(), rtol=1e-10)
print(f"steady state: info {info}, peak {steady.max():.2f}")

solver = cgsolve.Solver(sp.identity(SIDE**2) + DT * laplacian)
u = np.zeros((SIDE, SIDE))
for _ in range(150):
    result = solver.solve(u + DT * source, x0=u, out=u)
print(f"after 150 steps: {result.status}, peak {u.max():.2f}")
