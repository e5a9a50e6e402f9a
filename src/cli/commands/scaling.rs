//! `rankscope scaling`

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use serde::Serialize;

use crate::analysis::table::outline::Sort;
use crate::analysis::table::{Cell, Column, Quantity};
use crate::analysis::view::ViewKind;
use crate::bytes::sink::{Sink, printable};
use crate::cli::options::scaling::ScalingOptions;
use crate::cli::options::view::{ChosenRows, Shares, ViewOptions};
use crate::cli::options::{Format, StudyOptions};
use crate::cli::output::json::{Identity, Notes, StreamedDocument};
use crate::cli::output::markdown::Markdown;
use crate::cli::output::rows::{TextRows, write_csv};
use crate::cli::output::text::{cell_texts, number_format, restrictions, write_restrictions};
use crate::cli::output::text_table::{Align, TextTable};
use crate::cli::session::Session;
use crate::error::Result;
use crate::figure::number::Style;
use crate::model::{Scope, unit};
use crate::protocol::Study;
use crate::protocol::compare::{MatchingOf, RunPair, run_name};
use crate::protocol::scaling::{Losses, LossesOf};
use crate::protocol::summary::Summary;

/// Print where runs on more workers lose time
#[derive(Args)]
#[command(group(ArgGroup::new("kind").args(["strong", "weak"]).required(true)))]
pub struct Arguments {
    /// Runs of one program on different numbers of workers, in any order
    #[arg(value_name = "PATH", num_args = 2.., required = true)]
    paths: Vec<PathBuf>,

    /// How to print it
    #[arg(long, default_value = "text")]
    format: Format,

    #[command(flatten)]
    scaling: ScalingOptions,

    #[command(flatten)]
    view: ViewOptions,

    #[command(flatten)]
    study: StudyOptions,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    let mut study = arguments.study.study(&arguments.paths)?;
    arguments.scaling.apply(&mut study)?;
    let view = arguments.view.kind()?;
    let summary = session.open(&study)?;
    let metric = &arguments.study.first_metric(&summary)?.metric.name;
    let losses = session.ask(LossesOf {
        study: study.clone(),
        metric: metric.clone(),
        most: 10,
    })?;
    if let Some(doubt) = losses.doubt() {
        session.warn(doubt);
    }
    for run in 1..summary.runs.len() {
        let matching = session.ask(MatchingOf(RunPair {
            study: study.clone(),
            metric: metric.clone(),
            run,
        }))?;
        if let Some(trouble) = &matching.trouble {
            session.warn(trouble);
        }
    }

    // The functions of the flat view overlap in inclusive cost, and add up in exclusive cost.
    let scope = match view {
        ViewKind::Flat(_) => losses.scope,
        _ => Scope::Inclusive,
    };
    let loss = Column::new(metric, scope, Quantity::Loss);
    let sort = Sort::by(loss.clone());
    let shares = Shares {
        column: loss,
        whole: 1.0,
    };
    let chosen = arguments
        .view
        .choose(&study, sort, Some(shares), arguments.format)?;

    let mut columns =
        Vec::from(Scope::BOTH.map(|scope| Column::new(metric, scope, Quantity::Loss)));
    for run in 0..summary.runs.len() {
        columns.push(Column::new(metric, Scope::Inclusive, Quantity::Value(run)));
    }
    session.print(|out| match arguments.format {
        Format::Text => {
            let rows = TextRows::ask(session, &chosen, columns.clone())?;
            write_restrictions(&study, &summary, out)?;
            write_summary(&summary, &losses, out)?;
            write_rows(rows, &losses, &columns, out)
        }
        Format::Csv => write_csv(session, &chosen, columns, out),
        Format::Json => write_json(session, &summary, &losses, chosen, columns, out),
        Format::Markdown => write_markdown(&study, &summary, &losses, out),
    })
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    loss: Loss,
    /// For each run.
    values: Vec<Option<f64>>,
    #[serde(skip_serializing_if = "Notes::is_empty")]
    notes: Notes<'a>,
}

#[derive(Serialize)]
struct Loss {
    inclusive: Option<f64>,
    exclusive: Option<f64>,
}

