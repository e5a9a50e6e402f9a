#!/usr/bin/env python3
"""Measure rankscope against its targets and peers, check its answers, and print Markdown tables.

RANKSCOPE_GENERATORS may name a folder with make_hpctoolkit.py, make_cubex.py, make_big_otf2.c and
yardstick.py. Without it, the project's own writers make inputs of the same sizes.

The exit code is 1 if a command fails or gives a wrong answer. A missed target is marked in its row.
"""

from __future__ import annotations

import argparse
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import TypeVar

import checks
import exports
import file_calls
import rows
from inputs import PROJECT, Inputs, cargo_bench
from measure import Command, Failure, Timing, best_of
from peers import Peer
from rows import Export, FileCalls, Growth, WindowLimit, Work

# What yardstick.py printed on the machine of the targets and the quoted figures.
REFERENCE_YARDSTICK = 0.17

Row = TypeVar("Row", Work, Growth, WindowLimit, FileCalls, Export)


@dataclass
class Bench:
    binary: Path
    inputs: Inputs
    scratch: Path
    runs: int
    slow_peers: bool
    # How many times as long as the reference machine this one takes.
    scale: float
    compared: int = 0
    failures: int = 0
    window_values: dict[str, float] | None = None

    def measure(self, work: Work) -> Timing:
        names = work.inputs.split()
        truths = [self.inputs.truth(name.partition("/")[0]) for name in names]
        context = checks.plotted_series(truths[0])["id"] if "{context}" in work.command else None
        options = [word.format(context=context, scratch=self.scratch) for word in work.command.split()]
        paths = [str(path) for name in names for path in self.inputs.matching(name)]
        verb_length = 2 if options[0] == "plot" else 1
        words = [str(self.binary), *options[:verb_length], *paths, *options[verb_length:]]
        if work.check:
            as_json = [word for word in words if word not in ("--format", "csv", "json")] + ["--format", "json"]
            self.compared += work.check(Command(as_json, work.open_files).json(), truths)
        return best_of(Command(words, work.open_files), self.runs)

    def peer_cell(self, peer: Peer, work: Work, ours: float) -> str:
        """Empty for a peer that was not run and has no quoted figure."""
        seconds, source = None, "run here"
        if self.slow_peers or not peer.slow:
            try:
                seconds = peer.time(self.inputs.path(work.inputs.split()[0]), self.runs)
            except Failure as failure:
                print(failure, file=sys.stderr)
                return f"{peer.name} failed"
        if seconds is None and peer.quoted is not None:
            seconds, source = peer.quoted * self.scale, "quoted"
        if seconds is None:
            return ""
        return f"{peer.name} {seconds:.3g} ({source}): **{seconds / ours:.1f}×**"

    def main_cells(self, work: Work) -> list[str]:
        timing = self.measure(work)
        memory = f"{timing.anonymous_mb:.0f}"
        if work.anonymous_mb:
            memory += f" (target {against(timing.anonymous_mb, work.anonymous_mb)})"
        return [
            f"{timing.wall:.3f}",
            against(timing.wall, work.seconds * self.scale) if work.seconds else "",
            f"{timing.cpu:.2f}",
            memory,
            "; ".join(filter(None, (self.peer_cell(peer, work, timing.wall) for peer in work.peers))),
        ]

    def extreme_cells(self, work: Work) -> list[str]:
        timing = self.measure(work)
        return [f"{timing.wall:.2f}", f"{timing.anonymous_mb:.0f}"]

    def growth_cells(self, growth: Growth) -> list[str]:
        small, large = self.measure(growth.work), self.measure(replace(growth.work, inputs=growth.larger))
        time, memory = large.wall / small.wall, large.anonymous_mb / small.anonymous_mb
        return [
            f"{small.wall:.3f} → {large.wall:.3f}: {time:.1f}×",
            f"{small.anonymous_mb:.0f} → {large.anonymous_mb:.0f}: {memory:.1f}×",
            against(max(time, memory), rows.MOST_GROWTH),
        ]

    def file_call_cells(self, row: FileCalls) -> list[str]:
        path = self.inputs.path(row.input)
        calls = file_calls.count([str(self.binary), *row.command.split(), str(path)], self.scratch)
        if row.most:
            return [f"{calls:,}", against(calls, row.most)]
        per_file = calls / file_calls.files_in(path)
        return [f"{calls:,}: {per_file:.1f} a file", against(per_file, rows.MOST_CALLS_PER_FILE)]

    def export_cells(self, row: Export) -> list[str]:
        folder = self.scratch / "export"
        timing = exports.measure([str(self.binary), "export", str(self.inputs.path(row.input))], folder, self.runs)
        count, compared = exports.checked_rows(folder, self.inputs.truth(row.input))
        shutil.rmtree(folder)
        self.compared += compared
        return [
            f"{count / 1e6:.1f}",
            f"{timing.wall:.2f}",
            against(timing.wall, count / rows.LEAST_EXPORTED_PER_SECOND * self.scale),
            f"{timing.anonymous_mb:.0f} (target {against(timing.anonymous_mb, rows.MOST_EXPORT_MB)})",
        ]

    def window_cells(self, limit: WindowLimit) -> list[str]:
        if self.window_values is None:
            self.window_values = {}
            for name in rows.WINDOW_INPUTS:
                self.inputs.truth(name)
            command = cargo_bench("window", str(self.inputs.folder))
            output = subprocess.run(command, stdout=subprocess.PIPE, cwd=PROJECT, check=False).stdout
            lines = [json.loads(line) for line in output.splitlines() if line.startswith(b"{")]
            self.window_values = {line["name"]: line["value"] for line in lines}
        if limit.name not in self.window_values:
            raise Failure(f"benches/window.rs gave no figure for {limit.name}")
        value = self.window_values[limit.name]
        measured = f"{rounded(value)} {limit.unit}"
        if limit.target is None:
            return [measured, ""]
        target = limit.target * self.scale if limit.unit == "ms" else limit.target
        return [measured, against(value, target)]

    def table(self, header: list[str], chosen: list[Row], cells: Callable[[Row], list[str]]) -> None:
        if chosen:
            print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
        for row in chosen:
            try:
                found: list[str] = cells(row)
            except Failure as failure:
                print(f"{described(row).name}: {failure}", file=sys.stderr)
                found = ["**failed**"] + [""] * (len(header) - 2)
                self.failures += 1
            print(f"| {' | '.join([described(row).title, *found])} |", flush=True)


