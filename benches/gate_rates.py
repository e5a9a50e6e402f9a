#!/usr/bin/env python3
"""How often the gate finds a slower function, and how often it fails equal builds.

Each trial simulates a program of 200 timers, whose costs spread over orders of magnitude. A timer varies by 5 %
between runs, and a run as a whole by 2 %. The slower function is one of the ten costliest.
"""

import argparse
import json
import random
import subprocess
import tempfile
from pathlib import Path


def write_group(folder: Path, costs: list[float], runs: int, rng: random.Random) -> None:
    folder.mkdir()
    for run in range(runs):
        speed = rng.gauss(1, 0.02)
        root = {f"f{number}": {"gather": [[cost * speed * rng.gauss(1, 0.05)]]} for number, cost in enumerate(costs)}
        (folder / f"app.r{run}.json").write_text(json.dumps({"root": root}))


def regressions(program: str, baseline: Path, later: Path) -> list[str]:
    command: list[str | Path] = [program, "diff", baseline, later, "--fail-above=5%", "--format=json", "--depth=0"]
    output = subprocess.run(command, capture_output=True, check=False).stdout
    return [found["name"] for found in json.loads(output)["regressions"]]


def trial(program: str, runs: int, factor: float, seed: int) -> tuple[bool, bool]:
    """Whether the slower function was found, and whether equal builds failed."""
    rng = random.Random(seed)
    costs = sorted((10 ** rng.gauss(0, 0.65) for _ in range(200)), reverse=True)
    slower = rng.randrange(10)
    changed = list(costs)
    changed[slower] *= factor
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for group, own in [("base", costs), ("same", costs), ("slow", changed)]:
            write_group(folder / group, own, runs, rng)
        is_found = f"f{slower}" in regressions(program, folder / "base", folder / "slow")
        return is_found, bool(regressions(program, folder / "base", folder / "same"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the rankscope binary")
    parser.add_argument("--runs", type=int, default=8, help="repetitions on each side")
    parser.add_argument("--slower", type=float, default=1.25)
    parser.add_argument("--trials", type=int, default=200)
    options = parser.parse_args()
    results = [trial(options.program, options.runs, options.slower, seed) for seed in range(options.trials)]
    found = sum(is_found for is_found, _ in results)
    alarms = sum(has_failed for _, has_failed in results)
    print(f"of {options.trials} trials: found in {found}, false alarm in {alarms}")


if __name__ == "__main__":
    main()
