//! `rankscope history`

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use crate::bytes::sink::Sink;
use crate::cli::options::{Format, StudyOptions};
use crate::cli::output::json::write_document;
use crate::cli::output::markdown::Markdown;
use crate::cli::output::parameters::JsonValue;
use crate::cli::output::text::write_lines;
use crate::cli::output::text_table::{Align, TextTable};
use crate::cli::session::Session;
use crate::error::Result;
use crate::figure::number::Style;
use crate::model::Kind;
use crate::protocol::history::{History, HistoryOf, LevelChange, RunInSeries};

/// Where every function changes at once, text lists only so many.
const MOST_AT_ONE_RUN: usize = 10;

/// Find the runs of a series at which a function's cost or the total changed
#[derive(Args)]
pub struct Arguments {
    /// Folders that hold runs at any depth, or runs. They are ordered by --over, else by date, else by name
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// How to print it
    #[arg(long, default_value = "text")]
    format: Format,

    #[command(flatten)]
    study: StudyOptions,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    let study = arguments.study.study(&arguments.paths)?;
    let restrictions = study.describe_restrictions();
    let history = session.ask(HistoryOf {
        study,
        metric: arguments.study.metrics.first().cloned(),
    })?;
    for warning in history.warnings.iter().chain(&history.doubt) {
        session.warn(warning);
    }
    let headline = history.headline(Style::Plain);
    let restrictions = Some(restrictions).filter(|text| !text.is_empty());
    session.print(|out| match arguments.format {
        Format::Text => {
            write_lines(restrictions.into_iter().chain([headline]), out)?;
            for (run, changes) in history.by_run() {
                write_lines([String::new(), title(&history, run, changes)], out)?;
                table(&history, changes).write(out)?;
                write_lines(remarks(run, changes), out)?;
            }
            Ok(())
        }
        Format::Markdown => {
            let mut markdown = Markdown::new(out);
            markdown.verdict(&headline)?;
            markdown.bullets(restrictions)?;
            for (run, changes) in history.by_run() {
                markdown.heading(&title(&history, run, changes))?;
                markdown.table(&table(&history, changes))?;
                markdown.bullets(remarks(run, changes))?;
            }
            Ok(())
        }
        Format::Csv => write_csv(&history, out),
        Format::Json => write_document(out, &Document::of(&history)),
    })
}

fn title(history: &History, run: &RunInSeries, changes: &[LevelChange]) -> String {
    let position = changes[0].run;
    let earlier = &history.runs[position - 1].label;
    let mut title = format!("Run {position}: {}, after {earlier}", run.label);
    if let (Some(key), Some(place)) = (&history.over, &run.place) {
        title += &format!(" ({key} {place})");
    }
    title
}

fn table(history: &History, changes: &[LevelChange]) -> TextTable {
    let style = Style::Plain;
    let listed = changes.iter().take(MOST_AT_ONE_RUN);
    let quantity = |value: f64| style.quantity(value, &history.metric.unit);
    let mut table = TextTable::default();
    table.column(
        "Before",
        Align::Right,
        listed.clone().map(|own| quantity(own.before)),
    );
    table.column(
        "After",
        Align::Right,
        listed.clone().map(|own| quantity(own.after)),
    );
    table.column(
        "Change",
        Align::Right,
        listed.clone().map(|own| own.size(style)),
    );
    table.column(
        "Function",
        Align::Left,
        listed.map(|own| own.name().to_owned()),
    );
    table
}

fn remarks(run: &RunInSeries, changes: &[LevelChange]) -> Vec<String> {
    let mut remarks = Vec::new();
    if changes.len() > MOST_AT_ONE_RUN {
        let more = Style::Plain.counted(changes.len() - MOST_AT_ONE_RUN, "smaller change");
        remarks.push(format!("And {more}; --format csv lists all."));
    }
    let differences = run.describe_differences().into_iter();
    remarks.extend(differences.map(|line| format!("Also differs in {line}")));
    remarks
}

fn name_and_kind(change: &LevelChange) -> (&str, &'static str) {
    match &change.function {
        Some(function) => (&function.stored, function.kind.name()),
        None => ("total", Kind::Root.name()),
    }
}

fn write_csv(history: &History, out: &mut Sink<'_>) -> Result<()> {
    let mut csv = out.csv(b',');
    csv.header(["run", "path", "name", "kind", "before", "after"])?;
    for change in &history.changes {
        let (name, kind) = name_and_kind(change);
        csv.integer(Some(change.run))?;
        csv.text(&history.runs[change.run].path.to_string_lossy())?;
        csv.text(name)?;
        csv.text(kind)?;
        csv.number(change.before)?;
        csv.number(change.after)?;
        csv.end_record()?;
    }
    csv.finish()
}

#[derive(Serialize)]
struct Document<'a> {
    metric: &'a str,
    unit: &'a str,
    over: Option<&'a str>,
    runs: Vec<String>,
    changes: Vec<ChangeEntry<'a>>,
}

#[derive(Serialize)]
struct ChangeEntry<'a> {
    run: usize,
    name: &'a str,
    kind: &'static str,
    before: f64,
    after: f64,
    differences: Vec<DifferenceEntry<'a>>,
}

#[derive(Serialize)]
struct DifferenceEntry<'a> {
    key: &'a str,
    before: Option<JsonValue<'a>>,
    after: Option<JsonValue<'a>>,
}

impl<'a> Document<'a> {
    fn of(history: &'a History) -> Self {
        let changes = history.changes.iter().map(|change| {
            let (name, kind) = name_and_kind(change);
            let differences = history.runs[change.run].differences.iter();
            let differences = differences.map(|own| DifferenceEntry {
                key: &own.key,
                before: own.before.as_ref().map(JsonValue),
                after: own.after.as_ref().map(JsonValue),
            });
            ChangeEntry {
                run: change.run,
                name,
                kind,
                before: change.before,
                after: change.after,
                differences: differences.collect(),
            }
        });
        let paths = history
            .runs
            .iter()
            .map(|run| run.path.display().to_string());
        Self {
            metric: &history.metric.name,
            unit: &history.metric.unit,
            over: history.over.as_deref(),
            runs: paths.collect(),
            changes: changes.collect(),
        }
    }
}
