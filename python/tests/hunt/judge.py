"""Solves a system in each of its recipe's ways, and names the promises that were broken."""

import numpy as np
import scipy.sparse as sp
from oracle import norm, null_part, residual
from systems import assemble

from cgsolve import Solver

EPSILON = 2.0**-52
ITERATIONS = 3000  # keeps hopeless solves short; no finding rests on this limit


class Trial:
    def __init__(self, recipe, device, log=lambda _: None):
        self.recipe, self.device, self.log = recipe, device, log
        self.system = system = assemble(recipe)
        self.projects = recipe.project_rhs and system.parts_are_clear
        null = null_part(system.b, system.part, np.ones(len(system.b)))
        self.imbalance = norm(null) if recipe.spread == 1 else 0.0
        self.b = system.b - null if self.projects else system.b
        self.tolerance = recipe.rtol * norm(self.b)
        # Known values may swell |b| so far that either verdict on an imbalance is right.
        self.is_off = recipe.balance == "off" and self.imbalance > 0
        self.is_clearly_off = self.is_off and self.imbalance > 10 * self.tolerance
        self.statuses = {}

    def _solve(self, solver, b, project_rhs, limit=ITERATIONS):
        result = solver.solve(
            b,
            self.system.guess,
            rtol=self.recipe.rtol,
            max_iterations=limit,
            project_rhs=project_rhs,
        )
        self.log(result)
        return result

    def _takes_some_part_literally(self, result):
        """Tell whether a part seems to have been rounded into one that is plainly definite."""
        found = result.imbalance or self.projects
        return self.recipe.digits and found and result.imbalance < (1 - 1e-10) * self.imbalance

    def _untruths(self, result):
        a, x, known = self.system.a, result.x, self.system.known
        if not np.isfinite(x).all():
            yield "not-finite", "x holds NaN or Inf"
            return
        r = residual(a, x, self.b)
        true, reported = norm(r), result.residual_norm
        # The oracle and the solver each round the projected b in their own way.
        doubt = 8 * EPSILON * norm(self.system.b[self.system.part >= 0]) * self.projects
        if (
            self.projects
            and abs(result.imbalance - self.imbalance) > 1e-10 * self.imbalance + doubt
        ):
            if not self._takes_some_part_literally(result):
                yield "wrong-projection", f"{result.imbalance:.7g}, not {self.imbalance:.7g}"
            return  # its residual is then that of another b
        if result.converged and true > self.tolerance * (1 + 1e-10) + doubt:
            yield "false-converged", f"|r| is {true:.3g}, and the tolerance {self.tolerance:.3g}"
        elif result.converged and known.any() and "swamp" not in str(result.warnings):
            own = norm((abs(self.b) + abs(a) @ (abs(x) * known))[~known]) * self.recipe.rtol
            if own > 0 and (rest := norm(r[~known])) > 1.01 * own + doubt:
                yield "free-rows-unsolved", f"they have |r| {rest:.3g}, and allow {own:.3g}"
        compensated = 100 * EPSILON**2 * norm(abs(a) @ abs(x) + abs(self.b))
        if not abs(reported - true) <= 1e-5 * true + doubt + compensated:
            yield "wrong-residual", f"{reported:.7g} is reported, but |r| is {true:.7g}"

    def _false_blame(self, name, result):
        # A named cycle is not promised to cope with a null vector that is not constant.
        is_excused = name != "auto" and self.recipe.spread > 1 and self.system.part.max() >= 0
        if result.status == "preconditioner-failed" and not is_excused:
            yield "preconditioner-failed", result.explanation
        if result.status == "not-positive-definite" and (self.projects or not self.is_off):
            yield "called-indefinite", result.explanation

    def _mishandled_imbalance(self, solver, result):
        if self._takes_some_part_literally(result):
            return
        doubt = 0.05 * self.imbalance + 8 * EPSILON * norm(self.system.b)
        if (
            not self.projects
            and result.imbalance
            and abs(result.imbalance - self.imbalance) > doubt
        ):
            yield "wrong-imbalance", f"{result.imbalance:.3g}, not {self.imbalance:.3g}"
        if not self.is_clearly_off or result.status == "iteration-limit":
            return
        if self.recipe.digits and (result.converged or result.residual_norm < self.imbalance):
            return  # rounded, the matrix is no longer singular, and may well have a solution
        least_squares = (
            result.status == "not-positive-definite"
            and result.imbalance > 0
            and result.residual_norm <= 1.05 * (self.imbalance + self.tolerance)
        )
        if result.converged if self.projects else least_squares:
            return
        # A twin that only just converges may owe that to luck in the rounding.
        twin = solver.solve(
            self.system.balanced,
            self.system.guess,
            rtol=self.recipe.rtol / 4,
            max_iterations=ITERATIONS,
        )
        if twin.converged:
            kind = "projection-fails" if self.projects else "imbalance-missed"
            yield kind, f"{result.status} with |r| {result.residual_norm:.3g}; balanced, converges"

    def _findings_with(self, name):
        system, precision = self.system, self.recipe.precision
        try:
            solver = Solver(
                system.a, preconditioner=name, precision=precision, device=self.device, threads=1
            )
            result = self._solve(solver, system.b, self.projects)
        except ValueError as refusal:
            self.log(refusal)
            self.statuses[name] = "refused"
            unsuited = "does not suit" in str(refusal) and "definite" not in str(refusal)
            # Replaced rows can leave a tiny matrix triangular, which reads as one stored half.
            triangular = not (sp.triu(system.a, 1).nnz and sp.tril(system.a, -1).nnz)
            if (
                system.is_definite
                and not unsuited
                and not (triangular and "triangle" in str(refusal))
            ):
                yield "refused", str(refusal)
            return
        with solver:
            must_converge = name == "auto" and self.statuses["jacobi"] == "converged"
            if must_converge and result.status == "iteration-limit":
                result = self._solve(solver, system.b, self.projects, limit=None)
            self.statuses[name] = result.status
            yield from self._untruths(result)
            if system.is_definite:
                yield from self._false_blame(name, result)
                yield from self._mishandled_imbalance(solver, result)

    def findings(self):
        """Yield (kind, description) for each broken promise."""
        for name in self.recipe.preconditioners:
            self.log(f"--preconditioner {name}")
            for kind, words in self._findings_with(name):
                yield kind, f"{name}: {words}"
        if self.statuses["jacobi"] == "converged" != self.statuses["auto"]:
            yield "auto-fails", f"auto: {self.statuses['auto']}, where jacobi converges"
