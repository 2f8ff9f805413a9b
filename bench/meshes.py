#!/usr/bin/env python3
"""Writes a benchmark problem that has no grid, or a stretched one, for cgsolve and cgsolve-bench.

FILE gets A as CSR, b, and for `elastic` the coordinates. Every random number is a hash of an index,
so nothing depends on a library's generator. Needs NumPy, SciPy and h5py.
"""

import argparse
import itertools
from collections.abc import Callable
from typing import Any

import h5py
import numpy as np
import scipy.sparse as sp
from scipy.ndimage import label
from scipy.spatial import cKDTree

Array = Any  # of NumPy
Matrix = Any  # SciPy's CSR

CORNERS = list(itertools.product((0, 1), repeat=3))
SKEW = np.array([[1.0, 0.125, 0.0625], [0.0625, 1.0, 0.125], [0.125, 0.0625, 1.25]])


def mix(i: Any) -> Array:
    """SplitMix64 of each index."""
    z = (np.asarray(i, dtype=np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


def uniform(i: Any) -> Array:
    """A double in [0, 1) for each index."""
    return (mix(i) >> np.uint64(11)) * 2.0**-53


def lattice(shape: tuple[int, ...]) -> Array:
    """(x, y, z) of each point of a grid of shape (nz, ny, nx), with x fastest."""
    return np.indices(shape).reshape(3, -1)[::-1].T


def mesher_order(cells: Array) -> Array:
    """The old index of each new node: boxes of side 4 along a Morton curve, shuffled inside."""
    key = np.zeros(len(cells), np.int64)
    for axis in range(3):
        box = cells[:, axis].astype(np.int64) >> 2
        spread: Array = sum((np.arange(1024) >> bit & 1) << 3 * bit for bit in range(10))
        key |= spread[box] << axis
    shuffle = (mix(np.arange(len(cells))) >> np.uint64(32)).astype(np.int64)
    return np.argsort(key << 32 | shuffle, kind="stable")


def laplacian(n: int, i: Array, j: Array, weights: Array, extra: Any) -> Matrix:
    """Edges (i, j), each given once or in parts that add up, and `extra` more on the diagonal."""
    upper = sp.csr_matrix((-weights, (np.minimum(i, j), np.maximum(i, j))), shape=(n, n))
    a = upper + upper.T
    a = (a + sp.diags(extra - a @ np.ones(n))).tocsr()
    a.sort_indices()
    return a


def faces(
    index: Array, conductance: Callable[[int, Any, Any], Array]
) -> tuple[Array, Array, Array]:
    """The edges between neighbouring cells whose index is not -1."""
    edges = []
    for axis in range(3):
        low, high = ((slice(None),) * axis + (s,) for s in (slice(-1), slice(1, None)))
        both = (index[low] >= 0) & (index[high] >= 0)
        edges.append((index[low][both], index[high][both], conductance(axis, low, high)[both]))
    i, j, weights = map(np.concatenate, zip(*edges, strict=True))
    return i, j, weights


def tets_nodes(side: int) -> tuple[Array, Array]:
    """All the nodes, walls included, and which of them each unknown is."""
    cells = lattice((side + 2,) * 3)
    free = (cells > 0) & (cells <= side)
    points = cells + 0.4 * (uniform(np.arange(cells.size)).reshape(-1, 3) - 0.5) * free
    inner = np.flatnonzero(free.all(axis=1))
    return points, inner[mesher_order(cells[inner])]


def cross(u: Array, v: Array) -> Array:
    return u[[1, 2, 0]] * v[[2, 0, 1]] - u[[2, 0, 1]] * v[[1, 2, 0]]


def tets(side: int) -> Matrix:
    """P1 diffusion with side^3 free nodes and fixed walls. Each cube is cut into six, and slabs
    of cubes are mirrored at random, so a node has 6 to 26 neighbours."""
    points, node = tets_nodes(side)
    n, m, points = side**3, side + 2, np.ascontiguousarray(points.T)
    unknown = np.full(m**3, n, np.int32)  # n stands for every node of the walls
    unknown[node] = np.arange(n)
    flip = (mix(np.arange(3 * (m - 1))) >> np.uint64(63)).astype(np.int64).reshape(3, -1)
    along = [[np.arange(m - 1) + (flip[d] ^ c) for c in (0, 1)] for d in range(3)]
    edges = []
    for z in range(m - 1):
        at = [
            ((along[2][c][z] * m + along[1][b][:, None]) * m + along[0][a]).ravel()
            for c, b, a in CORNERS
        ]
        xyz = [points[:, i] for i in at]
        weight: dict[tuple[int, int], Array] = {}
        for first, second in itertools.permutations((1, 2, 4), 2):
            tet = (0, first, first + second, 7)
            u, v, w = (xyz[c] - xyz[0] for c in tet[1:])
            normal = [cross(v, w), cross(w, u), cross(u, v)]
            scale = -1 / (6 * np.abs((u * normal[0]).sum(axis=0)))
            normal.insert(0, -(normal[0] + normal[1] + normal[2]))
            for p, q in itertools.combinations(range(4), 2):
                edge = tet[p], tet[q]
                weight[edge] = weight.get(edge, 0) + scale * (normal[p] * normal[q]).sum(axis=0)
        edges += [(unknown[at[p]], unknown[at[q]], w) for (p, q), w in weight.items()]
    i, j, w = map(np.concatenate, zip(*edges, strict=True))
    del edges
    wall = (i == n) != (j == n)
    extra = np.bincount(np.minimum(i[wall], j[wall]), w[wall], n)
    inner = (i < n) & (j < n)
    return laplacian(n, i[inner], j[inner], w[inner], extra)


def blobs(side: int, percent: int) -> Array:
    """Where blurred noise is lowest."""
    field: Array = (mix(np.arange(side**3)) >> np.uint64(56)).astype(np.int32).reshape((side,) * 3)
    for axis in (0, 0, 1, 1, 2, 2):
        field = sum(np.roll(field, shift, axis) for shift in range(-2, 3))
    rank = percent * field.size // 100
    return field < np.partition(field.ravel(), rank)[rank]


def pore_space(side: int) -> Array:
    """30 % of the image, less the pores that reach neither end of x."""
    part = label(blobs(side, 30))[0]
    reached = np.zeros(part.max() + 1, bool)
    reached[part[:, :, [0, -1]]] = True
    return reached[part] & (part > 0)


def pores(side: int) -> Matrix:
    """7-point flow in the pores of a side^3 image, with a fixed pressure at both ends of x."""
    pore = pore_space(side)
    n = int(pore.sum())
    index, ends = np.full(pore.shape, -1, np.int32), np.zeros(side)
    index[pore], ends[[0, -1]] = np.arange(n), 2
    edges = faces(index, lambda axis, low, high: np.ones(index[low].shape))
    return laplacian(n, *edges, np.broadcast_to(ends, pore.shape)[pore])


def graded_widths(side: int) -> Array:
    """From 1 at each wall to 100 in the middle, by a constant factor."""
    steps = np.minimum(np.arange(side), np.arange(side)[::-1])
    return np.array([100.0 ** (int(step) / max((side - 1) // 2, 1)) for step in steps])


def graded(side: int) -> Matrix:
    """Finite volumes in side^3 cells that crowd towards all six walls. One wall is open."""
    h = np.meshgrid(*[graded_widths(side)] * 3, indexing="ij")
    area = [h[1] * h[2], h[0] * h[2], h[0] * h[1]]
    index = np.arange(side**3, dtype=np.int32).reshape(h[0].shape)
    edges = faces(index, lambda d, low, high: 2 * area[d][low] / (h[d][low] + h[d][high]))
    outlet = 2 * area[2] / h[2] * (np.arange(side) == side - 1)
    return laplacian(side**3, *edges, outlet.ravel())


def hexahedron(poisson: float = 0.3) -> Array:
    """The stiffness [corner, corner, axis, axis] of the cell SKEW @ [0, 1]^3 with a modulus of 1,
    rounded so that sums of it are exact in any order."""
    lame, shear = poisson / ((1 + poisson) * (1 - 2 * poisson)), 1 / (2 + 2 * poisson)
    corner = np.array(CORNERS)[:, ::-1]
    k: Array = 0
    for point in 0.5 + (corner - 0.5) / np.sqrt(3):
        hat = np.where(corner, point, 1 - point)
        g = ((2 * corner - 1) * hat.prod(axis=1)[:, None] / hat) @ np.linalg.inv(SKEW)
        pair = np.einsum("ai,bj->abij", g, g)
        k = (
            k
            + lame * pair
            + shear * (pair.swapaxes(2, 3) + (g @ g.T)[:, :, None, None] * np.eye(3))
        )
    k = (k + k.transpose(1, 0, 3, 2)) * np.linalg.det(SKEW) / 16
    return np.round(k * 2.0**44) * 2.0**-44


def elastic_nodes(side: int) -> Array:
    cells = lattice((side, side, 2 * side))
    return cells[mesher_order(cells)]


def elastic(side: int) -> Matrix:
    """A beam of 2 side x side x side free nodes, clamped at x = 0, with x, y and z of a node
    together. A quarter of the blocks of 6^3 cells are 25 times as stiff as the rest."""
    cells, shape = elastic_nodes(side), (side - 1, side - 1, 2 * side)
    block = (lattice(shape) // 6) @ [1, 1024, 1024**2]
    modulus: Array = np.where(mix(block) % np.uint64(4) == 0, 25.0, 1.0).reshape(shape)
    modulus = np.pad(modulus, ((1, 1), (1, 1), (0, 1)))
    x, y, z = cells.T
    node = np.full((side + 2, side + 2, 2 * side + 2), -1, np.int32)
    node[z + 1, y + 1, x + 1] = np.arange(len(cells))
    around = np.stack([modulus[z + c, y + b, x + a] for c, b, a in CORNERS], axis=1)
    k, stencil = hexahedron(), np.zeros((8, 3, 3, 3, 3, 3))
    for (e, cell), (q, corner) in itertools.product(enumerate(CORNERS), repeat=2):
        stencil[(e, *np.add(cell, corner))] = k[7 - e, q]
    columns = np.stack([node[z + c, y + b, x + a] for c, b, a in np.ndindex(3, 3, 3)], axis=1)
    order = np.argsort(columns, axis=1)
    columns, values = np.take_along_axis(columns, order, 1), []
    for first in range(0, len(cells), 4096):
        rows = slice(first, first + 4096)
        blocks = (around[rows] @ stencil.reshape(8, -1)).reshape(-1, 3, 3)
        values.append(
            blocks[(order[rows] + 27 * np.arange(len(order[rows]))[:, None])[columns[rows] >= 0]]
        )
    starts = np.append(0, np.cumsum((columns >= 0).sum(axis=1)))
    a = sp.bsr_matrix(
        (np.concatenate(values), columns[columns >= 0], starts), shape=(3 * len(cells),) * 2
    ).tocsr()
    a.eliminate_zeros()
    return a


def wide(side: int) -> Matrix:
    """The fourth-order Laplacian, 1 -16 30 -16 1 along each axis, odd about the walls."""
    second = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side), format="csr")
    line = 12 * second + second @ second
    a = sp.kronsum(sp.kronsum(line, line, format="csr"), line, format="csr")
    a.eliminate_zeros()
    a.sort_indices()
    return a


def graph_points(side: int) -> Array:
    """side^3 random points in a cube, about 60 times as dense in the middle as at the corners."""
    u = 2 * uniform(np.arange(3 * side**3)).reshape(-1, 3) - 1
    points = side * (0.5 + (u + u * u * u) / 4)
    return points[mesher_order(points)]


def graph(side: int) -> Matrix:
    """Each point is joined to its 8 nearest, with weights from 1 to 100 by distance. Eight hubs
    are each joined to 1 point in 500, with a weight of 0.1. The shift is 1e-4."""
    points = graph_points(side)
    n = len(points)
    distance, near = cKDTree(points, balanced_tree=False).query(points, 9)
    ratio = distance[:, 1:] / distance[:, -1:]
    weights = 1 / (0.01 + 0.99 * ratio * ratio)
    w = sp.csr_matrix((weights.ravel(), near[:, 1:].ravel(), 8 * np.arange(n + 1)), shape=(n, n))
    picks = (
        (mix(np.arange(8 * (n // 500 + 1)) + 3 * n) % np.uint64(n)).astype(np.int64).reshape(8, -1)
    )
    hubs = np.repeat(picks[:, 0], n // 500), picks[:, 1:].ravel()
    w = w + sp.csr_matrix((np.full(len(hubs[0]), 0.1), hubs), shape=(n, n))
    w = sp.triu(w.maximum(w.T), 1, format="coo")
    return laplacian(n, w.row, w.col, w.data, 1e-4)


# With the side that the benchmark uses.
PROBLEMS: dict[str, tuple[Callable[[int], Matrix], int]] = {
    "tets": (tets, 160),
    "pores": (pores, 288),
    "graded": (graded, 192),
    "wide": (wide, 160),
    "graph": (graph, 128),
    "elastic": (elastic, 70),
}


def write(name: str, side: int, path: str) -> None:
    a = PROBLEMS[name][0](side)
    n = a.shape[0]
    with h5py.File(path, "w") as file:
        file["A/data"], file["A/indices"], file["A/indptr"] = a.data, a.indices, a.indptr
        file["A"].attrs["shape"] = a.shape
        file["b"] = uniform(np.arange(n) + n)
        if name == "elastic":
            file["coordinates"] = (elastic_nodes(side) + np.array([1, 0, 0])) @ SKEW.T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=PROBLEMS)
    parser.add_argument("file")
    parser.add_argument("--side", type=int, help="by default, that of the benchmark")
    arguments = parser.parse_args()
    if arguments.side is not None and arguments.side < 3:
        parser.error("--side must be at least 3")
    write(arguments.name, arguments.side or PROBLEMS[arguments.name][1], arguments.file)


if __name__ == "__main__":
    main()
