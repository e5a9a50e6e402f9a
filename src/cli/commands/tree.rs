//! `rankscope tree`

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::analysis::metrics::SharedMetric;
use crate::analysis::statistics::Statistic;
use crate::analysis::table::outline::Sort;
use crate::analysis::table::{Cell, Column, Quantity};
use crate::bytes::sink::Sink;
use crate::cli::options::view::{ChosenRows, Shares, ViewOptions};
use crate::cli::options::{Format, StudyOptions};
use crate::cli::output::json::{Identity, Notes, Scopes, StreamedDocument};
use crate::cli::output::markdown::Markdown;
use crate::cli::output::rows::{TextRows, write_csv};
use crate::cli::output::text::{
    cell_text, cell_texts, counting_note, number_format, restrictions, write_lines,
    write_restrictions,
};
use crate::cli::output::text_table::{Align, TextTable};
use crate::cli::session::Session;
use crate::error::Result;
use crate::figure::number::Style;
use crate::model::{Metric, Scope, unit};
use crate::protocol::Study;
use crate::protocol::rank_values::PeerCountsOf;
use crate::protocol::summary::Summary;

const STATISTICS: [Statistic; 6] = [
    Statistic::Min,
    Statistic::Mean,
    Statistic::Max,
    Statistic::Deviation,
    Statistic::Lost,
    Statistic::Imbalance,
];

/// Print a view of one run as a table
#[derive(Args)]
pub struct Arguments {
    /// The experiment's folder or one of its main files
    path: PathBuf,

    /// How to print it
    #[arg(long, default_value = "text")]
    format: Format,

    /// Add statistics of the inclusive value over ranks
    #[arg(long)]
    stats: bool,

    /// What of the first metric sorts
    #[arg(long, default_value = "inclusive", value_name = "BY")]
    sort: Order,

    #[command(flatten)]
    view: ViewOptions,

    #[command(flatten)]
    study: StudyOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Order {
    Inclusive,
    Exclusive,
    /// The maximum minus the mean over ranks
    Lost,
    Name,
}

impl Arguments {
    fn has_statistics(&self) -> bool {
        self.stats || self.sort == Order::Lost
    }

    fn choose_rows(&self, study: &Study, first: &Metric, session: &Session) -> Result<ChosenRows> {
        let scope = match self.sort {
            Order::Exclusive => Scope::Exclusive,
            _ => Scope::Inclusive,
        };
        let values = Column::new(&first.name, scope, Quantity::Value(0));
        let sort = match self.sort {
            Order::Inclusive | Order::Exclusive => Sort::by(values.clone()),
            Order::Lost => Sort::by(statistic_column(&first.name, Statistic::Lost)),
            Order::Name => Sort::default(),
        };
        let whole = self.view.whole(session, study, first, 0)?;
        let shares = whole.map(|whole| Shares {
            column: values,
            whole,
        });
        self.view.choose(study, sort, shares, self.format)
    }
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    let study = arguments.study.study([&arguments.path])?;
    // Wrong options are reported before a long read.
    arguments.view.kind()?;
    let summary = session.open(&study)?;
    let metrics = arguments
        .study
        .chosen_metrics(&summary, arguments.format)
        .map_err(|error| error.about(&arguments.path))?;
    let chosen = arguments.choose_rows(&study, &metrics[0].metric, session)?;
    let names: Vec<&str> = metrics.iter().map(|shared| &*shared.metric.name).collect();
    let with_statistics = match (arguments.has_statistics(), arguments.format.is_for_people()) {
        (false, _) => &[],
        (true, true) => &names[..1],
        (true, false) => &names[..],
    };
    let columns = columns(&names, with_statistics);

