//! The report for people.

use super::report::Report;
use crate::analysis::overview::{Functions, HotFunction, Imbalance, MetricTotal, Share};
use crate::analysis::statistics::Statistic;
use crate::bytes::sink::{Sink, printable};
use crate::cli::output::text::write_restrictions;
use crate::cli::output::text_table::{Align, TextTable};
use crate::cli::session::Session;
use crate::error::Result;
use crate::figure::number::{NumberFormat, Style, largest};
use crate::model::{Content, Metric, OverLaunches};
use crate::protocol::contents::Total;
use crate::protocol::overview::Times;
use crate::protocol::overview_words;

const STYLE: Style = Style::Plain;

pub fn write(report: &Report, session: &Session, out: &mut Sink<'_>) -> Result<()> {
    write_run(report, session, out)?;
    write_advice(report, out)?;
    if let Some((metric, functions)) = report.functions.as_deref() {
        write_hottest(metric, functions, out)?;
        write_imbalances(metric, functions, out)?;
    }
    if let Some(times) = &report.times {
        write_times(times, out)?;
        write_metric_totals("GPU work", &times.gpu, out)?;
    }
    write_metric_totals(
        "Waiting",
        report.waits.as_deref().map_or(&[], |waits| waits),
        out,
    )?;
    write_metrics(report, out)
}

fn write_advice(report: &Report, out: &mut Sink<'_>) -> Result<()> {
    let advice = report.advice();
    if !advice.is_empty() {
        writeln!(out, "\nWhat to fix")?;
    }
    for sentences in advice {
        writeln!(out, "{}", printable(&sentences.statement))?;
        if !sentences.outlook.is_empty() {
            writeln!(out, "  {}", printable(&sentences.outlook))?;
        }
    }
    Ok(())
}

/// `lulesh (Score-P, cubex)`
pub fn title(report: &Report) -> String {
    let run = report.run();
    let origin = &run.origin;
    let name = if origin.title.is_empty() {
        &run.label
    } else {
        &origin.title
    };
    format!("{name} ({}, {})", origin.tool, origin.format)
}

/// `46 contexts, 8 processes`
pub fn shape(report: &Report) -> String {
    let run = report.run();
    let mut parts = vec![STYLE.counted(run.contexts, "context")];
    if let Some(times) = &report.times {
        parts.extend(overview_words::describe_shape(times.shape, STYLE));
    }
    if let Some(trace) = run.trace {
        parts.push(overview_words::describe_trace(trace, STYLE));
    }
    parts.join(", ")
}

fn write_run(report: &Report, session: &Session, out: &mut Sink<'_>) -> Result<()> {
    let origin = &report.run().origin;
    writeln!(out, "{}", printable(&title(report)))?;
    writeln!(out, "{}", shape(report))?;
    writeln!(out, "Ranks: {}", printable(&list_ranks(report, session)?))?;
    for (label, text) in &overview_words::facts(origin, STYLE) {
        writeln!(out, "{}: {}", printable(label), printable(text))?;
    }
    write_restrictions(&report.study, &report.summary, out)?;
    if !origin.runs.is_empty() {
        writeln!(out, "\nRuns (choose one with --run)")?;
    }
    for (position, label) in origin.runs.iter().enumerate() {
        writeln!(
            out,
            "{} {position}  {}",
            if position == origin.run { "*" } else { " " },
            printable(label)
        )?;
    }
    Ok(())
}

/// A long list is shown by its start and its end.
fn list_ranks(report: &Report, session: &Session) -> Result<String> {
    const WIDTH: usize = 72;
    let Some(last) = report.run().ranks.checked_sub(1) else {
        return Ok("no per-rank values".into());
    };
    // No more than these can fit.
    let positions = (0..last.min(WIDTH)).chain([last]);
    let mut labels = report.rank_labels(positions, session)?;
    let last_label = labels.pop().unwrap_or_default();
    let mut text = String::new();
    for label in labels {
        if text.len() > WIDTH {
            text += "..., ";
            break;
        }
        text += &format!("{label}, ");
    }
    Ok(text + &last_label)
}

