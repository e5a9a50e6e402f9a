"""Times `rankscope export`, and holds the sums over its tables against the truth."""

from __future__ import annotations

import importlib
import shutil
from pathlib import Path

import checks
from measure import Command, Failure, Timing


def measure(words: list[str], folder: Path, runs: int) -> Timing:
    """Each run gets an empty folder, since replacing a file waits for the disk."""
    command = Command([*words, "-o", str(folder)])
    timings = []
    for run in range(min(runs, 3) + 1):
        shutil.rmtree(folder, ignore_errors=True)
        timings.append(command.run(watch_memory=run == 0))
    best = min(timings, key=lambda timing: timing.wall)
    return Timing(best.wall, best.cpu, timings[0].anonymous_mb)


def checked_rows(folder: Path, truth: checks.Json) -> tuple[int, int]:
    """The rows of values, calls and messages, and how many sums were compared."""
    try:
        duckdb = importlib.import_module("duckdb")
    except ImportError as cause:
        raise Failure("checking an export needs `pip install duckdb`") from cause
    totals = {metric["name"]: metric["total"] for metric in truth.get("metrics", [])} or truth
    query = (
        f"select name, sum(own) from '{folder}/values/*.parquet' "
        f"join '{folder}/metrics.parquet' using (run, metric) group by name"
    )
    sums = [(name, total) for name, total in duckdb.sql(query).fetchall() if name in totals]
    if not sums:
        raise Failure("the export has no value of a known metric")
    compared = sum(checks.same(f"the sum of {name}", total, totals[name], truth) for name, total in sums)
    rows = {
        table: duckdb.sql(f"select count(*) from '{folder}/{table}/*.parquet'").fetchall()[0][0]
        for table in ("values", "calls", "messages")
        if (folder / table).exists()
    }
    for table, key in (("calls", "visits"), ("messages", "messages")):
        if table in rows:
            compared += checks.same(f"the number of {table}", rows[table], truth[key], {})
    return sum(rows.values()), compared
