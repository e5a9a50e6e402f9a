//! The report as one table, with a record per metric, finding, run and warning.

use super::report::Report;
use crate::analysis::bound::Bound;
use crate::analysis::statistics::Statistic;
use crate::bytes::sink::Sink;
use crate::error::Result;
use crate::figure::number::Style;
use crate::protocol::finding_words::sentences;
use crate::protocol::overview_words::{describe_place, describe_slow_ranks};

const NONE: f64 = f64::NAN;

pub fn write(report: &Report, out: &mut Sink<'_>) -> Result<()> {
    let mut csv = out.csv(b',');
    csv.header(["kind", "name", "value", "unit", "share", "note"])?;
    let mut record = |kind: &str, name: &str, value: f64, unit: &str, share: f64, note: &str| {
        csv.text(kind)?;
        csv.text(name)?;
        csv.number(value)?;
        csv.text(unit)?;
        csv.number(share)?;
        csv.text(note)?;
        csv.end_record()
    };
    let run = report.run();
    record(
        "format",
        &run.origin.format,
        NONE,
        "",
        NONE,
        &run.origin.title,
    )?;
    record("count", "contexts", run.contexts as f64, "", NONE, "")?;
    record("count", "ranks", run.ranks as f64, "", NONE, "")?;
    for (position, label) in run.origin.runs.iter().enumerate() {
        record(
            "run",
            label,
            position as f64,
            "",
            NONE,
            if position == run.origin.run {
                "open"
            } else {
                ""
            },
        )?;
    }
    for total in &report.contents.totals {
        record(
            "metric",
            &total.metric.name,
            total.value,
            &total.metric.unit,
            NONE,
            total
                .unavailable
                .as_deref()
                .or(total.bound.map(Bound::name))
                .unwrap_or(""),
        )?;
    }
    if let Some((metric, functions)) = report.functions.as_deref() {
        for hot in &functions.hottest {
            record(
                "hottest",
                &hot.place.name,
                hot.value,
                &metric.unit,
                hot.share,
                &with_bound(&metric.name, hot.bound),
            )?;
        }
        for found in functions.most_uneven() {
            let lost = found.statistics.get(Statistic::Lost);
            let slow = describe_slow_ranks(found, Style::Plain);
            record(
                "imbalance",
                &found.place.name,
                lost,
                &metric.unit,
                NONE,
                &with_bound(&slow, found.statistics.bound(Statistic::Lost)),
            )?;
        }
    }
    if let Some(times) = &report.times {
        for share in times.shares.made().into_iter().flatten() {
            record(
                "share",
                share.activity.name(),
                share.value,
                &times.metric.unit,
                share.share,
                &times.metric.name,
            )?;
        }
        if let Some(found) = times.efficiency.made() {
            for (key, value) in found.by_key() {
                let is_of_all_threads = key == "hybrid" || key.starts_with("openmp");
                let note = if found.is_hybrid && !is_of_all_threads {
                    "master threads only"
                } else {
                    ""
                };
                if let Some(value) = value {
                    record("efficiency", key, value, "", NONE, note)?;
                }
            }
        }
        for (finding, obstacle) in times.left_out() {
            record("left_out", finding, NONE, "", NONE, obstacle.sentence())?;
        }
    }
    for finding in report.findings.iter().flat_map(|findings| &findings.list) {
        let saved = finding.gain.map_or(NONE, |gain| gain.saved);
        let share = finding.gain.map_or(NONE, |gain| gain.saved / gain.run_time);
        let text = sentences(finding, &report.study, Style::Plain).joined();
        record("finding", finding.evidence.name(), saved, "s", share, &text)?;
    }
    for wait in report.waits.iter().flat_map(|waits| waits.iter()) {
        record(
            "wait",
            &wait.name,
            wait.seconds,
            "s",
            wait.share,
            &describe_place(wait),
        )?;
    }
    report
        .warnings
        .iter()
        .try_for_each(|warning| record("warning", "", NONE, "", NONE, warning))?;
    csv.finish()
}

fn with_bound(note: &str, bound: Option<Bound>) -> String {
    match bound {
        Some(bound) if note.is_empty() => bound.name().to_owned(),
        Some(bound) => format!("{note}; {}", bound.name()),
        None => note.to_owned(),
    }
}
