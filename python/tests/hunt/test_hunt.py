"""A quick part of the hunt, and checks that the hunt itself can be believed."""

import dataclasses
from fractions import Fraction

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse as sp
from judge import Trial
from oracle import residual
from recipes import draw_large_grid, draw_recipe
from systems import assemble

from cgsolve import Solver


@pytest.mark.parametrize(("draw", "count"), [(draw_recipe, 600), (draw_large_grid, 40)])
def test_the_first_seeds_find_nothing(draw, count):
    findings = [
        f"seed {seed}: {kind}: {words}"
        for seed in range(count)
        for kind, words in Trial(draw(seed), "cpu").findings()
    ]
    assert not findings, "\n".join(findings)


def test_the_oracle_is_exact():
    rng = np.random.default_rng(0)
    a = rng.standard_normal((20, 20)) * 10.0 ** rng.integers(-30, 30, (20, 20))
    a[[0, 7, 8, 19]] = 0
    x = rng.standard_normal(20)
    b = a @ x + ~a.any(axis=1)
    fractions = np.vectorize(Fraction)
    exact = fractions(b) - fractions(a) @ fractions(x)
    np.testing.assert_array_equal(residual(sp.csr_matrix(a), x, b), exact.astype(float))


def test_what_is_called_definite_is():
    for seed in range(200):
        recipe = dataclasses.replace(draw_recipe(seed), rows=40)
        system = assemble(recipe)
        free = ~system.known
        if not (system.is_definite and free.any()):
            continue
        a = system.a.toarray().astype(float)[free][:, free] * (-1 if recipe.negative else 1)
        root = np.sqrt(a.diagonal())
        eigenvalues = scipy.linalg.eigvalsh(a / root / root[:, None])
        closed_parts = len(np.unique(system.part[system.part >= 0]))
        assert eigenvalues[closed_parts] > -1e-15, seed


@pytest.mark.parametrize(
    ("kind", "lie"),
    [
        ("false-converged", lambda result: {"x": 1.001 * result.x}),
        ("wrong-residual", lambda result: {"residual_norm": result.residual_norm / 2}),
        ("not-finite", lambda result: {"x": np.nan * result.x}),
        ("called-indefinite", lambda _: {"status": "not-positive-definite"}),
        ("wrong-imbalance", lambda _: {"imbalance": 1.0}),
        ("auto-fails", lambda r: {"status": "stagnated"} if r.preconditioner != "jacobi" else {}),
    ],
)
def test_the_judge_catches_a_lie(monkeypatch, kind, lie):
    def solve_and_lie(*arguments, **keywords):
        result = solve(*arguments, **keywords)
        return dataclasses.replace(result, **lie(result))

    plain = dict.fromkeys(["contrast", "penalty", "a_scale", "b_scale", "spread"], 1.0)
    recipe = dataclasses.replace(
        draw_recipe(0), **plain, dimensions=2, rows=100, known="none", closed_share=0.0, rtol=1e-6
    )
    assert not list(Trial(recipe, "cpu").findings())
    solve = Solver.solve
    monkeypatch.setattr(Solver, "solve", solve_and_lie)
    assert kind in dict(Trial(recipe, "cpu").findings())
