"""Weighted graphs: the cells of a recipe, and the conductances between them."""

import numpy as np
import scipy.sparse as sp


def _grid(recipe, rng):
    """Give the cells' positions, and the two ends of each edge."""
    aspect = rng.uniform(0.5, 2, recipe.dimensions)
    sides = aspect * (recipe.rows / aspect.prod()) ** (1 / recipe.dimensions)
    shape = np.maximum(2, np.rint(sides)).astype(int)
    cells = np.arange(shape.prod()).reshape(shape)
    along = [np.moveaxis(cells, axis, 0) for axis in range(len(shape))]
    edges = np.hstack([[lines[:-1].ravel(), lines[1:].ravel()] for lines in along])
    return (np.indices(shape).reshape(len(shape), -1).T + 0.5) / shape, edges


def _random_graph(recipe, rng):
    """Give the same for a tree with some more edges, which are short or of any length."""
    n = recipe.rows
    ends = np.r_[1:n, rng.integers(1, n, rng.integers(0, 3 * n))]
    lengths = rng.integers(1, np.minimum(ends, rng.choice([8, n])) + 1)
    return (np.arange(n)[:, None] + 0.5) / n, np.array([ends - lengths, ends])


def _in_balls(points, count, rng):
    centres, radii = rng.random((count, 1, points.shape[1])), rng.uniform(0.05, 0.25, (count, 1))
    return (np.linalg.norm(points - centres, axis=2) < radii).any(axis=0)


def _conductivity(recipe, points, rng):
    if recipe.field == "noise":
        level = rng.random(len(points))
    elif recipe.field == "patches":
        count = rng.integers(2, 7)
        level = rng.random((count,) * points.shape[1])[tuple((points.T * count).astype(int))]
    else:
        level = _in_balls(points, rng.integers(1, 4), rng) ^ (rng.random() < 0.5)
    return recipe.contrast ** -level.astype(float)


def draw_graph(recipe, rng):
    """Give the symmetric matrix of conductances. Solid cells have none."""
    points, (i, j) = (_grid if recipe.dimensions else _random_graph)(recipe, rng)
    n = len(points)
    solid = np.zeros(n, bool)
    if recipe.mask != "none":
        speckled = rng.random() < 0.5
        solid = rng.random(n) < rng.uniform(0, 0.4) if speckled else _in_balls(points, 2, rng)
    piece = (points[:, 0] * recipe.pieces).astype(int)
    kept = ~solid[i] & ~solid[j] & (piece[i] == piece[j])
    i, j = i[kept], j[kept]

    k = _conductivity(recipe, points, rng)
    weights = 2 / (1 / k[i] + 1 / k[j])
    if recipe.shuffled:
        order = rng.permutation(n)
        i, j = order[i], order[j]
    half = sp.csr_matrix((weights, (i, j)), shape=(n, n))
    return half + half.T
