#!/usr/bin/env python3
"""Draws sizes.svg and headline.svg from the JSON of cgsolve-bench. Needs matplotlib."""

import argparse
from pathlib import Path

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from records import Record, problem_name, read_records, select

OURS, VENDOR, TEXTBOOK, CPU = "#0072b2", "#d55e00", "#e69f00", "#666666"


def draw_sizes(records: list[Record]) -> Figure:
    figure = Figure(figsize=(7.5, 4.5), layout="constrained")
    axes = figure.subplots()
    for card in dict.fromkeys(record["card"] for record in records):
        own = sorted((r for r in records if r["card"] == card), key=lambda r: int(r["rows"]))
        on_cpu = card.endswith(("thread", "threads"))
        for key, label, colour in (
            ("iteration_us", f"cgsolve, {card}", CPU if on_cpu else OURS),
            ("vendor_iteration_us", "cuSPARSE and cuBLAS at their best", VENDOR),
            ("textbook_iteration_us", "the same, as in the textbook", TEXTBOOK),
        ):
            if points := select(own, "size", key):
                rows, times = [p["rows"] for p in points], [p[key] for p in points]
                axes.plot(rows, times, "o-", markersize=4, color=colour, label=label)
    axes.set_xscale("log", base=2)
    axes.set(yscale="log", xlabel="rows", ylabel="µs", title="One plain iteration of varied3d")
    axes.grid(alpha=0.25)
    axes.legend(frameon=False)
    return figure


def draw_bars(axes: Axes, records: list[Record], key: str, label: str, title: str) -> None:
    names, values = [problem_name(r) for r in records], [r[key] for r in records]
    axes.bar_label(axes.barh(names, values, color=OURS), fmt=label, padding=3)
    axes.set_title(title, loc="left", fontsize="medium")
    axes.margins(x=0.25)
    axes.invert_yaxis()
    axes.xaxis.set_visible(False)
    axes.spines["bottom"].set_visible(False)


def draw_headline(iterations: list[Record], solutions: list[Record]) -> Figure:
    figure = Figure(figsize=(9.5, 3.6), layout="constrained")
    left, right = figure.subplots(1, 2)
    draw_bars(left, iterations, "speedup", "%.1fx", "An iteration, against cuSPARSE and cuBLAS")
    left.axvline(1, color=VENDOR, linewidth=1)
    draw_bars(right, solutions, "solution_ms", "%.1f ms", "Set-up and solve")
    figure.suptitle(", ".join(dict.fromkeys(r["card"] for r in iterations + solutions)))
    return figure


def save(figure: Figure, path: Path) -> None:
    figure.savefig(path, metadata={"Date": None, "Creator": None})
    print(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="JSON lines; later figures win")
    parser.add_argument("--into", type=Path, default="docs", help="the folder to write to (docs)")
    arguments = parser.parse_args()
    if not arguments.into.is_dir():
        parser.error(f"{arguments.into} is not a folder")
    records = read_records(arguments.files)
    sizes = select(records, "size", "iteration_us")
    iterations = select(select(records, "problem", "target_speedup"), "problem", "speedup")
    solutions = select(select(records, "problem", "target_solution_ms"), "problem", "solution_ms")
    if not (sizes or iterations or solutions):
        parser.error("the files hold neither the sizes nor the standard set on a GPU")

    mpl.rcParams["svg.fonttype"] = "none"  # text stays text
    mpl.rcParams["svg.hashsalt"] = "cgsolve"  # the same figures give the same file
    mpl.rcParams["axes.spines.top"] = mpl.rcParams["axes.spines.right"] = False
    if sizes:
        save(draw_sizes(sizes), arguments.into / "sizes.svg")
    if iterations or solutions:
        save(draw_headline(iterations, solutions), arguments.into / "headline.svg")


if __name__ == "__main__":
    main()
