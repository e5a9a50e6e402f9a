//! `rankscope scaling`

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use crate::analysis::table::outline::Sort;
use crate::analysis::table::{Column, Quantity, Table};
use crate::analysis::view::ViewKind;
use crate::bytes::sink::{Sink, printable};
use crate::cli::options::scaling::ScalingOptions;
use crate::cli::options::view::{Printed, Shares, ViewOptions};
use crate::cli::options::{Format, StudyOptions};
use crate::cli::output::json::{write_json_identity, write_json_rows};
use crate::cli::output::text::{cell_text, indented_name, number_format, write_restrictions};
use crate::cli::output::text_table::{Align, TextTable};
use crate::cli::session::Session;
use crate::engine::export::table::write_csv;
use crate::engine::study::ResolvedStudy;
use crate::engine::study::TableOf;
use crate::error::Result;
use crate::figure::number::Style;
use crate::model::{Scope, unit};
use crate::progress::Progress;
use crate::protocol::compare::{MatchingOf, RunPair, run_name};
use crate::protocol::scaling::{Losses, LossesOf};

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
    let progress = &session.progress;
    arguments.scaling.apply(&mut study)?;
    let view = arguments.view.kind()?;
    let summary = session.open(&study)?;
    let runs = session.get(&ResolvedStudy(study.clone()))?;
    let metric = &arguments.study.first_metric(&summary)?.metric;
    let losses = session.get(&LossesOf {
        study: study.clone(),
        metric: metric.name.clone(),
        most: 10,
    })?;
    losses
        .doubt()
        .into_iter()
        .for_each(|doubt| session.warn(doubt));
    for run in 1..runs.runs.len() {
        let matching = session.get(&MatchingOf(RunPair {
            run,
            ..RunPair::last_run(&study, &metric.name)
        }))?;
        matching
            .trouble
            .iter()
            .for_each(|trouble| session.warn(trouble));
    }

    let table = session.get(&TableOf(study.clone(), view))?;
    // The functions of the flat view overlap in inclusive cost, and add up in exclusive cost.
    let scope = if matches!(view, ViewKind::Flat(_)) {
        losses.scope
    } else {
        Scope::Inclusive
    };
    let loss = Column::new(&metric.name, scope, Quantity::Loss);
    let sort = Sort::by(loss.clone());
    let shares = Shares::new(&table, loss, 1.0);
    let listed = arguments
        .view
        .list(&table, &sort, Some(shares), arguments.format, progress)?;

    let values = (0..runs.runs.len())
        .map(|run| Column::new(&metric.name, Scope::Inclusive, Quantity::Value(run)));
    let columns: Vec<Column> = Scope::BOTH
        .map(|scope| Column::new(&metric.name, scope, Quantity::Loss))
        .into_iter()
        .chain(values)
        .collect();
    session.print(|out| match arguments.format {
        Format::Text => {
            write_restrictions(&study, table.runs(), out)?;
            write_summary(&table, &losses, out)?;
            write_rows(&table, &listed, &losses, &columns, out, progress)
        }
        Format::Csv => write_csv(&table, &listed.lines, &columns, out, progress),
        Format::Json => write_json(&table, &listed, &losses, &columns, out, progress),
    })
}

