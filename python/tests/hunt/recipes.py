"""What a seed stands for: the kind of system, and how it is solved."""

import random
from dataclasses import dataclass, fields, replace


@dataclass(frozen=True)
class Recipe:
    seed: int
    dimensions: int  # of the grid; 0 is a random graph
    rows: int  # roughly
    shuffled: bool
    pieces: int  # a mask may make more
    closed_share: float  # the chance that a connected part is not grounded
    mask: str  # what the rows of solid cells hold
    field: str  # how the conductivity varies
    contrast: float
    digits: int  # of the matrix's values: 0 is all, and 32 is float32
    known: str  # how known values are imposed
    penalty: float
    known_are_zero: bool
    negative: bool
    a_scale: float
    b_scale: float
    spread: float  # each unknown gets a unit between 1 / spread and spread
    sources: str
    balance: str
    project_rhs: bool
    guess: str
    rtol: float
    precision: str
    preconditioners: tuple[str, ...]

    def __str__(self):
        values = ((field.name, getattr(self, field.name)) for field in fields(self)[1:-1])
        return " ".join(f"{k}={v:.2g}" if isinstance(v, float) else f"{k}={v}" for k, v in values)


def draw_recipe(seed):
    rng = random.Random(seed)

    def chance(share):
        return rng.random() < share

    def pick(**weights):
        return rng.choices(list(weights), list(weights.values()))[0]

    def power(low, high, share=1.0):
        return 10 ** rng.uniform(low, high) if chance(share) else 1.0

    dimensions, shuffled = rng.choice([0, 1, 2, 2, 2, 3, 3]), chance(0.25)
    digits = rng.choice([32, 32, 32, 6, 7, 8, 9]) if chance(0.25) else 0
    known = pick(none=10, cleared=2, left=3, left_with_diagonal=1, penalty=4)
    # float32 ends at 1e38.
    largest_scale, largest_penalty = (6, 24) if digits == 32 else (rng.choice([15, 100]), 40)
    spread = power(0, 3, 0.15)
    balance = pick(exact=5, half_tolerance=2, off=3) if spread == 1 else "exact"
    named = ["amg", "none", "cholesky"] + ["multigrid"] * 3 * (dimensions > 1 and not shuffled)
    return Recipe(
        seed=seed,
        dimensions=dimensions,
        rows=round(power(1, 2.7) if chance(0.8) else power(2.7, 3.48)),
        shuffled=shuffled,
        pieces=rng.choice([1, 1, 1, 2, 3, 5]),
        closed_share=rng.choice([0.0, 0.5, 1.0]),
        mask=pick(none=2, identity=1, empty=1),
        field=pick(noise=1, patches=2, inclusion=2),
        contrast=power(0, rng.choice([4, 12]), 0.65),
        digits=digits,
        known=known,
        penalty=power(8, largest_penalty, known == "penalty"),
        known_are_zero=chance(0.3),
        negative=chance(0.2),
        a_scale=power(-largest_scale, largest_scale, 0.35),
        b_scale=power(-100, 100, 0.25),
        spread=spread,
        sources=pick(product=2, noise=2, points=1),
        balance=balance,
        project_rhs=spread == 1 and chance(0.5 if balance == "off" else 0.1),
        guess=pick(none=7, near=2, huge=1),
        rtol=10.0 ** -rng.randint(4, 12),
        precision=pick(double=3, single=1),
        preconditioners=("jacobi", "auto", *[rng.choice(named)] * chance(0.4)),
    )


def draw_large_grid(seed):
    """Give that seed's recipe on a grid that is large enough for narrow storage."""
    recipe = draw_recipe(seed)
    return replace(
        recipe,
        dimensions=2 + seed % 2,
        rows=9000 + seed * 997 % 7000,
        shuffled=False,
        pieces=1,
        spread=1.0,
        preconditioners=("jacobi", "auto", "multigrid"),
    )