    match arguments.format {
        Format::Csv => session.print(|out| write_csv(session, &chosen, columns, out)),
        Format::Json => {
            session.print(|out| write_json(session, chosen, columns, &names, with_statistics, out))
        }
        Format::Text | Format::Markdown => {
            let rows = TextRows::ask(session, &chosen, columns)?;
            let mut report = Report::new(rows, &metrics, arguments.has_statistics());
            if arguments.has_statistics() {
                let note = statistics_note(session, &study, &summary, names[0])?;
                report.notes.insert(0, note);
            }
            session.print(|out| match arguments.format {
                Format::Markdown => report.write_markdown(&study, &summary, out),
                _ => report.write_text(&study, &summary, out),
            })
        }
    }
}

fn value_column(metric: &str, scope: Scope) -> Column {
    Column::new(metric, scope, Quantity::Value(0))
}

fn statistic_column(metric: &str, statistic: Statistic) -> Column {
    Column::new(metric, Scope::Inclusive, Quantity::Statistic(0, statistic))
}

fn slowest_column(metric: &str) -> Column {
    Column::new(metric, Scope::Inclusive, Quantity::Slowest(0))
}

/// Every metric's inclusive column, every metric's exclusive one, and then the statistics metric by metric.
fn columns(metrics: &[&str], with_statistics: &[&str]) -> Vec<Column> {
    let mut columns = Vec::new();
    for scope in Scope::BOTH {
        columns.extend(metrics.iter().map(|metric| value_column(metric, scope)));
    }
    for metric in with_statistics {
        columns.extend(STATISTICS.map(|statistic| statistic_column(metric, statistic)));
        columns.push(slowest_column(metric));
    }
    columns
}

#[derive(Serialize)]
struct Row<'a> {
    id: Option<u32>,
    #[serde(flatten)]
    identity: Identity<'a>,
    #[serde(flatten)]
    values: Scopes<'a>,
    #[serde(skip_serializing_if = "StatisticsByMetric::is_empty")]
    stats: StatisticsByMetric<'a>,
    #[serde(skip_serializing_if = "Notes::is_empty")]
    notes: Notes<'a>,
}

struct StatisticsByMetric<'a> {
    metrics: &'a [&'a str],
    cells: &'a [Cell],
}

impl StatisticsByMetric<'_> {
    fn is_empty(&self) -> bool {
        self.metrics.is_empty()
    }
}

impl Serialize for StatisticsByMetric<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let of_metrics = self.cells.chunks(STATISTICS.len() + 1).map(RowStatistics);
        serializer.collect_map(self.metrics.iter().zip(of_metrics))
    }
}

/// A cell for each statistic, and then the slowest rank.
struct RowStatistics<'a>(&'a [Cell]);

impl Serialize for RowStatistics<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (statistic, cell) in STATISTICS.iter().zip(self.0) {
            map.serialize_entry(statistic.name(), &cell.number())?;
        }
        let slowest = match self.0.last() {
            Some(Cell::Rank(label)) => Some(label),
            _ => None,
        };
        map.serialize_entry("slowest", &slowest)?;
        map.end()
    }
}

fn write_json(
    session: &Session,
    chosen: ChosenRows,
    columns: Vec<Column>,
    metrics: &[&str],
    with_statistics: &[&str],
    out: &mut Sink<'_>,
) -> Result<()> {
    let mut document = StreamedDocument::begin(out)?;
    document.rows(session, chosen.rows, columns, |row, list| {
        list.item(&Row {
            id: row.sides[0].and_then(|side| side.id),
            identity: row.identity,
            values: Scopes::new(metrics, row.cells),
            stats: StatisticsByMetric {
                metrics: with_statistics,
                cells: &row.cells[2 * metrics.len()..],
            },
            notes: row.notes,
        })
    })?;
    document.end()
}

/// For people.
struct Report {
    /// `time is 12.0 s`
    total: String,
    table: TextTable,
    notes: Vec<String>,
}

impl Report {
    fn new(rows: TextRows, metrics: &[&SharedMetric], has_statistics: bool) -> Self {
        let first = &metrics[0].metric;
        let mut table = TextTable::default();
        for shared in metrics {
            add_values(&mut table, &rows, &shared.metric);
        }
        if has_statistics {
            add_statistics(&mut table, &rows, first);
        }
        let in_unit = |value| Style::Plain.quantity(value, &first.unit);
        let total = match &rows.cells(&value_column(&first.name, Scope::Inclusive))[0] {
            Cell::Number(value) => in_unit(*value),
            cell => cell_text(cell, in_unit),
        };
        let notes = rows.omission.iter().map(ToString::to_string).collect();
        rows.add_names(&mut table);
        Self {
            total: format!("{} is {total}", unit::split_suffix(&first.name).0),
            table,
            notes,
        }
    }