fn write_json(
    session: &Session,
    summary: &Summary,
    losses: &Losses,
    chosen: ChosenRows,
    columns: Vec<Column>,
    out: &mut Sink<'_>,
) -> Result<()> {
    let labels: Vec<&str> = summary.runs.iter().map(|run| &*run.label).collect();
    let mut document = StreamedDocument::begin(out)?;
    document.entry("kind", losses.scaling.kind.name())?;
    document.entry("metric", &losses.metric.name)?;
    document.entry("unit", &losses.metric.unit)?;
    document.entry("runs", &labels)?;
    document.entry("workers", &losses.scaling.workers)?;
    document.rows(session, chosen.rows, columns, |row, list| {
        list.item(&Row {
            identity: row.identity,
            loss: Loss {
                inclusive: row.cells[0].number(),
                exclusive: row.cells[1].number(),
            },
            values: row.cells[2..].iter().map(Cell::number).collect(),
            notes: row.notes,
        })
    })?;
    document.end()
}

fn loss_heading(losses: &Losses) -> &'static str {
    if losses.is_ratio { "Change" } else { "Loss" }
}

fn runs_table(summary: &Summary, losses: &Losses) -> TextTable {
    let style = Style::Plain;
    let metric = &losses.metric;
    let runs = 0..summary.runs.len();
    let workers = losses
        .scaling
        .workers
        .iter()
        .map(|&count| style.count(count));
    let per_worker = losses
        .per_worker
        .iter()
        .map(|&value| style.quantity(value, &metric.unit));
    let quantity = losses.quantity(unit::split_suffix(&metric.name).0);
    let labels = summary.runs.iter().map(|run| run.label.clone());

    let mut table = TextTable::default();
    table.column("", Align::Left, runs.clone().map(run_name));
    table.column("Workers", Align::Right, workers);
    table.column(quantity, Align::Right, per_worker);
    if !losses.is_ratio {
        let efficiencies = runs.map(|run| style.percent(losses.efficiency(run)));
        table.column("Efficiency", Align::Right, efficiencies);
    }
    table.column("Run", Align::Left, labels);
    table
}

fn functions_title(losses: &Losses) -> String {
    let noun = if losses.is_ratio { "changes" } else { "losses" };
    format!("The largest {} {noun}", losses.scope.name())
}

fn functions_table(losses: &Losses) -> TextTable {
    let functions = losses.functions.iter();
    let shares = functions
        .clone()
        .map(|(_, loss)| Style::Plain.percent(*loss));
    let names = functions.map(|(label, _)| label.short_name.clone());
    let mut table = TextTable::default();
    table.column(loss_heading(losses), Align::Right, shares);
    table.column("Function", Align::Left, names);
    table
}

fn write_summary(summary: &Summary, losses: &Losses, out: &mut Sink<'_>) -> Result<()> {
    writeln!(out, "{}\n", printable(&losses.headline(Style::Plain)))?;
    runs_table(summary, losses).write(out)?;
    if !losses.functions.is_empty() {
        writeln!(out, "\n{}:", functions_title(losses))?;
        functions_table(losses).write(out)?;
    }
    writeln!(out)
}

fn write_markdown(
    study: &Study,
    summary: &Summary,
    losses: &Losses,
    out: &mut Sink<'_>,
) -> Result<()> {
    let mut markdown = Markdown::new(out);
    markdown.verdict(&losses.headline(Style::Plain))?;
    markdown.bullets(restrictions(study, summary))?;
    markdown.table(&runs_table(summary, losses))?;
    if !losses.functions.is_empty() {
        markdown.heading(&functions_title(losses))?;
        markdown.table(&functions_table(losses))?;
    }
    Ok(())
}

/// `columns` are the loss in both scopes, and then each run's value.
fn write_rows(
    rows: TextRows,
    losses: &Losses,
    columns: &[Column],
    out: &mut Sink<'_>,
) -> Result<()> {
    let (loss_columns, value_columns) = columns.split_at(2);
    let mut table = TextTable::default();
    for (heading, column) in [loss_heading(losses), "exclusive"]
        .into_iter()
        .zip(loss_columns)
    {
        let texts = cell_texts(rows.cells(column), |loss| Style::Plain.percent(loss));
        table.column(heading, Align::Right, texts);
    }
    let values = value_columns.iter().flat_map(|column| rows.cells(column));
    let format = number_format(&losses.metric.unit, values);
    for (run, column) in value_columns.iter().enumerate() {
        let heading = match run {
            0 => format.header("A"),
            _ => run_name(run),
        };
        let texts = cell_texts(rows.cells(column), |value| format.value(value));
        table.column(heading, Align::Right, texts);
    }
    let omission = rows.omission;
    rows.add_names(&mut table);
    table.write(out)?;
    if let Some(omission) = omission {
        writeln!(out, "\n{omission}")?;
    }
    Ok(())
}
