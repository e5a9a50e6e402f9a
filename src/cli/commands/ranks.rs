//! `rankscope ranks`

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use indexmap::IndexMap;
use serde::Serialize;

use crate::analysis::statistics::{Statistic, Statistics};
use crate::analysis::table::Cell;
use crate::bytes::sink::{Sink, printable};
use crate::cli::options::row::RowOptions;
use crate::cli::options::{Format, StudyOptions};
use crate::cli::output::json::write_document;
use crate::cli::output::markdown::Markdown;
use crate::cli::output::text::{cell_text, counting_note, restrictions, write_restrictions};
use crate::cli::output::text_table::{Align, TextTable};
use crate::cli::session::Session;
use crate::error::Result;
use crate::figure::number::{NumberFormat, Style, largest};
use crate::model::{Metric, RankId, unit};
use crate::protocol::Study;
use crate::protocol::blocks::Naming;
use crate::protocol::rank_values::{RankNames, RankNamesOf, RankValues, RankValuesOf};
use crate::protocol::summary::Summary;

/// Text lists more ranks than this only in part.
const MOST_IN_TEXT: usize = 256;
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

struct Report<'a> {
    session: &'a Session,
    study: &'a Study,
    summary: &'a Summary,
    metrics: Vec<&'a Metric>,
    row: &'a RankValues,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    // Nothing here is a sum over ranks.
    let study = Study {
        per_process: false,
        ..arguments.study.study([&arguments.path])?
    };
    let summary = session.open(&study)?;
    let chosen = arguments
        .study
        .chosen_metrics(&summary, Format::Text)
        .map_err(|error| error.about(&arguments.path))?;
    let metrics: Vec<&Metric> = chosen.iter().map(|shared| &shared.metric).collect();
    let row = session.ask(RankValuesOf {
        study: study.clone(),
        row: arguments.row.target(),
        scope: arguments.row.scope(),
        metrics: metrics.iter().map(|metric| metric.name.clone()).collect(),
    })?;
    let report = Report {
        session,
        study: &study,
        summary: &summary,
        metrics,
        row: &row,
    };
    session.print(|out| match arguments.format {
        Format::Text => report.write_text(out),
        Format::Csv => report.write_csv(out),
        Format::Json => report.write_json(out),
        Format::Markdown => report.write_markdown(out),
    })
}

#[derive(Serialize)]
struct Document<'a> {
    metric: &'a str,
    unit: &'a str,
    scope: &'static str,
    ranks: Vec<&'a str>,
    values: Vec<f64>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    other_metrics: IndexMap<&'a str, Vec<f64>>,
}

