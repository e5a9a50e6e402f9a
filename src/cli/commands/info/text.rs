//! The report for people.

use super::report::{Report, Total};
use crate::analysis::overview::{Functions, MetricTotal};
use crate::analysis::statistics::Statistic;
use crate::bytes::sink::{Sink, printable};
use crate::cli::output::text::write_restrictions;
use crate::cli::output::text_table::{Align, TextTable};
use crate::error::Result;
use crate::figure::number::{NumberFormat, Style, largest};
use crate::model::{Content, Metric, OverLaunches, RankId, RankTable};
use crate::protocol::overview::Times;
use crate::protocol::overview_words;

const STYLE: Style = Style::Plain;

pub fn write(report: &Report<'_>, out: &mut Sink<'_>) -> Result<()> {
    write_run(report, out)?;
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

fn write_run(report: &Report<'_>, out: &mut Sink<'_>) -> Result<()> {
    let run = report.run;
    let experiment = &run.experiment;
    let origin = &experiment.origin;
    let title = if origin.title.is_empty() {
        &run.label
    } else {
        &origin.title
    };
    writeln!(
        out,
        "{} ({}, {})",
        printable(title),
        origin.tool,
        origin.format
    )?;
    let mut shape = vec![STYLE.counted(experiment.tree.count(), "context")];
    shape.extend(
        report
            .times
            .iter()
            .flat_map(|times| overview_words::describe_shape(times.shape, STYLE)),
    );
    shape.extend(overview_words::describe_trace(&run.whole, STYLE));
    writeln!(out, "{}", shape.join(", "))?;
    writeln!(out, "Ranks: {}", printable(&list_ranks(&experiment.ranks)))?;
    for (label, text) in &overview_words::facts(&origin.into(), STYLE) {
        writeln!(out, "{}: {}", printable(label), printable(text))?;
    }
    write_restrictions(report.study, std::slice::from_ref(run), out)?;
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
fn list_ranks(ranks: &RankTable) -> String {
    const WIDTH: usize = 72;
    let mut text = String::new();
    for rank in ranks.ids() {
        let is_last = rank.index() + 1 == ranks.len();
        if text.len() > WIDTH && !is_last {
            return format!("{text}..., {}", ranks.label(RankId::new(ranks.len() - 1)));
        }
        text += &ranks.label(rank);
        text += if is_last { "" } else { ", " };
    }
    if ranks.is_empty() {
        "no per-rank values".into()
    } else {
        text
    }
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

fn write_hottest(metric: &Metric, functions: &Functions, out: &mut Sink<'_>) -> Result<()> {
    writeln!(out, "\nHottest functions, by exclusive cost")?;
    let hottest = &functions.hottest;
    if !hottest.is_empty() {
        let format = NumberFormat::new(&metric.unit, largest(hottest.iter().map(|hot| hot.value)))
            .styled(STYLE);
        TextTable::default()
            .column(
                format.header(metric.title()),
                Align::Right,
                hottest
                    .iter()
                    .map(|hot| STYLE.bounded(format.value(hot.value), hot.bound)),
            )
            .column(
                "",
                Align::Right,
                hottest.iter().map(|hot| share_text(hot.share)),
            )
            .column(
                "Function",
                Align::Left,
                hottest.iter().map(|hot| hot.place.short_name.clone()),
            )
            .write(out)?;
    }
    write_note(overview_words::hottest_note(functions, STYLE), out)
}

fn write_imbalances(metric: &Metric, functions: &Functions, out: &mut Sink<'_>) -> Result<()> {
    writeln!(out, "\nWorst imbalance")?;
    for found in functions.most_uneven() {
        let name = &found.place.short_name;
        let lost = found.statistics.get(Statistic::Lost);
        let loses = if lost.is_nan() {
            String::new()
        } else {
            format!(
                " loses {}",
                STYLE.bounded(
                    STYLE.quantity(lost, &metric.unit),
                    found.statistics.bound(Statistic::Lost)
                )
            )
        };
        writeln!(
            out,
            "{}{loses}\n  {}",
            printable(name),
            printable(&overview_words::describe_imbalance(
                found,
                &metric.unit,
                STYLE
            ))
        )?;
    }
    write_note(overview_words::imbalance_note(functions, STYLE), out)
}

fn write_times(times: &Times, out: &mut Sink<'_>) -> Result<()> {
    let metric = &times.metric;
    if let Some(obstacle) = times.shares.obstacle() {
        writeln!(out, "\nWhere it goes\n{}", obstacle.sentence())?;
    }
    if let Some(shares) = times.shares.made() {
        writeln!(out, "\nWhere it goes")?;
        let format = NumberFormat::new(
            &metric.unit,
            largest(shares.iter().map(|share| share.value)),
        )
        .styled(STYLE);
        let largest = shares.iter().map(|share| {
            share
                .largest
                .as_ref()
                .map_or(String::new(), |place| place.short_name.clone())
        });
        TextTable::default()
            .column(
                format.header(metric.title()),
                Align::Right,
                shares.iter().map(|share| format.value(share.value)),
            )
            .column(
                "",
                Align::Right,
                shares.iter().map(|share| share_text(share.share)),
            )
            .column(
                "In",
                Align::Left,
                shares.iter().map(|share| share.activity.title().to_owned()),
            )
            .column("Largest", Align::Left, largest)
            .write(out)?;
    }
    if let Some(obstacle) = times.efficiency.obstacle() {
        writeln!(out, "\nEfficiency\n{}", obstacle.sentence())?;
    }
    if let Some(efficiency) = times.efficiency.made() {
        writeln!(out, "\nEfficiency")?;
        for (title, _, value) in overview_words::efficiencies(efficiency) {
            writeln!(out, "{:>6}  {title}", STYLE.percent(value))?;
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
    let format =
        NumberFormat::new("s", largest(totals.iter().map(|total| total.seconds))).styled(STYLE);
    TextTable::default()
        .column(
            format.header("Time"),
            Align::Right,
            totals.iter().map(|total| format.value(total.seconds)),
        )
        .column(
            "",
            Align::Right,
            totals.iter().map(|total| share_text(total.share)),
        )
        .column(
            "Kind",
            Align::Left,
            totals.iter().map(|total| total.title.clone()),
        )
        .column(
            "Largest",
            Align::Left,
            totals
                .iter()
                .map(|total| overview_words::describe_largest(total, STYLE)),
        )
        .write(out)
}

/// Each with the `$n` that names it in a formula.
fn write_metrics(report: &Report<'_>, out: &mut Sink<'_>) -> Result<()> {
    let experiment = &report.run.experiment;
    if report.totals.is_empty() {
        return writeln!(out, "\nThe run has no metrics.");
    }
    let indented = |total: &Total<'_>| {
        let depth = std::iter::successors(total.metric.parent, |&parent| {
            experiment.metric(parent).parent
        })
        .take(12)
        .count();
        format!("{}{}", "  ".repeat(depth), total.metric.name)
    };
    let note = |total: &Total<'_>| match (&total.unavailable, &total.metric.title) {
        (Some(reason), _) => format!("unavailable: {reason}"),
        (None, title) if total.metric.over_launches == Some(OverLaunches::Mean) => title
            .as_ref()
            .map_or("Per launch".into(), |title| format!("{title}, per launch")),
        (None, title) => title.clone().unwrap_or_default(),
    };
    let is_empty = |total: &Total<'_>| matches!(total.metric.content, Content::Empty);
    let (empty, shown): (Vec<_>, Vec<_>) = report
        .totals
        .iter()
        .enumerate()
        .partition(|(_, total)| is_empty(total));
    let is_raw = |total: &Total<'_>| total.metric.over_launches == Some(OverLaunches::Sum);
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
