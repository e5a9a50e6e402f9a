//! `rankscope tree`

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::analysis::metrics::SharedMetric;
use crate::analysis::run::PeerSet;
use crate::analysis::statistics::Statistic;
use crate::analysis::table::outline::Sort;
use crate::analysis::table::{Cell, Column, Quantity, RowId, Table};
use crate::bytes::sink::{Sink, printable};
use crate::cli::options::view::{Printed, Shares, ViewOptions};
use crate::cli::options::{Format, StudyOptions};
use crate::cli::output::json::{write_json_identity, write_json_rows, write_json_values};
use crate::cli::output::text::{
    cell_text, counting_note, indented_name, number_format, write_restrictions,
};
use crate::cli::output::text_table::{Align, TextTable};
use crate::cli::session::Session;
use crate::engine::export::table::write_csv;
use crate::engine::study::ResolvedStudy;
use crate::engine::study::TableOf;
use crate::error::Result;
use crate::figure::number::Style;
use crate::model::{Scope, unit};
use crate::progress::Progress;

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

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    let study = arguments.study.study([&arguments.path])?;
    let progress = &session.progress;
    let view = arguments.view.kind()?;
    let summary = session.open(&study)?;
    let runs = session.get(&ResolvedStudy(study.clone()))?;
    let metrics = arguments
        .study
        .chosen_metrics(&summary, arguments.format)
        .map_err(|error| error.about(&arguments.path))?;
    let table = session.get(&TableOf(study.clone(), view))?;

    let first = &metrics[0].metric;
    let sorted = match arguments.sort {
        Order::Inclusive => Some((Scope::Inclusive, Quantity::Value(0))),
        Order::Exclusive => Some((Scope::Exclusive, Quantity::Value(0))),
        Order::Lost => Some((Scope::Inclusive, Quantity::Statistic(0, Statistic::Lost))),
        Order::Name => None,
    };
    let sort = Sort {
        column: sorted.map(|(scope, quantity)| Column::new(&first.name, scope, quantity)),
        reversed: false,
    };
    let scope = sorted.map_or(Scope::Inclusive, |(scope, _)| scope);
    let has_shares = arguments.view.takes_shares_of(&runs, metrics[0])?;
    let whole = if has_shares {
        Some(table.total(0, &first.name, progress)?)
    } else {
        None
    };
    let shares = whole.map(|whole| {
        Shares::new(
            &table,
            Column::new(&first.name, scope, Quantity::Value(0)),
            whole,
        )
    });
    let listed = arguments
        .view
        .list(&table, &sort, shares, arguments.format, progress)?;

    let names: Vec<&str> = metrics.iter().map(|shared| &*shared.metric.name).collect();
    let has_statistics = arguments.stats || arguments.sort == Order::Lost;
    session.print(|out| match arguments.format {
        Format::Text => {
            write_restrictions(&study, table.runs(), out)?;
            write_text(&table, &listed, &metrics, has_statistics, out, progress)
        }
        Format::Csv => write_csv(
            &table,
            &listed.lines,
            &columns(&names, has_statistics),
            out,
            progress,
        ),
        Format::Json => write_json(&table, &listed, &names, has_statistics, out, progress),
    })
}

/// Every metric's inclusive column, every metric's exclusive one, and then each metric's statistics.
fn columns(metrics: &[&str], has_statistics: bool) -> Vec<Column> {
    let of_scope = |scope| {
        metrics
            .iter()
            .map(move |metric| Column::new(metric, scope, Quantity::Value(0)))
    };
    let with_statistics = if has_statistics { metrics } else { &[] };
    let statistics = with_statistics.iter().flat_map(|metric| {
        let quantities = STATISTICS
            .map(|statistic| Quantity::Statistic(0, statistic))
            .into_iter()
            .chain([Quantity::Slowest(0)]);
        quantities.map(|quantity| Column::new(metric, Scope::Inclusive, quantity))
    });
    Scope::BOTH
        .into_iter()
        .flat_map(of_scope)
        .chain(statistics)
        .collect()
}

