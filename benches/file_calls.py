"""Counts a command's file calls where files are read by position, as they are on a parallel file system."""

from __future__ import annotations

import shutil
from pathlib import Path

from measure import Command, Failure

# Memory and the answer's own output are no calls to the run's file system.
NOT_COUNTED = {"mmap", "write", "total"}


def count(words: list[str], scratch: Path) -> int:
    """The command must print what it prints with maps."""
    if not shutil.which("strace"):
        raise Failure("counting file calls needs strace")
    summary = scratch / "calls.txt"
    strace = ["strace", "-f", "-c", "-e", "trace=%file,%desc", "-o", str(summary)]
    answer = Command([*strace, *words, "--read", "positioned"]).output()
    if answer != Command([*words, "--read", "mapped"]).output():
        raise Failure("positioned reads and maps give different answers")
    lines = [line.split() for line in summary.read_text().splitlines()]
    return sum(int(line[3]) for line in lines if line[0][0].isdigit() and line[-1] not in NOT_COUNTED)


def files_in(folder: Path) -> int:
    return sum(path.is_file() and path.name != "truth.json" for path in folder.rglob("*"))
