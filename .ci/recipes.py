#!/usr/bin/env python3
"""Runs the Python recipes of docs/parquet.md on the demo, and holds their sums against rankscope's own.

Usage: .ci/recipes.py BINARY
"""

import csv
import io
import math
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

MANUAL = Path(__file__).parent.parent / "docs" / "parquet.md"


def output_of(command: list[str], folder: Path) -> str:
    return subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def costs_by_name(table: str, name: str, cost: str) -> dict[str, float]:
    costs: dict[str, float] = defaultdict(float)
    for row in csv.DictReader(io.StringIO(table)):
        if row[name] and row[cost] and row.get("depth") != "0":
            costs[row[name]] += float(row[cost])
    return costs


def main() -> None:
    os.environ["PATH"] = (
        f"{Path(sys.argv[1]).resolve().parent}{os.pathsep}{os.environ['PATH']}"
    )
    recipes = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    if len(recipes) != 2:
        sys.exit(f"expected the recipes for DuckDB and Dask, and found {len(recipes)}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        output_of(["rankscope", "demo", "."], folder)
        output_of(["rankscope", "export", "before", "trace", "-o", "tables"], folder)
        flat = [
            "rankscope",
            "tree",
            "before",
            "--view",
            "flat",
            "--depth",
            "1",
            "--metric",
            "time",
            "--format",
            "csv",
        ]
        expected = costs_by_name(
            output_of(flat, folder), "name", "time (sec):exclusive"
        )
        # The demo is stored with six digits.
        tolerance = 1e-5 * sum(expected.values())
        for recipe in recipes:
            (folder / "recipe.py").write_text(recipe)
            found = costs_by_name(
                output_of([sys.executable, "recipe.py"], folder), "function", "cost"
            )
            for name in expected.keys() | found.keys():
                if not math.isclose(found[name], expected[name], abs_tol=tolerance):
                    sys.exit(
                        f"{name} costs {expected[name]}, but the recipe gives {found[name]}:\n{recipe}"
                    )
            print(f"{len(expected)} functions agree")


if __name__ == "__main__":
    main()
