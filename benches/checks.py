"""Holds rankscope's answers against the true values that came with an input."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from measure import Failure

Json = dict[str, Any]
# Takes our JSON answer and the truth of each input, and returns how many values it compared.
Check = Callable[[Json, list[Json]], int]

SCOPES = ("inclusive", "exclusive")


def same(what: str, found: float | None, true: float, truth: Json) -> int:
    tolerance = max(truth.get("relative_tolerance", 0), 1e-9)
    if found is None or not math.isclose(found, true, rel_tol=tolerance):
        raise Failure(f"{what} is {found}, but the truth is {true}")
    return 1


def same_costs(what: str, row: Json, true_row: Json, metrics: list[str], truth: Json) -> int:
    return sum(
        same(f"{scope} {name} of {what}", row[scope].get(name, 0), true_row[scope].get(name, 0), truth)
        for scope in SCOPES
        for name in metrics
    )


def same_totals(root: Json, truth: Json) -> int:
    """A trace's truth has its totals at the top level."""
    totals = {metric["name"]: metric["total"] for metric in truth.get("metrics", [])} or truth
    names = [name for name in root["inclusive"] if name in totals]
    if not names:
        raise Failure("the root has no value of a known metric")
    return sum(same(f"the total of {name}", root["inclusive"][name], totals[name], truth) for name in names)


def tree(answer: Json, truths: list[Json]) -> int:
    truth, root = truths[0], answer["rows"][0]
    rows = {row["id"]: row for row in answer["rows"]}
    return same_totals(root, truth) + sum(
        same_costs(f"context {true['id']}", rows[true["id"]], true, list(root["inclusive"]), truth)
        for true in truth.get("contexts", [])
        if true["id"] in rows
    )


def functions(answer: Json, truths: list[Json]) -> int:
    """The top level of the flat or the bottom-up view."""
    truth, root = truths[0], answer["rows"][0]
    rows = {row["name"]: row for row in answer["rows"] if row["depth"] == 1}
    absent: Json = {scope: {} for scope in SCOPES}
    return same_totals(root, truth) + sum(
        same_costs(true["function"], rows.get(true["function"], absent), true, list(root["inclusive"]), truth)
        for true in truth["flat"]
    )


def diff(answer: Json, truths: list[Json]) -> int:
    root = answer["rows"][0]
    if not answer["matched"] > 0.9:
        raise Failure(f"only {answer['matched']} of the cost was matched")
    return sum(same_totals(root[side], truth) for side, truth in zip("ab", truths))


def diff_of_runs(answer: Json, truths: list[Json]) -> int:
    """Of all the runs of a folder, side by side."""
    truth = truths[0]
    sides = [side for side in answer["rows"][0].values() if isinstance(side, dict) and "id" in side]
    total = sum(side["inclusive"]["time"] for side in sides)
    count = same("the number of runs", len(sides), truth["runs"], truth)
    return count + same("the sum of their totals", total, truth["total"], truth)


def plotted_series(truth: Json) -> Json:
    """The true per-rank values that the `ranks` rows ask for."""
    series: Json = [series for series in truth["per_rank"] if series["scope"] == "inclusive"][-1]
    return series


def ranks(answer: Json, truths: list[Json]) -> int:
    true = plotted_series(truths[0])["values"]
    if answer["values"] != true:
        raise Failure("the values by rank differ from the truth")
    return len(true)


def statistics(answer: Json, truths: list[Json]) -> int:
    rows = {row["id"]: row for row in answer["rows"]}
    count = 0
    for series in truths[0]["per_rank"]:
        if series["scope"] == "inclusive":
            values = series["values"]
            mean = math.fsum(values) / len(values)
            deviation = math.sqrt(math.fsum((value - mean) ** 2 for value in values) / len(values))
            true = {"min": min(values), "max": max(values), "mean": mean, "stddev": deviation}
            found = rows[series["id"]]["stats"][series["metric"]]
            count += sum(same(f"{key} of context {series['id']}", found[key], true[key], {}) for key in true)
    return count


def gpu(answer: Json, truths: list[Json]) -> int:
    truth = truths[0]
    stragglers = [step["straggler"] for step in answer["steps"]]
    if stragglers != [step["straggler"] for step in truth["steps"]]:
        raise Failure("the stragglers differ from the truth")
    return len(stragglers) + sum(
        same(f"{key} of process {found['process']}", found[key], true[key], truth)
        for found, true in zip(answer["gpu"], truth["gpu"], strict=True)
        for key in ("span", "compute", "communication", "idle")
    )


def run_time(truth: Json) -> float:
    """All ranks of the generated traces run equally long."""
    return float(truth["time"] / truth["ranks"])


def causes(answer: Json, truths: list[Json]) -> int:
    truth = truths[0]
    delays = sum(cause["delay"] for cause in answer["causes"])
    waiting = truth["late_sender"] + truth["wait_at_nxn"]
    # The truth does not count late receivers.
    if answer["waiting"] < waiting * (1 - 1e-9):
        raise Failure(f"the waiting is {answer['waiting']}, but the truth is at least {waiting}")
    same("the run time", answer["run_time"], run_time(truth), truth)
    return 1 + same("the sum of the delays", delays, answer["waiting"], truth)


def critical_path(answer: Json, truths: list[Json]) -> int:
    return same("the critical path", answer["rows"][0]["inclusive"]["critical_path"], run_time(truths[0]), truths[0])


def faster(answer: Json, truths: list[Json]) -> int:
    """With all but MPI twice as fast."""
    recorded = run_time(truths[0])
    if not recorded / 2 <= answer["predicted"] < recorded:
        raise Failure(f"the prediction is {answer['predicted']} for a run of {recorded}")
    return same("the run time", answer["run_time"], recorded, truths[0])


def runs(answer: Json, truths: list[Json]) -> int:
    truth, totals = truths[0], [run["total"] for run in answer["runs"]]
    return same("the number of runs", len(totals), truth["runs"], truth) + same(
        "the sum of their totals", sum(totals), truth["total"], truth
    )


def history(answer: Json, truths: list[Json]) -> int:
    """Of the runs of one size."""
    found = [(change["name"], change["run"]) for change in answer["changes"] if change["kind"] == "function"]
    if found != [("kernel_0", truths[0]["slower_from"])]:
        raise Failure(f"the changes are {found}")
    return 1


def predictions(answer: Json, truths: list[Json]) -> int:
    """Each kernel but the first divides 16 seconds among the processes."""
    rows = [row for row in answer["rows"] if row["name"].startswith("kernel_") and row["name"] != "kernel_0"]
    return sum(
        same(f"{row['name']} at {found['at']}", found["value"], 16 / found["at"], truths[0])
        for row in rows
        for found in row["predicted"]
    )


def equal_runs(answer: Json, truths: list[Json]) -> int:
    """A folder whose runs all have one total."""
    truth = truths[0]
    return same("the number of runs", len(answer["runs"]), truth["runs"], truth) + sum(
        same(f"the total of {run['path']}", run["total"], truth["total"], truth) for run in answer["runs"]
    )