def described(row: Work | Growth | WindowLimit | FileCalls | Export) -> Work | WindowLimit | FileCalls | Export:
    return row.work if isinstance(row, Growth) else row


def rounded(value: float) -> str:
    """Three digits, or all before the point."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def against(value: float, target: float) -> str:
    return f"{rounded(target)}, {'met' if value <= target else '**missed**'}"


def build() -> Path:
    command = ["cargo", "build", "--release", "--message-format=json-render-diagnostics"]
    messages = subprocess.run(command, stdout=subprocess.PIPE, cwd=PROJECT, check=True).stdout.splitlines()
    return Path(next(path for message in messages if (path := json.loads(message).get("executable"))))


def machine_scale(generators: Path | None) -> tuple[float, str]:
    if not generators:
        return 1.0, "Targets and quoted figures are those of the reference machine, unscaled."
    seconds = min(float(subprocess.check_output([sys.executable, generators / "yardstick.py"])) for _ in range(2))
    scale = seconds / REFERENCE_YARDSTICK
    return scale, (
        f"The yardstick took {seconds:.3f} s, against {REFERENCE_YARDSTICK} s on the reference machine, "
        f"so targets and quoted times are scaled by {scale:.2f}."
    )


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), None)
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return f"{len(os.sched_getaffinity(0))} cores of {model or platform.machine()}, {memory:.0f} GiB, Linux."


def parse_arguments(names: dict[str, list[str]]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{group}: {' '.join(members)}" for group, members in names.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("folder", type=Path, help="where inputs are made, and reused if they are there")
    parser.add_argument("rows", nargs="*", default=["*"], help="groups, rows or patterns (default: all)")
    parser.add_argument("--binary", type=Path, help="measure this binary instead of building one")
    parser.add_argument("--runs", type=int, default=7, help="repeat each command up to so often")
    parser.add_argument("--slow-peers", action="store_true", help="run Hatchet too, which takes minutes")
    arguments = parser.parse_intermixed_args()
    known = [*names, *(name for members in names.values() for name in members)]
    for pattern in arguments.rows:
        if not any(fnmatch(name, pattern) for name in known):
            parser.error(f"no row is named {pattern}; --help lists them")
    return arguments


def main() -> int:
    def names(members: list[Row]) -> list[str]:
        return [described(row).name for row in members]

    def chosen(group: str, members: list[Row]) -> list[Row]:
        patterns = arguments.rows
        return [row for row in members if any(p == group or fnmatch(described(row).name, p) for p in patterns)]

    groups = {"main": names(rows.MAIN), "window": names(rows.WINDOW), "growth": names(rows.GROWTH)}
    groups |= {"calls": names(rows.FILE_CALLS), "parquet": names(rows.EXPORTS)}
    arguments = parse_arguments(groups | {"extremes": names(rows.EXTREMES)})
    generators = Path(folder).resolve() if (folder := os.environ.get("RANKSCOPE_GENERATORS")) else None
    binary = arguments.binary.resolve() if arguments.binary else build()
    inputs = Inputs(arguments.folder.resolve(), generators)
    scale, scale_note = machine_scale(generators)
    print(machine(), scale_note)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(binary, inputs, Path(scratch), arguments.runs, arguments.slow_peers, scale)
        header = ["Work", "Wall (s)", "Target (s)", "CPU (s)", "Anonymous memory (MB)", "Peers (s), and our lead"]
        bench.table(header, chosen("main", rows.MAIN), bench.main_cells)
        bench.table(["The window", "Measured", "Target"], chosen("window", rows.WINDOW), bench.window_cells)
        header = ["Ten times the", "Wall (s)", "Anonymous memory (MB)", "Target (×)"]
        bench.table(header, chosen("growth", rows.GROWTH), bench.growth_cells)
        bench.table(
            ["Positioned reads", "File calls", "Target"], chosen("calls", rows.FILE_CALLS), bench.file_call_cells
        )
        header = ["Export", "Rows (millions)", "Wall (s)", "Target (s)", "Anonymous memory (MB)"]
        bench.table(header, chosen("parquet", rows.EXPORTS), bench.export_cells)
        header = ["Extreme", "Wall (s)", "Anonymous memory (MB)"]
        bench.table(header, chosen("extremes", rows.EXTREMES), bench.extreme_cells)
    print(f"\n{bench.compared:,} values were compared with the truth; {bench.failures} rows failed.")
    for maker, made in inputs.makers.items():
        print(f"Made by {maker}: {', '.join(sorted(made))}.")
    return 1 if bench.failures else 0


if __name__ == "__main__":
    sys.exit(main())
