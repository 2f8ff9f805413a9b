#!/usr/bin/env python3
"""Draws sizes.svg and headline.svg from the JSON of cgsolve-bench and cgsolve-hypre.

Needs matplotlib.
"""

import argparse
from pathlib import Path

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from records import Record, problem_name, read_records, select

OURS, VENDOR, TEXTBOOK, CPU = "#0072b2", "#d55e00", "#e69f00", "#666666"
RIVAL = "#b0b0b0"


def on_cpu(record: Record) -> bool:
    return str(record["card"]).endswith(("thread", "threads"))


def draw_sizes(records: list[Record]) -> Figure:
    figure = Figure(figsize=(7.5, 4.5), layout="constrained")
    axes = figure.subplots()
    for card in dict.fromkeys(record["card"] for record in records):
        own = sorted((r for r in records if r["card"] == card), key=lambda r: int(r["rows"]))
        for key, label, colour in (
            ("iteration_us", f"cgsolve, {card}", CPU if on_cpu(own[0]) else OURS),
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


def milliseconds(value: float) -> str:
    return f"{value:.1f} ms" if value < 99.95 else f"{value:.0f} ms"


def draw_contests(axes: Axes, records: list[Record], title: str, slots: int) -> None:
    """Two bars for each problem, on a scale of its own: the slower side fills the width."""
    for place, record in enumerate(records):
        ours, theirs = record["solution_ms"], record["rival_ms"]
        for shift, time, colour in ((-0.19, ours, OURS), (0.19, theirs, RIVAL)):
            bar = axes.barh(place + shift, time / max(ours, theirs), height=0.36, color=colour)
            axes.bar_label(bar, [milliseconds(time)], padding=3, fontsize="small")
        speedup = f"{record['speedup']:.1f}\N{MULTIPLICATION SIGN}"
        axes.text(1.5, place, speedup, ha="right", va="center", color=OURS, weight="bold")
    names = [f"{problem_name(r)}\n{r['rows'] / 1e6:.1f}M rows" for r in records]
    axes.set_yticks(range(len(records)), names, fontsize="small")
    axes.tick_params(length=0)
    axes.set(xlim=(0, 1.6), ylim=(slots - 0.5, -0.6), xticks=[])
    axes.spines[:].set_visible(False)
    axes.set_title(title, loc="left", fontsize="medium")


def draw_headline(records: list[Record]) -> Figure:
    """For the last card among the records."""
    last = records[-1]
    records = [r for r in records if r["card"] == last["card"]]
    panels = {
        "Grids": [r for r in records if r["size"] is not None],
        "Meshes": [r for r in records if r["size"] is None],
    }
    panels = {title: shown for title, shown in panels.items() if shown}
    slots = max(map(len, panels.values()))
    figure = Figure(figsize=(9.5, 1.1 + 0.45 * slots), layout="constrained")
    for column, (title, shown) in enumerate(panels.items(), 1):
        draw_contests(figure.add_subplot(1, len(panels), column), shown, title, slots)
    rival = f"hypre {last['hypre_version']}, at its best setting"
    keys = [Patch(color=OURS, label="cgsolve"), Patch(color=RIVAL, label=rival)]
    figure.legend(handles=keys, loc="lower right", frameon=False, title="a scale for each problem")
    figure.suptitle(f"Time to set up and solve, on one {last['card']}")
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
    contests = [r for r in select(records, "hypre", "speedup") if not on_cpu(r)]
    if not (sizes or contests):
        parser.error("the files hold neither the sizes nor a run of cgsolve-hypre on a GPU")

    mpl.rcParams["svg.fonttype"] = "none"  # text stays text
    mpl.rcParams["svg.hashsalt"] = "cgsolve"  # the same figures give the same file
    mpl.rcParams["axes.spines.top"] = mpl.rcParams["axes.spines.right"] = False
    if sizes:
        save(draw_sizes(sizes), arguments.into / "sizes.svg")
    if contests:
        save(draw_headline(contests), arguments.into / "headline.svg")


if __name__ == "__main__":
    main()
