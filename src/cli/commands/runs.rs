//! `rankscope runs`

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use crate::analysis::studies::groups::{all_keys, brief};
use crate::bytes::sink::{Sink, printable};
use crate::cli::options::{Format, StudyOptions};
use crate::cli::output::json::write_document;
use crate::cli::output::markdown::Markdown;
use crate::cli::output::parameters::{JsonValue, write_csv_value};
use crate::cli::output::text_table::{Align, TextTable};
use crate::cli::session::Session;
use crate::error::Result;
use crate::figure::number::{NumberFormat, Style, largest};
use crate::model::unit;
use crate::protocol::runs::{ListedRun, RunList, RunsOf};

/// List the runs under some folders, and what differs between them
#[derive(Args)]
pub struct Arguments {
    /// Folders that hold runs at any depth, or runs
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// How to print it
    #[arg(long, default_value = "text")]
    format: Format,

    #[command(flatten)]
    study: StudyOptions,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    let list = session.ask(RunsOf {
        study: arguments.study.study(&arguments.paths)?,
        metric: arguments.study.metrics.first().cloned(),
    })?;
    for warning in list.all_warnings() {
        session.warn(&warning);
    }
    session.print(|out| match arguments.format {
        Format::Text => {
            writeln!(out, "{}\n", printable(&list.headline()))?;
            table(&list).write(out)
        }
        Format::Csv => write_runs_csv(&list, out),
        Format::Json => write_document(out, &Document::of(&list)),
        Format::Markdown => {
            let mut markdown = Markdown::new(out);
            markdown.verdict(&list.headline())?;
            markdown.table(&table(&list))
        }
    })
}

/// A row for each run, those of a group together.
fn table(list: &RunList) -> TextTable {
    let runs: Vec<&ListedRun> = list
        .groups
        .iter()
        .flat_map(|group| group.runs.iter().map(|&run| &list.runs[run]))
        .collect();
    let mut table = TextTable::default();
    for key in list.shown_keys() {
        let values = runs.iter().map(|run| run.found.parameters.value(key));
        let is_numeric = values.clone().flatten().all(|own| own.number().is_some());
        let align = if is_numeric {
            Align::Right
        } else {
            Align::Left
        };
        table.column(
            key,
            align,
            values.map(|own| own.map(brief).unwrap_or_default()),
        );
    }
    let mut quantity = |title: &str, unit: &str, value: fn(&ListedRun) -> Option<f64>| {
        let values = runs.iter().map(|run| value(run));
        if values.clone().any(|value| value.is_some()) {
            let format = NumberFormat::new(unit, largest(values.clone().flatten()));
            let format = format.styled(Style::Plain);
            let cells = values.map(|value| value.map_or("?".into(), |value| format.value(value)));
            table.column(format.header(title), Align::Right, cells);
        }
    };
    quantity("Run time", "s", |run| run.run_time);
    let total = format!("Total {}", unit::split_suffix(&list.metric.name).0);
    quantity(&total, &list.metric.unit, |run| run.total);
    if runs.iter().any(|run| run.efficiency.is_some()) {
        let cell = |run: &&ListedRun| {
            let efficiency = run.parallel_efficiency();
            efficiency.map_or("?".into(), |share| Style::Plain.percent(share))
        };
        table.column("Efficiency", Align::Right, runs.iter().map(cell));
    }
    table.column("Run", Align::Left, runs.iter().map(|run| run.label.clone()));
    table
}

fn write_runs_csv(list: &RunList, out: &mut Sink<'_>) -> Result<()> {
    let mut group_of = vec![0; list.runs.len()];
    for (number, group) in list.groups.iter().enumerate() {
        for &run in &group.runs {
            group_of[run] = number;
        }
    }
    let fixed = ["path", "group", "total", "run_time", "efficiency"];
    let keys = all_keys(&list.parameters());
    let mut csv = out.csv(b',');
    for heading in fixed {
        csv.text(heading)?;
    }
    for key in &keys {
        let prefix = if fixed.contains(key) {
            "parameter."
        } else {
            ""
        };
        csv.text(&format!("{prefix}{key}"))?;
    }
    csv.end_record()?;
    for (run, group) in list.runs.iter().zip(group_of) {
        csv.text(&run.found.path.to_string_lossy())?;
        csv.integer(Some(group))?;
        for figure in [run.total, run.run_time, run.parallel_efficiency()] {
            csv.number(figure.unwrap_or(f64::NAN))?;
        }
        for key in &keys {
            write_csv_value(run.found.parameters.value(key), &mut csv)?;
        }
        csv.end_record()?;
    }
    csv.finish()
}

#[derive(Serialize)]
struct Document<'a> {
    metric: &'a str,
    unit: &'a str,
    parameters: &'a [String],
    runs: Vec<RunEntry<'a>>,
    groups: Vec<GroupEntry<'a>>,
    left_out: &'a [String],
}

#[derive(Serialize)]
struct RunEntry<'a> {
    path: String,
    /// Its number, where its file or folder holds several.
    run: Option<usize>,
    parameters: BTreeMap<&'a str, JsonValue<'a>>,
    total: Option<f64>,
    run_time: Option<f64>,
    efficiency: Option<f64>,
}

#[derive(Serialize)]
struct GroupEntry<'a> {
    parameters: BTreeMap<&'a str, JsonValue<'a>>,
    runs: &'a [usize],
}

impl<'a> Document<'a> {
    fn of(list: &'a RunList) -> Self {
        let runs = list.runs.iter().map(|run| {
            let parameters = run.found.parameters.iter();
            RunEntry {
                path: run.found.path.display().to_string(),
                run: run.found.source.run,
                parameters: parameters
                    .map(|(key, own)| (key, JsonValue(&own.value)))
                    .collect(),
                total: run.total,
                run_time: run.run_time,
                efficiency: run.parallel_efficiency(),
            }
        });
        let groups = list.groups.iter().map(|group| {
            let parameters = group.parameters.iter();
            GroupEntry {
                parameters: parameters
                    .map(|(key, value)| (key.as_str(), JsonValue(value)))
                    .collect(),
                runs: &group.runs,
            }
        });
        Self {
            metric: &list.metric.name,
            unit: &list.metric.unit,
            parameters: &list.varying,
            runs: runs.collect(),
            groups: groups.collect(),
            left_out: &list.warnings,
        }
    }
}