fn share_text(share: f64) -> String {
    if share.is_nan() {
        String::new()
    } else {
        STYLE.percent(share)
    }
}

fn write_note(note: Option<String>, out: &mut Sink<'_>) -> Result<()> {
    note.map_or(Ok(()), |note| writeln!(out, "{note}"))
}

pub fn hottest_table(metric: &Metric, hottest: &[HotFunction]) -> TextTable {
    let largest = largest(hottest.iter().map(|hot| hot.value));
    let format = NumberFormat::new(&metric.unit, largest).styled(STYLE);
    let values = hottest
        .iter()
        .map(|hot| STYLE.bounded(format.value(hot.value), hot.bound));
    let shares = hottest.iter().map(|hot| share_text(hot.share));
    let names = hottest.iter().map(|hot| hot.place.short_name.clone());
    let mut table = TextTable::default();
    table.column(format.header(metric.title()), Align::Right, values);
    table.column("", Align::Right, shares);
    table.column("Function", Align::Left, names);
    table
}

fn write_hottest(metric: &Metric, functions: &Functions, out: &mut Sink<'_>) -> Result<()> {
    writeln!(out, "\nHottest functions, by exclusive cost")?;
    if !functions.hottest.is_empty() {
        hottest_table(metric, &functions.hottest).write(out)?;
    }
    write_note(overview_words::hottest_note(functions, STYLE), out)
}

/// `solve loses 2.00 s`
pub fn imbalance_headline(metric: &Metric, found: &Imbalance) -> String {
    let name = &found.place.short_name;
    let lost = found.statistics.get(Statistic::Lost);
    if lost.is_nan() {
        return name.clone();
    }
    let bound = found.statistics.bound(Statistic::Lost);
    let amount = STYLE.bounded(STYLE.quantity(lost, &metric.unit), bound);
    format!("{name} loses {amount}")
}

fn write_imbalances(metric: &Metric, functions: &Functions, out: &mut Sink<'_>) -> Result<()> {
    writeln!(out, "\nWorst imbalance")?;
    for found in functions.most_uneven() {
        let details = overview_words::describe_imbalance(found, &metric.unit, STYLE);
        writeln!(out, "{}", printable(&imbalance_headline(metric, found)))?;
        writeln!(out, "  {}", printable(&details))?;
    }
    write_note(overview_words::imbalance_note(functions, STYLE), out)
}

pub fn shares_table(metric: &Metric, shares: &[Share]) -> TextTable {
    let largest = largest(shares.iter().map(|share| share.value));
    let format = NumberFormat::new(&metric.unit, largest).styled(STYLE);
    let values = shares.iter().map(|share| format.value(share.value));
    let fractions = shares.iter().map(|share| share_text(share.share));
    let activities = shares.iter().map(|share| share.activity.title().to_owned());
    let places = shares.iter().map(|share| match &share.largest {
        Some(place) => place.short_name.clone(),
        None => String::new(),
    });
    let mut table = TextTable::default();
    table.column(format.header(metric.title()), Align::Right, values);
    table.column("", Align::Right, fractions);
    table.column("In", Align::Left, activities);
    table.column("Largest", Align::Left, places);
    table
}

