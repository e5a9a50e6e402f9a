"""The other tools that do a row's work: those that can be run here, and figures quoted for the rest."""

from __future__ import annotations

import importlib.util
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measure import SECONDS_PER_COMMAND, Command, Failure, best_of

# A notebook has its modules loaded already, so only the work is timed.
TIMED_PROGRAM = """
import sys, time
from pathlib import Path
{imports}
folder = Path(sys.argv[1])
start = time.perf_counter()
{work}
print(time.perf_counter() - start)
"""

PYCUBEXR = """
with pycubexr.CubexParser(str(folder / "profile.cubex")) as report:
    values = report.get_metric_values(report.get_metric_by_name("time"))
    sum(float(values.value(node)) for node in report.all_cnodes())
"""

HATCHET = """
is_sparse = (folder / "meta.db").exists()
read = hatchet.GraphFrame.from_hpctoolkit_latest if is_sparse else hatchet.GraphFrame.from_hpctoolkit
read(str(folder))
"""

THICKET = """
thicket.Thicket.from_caliperreader(sorted(map(str, folder.glob("*.cali"))), disable_tqdm=True)
"""

HOLISTIC_TRACE_ANALYSIS = """
files = {rank: str(file) for rank, file in enumerate(sorted(folder.glob("*.trace.json")))}
hta.trace_analysis.TraceAnalysis(trace_files=files, trace_dir=str(folder)).get_temporal_breakdown(visualize=False)
"""

EXTRA_P = """
reader = extrap.fileio.file_reader.cube_file_reader2.CubeFileReader2()
reader.scaling_type = "strong"
reader.selected_metrics = ["time"]
extrap.modelers.model_generator.ModelGenerator(reader.read_experiment(str(folder))).model_all()
"""

# Given an input and the most runs to make, it gives the best wall seconds, or None if the tool is not installed.
Timer = Callable[[Path, int], "float | None"]


@dataclass(frozen=True)
class Peer:
    name: str
    # Wall seconds on the reference machine, for where it is not run.
    quoted: float | None = None
    time: Timer = lambda _folder, _runs: None
    # It takes minutes, so it runs only when asked.
    slow: bool = False


def python_timer(modules: list[str], work: str) -> Timer:
    program = TIMED_PROGRAM.format(imports="\n".join(f"import {module}" for module in modules), work=work)

    def run_once(folder: Path) -> float:
        done = subprocess.run([sys.executable, "-c", program, str(folder)], capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise Failure(f"{modules[0]} ended with {done.returncode}: {done.stderr.strip()[-400:]}")
        return float(done.stdout.split()[-1])

    def time(folder: Path, runs: int) -> float | None:
        if not importlib.util.find_spec(modules[0].partition(".")[0]):
            return None
        times = [run_once(folder)]
        while len(times) < runs and sum(times) < SECONDS_PER_COMMAND:
            times.append(run_once(folder))
        return min(times)

    return time


def time_otf2_print(folder: Path, runs: int) -> float | None:
    tool = shutil.which("otf2-print")
    if not tool:
        return None
    return best_of(Command([tool, "--silent", str(folder / "traces.otf2")]), runs).wall


def hpcviewer(quoted: float) -> Peer:
    return Peer("hpcviewer", quoted)


def hatchet() -> Peer:
    return Peer("Hatchet", time=python_timer(["hatchet"], HATCHET), slow=True)


def pycubexr() -> Peer:
    return Peer("pycubexr", time=python_timer(["pycubexr"], PYCUBEXR))


def thicket() -> Peer:
    return Peer("Thicket", time=python_timer(["thicket"], THICKET))


def holistic_trace_analysis() -> Peer:
    return Peer("Holistic Trace Analysis", time=python_timer(["hta.trace_analysis"], HOLISTIC_TRACE_ANALYSIS))


def extra_p() -> Peer:
    modules = ["extrap.fileio.file_reader.cube_file_reader2", "extrap.modelers.model_generator"]
    return Peer("Extra-P", time=python_timer(modules, EXTRA_P))


def otf2_print() -> Peer:
    return Peer("otf2-print --silent", time=time_otf2_print)
