"""The outcome of a solve."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _abi


@dataclass(frozen=True, eq=False)
class Result:
    """The outcome of one solve, under the names of the result file.

    For an (n, k) array b it has the worst of each figure, and `each` has the columns' own.
    """

    x: Any = field(repr=False)  # has the shape of b, and lies where b does
    status: str
    iterations: int
    residual_norm: float  # the true |b - Ax|
    relative_residual: float
    history: NDArray[np.float64] = field(repr=False)  # iterations + 1 residual norms
    condition_estimate: float
    energy_error_estimate: float
    preconditioner: str  # this and the next were in use at the end
    precision: str
    solve_seconds: float
    explanation: str  # the likely cause, if it did not converge
    warnings: tuple[str, ...]
    imbalance: float = 0.0  # the norm of b's part in the null space, if removed or to blame
    each: tuple["Result", ...] = field(default=(), repr=False)

    @property
    def converged(self) -> bool:
        """Whether the residual, recomputed for this very x, meets the tolerance."""
        return self.status == "converged"


def result_of(x: Any, outcome: _abi.Result, history: list[float]) -> Result:
    """Put the library's account of one vector into words."""
    return Result(
        x=x,
        status=_abi.REASONS[outcome.reason],
        iterations=outcome.iterations,
        residual_norm=outcome.residual_norm,
        relative_residual=outcome.relative_residual,
        history=np.array(history),
        condition_estimate=outcome.condition_estimate,
        energy_error_estimate=outcome.energy_error_estimate,
        preconditioner=_abi.preconditioner_name(outcome.preconditioner),
        precision=_abi.PRECISIONS[outcome.precision],
        solve_seconds=outcome.solve_seconds,
        explanation=outcome.explanation.decode(),
        warnings=_abi.warning_texts(outcome.warnings),
        imbalance=outcome.imbalance,
    )


def _largest(estimates: Iterable[float]) -> float:
    return max((each for each in estimates if not math.isnan(each)), default=math.nan)


def summary_of(x: Any, each: Sequence[Result]) -> Result:
    """Give the worst of each figure, as the command does, and the longest history."""
    worst = max(each, key=lambda result: _abi.REASONS.index(result.status))
    longest = max(each, key=lambda result: result.iterations)
    errors = [result.energy_error_estimate for result in each]
    # The others' estimates say nothing of a vector that was never tried.
    untried = any(result.iterations == 0 and not result.converged for result in each)
    return Result(
        x=x,
        status=worst.status,
        iterations=longest.iterations,
        residual_norm=max(result.residual_norm for result in each),
        relative_residual=max(result.relative_residual for result in each),
        history=longest.history,
        condition_estimate=_largest(result.condition_estimate for result in each),
        energy_error_estimate=math.nan if untried else _largest(errors),
        preconditioner=each[-1].preconditioner,
        precision=each[-1].precision,
        solve_seconds=sum(result.solve_seconds for result in each),
        explanation=worst.explanation,
        warnings=tuple(dict.fromkeys(text for result in each for text in result.warnings)),
        imbalance=max(result.imbalance for result in each),
        each=tuple(each),
    )
