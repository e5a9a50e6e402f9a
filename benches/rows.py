"""What is measured. Targets and quoted figures are for two cores of the reference machine."""

from __future__ import annotations

from dataclasses import dataclass

import checks
from peers import Peer, extra_p, hatchet, holistic_trace_analysis, hpcviewer, otf2_print, pycubexr, thicket


@dataclass(frozen=True)
class Work:
    """One command of rankscope. {context} is a row with true per-rank values, {scratch} a temporary folder."""

    name: str
    title: str
    # Their names. `NAME/PATTERN` stands for the runs in it that match.
    inputs: str
    command: str
    # Given the command's answer as JSON. None for a command that writes a file.
    check: checks.Check | None
    seconds: float | None = None
    peers: tuple[Peer, ...] = ()
    anonymous_mb: float | None = None
    open_files: int | None = None


@dataclass(frozen=True)
class Growth:
    """The same command on an input and on one ten times as large."""

    work: Work
    larger: str


@dataclass(frozen=True)
class WindowLimit:
    """A line that benches/window.rs prints."""

    name: str
    title: str
    target: float | None
    unit: str


@dataclass(frozen=True)
class FileCalls:
    """A command with positioned reads. Without a limit of its own, it has one for each of the input's files."""

    name: str
    title: str
    input: str
    command: str
    most: int | None = None


@dataclass(frozen=True)
class Export:
    """`rankscope export` of one input."""

    name: str
    title: str
    input: str


OPEN = "tree --depth 2 --top 20"
FLAT = "tree --view flat --depth 1"
BOTTOM_UP = "tree --view bottom-up --depth 1"
DIFF = "diff --depth 2 --top 20"
RANKS = "ranks --context {context}"
STATS = "tree --stats --format csv"
TIME = "tree --metric time"
WAITS = "tree --metric late_sender"
PATH = "tree --metric critical_path"
PREDICT = "scaling --strong --predict 64"
MOST_GROWTH = 12
MOST_CALLS_PER_FILE = 6
LEAST_EXPORTED_PER_SECOND = 10e6
MOST_EXPORT_MB = 500

MAIN = [
    Work("open-sparse", "Open sparse-1m", "sparse-1m", OPEN, checks.tree, 0.22, (hpcviewer(2.2), hatchet()), 150),
    Work("open-xml", "Open xml-1m", "xml-1m", OPEN, checks.tree, 0.18, (hpcviewer(3.6), hatchet()), 150),
    Work("flat-sparse", "Open sparse-1m, flat view", "sparse-1m", FLAT, checks.functions, 0.4, (hpcviewer(5.6),)),
    Work("flat-xml", "Open xml-1m, flat view", "xml-1m", FLAT, checks.functions, 0.6, (hpcviewer(12.6),)),
    Work("diff-sparse", "Merge two sparse-1m", "sparse-1m sparse-1m-variant", DIFF, checks.diff, 1, (hpcviewer(10),)),
    Work("diff-xml", "Merge two xml-1m", "xml-1m xml-1m-variant", DIFF, checks.diff, 1.3, (hpcviewer(13.6),)),
    Work("ranks-mdb", "mdb-2g, one row on 4,096 ranks", "mdb-2g", RANKS, checks.ranks, 0.05, (hpcviewer(0.49),)),
    Work("stats-mdb", "mdb-2g, rank statistics of every row", "mdb-2g", STATS, checks.statistics, 0.6),
    Work(
        "cube",
        "cube-1g, `time` of every call path",
        "cube-1g",
        f"{TIME} --format csv",
        checks.tree,
        0.16,
        (pycubexr(), Peer("CubeLib", 3.6)),
    ),
    Work(
        "otf2-tree",
        "otf2-50m to a call tree",
        "otf2-50m",
        TIME,
        checks.tree,
        0.55,
        (otf2_print(), Peer("a minimal C reader on libotf2", 1.3)),
    ),
    Work("otf2-waits", "otf2-50m with wait states", "otf2-50m", WAITS, checks.tree, 1.5),
    Work("otf2-causes", "otf2-50m, root causes with ten gains", "otf2-50m", "causes", checks.causes, 2.0),
    Work("otf2-path", "otf2-50m, critical path", "otf2-50m", PATH, checks.critical_path, 2.0),
    Work("otf2-whatif", "otf2-50m, a prediction", "otf2-50m", "whatif --faster main=2", checks.faster, 2.0),
    Work("otf2-500m-waits", "otf2-500m with wait states", "otf2-500m", WAITS, checks.tree, 10, (), 1000),
    Work("otf2-500m-causes", "otf2-500m, root causes", "otf2-500m", "causes", checks.causes, 25, (), 2000),
    Work("runs-caliper", "172 Caliper runs, listed", "caliper-172", "runs", checks.equal_runs, 0.1, (thicket(),)),
    Work(
        "gpu",
        "kineto-200m, each GPU's time",
        "kineto-200m",
        "gpu",
        checks.gpu,
        0.4,
        (holistic_trace_analysis(),),
        100,
    ),
    Work("runs", "runs-1k, listed", "runs-1k", "runs", checks.runs, 1.0, (), 200, 1024),
    Work("runs-scaling", "runs-1k, scaling", "runs-1k", PREDICT, checks.predictions, 1.0, (), 200, 1024),
    Work("runs-diff", "runs-1k, side by side", "runs-1k/app.*", "diff", checks.diff_of_runs, 1.0, (), 200, 1024),
    Work("runs-history", "runs-1k, history of a size", "runs-1k", "history --where p=4", checks.history, 1.0, (), 200),
    Work("predict", "Five runs, a model for each of 100 rows", "grid", PREDICT, checks.predictions, 0.1, (extra_p(),)),
    *(
        Work(
            f"export-{kind}",
            f"Open mdb-2g, export 4,096 ranks as {kind.upper()}",
            "mdb-2g",
            f"plot ranks -o {{scratch}}/ranks.{kind}",
            None,
            0.3,
        )
        for kind in ("svg", "png", "pdf")
    ),
]

