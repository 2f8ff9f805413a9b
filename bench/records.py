"""Reads the JSON lines that the benchmark programs print."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Record = dict[str, Any]

# Records that agree in all of these are about the same measurement.
IDENTITY = (
    "part",
    "card",
    "problem",
    "size",
    "rows",
    "values",
    "block",
    "precision",
    "question",
    "variant",
)


def read_records(paths: Iterable[Path]) -> list[Record]:
    """Later figures for a measurement join or replace earlier ones, so runs can be partial."""
    records: dict[tuple[object, ...], Record] = {}
    for path in paths:
        try:
            lines = [json.loads(line) for line in path.read_text().splitlines() if line.strip()]
        except (OSError, ValueError) as error:
            sys.exit(f"{path}: not the output of a benchmark run with --json: {error}")
        for line in lines:
            identity = tuple(line.get(key) for key in IDENTITY)
            records.setdefault(identity, {}).update(line)
    return list(records.values())


def select(records: Iterable[Record], part: str, figure: str) -> list[Record]:
    """The records of one part that have that figure."""
    return [r for r in records if r["part"] == part and r.get(figure) is not None]


def problem_name(record: Record) -> str:
    """A problem from a file has no size."""
    return " ".join(str(record[key]) for key in ("problem", "size") if record.get(key) is not None)
