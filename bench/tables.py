#!/usr/bin/env python3
"""Prints Markdown tables from the JSON lines of the benchmark programs and cpu_rivals.py."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path

from records import Record, problem_name, read_records, select

Column = tuple[str, Callable[[Record], str]]


def figure(key: str, unit: str = "") -> Callable[[Record], str]:
    """A number to three significant digits, or to the nearest whole one if that is more."""

    def cell(record: Record) -> str:
        value = record.get(key)
        if value is None:
            return ""
        whole = isinstance(value, int) or value == 0
        decimals = 0 if whole else max(0, 2 - math.floor(math.log10(abs(value))))
        return f"{value:.{decimals}f}{unit}"

    return cell


def text(key: str) -> Callable[[Record], str]:
    return lambda record: str(record.get(key) or "")


def millions(key: str) -> Callable[[Record], str]:
    return lambda record: f"{record[key] / 1e6:.1f}M"


def power(key: str) -> Callable[[Record], str]:
    return lambda record: f"2<sup>{record[key].bit_length() - 1}</sup>"


PROBLEM = ("problem", problem_name)
ROWS = ("rows", power("rows"))
SPEEDUP = ("times as fast", figure("speedup"))
COPY = ("of the copy rate", figure("copy_percent", "%"))
ITERATION = [
    ("storage", text("storage")),
    ("µs", figure("iteration_us")),
    COPY,
    ("vendor's best, µs", figure("vendor_iteration_us")),
    ("textbook, µs", figure("textbook_iteration_us")),
    SPEEDUP,
]

# The title, the part, the figure that a record must have, and the columns.
TABLES: list[tuple[str, str, str, list[Column]]] = [
    (
        "One plain iteration",
        "problem",
        "iteration_us",
        [PROBLEM, *ITERATION, ("float32, µs", figure("single_iteration_us"))],
    ),
    (
        "Set-up and solve",
        "problem",
        "solution_ms",
        [
            PROBLEM,
            ("preconditioner", text("preconditioner")),
            ("iterations", figure("iterations")),
            ("set-up, ms", figure("setup_ms")),
            ("solve, ms", figure("solve_ms")),
            ("both, ms", figure("solution_ms")),
            ("device memory, bytes a row", figure("solution_held_per_row")),
            ("gtsv2_nopivot, ms", figure("gtsv2_nopivot_ms")),
        ],
    ),
    (
        "Set-up and solve beside hypre",
        "hypre",
        "solution_ms",
        [
            PROBLEM,
            ("rows", millions("rows")),
            ("ms", figure("solution_ms")),
            ("iterations", figure("iterations")),
            ("hypre's method", text("rival")),
            ("its best setting", text("rival_setting")),
            ("its ms", figure("rival_ms")),
            ("its iterations", figure("rival_iterations")),
            SPEEDUP,
        ],
    ),
    ("One plain iteration against n", "size", "iteration_us", [ROWS, *ITERATION]),
    (
        "A repeated solve of varied2d 128",
        "overhead",
        "overhead_us",
        [
            ("solve, µs", figure("solve_us")),
            ("iterations", figure("iterations")),
            ("each, µs", figure("iteration_us")),
            ("beyond them, µs", figure("overhead_us")),
        ],
    ),
    (
        "Experiments",
        "experiment",
        "time_us",
        [
            ("question", text("question")),
            ("variant", text("variant")),
            ("precision", text("precision")),
            ("values", power("values")),
            ("µs", figure("time_us")),
            COPY,
            ("answers in 1000 runs", figure("answers")),
        ],
    ),
    (
        "A short solve on the CPU and on the GPU",
        "crossover",
        "gpu_us",
        [
            ROWS,
            ("CPU", text("cpu")),
            ("µs", figure("cpu_us")),
            ("GPU, µs", figure("gpu_us")),
            SPEEDUP,
            ("with b and x on the host, µs", figure("from_host_us")),
        ],
    ),
    (
        "The CPU back end",
        "cpu",
        "our_ms",
        [
            PROBLEM,
            ("timed", text("timed")),
            ("ms", figure("our_ms")),
            COPY,
            ("rival", text("rival")),
            ("its ms", figure("rival_ms")),
            SPEEDUP,
        ],
    ),
]


def print_table(title: str, records: list[Record], columns: list[Column]) -> None:
    """One table for each card, without its empty columns."""
    for card in dict.fromkeys(record["card"] for record in records):
        own = [record for record in records if record["card"] == card]
        shown = [(heading, cell) for heading, cell in columns if any(map(cell, own))]
        rows = [[heading for heading, _ in shown], ["---"] * len(shown)]
        rows += [[cell(record) for _, cell in shown] for record in own]
        print(f"### {title} ({card})\n")
        print("".join(f"| {' | '.join(row)} |\n" for row in rows))


def print_blocks(records: list[Record]) -> None:
    """A table for each precision, with a row for each size and a column for each block."""
    for precision in ("double", "single"):
        rows: dict[tuple[str, int], Record] = {}
        for record in records:
            if record["precision"] == precision:
                cell = figure("block_us")(record)
                if record.get("speedup"):
                    cell += f" ({record['speedup']:.2f}x)"
                rows.setdefault((record["card"], record["rows"]), record)[record["block"]] = cell
        print_table(
            f"Building blocks in {precision}: µs, and times as fast as the vendor's",
            list(rows.values()),
            [ROWS, *((block, text(block)) for block in ("spmv", "axpy", "dot", "sum"))],
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="JSON lines; later figures win")
    records = read_records(parser.parse_args().files)
    for title, part, needed, columns in TABLES:
        print_table(title, select(records, part, needed), columns)
    print_blocks(select(records, "block", "block_us"))


if __name__ == "__main__":
    main()
