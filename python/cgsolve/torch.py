"""A sparse solve for PyTorch, differentiable in b and in the stored values of A."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import torch

from ._gradients import Settings, check_system, solve_transposed
from ._kinds import Coo
from ._kinds.torch import Torch
from ._solver import Precision, Preconditioner, Solver

__all__ = ["solve"]


@dataclass(frozen=True, eq=False)
class _System:
    """All of a solve but the tensors that have gradients."""

    row: torch.Tensor
    col: torch.Tensor
    n: int
    coordinates: Any
    settings: Settings
    transposed: bool = False

    def adjoint(self) -> "_System":
        return replace(
            self, settings=self.settings.for_derivatives(), transposed=not self.transposed
        )

    def sum_by(self, index: torch.Tensor, terms: torch.Tensor) -> torch.Tensor:
        return terms.new_zeros((self.n, *terms.shape[1:])).index_add_(0, index, terms)

    def solve(self, solver: Solver, b: torch.Tensor) -> torch.Tensor:
        x = b.new_empty(b.shape)
        self.settings.solve(solver, b, x)
        return x


class _Solve(torch.autograd.Function):
    """x = A⁻¹b for float64 b of shape (n, k). Its backward is itself, so it has every order."""

    @staticmethod
    def forward(
        ctx: Any, values: torch.Tensor, b: torch.Tensor, system: _System, solver: Solver | None
    ) -> torch.Tensor:
        a = Coo((system.n, system.n), system.row, system.col, values.detach())
        solver = solver or system.settings.set_up(a, system.coordinates)
        solve = partial(system.solve, solver)
        if system.transposed:
            x = solve_transposed(a, b.detach(), solve, system.sum_by, torch)
        else:
            x = solve(b.detach())
        # Saved tensors go after the backward pass, whereas `ctx` lasts as long as x does.
        holder = torch.empty(0)
        holder.solver = solver
        ctx.save_for_backward(values, x, holder)
        ctx.system = system
        return x

    @staticmethod
    def backward(ctx: Any, g: torch.Tensor) -> tuple[torch.Tensor | None, torch.Tensor, None, None]:
        values, x, holder = ctx.saved_tensors
        system = ctx.system
        solver = getattr(holder, "solver", None)  # hooks on saved tensors may drop it
        y = _Solve.apply(values, g, system.adjoint(), solver)
        if not ctx.needs_input_grad[0]:
            return None, y, None, None
        left, right = (x, y) if system.transposed else (y, x)
        by_values = -(left[system.row] * right[system.col]).sum(1)
        return by_values.to(values.dtype), y, None, None


@torch.compiler.disable  # torch.compile cannot trace a call through ctypes
def solve(
    A: torch.Tensor,
    b: torch.Tensor,
    *,
    rtol: float = 1e-8,
    atol: float = 0.0,
    max_iterations: int | None = None,
    project_rhs: bool = False,
    preconditioner: Preconditioner = "auto",
    coordinates: Any = None,
    precision: Precision = "double",
    device: str = "auto",
    threads: int | None = None,
) -> torch.Tensor:
    """Solve Ax = b for a sparse COO, CSR or CSC tensor A, and b of shape (n,) or (n, k).

    The backward pass solves once more with the same set-up, to `rtol`. A solve that does not
    converge raises RuntimeError. The keywords are those of `Solver` and its `solve`.
    """
    if not (torch.is_tensor(A) and A.layout != torch.strided):
        msg = "A must be a sparse tensor"
        raise TypeError(msg)
    if not (torch.is_tensor(b) and b.layout == torch.strided):
        msg = "b must be a dense tensor"
        raise TypeError(msg)
    if A.device != b.device:
        msg = f"A is on {A.device}, but b is on {b.device}"
        raise ValueError(msg)
    a = Torch(A).sparse(A, "A").tocoo()
    check_system(a, b)
    settings = Settings(
        rtol, atol, max_iterations, project_rhs, preconditioner, precision, device, threads
    )
    system = _System(a.row, a.col, len(b), coordinates, settings)
    x = _Solve.apply(a.data, b.double().reshape(len(b), -1), system, None).reshape(b.shape)
    dtype = torch.promote_types(A.dtype, b.dtype)
    return x.to(dtype) if dtype.is_floating_point else x