WINDOW = [
    WindowLimit("frame", "A frame on the window's thread: 1M rows open, 200 columns, a plot of 1M ranks", 8, "ms"),
    WindowLimit("selection", "Selecting a row to seeing its rank plot, 4,096 ranks", 16, "ms"),
    WindowLimit("timeline-zoom", "Timeline zoom or pan, otf2-50m", 50, "ms"),
    WindowLimit("timeline-memory", "Anonymous memory, otf2-50m with the timeline on screen", 300, "MB"),
    WindowLimit("what-if", "A prediction for otf2-50m after its causes, the slowest of four", 300, "ms"),
    WindowLimit("what-if-all-balanced", "The same with every function balanced", 300, "ms"),
    WindowLimit("what-if-preparing", "Preparing these, once, in the background", None, "ms"),
    WindowLimit("what-if-unprepared", "A prediction before that is done, with every function faster", None, "ms"),
    WindowLimit("huge-first-picture", "From opening otf2-500m to its first picture", 1000, "ms"),
    WindowLimit("huge-zoom", "Timeline zoom or pan, otf2-500m", 50, "ms"),
    WindowLimit("cpu-frame", "The CPU renderer, a full 1440 × 900 frame", 16, "ms"),
    WindowLimit("idle", "An idle window", 0, "repaints"),
    WindowLimit("remote-first-screen", "Remote: the first screen of sparse-1m", 1000, "ms with the link"),
    WindowLimit("remote-first-screen-size", "Remote: what that sends", 300, "kB"),
    WindowLimit("remote-selection", "Remote: a selection, in less than two round trips", 100, "ms with the link"),
    WindowLimit("remote-frame", "Remote: a frame while scrolling", 8, "ms"),
    WindowLimit(
        "remote-zoom", "Remote: a zoom of otf2-50m's timeline, with its picture's transfer", 500, "ms with the link"
    ),
    WindowLimit("remote-timeline-size", "Remote: the largest such picture", 500, "kB"),
    WindowLimit("cancel-xml", "Cancel: opening xml-1m to its flat view", 200, "ms"),
    WindowLimit("cancel-statistics", "Cancel: statistics of every row of mdb-2g", 200, "ms"),
    WindowLimit("cancel-waits", "Cancel: otf2-50m with wait states", 200, "ms"),
    WindowLimit("cancel-comparison", "Cancel: comparing two sparse-1m", 200, "ms"),
    WindowLimit("cancel-contexts", "Cancel: 10M contexts to the bottom-up view", 200, "ms"),
]
WINDOW_INPUTS = ["mdb-2g", "otf2-50m", "otf2-500m", "xml-1m", "sparse-1m", "sparse-1m-variant", "sparse-contexts-10m"]


def growth(name: str, title: str, inputs: str, command: str, check: checks.Check) -> Growth:
    smaller, larger = inputs.split()
    return Growth(Work(f"growth-{name}", title, smaller, command, check), larger)


