//! `rankscope ranks`

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use serde_json::{Map, Value, json};

use crate::analysis::metrics::SharedMetric;
use crate::analysis::run::Run;
use crate::analysis::statistics::{Statistic, Statistics};
use crate::analysis::table::{Cell, RowId};
use crate::bytes::sink::{Sink, printable};
use crate::cli::options::row::RowOptions;
use crate::cli::options::{Format, StudyOptions};
use crate::cli::output::text::{cell_text, counting_note, write_restrictions};
use crate::cli::output::text_table::{Align, TextTable};
use crate::cli::session::Session;
use crate::engine::study::ResolvedStudy;
use crate::engine::study::TableOf;
use crate::error::{Error, Result};
use crate::figure::number::{NumberFormat, Style, largest};
use crate::model::{MetricId, RankId, Scope, unit};
use crate::protocol::Study;
use crate::protocol::rows::{FindRow, Label};

/// Text lists more ranks than this only in part.
const MOST_LISTED: usize = 256;
const SLOWEST_LISTED: usize = 20;
const BAR_WIDTH: f64 = 40.0;

/// Print one row's value on every rank
#[derive(Args)]
pub struct Arguments {
    /// The experiment's folder or one of its main files
    path: PathBuf,

    /// How to print it
    #[arg(long, default_value = "text")]
    format: Format,

    #[command(flatten)]
    row: RowOptions,

    #[command(flatten)]
    study: StudyOptions,
}

struct Series<'a> {
    shared: &'a SharedMetric,
    /// For every rank, chosen or not.
    values: Vec<f64>,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    // Nothing here is a sum over ranks.
    let study = Study {
        per_process: false,
        ..arguments.study.study([&arguments.path])?
    };
    let progress = &session.progress;
    let summary = session.open(&study)?;
    let runs = session.get(&ResolvedStudy(study.clone()))?;
    let metrics = arguments
        .study
        .chosen_metrics(&summary, Format::Text)
        .map_err(|error| error.about(&arguments.path))?;
    let (view, key) = *session.get(&FindRow(study.clone(), arguments.row.target()))?;
    let table = session.get(&TableOf(study.clone(), view))?;
    let run = &table.runs()[0];
    let row = table.locate(key)?.unwrap_or(RowId::ROOT);
    let scope = arguments.row.scope();
    let scope = if row == RowId::ROOT {
        Scope::Inclusive
    } else {
        scope
    };
    let has_series = |shared: &SharedMetric| {
        shared.metric.has_values() && shared.runs[0].is_some_and(|own| run.has_series(own.id))
    };
    let mut series = Vec::new();
    for shared in metrics {
        let values = table
            .series(row, 0, &shared.metric.name, scope, progress)?
            .ok_or_else(|| {
                Error::in_file(
                    &arguments.path,
                    format!("{} has no per-rank values", shared.metric.name),
                )
                .advise(
                    match runs.metrics.0.iter().find(|other| has_series(other)) {
                        Some(other) => format!(
                            "Try --metric {}, or `rankscope tree --stats`.",
                            other.metric.name
                        ),
                        None => {
                            "`rankscope tree --stats` shows what is known of the spread over ranks."
                                .to_owned()
                        }
                    },
                )
            })?;
        series.push(Series { shared, values });
    }
    let first_metric = series[0].shared.runs[0].map_or(MetricId::MAIN, |own| own.id);
    let mut holders = BTreeSet::new();
    for own in series.iter().filter_map(|series| series.shared.runs[0]) {
        holders.extend(run.ranks_that_hold(own.id, progress)?);
    }
    let ranks = Vec::from_iter(holders);
    session.print(|out| match arguments.format {
        Format::Text => {
            writeln!(
                out,
                "{}, {}",
                printable(&Label::of(&table, row).short_name),
                scope.name()
            )?;
            write_restrictions(&study, table.runs(), out)?;
            let peers = table.peers(&[row], 0, &series[0].shared.metric.name, scope, progress)?;
            let counted = run
                .rank_classes(first_metric, progress)?
                .ranks(peers.unwrap_or_default());
            write_text(run, &series, &counted, out)
        }
        Format::Csv => write_csv(run, &ranks, &series, out),
        Format::Json => write_json(run, &ranks, &series, scope, out),
    })
}