fn write_json(
    table: &Table,
    listed: &Printed,
    losses: &Losses,
    columns: &[Column],
    out: &mut Sink<'_>,
    progress: &Progress,
) -> Result<()> {
    write!(
        out,
        r#"{{"kind":"{}","metric":"#,
        losses.scaling.kind.name()
    )?;
    out.json(&losses.metric.name)?;
    out.put(r#","unit":"#)?;
    out.json(&losses.metric.unit)?;
    out.put(r#","runs":"#)?;
    out.json(
        &table
            .runs()
            .iter()
            .map(|run| &run.label)
            .collect::<Vec<_>>(),
    )?;
    out.put(r#","workers":"#)?;
    out.json(&losses.scaling.workers)?;
    out.put(",")?;
    write_json_rows(
        table,
        &listed.lines,
        columns,
        out,
        progress,
        |line, cells, out| {
            write_json_identity(table, line, out)?;
            for key in [r#","loss":{"inclusive":"#, r#","exclusive":"#] {
                out.put(key)?;
                out.json(&cells.next().and_then(|cell| cell.number()))?;
            }
            out.put(r#"},"values":"#)?;
            out.json(&cells.map(|cell| cell.number()).collect::<Vec<_>>())
        },
    )?;
    out.put("}\n")
}

fn loss_heading(losses: &Losses) -> &'static str {
    if losses.is_ratio { "Change" } else { "Loss" }
}

fn write_summary(table: &Table, losses: &Losses, out: &mut Sink<'_>) -> Result<()> {
    let Losses {
        metric, scaling, ..
    } = losses;
    let runs = 0..table.runs().len();
    let title = unit::split_suffix(&metric.name).0;
    writeln!(out, "{}\n", printable(&losses.headline(Style::Plain)))?;
    let mut text = TextTable::default();
    text.column("", Align::Left, runs.clone().map(run_name));
    text.column(
        "Workers",
        Align::Right,
        scaling
            .workers
            .iter()
            .map(|&count| Style::Plain.count(count)),
    );
    let per_worker = losses
        .per_worker
        .iter()
        .map(|&value| Style::Plain.quantity(value, &metric.unit));
    text.column(losses.quantity(title), Align::Right, per_worker);
    if !losses.is_ratio {
        text.column(
            "Efficiency",
            Align::Right,
            runs.map(|run| Style::Plain.percent(losses.efficiency(run))),
        );
    }
    text.column(
        "Run",
        Align::Left,
        table.runs().iter().map(|run| run.label.clone()),
    )
    .write(out)?;
    if !losses.functions.is_empty() {
        let noun = if losses.is_ratio { "changes" } else { "losses" };
        writeln!(out, "\nThe largest {} {noun}:", losses.scope.name())?;
        let mut text = TextTable::default();
        text.column(
            loss_heading(losses),
            Align::Right,
            losses
                .functions
                .iter()
                .map(|(_, loss)| Style::Plain.percent(*loss)),
        );
        text.column(
            "Function",
            Align::Left,
            losses
                .functions
                .iter()
                .map(|(label, _)| label.short_name.clone()),
        )
        .write(out)?;
    }
    writeln!(out)
}

fn write_rows(
    table: &Table,
    listed: &Printed,
    losses: &Losses,
    columns: &[Column],
    out: &mut Sink<'_>,
    progress: &Progress,
) -> Result<()> {
    let mut text = TextTable::default();
    let rows = listed.rows();
    let cells = columns
        .iter()
        .map(|column| table.cells(&rows, column, progress))
        .collect::<Result<Vec<_>>>()?;
    let (loss_cells, values) = cells.split_at(2);
    for (heading, cells) in [loss_heading(losses), "exclusive"]
        .into_iter()
        .zip(loss_cells)
    {
        text.column(
            heading,
            Align::Right,
            cells
                .iter()
                .map(|cell| cell_text(cell, |loss| Style::Plain.percent(loss))),
        );
    }
    let format = number_format(&losses.metric.unit, values.iter().flatten());
    for (run, cells) in values.iter().enumerate() {
        let heading = if run == 0 {
            format.header("A")
        } else {
            run_name(run)
        };
        text.column(
            heading,
            Align::Right,
            cells
                .iter()
                .map(|cell| cell_text(cell, |value| format.value(value))),
        );
    }
    text.column(
        "Context",
        Align::Left,
        listed.lines.iter().map(|line| indented_name(table, line)),
    )
    .write(out)?;
    listed
        .omission
        .iter()
        .try_for_each(|omission| writeln!(out, "\n{omission}"))
}