GROWTH = [
    growth("sparse", "Contexts, sparse, flat view", "sparse-contexts-100k sparse-contexts-1m", FLAT, checks.functions),
    growth("xml", "Contexts, XML, flat view", "xml-contexts-100k xml-contexts-1m", FLAT, checks.functions),
    growth("ranks", "Ranks, sparse, one row", "sparse-ranks-100k sparse-ranks-1m", RANKS, checks.ranks),
    growth("stats", "Ranks, FileDB2, statistics", "merged-ranks-400 merged-ranks-4k", STATS, checks.statistics),
    growth("events", "Events, call tree", "otf2-events-2m otf2-events-20m", TIME, checks.tree),
    growth("tau", "Ranks, TAU, call tree", "tau-ranks-100 tau-ranks-1k", TIME, checks.tree),
    growth("slices", "Slices, each GPU's time", "kineto-events-100k kineto-events-1m", "gpu", checks.gpu),
    growth("runs", "Runs, scaling", "runs-100 runs-1k", PREDICT, checks.predictions),
    growth("diff", "Runs, side by side", "runs-100/app.* runs-1k/app.*", "diff", checks.diff_of_runs),
    growth("metrics-csv", "Metrics, CSV", "metrics-400 metrics-4k", "tree --format csv", checks.tree),
    growth("metrics-json", "Metrics, JSON", "metrics-400 metrics-4k", "tree --format json", checks.tree),
    growth("waits", "Events, wait states", "otf2-events-2m otf2-events-20m", WAITS, checks.tree),
    growth("causes", "Events, root causes", "otf2-events-2m otf2-events-20m", "causes", checks.causes),
    growth("waits-500m", "Events from 50M, wait states", "otf2-50m otf2-500m", WAITS, checks.tree),
    growth("causes-500m", "Events from 50M, root causes", "otf2-50m otf2-500m", "causes", checks.causes),
]

FILE_CALLS = [
    FileCalls("calls-sparse", "`info` of sparse-1m", "sparse-1m", "info", 2000),
    FileCalls("calls-cube", "`info` of cube-1g", "cube-1g", "info", 2000),
    FileCalls("calls-xml", "`info` of 1,000 ranks, XML", "loose-1k", "info"),
    FileCalls("calls-statistics", "`tree --stats` of the same", "loose-1k", "tree --stats"),
    FileCalls("calls-tau", "`info` of 1,000 ranks, TAU", "tau-ranks-1k", "info"),
    FileCalls("calls-otf2", "`info` of 1,000 ranks, OTF2", "otf2-ranks-1k", "info"),
    FileCalls("calls-causes", "`causes` of the same", "otf2-ranks-1k", "causes"),
]

EXPORTS = [
    Export("parquet-sparse", "sparse-1m", "sparse-1m"),
    Export("parquet-cube", "cube-1g", "cube-1g"),
    Export("parquet-mdb", "mdb-2g", "mdb-2g"),
    Export("parquet-otf2", "otf2-50m", "otf2-50m"),
]

EXTREMES = [
    Work("chain-top-down", "100,000 calls deep: every row", "chain", "tree --format csv", checks.tree),
    Work("chain-bottom-up", "100,000 calls deep: bottom-up", "chain", "tree --view bottom-up", checks.functions),
    Work("chain-flat", "100,000 calls deep: flat", "chain", "tree --view flat", checks.functions),
    Work("chain-diff", "100,000 calls deep: compared", "chain chain", DIFF, checks.diff),
    Work("chain-flame", "100,000 calls deep: flame graph", "chain", "plot flame -o {scratch}/flame.svg", None),
    Work("contexts-open", "10M contexts: open", "sparse-contexts-10m", OPEN, checks.tree),
    Work("contexts-bottom-up", "10M contexts: bottom-up", "sparse-contexts-10m", BOTTOM_UP, checks.functions),
    Work("ranks-stats", "1M ranks: statistics of every row", "sparse-ranks-1m", STATS, checks.statistics),
    Work("ranks-plot", "1M ranks: export a plot", "sparse-ranks-1m", "plot ranks -o {scratch}/ranks.png", None),
    Work("metrics", "1,200 metrics: all of them, flat", "metrics-1200", f"{FLAT} --format csv", checks.functions),
    Work("loose", "50,000 files, 1,024 descriptors: one row", "loose-50k", RANKS, checks.ranks, open_files=1024),
    Work("beyond-memory", "A FileDB2 larger than memory: one row", "beyond-memory", RANKS, checks.ranks),
]