fn write_json(
    table: &Table,
    listed: &Printed,
    metrics: &[&str],
    has_statistics: bool,
    out: &mut Sink<'_>,
    progress: &Progress,
) -> Result<()> {
    out.put("{")?;
    write_json_rows(
        table,
        &listed.lines,
        &columns(metrics, has_statistics),
        out,
        progress,
        |line, cells, out| {
            out.put(r#""id":"#)?;
            out.json(&table.stored_id(line.row, 0).map(|id| id.0))?;
            out.put(",")?;
            write_json_identity(table, line, out)?;
            for scope in Scope::BOTH {
                write!(out, r#","{}":"#, scope.name())?;
                write_json_values(metrics, cells, out)?;
            }
            if has_statistics {
                write_json_statistics(metrics, cells, out)?;
            }
            Ok(())
        },
    )?;
    out.put("}\n")
}

fn write_json_statistics(
    metrics: &[&str],
    cells: &mut dyn Iterator<Item = &Cell>,
    out: &mut Sink<'_>,
) -> Result<()> {
    for (index, metric) in metrics.iter().enumerate() {
        out.put(if index == 0 { r#","stats":{"# } else { "," })?;
        out.json(metric)?;
        out.put(":{")?;
        for (statistic, cell) in STATISTICS.iter().zip(&mut *cells) {
            write!(out, r#""{}":"#, statistic.name())?;
            out.json(&cell.number())?;
            out.put(",")?;
        }
        out.put(r#""slowest":"#)?;
        out.json(&cells.next().and_then(|cell| {
            if let Cell::Rank(label) = cell {
                Some(label)
            } else {
                None
            }
        }))?;
        out.put("}")?;
    }
    out.put("}")
}

fn write_text(
    table: &Table,
    listed: &Printed,
    metrics: &[&SharedMetric],
    has_statistics: bool,
    out: &mut Sink<'_>,
    progress: &Progress,
) -> Result<()> {
    let mut text = TextTable::default();
    let rows = listed.rows();
    for shared in metrics {
        add_values(&mut text, table, &rows, shared, progress)?;
    }
    let counted = if has_statistics {
        Some(add_statistics(
            &mut text, table, &rows, metrics[0], progress,
        )?)
    } else {
        None
    };
    text.column(
        "Context",
        Align::Left,
        listed.lines.iter().map(|line| indented_name(table, line)),
    )
    .write(out)?;
    for (index, note) in counted
        .into_iter()
        .chain(listed.omission.map(|omission| omission.to_string()))
        .enumerate()
    {
        writeln!(
            out,
            "{}{}",
            if index == 0 { "\n" } else { "" },
            printable(&note)
        )?;
    }
    Ok(())
}

fn add_values(
    text: &mut TextTable,
    table: &Table,
    rows: &[RowId],
    shared: &SharedMetric,
    progress: &Progress,
) -> Result<()> {
    let metric = &shared.metric;
    let cells = |scope| {
        table.cells(
            rows,
            &Column::new(&metric.name, scope, Quantity::Value(0)),
            progress,
        )
    };
    let inclusive = cells(Scope::Inclusive)?;
    let exclusive = cells(Scope::Exclusive)?;
    let format = number_format(&metric.unit, inclusive.iter().chain(&exclusive));
    let total = Some(table.total(0, &metric.name, progress)?)
        .filter(|&total| metric.is_additive() && total > 0.0);
    let inclusive_heading = format.header(unit::split_suffix(&metric.name).0);
    for (heading, cells) in [
        (inclusive_heading, inclusive),
        ("exclusive".to_owned(), exclusive),
    ] {
        if heading == "exclusive" && cells.iter().skip(1).all(|cell| *cell == Cell::Unknown) {
            continue;
        }
        text.column(
            heading,
            Align::Right,
            cells
                .iter()
                .map(|cell| cell_text(cell, |value| format.value(value))),
        );
        if let Some(total) = total {
            let share = |cell: &Cell| {
                cell.number()
                    .filter(|&value| value != 0.0)
                    .map(|value| Style::Plain.percent(value / total))
            };
            text.column(
                "",
                Align::Right,
                cells.iter().map(|cell| share(cell).unwrap_or_default()),
            );
        }
    }
    Ok(())
}

/// Gives the sentence that says which ranks count.
fn add_statistics(
    text: &mut TextTable,
    table: &Table,
    rows: &[RowId],
    shared: &SharedMetric,
    progress: &Progress,
) -> Result<String> {
    let metric = &shared.metric;
    let run = &table.runs()[0];
    let cells = |quantity| {
        table.cells(
            rows,
            &Column::new(&metric.name, Scope::Inclusive, quantity),
            progress,
        )
    };
    let maxima = cells(Quantity::Statistic(0, Statistic::Max))?;
    let format = number_format(&metric.unit, &maxima).fractional();
    for statistic in STATISTICS {
        let (heading, number): (String, &dyn Fn(f64) -> String) = match statistic {
            Statistic::Imbalance => ("max/mean".to_owned(), &|ratio| Style::Plain.ratio(ratio)),
            Statistic::Min => (format.header(statistic.name()), &|value| {
                format.value(value)
            }),
            _ => (statistic.name().to_owned(), &|value| format.value(value)),
        };
        // Beside a row's other statistics, a blank would look like a gap.
        let cell = |(cell, max): (Cell, &Cell)| match cell {
            Cell::Number(0.0) if *max != cell => "0".to_owned(),
            _ => cell_text(&cell, number),
        };
        text.column(
            heading,
            Align::Right,
            cells(Quantity::Statistic(0, statistic))?
                .into_iter()
                .zip(&maxima)
                .map(cell),
        );
    }
    text.column(
        "slowest",
        Align::Right,
        cells(Quantity::Slowest(0))?
            .iter()
            .map(|cell| cell_text(cell, |_| String::new())),
    );
    match shared.runs[0].filter(|own| run.has_series(own.id)) {
        Some(own) => {
            let classes = run.rank_classes(own.id, progress)?;
            let mut note = counting_note(run, classes.ranks(classes.usual()).len());
            let masters = classes.ranks(PeerSet::MASTERS).len();
            if masters > 0 && classes.ranks(classes.usual()).len() > masters {
                let masters = Style::Plain.counted(masters, "master thread");
                note += &format!(" A row that no worker thread enters is taken over {masters}.");
            }
            let streams = classes.ranks(PeerSet::STREAMS).len();
            if streams > 0 && classes.usual() != PeerSet::STREAMS {
                let streams = Style::Plain.counted(streams, "stream");
                note += &format!(" A row that ran on the GPU alone is taken over {streams}.");
            }
            Ok(note)
        }
        None => Ok(format!(
            "{} has no per-rank values; any statistics are the profiler's own.",
            metric.name
        )),
    }
}
