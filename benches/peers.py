"""The other tools that do a row's work: those that can be run here, and figures quoted for the rest."""

from __future__ import annotations

import importlib.util
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measure import Command

PYCUBEXR = """
import sys
from pycubexr import CubexParser
with CubexParser(sys.argv[1]) as report:
    values = report.get_metric_values(report.get_metric_by_name("time"))
    print(sum(float(values.value(node)) for node in report.all_cnodes()))
"""

HATCHET = """
import os, sys
import hatchet
is_sparse = os.path.exists(os.path.join(sys.argv[1], "meta.db"))
read = hatchet.GraphFrame.from_hpctoolkit_latest if is_sparse else hatchet.GraphFrame.from_hpctoolkit
print(len(read(sys.argv[1]).dataframe))
"""


@dataclass(frozen=True)
class Peer:
    name: str
    # Wall seconds on the reference machine, for where it is not run.
    quoted: float
    # Gives the command for an input, or None if the tool is not installed.
    command: Callable[[Path], Command | None] = lambda _: None
    # It takes minutes, so it runs only when asked.
    slow: bool = False


def python_tool(module: str, program: str, path: Path) -> Command | None:
    return Command([sys.executable, "-c", program, str(path)]) if importlib.util.find_spec(module) else None


def hpcviewer(quoted: float) -> Peer:
    return Peer("hpcviewer", quoted)


def hatchet(quoted: float) -> Peer:
    return Peer("hatchet", quoted, lambda folder: python_tool("hatchet", HATCHET, folder), slow=True)


def pycubexr(quoted: float) -> Peer:
    return Peer("pycubexr", quoted, lambda folder: python_tool("pycubexr", PYCUBEXR, folder / "profile.cubex"))


def otf2_print(quoted: float) -> Peer:
    def command(folder: Path) -> Command | None:
        tool = shutil.which("otf2-print")
        return Command([tool, "--silent", str(folder / "traces.otf2")]) if tool else None

    return Peer("otf2-print --silent", quoted, command)