    fn write_text(&self, study: &Study, summary: &Summary, out: &mut Sink<'_>) -> Result<()> {
        write_restrictions(study, summary, out)?;
        self.table.write(out)?;
        if !self.notes.is_empty() {
            writeln!(out)?;
        }
        write_lines(&self.notes, out)
    }

    fn write_markdown(&self, study: &Study, summary: &Summary, out: &mut Sink<'_>) -> Result<()> {
        let mut markdown = Markdown::new(out);
        markdown.verdict(&format!(
            "In {}, the total of {}.",
            summary.runs[0].label, self.total
        ))?;
        markdown.bullets(restrictions(study, summary))?;
        markdown.table(&self.table)?;
        markdown.bullets(&self.notes)
    }
}

fn add_values(table: &mut TextTable, rows: &TextRows, metric: &Metric) {
    let inclusive = rows.cells(&value_column(&metric.name, Scope::Inclusive));
    let exclusive = rows.cells(&value_column(&metric.name, Scope::Exclusive));
    let format = number_format(&metric.unit, inclusive.iter().chain(exclusive));
    // The first row is the whole program.
    let total = inclusive[0].number().unwrap_or(0.0);
    let share = |cell: &Cell| match cell.number() {
        Some(value) if value != 0.0 => Style::Plain.percent(value / total),
        _ => String::new(),
    };
    let mut add = |heading: &str, cells: &[Cell]| {
        let texts = cell_texts(cells, |value| format.value(value));
        table.column(heading, Align::Right, texts);
        if metric.is_additive() && total > 0.0 {
            table.column("", Align::Right, cells.iter().map(share));
        }
    };
    add(
        &format.header(unit::split_suffix(&metric.name).0),
        inclusive,
    );
    if exclusive[1..].iter().any(|cell| *cell != Cell::Unknown) {
        add("exclusive", exclusive);
    }
}

fn add_statistics(table: &mut TextTable, rows: &TextRows, metric: &Metric) {
    let maxima = rows.cells(&statistic_column(&metric.name, Statistic::Max));
    let format = number_format(&metric.unit, maxima).fractional();
    for statistic in STATISTICS {
        let heading = match statistic {
            Statistic::Imbalance => "max/mean".to_owned(),
            Statistic::Min => format.header(statistic.name()),
            _ => statistic.name().to_owned(),
        };
        let number = |value| match statistic {
            Statistic::Imbalance => Style::Plain.ratio(value),
            _ => format.value(value),
        };
        // Beside a row's other statistics, a blank would look like a gap.
        let text = |(cell, max): (&Cell, &Cell)| match cell {
            Cell::Number(0.0) if max != cell => "0".to_owned(),
            _ => cell_text(cell, number),
        };
        let cells = rows.cells(&statistic_column(&metric.name, statistic));
        table.column(heading, Align::Right, cells.iter().zip(maxima).map(text));
    }
    let slowest = rows.cells(&slowest_column(&metric.name));
    table.column(
        "slowest",
        Align::Right,
        cell_texts(slowest, |_| String::new()),
    );
}

/// Says which ranks count.
fn statistics_note(
    session: &Session,
    study: &Study,
    summary: &Summary,
    metric: &str,
) -> Result<String> {
    let counts = session.ask(PeerCountsOf {
        study: study.clone(),
        metric: metric.to_owned(),
    })?;
    let Some(counts) = *counts else {
        return Ok(format!(
            "{metric} has no per-rank values; any statistics are the profiler's own."
        ));
    };
    let mut note = counting_note(&summary.runs[0], counts.usual);
    if let Some(masters) = counts.masters {
        let masters = Style::Plain.counted(masters, "master thread");
        note += &format!(" A row that no worker thread enters is taken over {masters}.");
    }
    if let Some(streams) = counts.streams {
        let streams = Style::Plain.counted(streams, "stream");
        note += &format!(" A row that ran on the GPU alone is taken over {streams}.");
    }
    Ok(note)
}
