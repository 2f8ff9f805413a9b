"""Finds a plate's conductivity from its temperatures, by gradient descent through the solve."""

import torch

import cgsolve.torch

SIDE, STEPS = 32, 150

torch.set_default_dtype(torch.float64)
torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")

# Heat flows through the faces between cells, and out through the edge of the plate.
cells = torch.arange(SIDE**2).reshape(SIDE, SIDE)
left = torch.cat([cells[:, :-1].ravel(), cells[:-1].ravel()])
right = torch.cat([cells[:, 1:].ravel(), cells[1:].ravel()])
edge = torch.cat([cells[0], cells[-1], cells[:, 0], cells[:, -1]])
rows = torch.cat([left, right, left, right, edge])
columns = torch.cat([left, right, right, left, edge])


def temperatures(log_conductivity: torch.Tensor, sources: torch.Tensor) -> torch.Tensor:
    """Assemble the matrix, whose repeated entries are summed, and solve for each source."""
    k = log_conductivity.exp()
    face = 2 / (1 / k[left] + 1 / k[right])
    values = torch.cat([face, face, -face, -face, 2 * k[edge]])
    matrix = torch.sparse_coo_tensor(torch.stack([rows, columns]), values, check_invariants=True)
    return cgsolve.torch.solve(matrix, sources)


# Three experiments, each with its own heating, on a plate with a spot that conducts well.
y, x = torch.cartesian_prod(*[torch.linspace(-1, 1, SIDE)] * 2).T
sources = torch.stack([torch.ones_like(x), x, y], dim=1)
truth = 1.5 * torch.exp(-8 * ((x - 0.3) ** 2 + (y + 0.2) ** 2))
measured = temperatures(truth, sources)

guess = torch.zeros_like(truth, requires_grad=True)
optimizer = torch.optim.Adam([guess], lr=0.05)
for step in range(STEPS):
    optimizer.zero_grad()
    misfit = (temperatures(guess, sources) - measured).square().mean()
    roughness = (guess[left] - guess[right]).square().mean()
    (misfit + 1e-2 * roughness).backward()
    optimizer.step()
    if step % 30 == 0:
        print(f"step {step:3}: misfit {misfit.item():.1e}")

error = (guess - truth).norm() / truth.norm()
print(f"found the conductivity's logarithm to within {error.item():.0%}")