fn write_times(times: &Times, out: &mut Sink<'_>) -> Result<()> {
    let metric = &times.metric;
    if let Some(obstacle) = times.shares.obstacle() {
        writeln!(out, "\nWhere it goes\n{}", obstacle.sentence())?;
    }
    if let Some(shares) = times.shares.made() {
        writeln!(out, "\nWhere it goes")?;
        shares_table(metric, shares).write(out)?;
    }
    if let Some(obstacle) = times.efficiency.obstacle() {
        writeln!(out, "\nEfficiency\n{}", obstacle.sentence())?;
    }
    if let Some(efficiency) = times.efficiency.made() {
        writeln!(out, "\nEfficiency")?;
        for row in overview_words::efficiencies(efficiency) {
            let indent = "  ".repeat(row.depth);
            writeln!(
                out,
                "{:>6}  {indent}{}",
                STYLE.percent(row.value),
                row.title
            )?;
        }
        writeln!(
            out,
            "{}",
            overview_words::describe_efficiency(efficiency, &metric.unit, STYLE)
        )?;
    }
    Ok(())
}

fn write_metric_totals(title: &str, totals: &[MetricTotal], out: &mut Sink<'_>) -> Result<()> {
    if totals.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n{title}")?;
    metric_totals_table(totals).write(out)
}

pub fn metric_totals_table(totals: &[MetricTotal]) -> TextTable {
    let longest = largest(totals.iter().map(|total| total.seconds));
    let format = NumberFormat::new("s", longest).styled(STYLE);
    let seconds = totals.iter().map(|total| format.value(total.seconds));
    let shares = totals.iter().map(|total| share_text(total.share));
    let kinds = totals.iter().map(|total| total.title.clone());
    let places = totals
        .iter()
        .map(|total| overview_words::describe_largest(total, STYLE));
    let mut table = TextTable::default();
    table.column(format.header("Time"), Align::Right, seconds);
    table.column("", Align::Right, shares);
    table.column("Kind", Align::Left, kinds);
    table.column("Largest", Align::Left, places);
    table
}

/// Each with the `$n` that names it in a formula.
fn write_metrics(report: &Report, out: &mut Sink<'_>) -> Result<()> {
    let totals = &report.contents.totals;
    if totals.is_empty() {
        return writeln!(out, "\nThe run has no metrics.");
    }
    let indented = |total: &Total| {
        let depth = std::iter::successors(total.metric.parent, |&parent| {
            totals[parent.index()].metric.parent
        })
        .take(12)
        .count();
        format!("{}{}", "  ".repeat(depth), total.metric.name)
    };
    let note = |total: &Total| match (&total.unavailable, &total.metric.title) {
        (Some(reason), _) => format!("unavailable: {reason}"),
        (None, title) if total.metric.over_launches == Some(OverLaunches::Mean) => title
            .as_ref()
            .map_or("Per launch".into(), |title| format!("{title}, per launch")),
        (None, title) => title.clone().unwrap_or_default(),
    };
    let is_empty = |total: &Total| matches!(total.metric.content, Content::Empty);
    let (empty, shown): (Vec<_>, Vec<_>) = totals
        .iter()
        .enumerate()
        .partition(|(_, total)| is_empty(total));
    let is_raw = |total: &Total| total.metric.over_launches == Some(OverLaunches::Sum);
    let (raw, shown): (Vec<_>, Vec<_>) = shown.into_iter().partition(|(_, total)| is_raw(total));
    writeln!(out, "\nMetrics")?;
    TextTable::default()
        .column(
            "",
            Align::Right,
            shown.iter().map(|(position, _)| format!("${position}")),
        )
        .column(
            "Name",
            Align::Left,
            shown.iter().map(|(_, total)| indented(total)),
        )
        .column(
            "Total",
            Align::Right,
            shown.iter().map(|(_, total)| {
                STYLE.bounded(STYLE.quantity(total.value, &total.metric.unit), total.bound)
            }),
        )
        .column("", Align::Left, shown.iter().map(|(_, total)| note(total)))
        .write(out)?;
    for (what, count) in [
        ("Zero everywhere", empty.len()),
        ("Summed over launches", raw.len()),
    ] {
        if count > 0 {
            writeln!(
                out,
                "{what}, and listed only in CSV and JSON: {}.",
                STYLE.counted(count, "metric")
            )?;
        }
    }
    Ok(())
}
