"""Times whole processes, and watches their anonymous memory."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# A slow command is repeated only until it has used this many seconds.
SECONDS_PER_COMMAND = 6.0
POLL_SECONDS = 0.001


class Failure(Exception):
    """A command failed or gave a wrong answer."""


@dataclass(frozen=True)
class Command:
    words: list[str]
    open_files: int | None = None

    def run(self, output: Any = subprocess.DEVNULL, watch_memory: bool = False) -> Timing:
        with tempfile.TemporaryFile() as errors:
            limit = ["sh", "-c", f'ulimit -n {self.open_files} && exec "$@"', "sh"] if self.open_files else []
            start = time.perf_counter()
            process = subprocess.Popen(limit + self.words, stdout=output, stderr=errors)
            peak = watch_anonymous_memory(process.pid) if watch_memory else 0.0
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode != 0:
                errors.seek(0)
                said = errors.read().decode(errors="replace").strip()[-400:]
                raise Failure(f"{shlex.join(self.words)} ended with {process.returncode}: {said}")
        return Timing(wall, usage.ru_utime + usage.ru_stime, peak)

    def output(self) -> bytes:
        with tempfile.TemporaryFile() as output:
            self.run(output)
            output.seek(0)
            return output.read()

    def json(self) -> Any:
        return json.loads(self.output())


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    anonymous_mb: float


def watch_anonymous_memory(pid: int) -> float:
    """The peak in MB until the process ends. Linux keeps no such peak, so it is sampled."""
    status, peak = Path(f"/proc/{pid}/status"), 0
    while True:
        _, found, rest = status.read_text().partition("RssAnon:")
        if not found:
            return peak * 1024 / 1e6
        peak = max(peak, int(rest.split(maxsplit=1)[0]))
        time.sleep(POLL_SECONDS)


def best_of(command: Command, runs: int) -> Timing:
    """The fastest of some runs. A first one fills the page cache and gives the memory."""
    first = command.run(watch_memory=True)
    timings: list[Timing] = []
    while len(timings) < runs and first.wall * (1 + len(timings)) < SECONDS_PER_COMMAND:
        timings.append(command.run())
    best = min([first, *timings], key=lambda timing: timing.wall)
    return Timing(best.wall, best.cpu, first.anonymous_mb)
