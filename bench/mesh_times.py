#!/usr/bin/env python3
"""Times the problems of meshes.py with cgsolve-bench, and prints a Markdown table.

Files that FOLDER lacks are written there first, side by side: about 5 GB in all.
"""

import argparse
import json
import subprocess
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import meshes

# In milliseconds on an H100, for a problem without or with its coordinates.
TARGETS = {
    ("tets", False): 52,
    ("pores", False): 62,
    ("graded", False): 75,
    ("wide", False): 48,
    ("graph", False): 50,
    ("elastic", False): 230,
    ("elastic", True): 110,
}


def write_missing(path: Path) -> None:
    if not path.exists():
        draft = path.with_suffix(".draft")
        meshes.write(path.stem, meshes.PROBLEMS[path.stem][1], str(draft))
        draft.rename(path)


def measure(program: str, path: Path, with_coordinates: bool) -> Any:
    command = [program, str(path), str(path), "--json", "--no-vendor"]
    command += ["--coordinates", str(path)] if with_coordinates else []
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--bench", default="build/cgsolve-bench")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        list(pool.map(write_missing, (arguments.folder / f"{n}.h5" for n in meshes.PROBLEMS)))

    print("| problem | rows | iterations | set-up | solve | both | target | new values | B a row |")
    print("| --- |" + " --: |" * 8)
    for (name, with_coordinates), target in TARGETS.items():
        r = measure(arguments.bench, arguments.folder / f"{name}.h5", with_coordinates)
        print(
            f"| {name}{', with coordinates' if with_coordinates else ''} | {r['rows'] / 1e6:.1f}M "
            f"| {r['iterations']} | {r['setup_ms']:.1f} | {r['solve_ms']:.1f} "
            f"| {r['solution_ms']:.1f} | {target} | {r['update_ms']:.1f} "
            f"| {r['solution_held_per_row']:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