fn write_json(
    run: &Run,
    ranks: &[RankId],
    series: &[Series<'_>],
    scope: Scope,
    out: &mut Sink<'_>,
) -> Result<()> {
    let values = |series: &Series<'_>| {
        ranks
            .iter()
            .map(|rank| series.values[rank.index()])
            .collect::<Value>()
    };
    let labels: Value = ranks
        .iter()
        .map(|&rank| run.experiment.ranks.label(rank))
        .collect();
    let metric = &series[0].shared.metric;
    let mut document = json!({"metric": metric.name, "unit": metric.unit, "scope": scope.name()});
    document["ranks"] = labels;
    document["values"] = values(&series[0]);
    if series.len() > 1 {
        let others = series[1..]
            .iter()
            .map(|series| (series.shared.metric.name.clone(), values(series)));
        document["other_metrics"] = others.collect::<Map<_, _>>().into();
    }
    out.json(&document)?;
    out.put("\n")
}

fn write_csv(run: &Run, ranks: &[RankId], series: &[Series<'_>], out: &mut Sink<'_>) -> Result<()> {
    let table = &run.experiment.ranks;
    let mut csv = out.csv(b',');
    let metrics = series.iter().map(|series| &*series.shared.metric.name);
    csv.header(
        ["position", "rank", "process", "thread", "node"]
            .into_iter()
            .chain(metrics),
    )?;
    for &rank in ranks {
        let place = table.coordinates(rank);
        csv.integer(Some(rank.0))?;
        csv.text(&table.label(rank))?;
        [place.process, place.thread]
            .into_iter()
            .try_for_each(|number| csv.integer(Some(number)))?;
        csv.text(table.node_name(rank).unwrap_or_default())?;
        series
            .iter()
            .try_for_each(|series| csv.number(series.values[rank.index()]))?;
        csv.end_record()?;
    }
    csv.finish()
}

fn write_text(
    run: &Run,
    series: &[Series<'_>],
    counted: &[RankId],
    out: &mut Sink<'_>,
) -> Result<()> {
    let table = &run.experiment.ranks;
    let first = &series[0];
    let mut listed = counted.to_vec();
    if listed.len() > MOST_LISTED {
        listed.retain(|rank| !first.values[rank.index()].is_nan());
        listed.sort_by(|a, b| first.values[b.index()].total_cmp(&first.values[a.index()]));
        listed.truncate(SLOWEST_LISTED);
        writeln!(
            out,
            "The {SLOWEST_LISTED} largest values; --format csv gives all"
        )?;
    }
    let peak =
        |series: &Series<'_>| largest(counted.iter().map(|rank| series.values[rank.index()]));
    let format = |series: &Series<'_>| {
        NumberFormat::new(&series.shared.metric.unit, peak(series)).styled(Style::Plain)
    };

    let mut text = TextTable::default();
    text.column(
        table.axis().title(),
        Align::Right,
        listed.iter().map(|&rank| table.short_label(rank)),
    );
    if table.node_names().len() > 1 {
        text.column(
            "Node",
            Align::Left,
            listed
                .iter()
                .map(|&rank| table.node_name(rank).unwrap_or_default().to_owned()),
        );
    }
    for series in series {
        let format = format(series);
        let cell = |rank: &RankId| match Cell::of(series.values[rank.index()]) {
            Cell::Number(0.0) => "0".to_owned(),
            cell => cell_text(&cell, |value| format.value(value)),
        };
        text.column(
            format.header(unit::split_suffix(&series.shared.metric.name).0),
            Align::Right,
            listed.iter().map(cell),
        );
    }
    let peak = peak(first);
    let bar = |value: f64| {
        "▇".repeat((BAR_WIDTH * (value.max(0.0) / peak).clamp(0.0, 1.0)).round() as usize)
    };
    text.column(
        "",
        Align::Left,
        listed.iter().map(|rank| bar(first.values[rank.index()])),
    );
    writeln!(out)?;
    text.write(out)?;

    let statistics = Statistics::of(&first.values, counted);
    let format = format(first).fractional();
    let Some(slowest) = statistics.slowest else {
        return Ok(());
    };
    let [min, mean, max, lost] = [
        Statistic::Min,
        Statistic::Mean,
        Statistic::Max,
        Statistic::Lost,
    ]
    .map(|which| format.with_unit(statistics.get(which)));
    let slowest = table.short_label(slowest);
    let imbalance = Style::Plain.ratio(statistics.get(Statistic::Imbalance));
    writeln!(
        out,
        "\nmin {min}, mean {mean}, max {max} on {slowest}; max/mean {imbalance}, lost {lost}"
    )?;
    writeln!(out, "{}", counting_note(run, counted.len()))
}