impl Report<'_> {
    fn names(&self, ranks: &[RankId], naming: Naming) -> Result<Arc<RankNames>> {
        self.session.ask(RankNamesOf {
            study: self.study.clone(),
            ranks: ranks.to_vec(),
            naming,
        })
    }

    /// Of the metric at this position.
    fn values(&self, metric: usize, ranks: &[RankId]) -> Vec<f64> {
        let series = &self.row.values[metric];
        ranks.iter().map(|rank| series[rank.index()]).collect()
    }

    fn write_json(&self, out: &mut Sink<'_>) -> Result<()> {
        let ranks = &self.row.holders;
        let names = self.names(ranks, Naming::Stored)?;
        let mut other_metrics = IndexMap::new();
        for (position, metric) in self.metrics.iter().enumerate().skip(1) {
            other_metrics.insert(&*metric.name, self.values(position, ranks));
        }
        let document = Document {
            metric: &self.metrics[0].name,
            unit: &self.metrics[0].unit,
            scope: self.row.scope.name(),
            ranks: names.labels.iter().collect(),
            values: self.values(0, ranks),
            other_metrics,
        };
        write_document(out, &document)
    }

    fn write_csv(&self, out: &mut Sink<'_>) -> Result<()> {
        let names = self.names(&self.row.holders, Naming::Stored)?;
        let mut header = vec!["position", "rank", "process", "thread", "node"];
        header.extend(self.metrics.iter().map(|metric| &*metric.name));
        let mut csv = out.csv(b',');
        csv.header(header)?;
        for (index, rank) in self.row.holders.iter().enumerate() {
            csv.integer(Some(rank.0))?;
            csv.text(names.labels.get(index))?;
            csv.integer(Some(names.processes[index]))?;
            csv.integer(Some(names.threads[index]))?;
            csv.text(names.nodes.get(index))?;
            for series in &self.row.values {
                csv.number(series[rank.index()])?;
            }
            csv.end_record()?;
        }
        csv.finish()
    }

    fn write_text(&self, out: &mut Sink<'_>) -> Result<()> {
        writeln!(out, "{}", printable(&self.title()))?;
        write_restrictions(self.study, self.summary, out)?;
        let mut listed = self.row.counted.clone();
        if listed.len() > MOST_IN_TEXT {
            listed = self.slowest();
            writeln!(out, "{}", slowest_note())?;
        }
        let peak = self.peak(0);
        let bar = |value: f64| {
            let share = (value.max(0.0) / peak).clamp(0.0, 1.0);
            "▇".repeat((BAR_WIDTH * share).round() as usize)
        };
        let mut table = self.table(&listed)?;
        table.column(
            "",
            Align::Left,
            self.values(0, &listed).into_iter().map(bar),
        );
        writeln!(out)?;
        table.write(out)?;
        if let Some(spread) = self.spread()? {
            writeln!(out, "\n{}\n{}", printable(&spread), self.counting_note())?;
        }
        Ok(())
    }

    fn write_markdown(&self, out: &mut Sink<'_>) -> Result<()> {
        let spread = self
            .spread()?
            .unwrap_or("no rank's value is known".to_owned());
        let mut notes = restrictions(self.study, self.summary);
        let mut listed = self.row.counted.clone();
        if listed.len() > SLOWEST_LISTED {
            listed = self.slowest();
            notes.push(slowest_note());
        }
        notes.push(self.counting_note());
        let mut markdown = Markdown::new(out);
        markdown.verdict(&format!("{}: {spread}.", self.title()))?;
        markdown.table(&self.table(&listed)?)?;
        markdown.bullets(notes)
    }

    fn title(&self) -> String {
        format!("{}, {}", self.row.short_name, self.row.scope.name())
    }

    fn counting_note(&self) -> String {
        counting_note(&self.summary.runs[0], self.row.counted.len())
    }

    fn slowest(&self) -> Vec<RankId> {
        let values = &self.row.values[0];
        let mut ranks = self.row.counted.clone();
        ranks.retain(|rank| !values[rank.index()].is_nan());
        ranks.sort_by(|a, b| values[b.index()].total_cmp(&values[a.index()]));
        ranks.truncate(SLOWEST_LISTED);
        ranks
    }

    fn peak(&self, metric: usize) -> f64 {
        largest(self.values(metric, &self.row.counted))
    }

    fn number_format(&self, metric: usize) -> NumberFormat {
        NumberFormat::new(&self.metrics[metric].unit, self.peak(metric)).styled(Style::Plain)
    }

    fn table(&self, listed: &[RankId]) -> Result<TextTable> {
        let names = self.names(listed, Naming::Short)?;
        let mut table = TextTable::default();
        table.column(
            &names.axis,
            Align::Right,
            names.labels.iter().map(str::to_owned),
        );
        if names.node_count > 1 {
            table.column("Node", Align::Left, names.nodes.iter().map(str::to_owned));
        }
        for (position, metric) in self.metrics.iter().enumerate() {
            let format = self.number_format(position);
            let text = |value: f64| match Cell::of(value) {
                Cell::Number(0.0) => "0".to_owned(),
                cell => cell_text(&cell, |value| format.value(value)),
            };
            let heading = format.header(unit::split_suffix(&metric.name).0);
            table.column(
                heading,
                Align::Right,
                self.values(position, listed).into_iter().map(text),
            );
        }
        Ok(table)
    }

    /// The first metric's statistics in words. `None` where no value is known.
    fn spread(&self) -> Result<Option<String>> {
        let statistics = Statistics::of(&self.row.values[0], &self.row.counted);
        let Some(slowest) = statistics.slowest else {
            return Ok(None);
        };
        let slowest = self.names(&[slowest], Naming::Short)?;
        let format = self.number_format(0).fractional();
        let amount = |which| format.with_unit(statistics.get(which));
        Ok(Some(format!(
            "min {}, mean {}, max {} on {}; max/mean {}, lost {}",
            amount(Statistic::Min),
            amount(Statistic::Mean),
            amount(Statistic::Max),
            slowest.labels.get(0),
            Style::Plain.ratio(statistics.get(Statistic::Imbalance)),
            amount(Statistic::Lost)
        )))
    }
}

fn slowest_note() -> String {
    format!("The {SLOWEST_LISTED} largest values; --format csv gives all")
}
