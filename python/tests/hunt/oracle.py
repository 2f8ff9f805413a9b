"""Residuals in exact arithmetic, which share no code with the solver."""

import math
from itertools import pairwise

import numpy as np
import scipy.linalg


def norm(vector):
    return float(scipy.linalg.norm(vector, check_finite=False))  # its squares do not overflow


def _halves(values):
    """Split each value into two of 26 bits, whose products a double holds exactly."""
    fractions, exponents = np.frexp(values)
    high = np.ldexp(np.rint(np.ldexp(fractions, 26)), exponents - 26)
    return high, values - high


def residual(a, x, b):
    """Give b - Ax, with each entry rounded once, unless a product overflows or underflows."""
    with np.errstate(over="ignore"):
        products = [-u * v for u in _halves(a.data.astype(float)) for v in _halves(x[a.indices])]
    terms = np.insert(np.transpose(products).ravel(), 4 * a.indptr[:-1], b)
    if not np.isfinite(terms).all():
        return np.full(len(b), np.inf)
    starts, terms = (4 * a.indptr + np.arange(len(b) + 1)).tolist(), terms.tolist()
    return np.array([math.fsum(terms[start:end]) for start, end in pairwise(starts)])


def null_part(b, part, null_vector):
    """Project b on `null_vector` within each part. Rows of part -1 get 0."""
    along = np.zeros(len(b))
    for number in np.unique(part[part >= 0]):
        rows = part == number
        v = null_vector[rows]
        along[rows] = v * (math.fsum(v * b[rows]) / math.fsum(v * v))
    return along
