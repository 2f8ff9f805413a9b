"""Solves seeded random systems, and prints a line for each promise that cgsolve breaks."""

import argparse
import sys
import time
from collections import Counter

import scipy.io
from judge import Trial
from recipes import draw_large_grid, draw_recipe


def hunt(draw, seeds, device):
    started = time.monotonic()
    kinds, statuses, definite = Counter(), Counter(), 0
    for seed in seeds:
        trial = Trial(draw(seed), device)
        for kind, words in trial.findings():
            kinds[kind] += 1
            print(f"seed {seed}: {kind}: {words} [{trial.recipe}]", flush=True)
        statuses.update(trial.statuses.values())
        definite += trial.system.is_definite
    seconds = time.monotonic() - started
    print(f"{len(seeds)} systems in {seconds:.0f} s; {definite} are surely semidefinite")
    for title, counts in (("solves", statuses), ("findings", kinds)):
        print(f"{title}:", ", ".join(f"{n} {word}" for word, n in counts.most_common()) or "none")
    return kinds.total()


def examine(draw, seed, device, save):
    trial = Trial(draw(seed), device, print)
    system = trial.system
    print(trial.recipe)
    print(
        f"{len(system.b)} rows, {system.known.sum()} known, {(system.part >= 0).sum()} closed; "
        f"surely semidefinite: {system.is_definite}; projected: {trial.projects}; "
        f"imbalance {trial.imbalance:.3g}, tolerance {trial.tolerance:.3g}"
    )
    if save:
        scipy.io.mmwrite(f"{save}-a.mtx", system.a.astype(float), precision=17, symmetry="general")
        for name, vector in (("b", system.b), ("x0", system.guess)):
            if vector is not None:
                scipy.io.mmwrite(f"{save}-{name}.mtx", vector[:, None], precision=17)
    findings = list(trial.findings())
    for kind, words in findings:
        print(f"{kind}: {words}")
    return len(findings)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20000, help="how many systems (20000)")
    parser.add_argument("--first", type=int, default=0, metavar="SEED", help="the first seed (0)")
    parser.add_argument("--device", default="cpu", help="cpu, cuda or cuda:N (cpu)")
    parser.add_argument("--seed", type=int, help="run this one alone, and print every result")
    parser.add_argument("--save", metavar="PREFIX", help="with --seed: write PREFIX-*.mtx")
    parser.add_argument("--large", action="store_true", help="grids of 9000 to 16000 rows")
    options = parser.parse_args()
    draw = draw_large_grid if options.large else draw_recipe
    if options.seed is not None:
        return examine(draw, options.seed, options.device, options.save)
    return hunt(draw, range(options.first, options.first + options.count), options.device)


if __name__ == "__main__":
    sys.exit(1 if main() else 0)
