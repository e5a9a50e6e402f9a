"""Counts a command's file calls where files are read by position, as they are on a parallel file system."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from measure import Command, Failure

# Memory and the answer's own output are no calls to the run's file system.
NOT_COUNTED = {"mmap", "write", "total"}
# A share, seconds, microseconds, calls, any errors, and the name. Other lines tell of threads that ended in a call.
SUMMARY_ROW = re.compile(r"^ *[\d.]+ +[\d.]+ +\d+ +(\d+) +(?:\d+ +)?(\w+)$", re.MULTILINE)


def count(words: list[str], scratch: Path) -> int:
    """The command must print what it prints with maps."""
    if not shutil.which("strace"):
        raise Failure("counting file calls needs strace")
    summary = scratch / "calls.txt"
    strace = ["strace", "-f", "-c", "-e", "trace=%file,%desc", "-o", str(summary)]
    answer = Command([*strace, *words, "--read", "positioned"]).output()
    if answer != Command([*words, "--read", "mapped"]).output():
        raise Failure("positioned reads and maps give different answers")
    return sum(int(calls) for calls, name in SUMMARY_ROW.findall(summary.read_text()) if name not in NOT_COUNTED)


def files_in(folder: Path) -> int:
    return sum(path.is_file() and path.name != "truth.json" for path in folder.rglob("*"))
