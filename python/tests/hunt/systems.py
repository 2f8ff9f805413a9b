"""Assembles the system of a recipe, and notes what is sure about it."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from graphs import draw_graph
from oracle import norm, null_part, residual
from scipy.sparse.csgraph import connected_components, dijkstra


@dataclass
class System:
    a: sp.csr_matrix
    b: np.ndarray
    balanced: np.ndarray  # b before any imbalance was added
    guess: np.ndarray | None
    part: np.ndarray  # numbers the closed parts, and is -1 elsewhere
    known: np.ndarray  # marks the rows that give their unknowns outright
    parts_are_clear: bool  # no grounded part could pass for a closed one
    is_definite: bool  # for sure, apart from one null vector for each closed part


def _rows_of(matrix):
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def _rounded(values, digits):
    if digits in (0, 32):
        return values.astype(np.float32).astype(float) if digits else values
    distinct, where = np.unique(values, return_inverse=True)
    return np.array([float(f"{value:.{digits - 1}e}") for value in distinct.tolist()])[where]


def _rounding_error(digits):
    return {0: 2.0**-52, 32: 2.0**-24}.get(digits, 5 * 10.0**-digits)


def _disturbance(weights, row_sums, anchors, anchor_conductance):
    """Bound the share of the energy x'Ax that the errors in the row sums can take away.

    x_i^2 is at most the energy times the resistance of any path from i to the ground.
    """
    resistances = weights.copy()
    resistances.data = 1 / weights.data
    path, _, end = dijkstra(
        resistances, indices=np.flatnonzero(anchors), min_only=True, return_predecessors=True
    )
    return np.abs(row_sums) @ (path + 1 / anchor_conductance[end])


def _are_firmly_held(weights, fixed, grounded, size, digits):
    """Tell whether each part between known values has a link to them that rounding cannot hide."""
    if not fixed.any():
        return True
    free = ~fixed & grounded
    label = connected_components(weights[free][:, free], directed=False)[1]
    firm = (weights @ fixed > 1000 * _rounding_error(digits) * size)[free]
    return bool(np.isin(label, label[firm]).all())


def _right_hand_side(recipe, a, x, unit, given, rng):
    n = len(x)
    sources = rng.standard_normal(n)
    if recipe.sources == "points":
        sources[rng.permutation(n)[3:]] = 0
    b = a @ x if recipe.sources == "product" else recipe.b_scale * sources / unit
    return np.where(given, a.diagonal() * x, b)


def _imbalance(recipe, b, part, rng):
    closed = part >= 0
    if recipe.balance == "exact" or not closed.any():
        return 0
    direction = np.where(closed, rng.standard_normal(len(b))[part], 0)
    off = (100 * recipe.rtol) ** rng.random()
    share = off if recipe.balance == "off" else recipe.rtol / 2
    return share * norm(b[closed]) * (direction / norm(direction))


def _guess(recipe, x, unit, part, rng):
    if recipe.guess == "near":
        return x * (1 + 10 ** rng.uniform(-10, -1) * rng.standard_normal(len(x)))
    if recipe.guess == "huge":
        along = unit * (part >= 0) if part.max() >= 0 else unit
        return 10 ** rng.uniform(4, 32) * recipe.b_scale / recipe.a_scale * along
    return None


def assemble(recipe):
    rng = np.random.default_rng(recipe.seed)
    weights = draw_graph(recipe, rng)
    n = weights.shape[0]
    degree = weights @ np.ones(n)
    solid = degree == 0
    size = np.where(solid, 1, degree)

    # Each connected part is closed, or else held by known values or by leaks to the ground.
    count, label = connected_components(weights, directed=False)
    closed = (rng.random(count) < recipe.closed_share)[label] & ~solid
    first = np.zeros(n, bool)
    first[np.unique(label, return_index=True)[1]] = True
    held = (first | (rng.random(n) < rng.choice([0, 0.02, 0.2]))) & ~closed & ~solid
    fixed = held & (recipe.known != "none")
    replaced = fixed & (recipe.known != "penalty")

    # The null vector of a closed part is `unit`, which is 1 unless the recipe has a spread.
    unit = recipe.spread ** rng.uniform(-1, 1, n)
    scale = -recipe.a_scale if recipe.negative else recipe.a_scale
    a = sp.csr_matrix(sp.diags(size * (1 + held * recipe.penalty)) - weights)
    i, j = _rows_of(a), a.indices
    a.data = _rounded(scale * a.data / (unit[i] * unit[j]), recipe.digits)
    row_sums = residual(a, unit, np.zeros(n)) * unit / scale
    anchors = held | solid | (first & closed)
    disturbance = _disturbance(weights, row_sums * ~(held | solid), anchors, size)

    if recipe.known != "left_with_diagonal":
        a.data[replaced[i] & (i == j)] = 1
    a.data[(replaced[i] | (replaced[j] & (recipe.known == "cleared"))) & (i != j)] = 0
    a.data[solid[i]] = recipe.mask != "empty"
    a.eliminate_zeros()

    part = np.where(closed, label, -1)
    x = recipe.b_scale / recipe.a_scale * unit * rng.standard_normal(n)
    x[(fixed | solid) & recipe.known_are_zero] = 0
    balanced = _right_hand_side(recipe, a, x, unit, fixed | solid, rng)
    for _ in range(2):  # the second pass removes the rounding errors of the first
        balanced = balanced - null_part(balanced, part, unit)

    parts_are_clear = _are_firmly_held(weights, fixed, ~(closed | solid), size, recipe.digits)
    # Only a constant null vector is promised to survive rounding.
    allowed = recipe.rtol / 100 if recipe.spread > 1 and closed.any() else 0.1
    return System(
        a=a.astype(np.float32) if recipe.digits == 32 and rng.random() < 0.5 else a,
        b=balanced + _imbalance(recipe, balanced, part, rng),
        balanced=balanced,
        guess=_guess(recipe, x, unit, part, rng),
        part=part,
        known=solid | replaced | (fixed & (recipe.penalty > 1e24)),
        parts_are_clear=parts_are_clear,
        is_definite=parts_are_clear and disturbance < allowed,
    )
