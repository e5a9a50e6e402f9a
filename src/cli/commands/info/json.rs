//! The report as one JSON object.

use serde_json::{Map, Value, json};

use super::report::Report;
use crate::analysis::bound::Bound;
use crate::analysis::findings::{Evidence, Finding};
use crate::analysis::overview::{Efficiency, HotFunction, Imbalance, MetricTotal, Obstacle, Share};
use crate::analysis::statistics::Statistic;
use crate::cli::output::causes::CauseRecord;
use crate::cli::session::Session;
use crate::error::Result;
use crate::figure::number::Style;
use crate::order::OrderBy;
use crate::protocol::contents::Total;
use crate::protocol::finding_words::sentences;

pub fn document(report: &Report, session: &Session) -> Result<Value> {
    let run = report.run();
    let origin = &run.origin;
    let ranks = report.rank_labels(0..run.ranks, session)?;
    let events = origin
        .events
        .map(|count| ("Events".to_owned(), count.to_string()));
    let facts: Map<String, Value> = origin
        .facts
        .iter()
        .cloned()
        .chain(events)
        .map(|(label, text)| (label, text.into()))
        .collect();
    Ok(json!({
        "format": origin.format,
        "title": origin.title,
        "contexts": run.contexts,
        "ranks": ranks,
        "runs": origin.runs,
        "run": origin.run,
        "facts": facts,
        "metrics": list(&report.contents.totals, |total| metric(report, total)),
        "overview": overview(report, &ranks),
        "warnings": report.warnings,
    }))
}

fn list<T>(items: &[T], each: impl Fn(&T) -> Value) -> Value {
    items.iter().map(each).collect()
}

/// Marks an entry whose value is not exact.
fn with_note(mut entry: Value, bound: Option<Bound>) -> Value {
    if let Some(bound) = bound {
        entry["note"] = bound.name().into();
    }
    entry
}

fn metric(report: &Report, total: &Total) -> Value {
    let mut entry =
        json!({"name": total.metric.name, "unit": total.metric.unit, "total": total.value});
    if let Some(parent) = total.metric.parent {
        let parent = &report.contents.totals[parent.index()].metric;
        entry["parent"] = parent.name.as_str().into();
    }
    if let Some(reason) = &total.unavailable {
        entry["unavailable"] = reason.as_str().into();
    }
    with_note(entry, total.bound)
}

fn overview(report: &Report, ranks: &[String]) -> Value {
    let functions = report.functions.as_deref();
    let times = report.times.as_deref();
    let reason =
        |(finding, obstacle): (&str, Obstacle)| (finding.to_owned(), json!(obstacle.sentence()));
    let hot = |hot: &HotFunction| {
        with_note(
            json!({"name": hot.place.name, "exclusive": hot.value, "share": hot.share}),
            hot.bound,
        )
    };
    let share = |share: &Share| (share.activity.name().to_owned(), json!(share.share));
    let imbalance = |found: &Imbalance| {
        with_note(
            imbalance(found, ranks),
            found.statistics.bound(Statistic::Lost),
        )
    };
    json!({
        "metric": functions.map(|(metric, _)| &metric.name),
        "processes": report.contents.processes,
        "findings": report.findings.as_ref().map(|found| list(&found.list, |one| finding(one, report))),
        "causes": causes(report),
        "hottest": functions.map(|(_, found)| list(&found.hottest, hot)),
        "imbalance": functions.and_then(|(_, found)| Some(list(&found.imbalances.as_ref()?.worst, imbalance))),
        "shares": times.map(|times| times.shares.made().into_iter().flatten().map(share).collect::<Map<_, _>>()),
        "efficiency": times.and_then(|times| times.efficiency.made().map(efficiency)),
        "left_out": times.map(|times| times.left_out().map(reason).collect::<Map<_, _>>()),
        "gpu": times.map(|times| list(&times.gpu, metric_total)),
        "waits": report.waits.as_ref().map(|waits| list(waits, metric_total)),
    })
}

/// Those of a trace, or else the largest that Scalasca has found.
fn causes(report: &Report) -> Option<Value> {
    if let Some(traced) = &report.causes {
        return Some(list(&traced.causes, |cause| json!(CauseRecord::of(cause))));
    }
    let mut delays: Vec<(f64, &Finding)> = Vec::new();
    for finding in &report.findings.as_ref()?.list {
        if let Evidence::Delay { waiting, .. } = finding.evidence {
            delays.push((waiting, finding));
        }
    }
    if delays.is_empty() {
        return None;
    }
    delays.order_by(|a, b| b.0.total_cmp(&a.0));
    Some(list(&delays, |(delay, finding)| {
        json!({
            "name": finding.function(),
            "processes": finding.culprits.as_ref().map(|culprits| &culprits.processes),
            "delay": delay,
            "gain": finding.gain.map(|gain| gain.saved),
        })
    }))
}

fn imbalance(found: &Imbalance, ranks: &[String]) -> Value {
    let statistics = found.statistics;
    json!({
        "name": found.place.name,
        "min": statistics.min,
        "mean": statistics.mean,
        "max": statistics.max,
        "lost": statistics.get(Statistic::Lost),
        "ranks_compared": if found.peer_count > 0 { Some(found.peer_count) } else { None },
        "slowest": list(&found.slow_ranks, |slow| ranks[slow.rank.index()].as_str().into()),
    })
}

fn efficiency(found: &Efficiency) -> Value {
    let mut entry = json!({"run_time": found.run_time, "master_threads_only": found.is_hybrid});
    for (key, value) in found.by_key() {
        entry[key] = value.into();
    }
    entry
}

fn finding(found: &Finding, report: &Report) -> Value {
    let place = found.place.as_ref();
    json!({
        "kind": found.evidence.name(),
        "text": sentences(found, &report.study, Style::Plain).joined(),
        "name": place.map(|place| &place.name),
        "source": place.and_then(|place| place.source.as_ref()),
        "processes": found.culprits.as_ref().map(|culprits| &culprits.processes),
        "gain": found.gain.map(|gain| gain.saved),
        "run_time": found.gain.map(|gain| gain.run_time),
        "estimated": found.gain.map(|gain| gain.is_estimate),
    })
}

fn metric_total(found: &MetricTotal) -> Value {
    json!({"metric": found.name, "seconds": found.seconds, "share": found.share, "largest": found.largest.name, "caller": found.caller})
}
