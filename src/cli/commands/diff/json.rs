//! A comparison as one JSON object.

use std::num::NonZeroU32;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::report::Report;
use super::verdict;
use crate::analysis::compare::gate::{Excess, Judgement};
use crate::analysis::table::Cell;
use crate::bytes::sink::Sink;
use crate::cli::output::json::{Identity, Notes, Scopes, StreamedDocument};
use crate::cli::session::Session;
use crate::error::Result;
use crate::protocol::blocks::{RowInRun, status};
use crate::protocol::compare::run_letter;
use crate::protocol::summary::WarningsOf;

pub fn write(report: &Report<'_>, session: &Session, out: &mut Sink<'_>) -> Result<()> {
    let runs = &report.summary.runs;
    let labels: Vec<&str> = runs.iter().map(|run| &*run.label).collect();
    let mut document = StreamedDocument::begin(out)?;
    document.entry("runs", &labels)?;
    for run in &report.later_runs {
        document.entry(&key_for("matched", run.position), &run.matching.matched)?;
    }
    if let Some(verdict) = report.verdict {
        let regressions: Vec<Regression<'_>> = verdict.regressions().map(Regression::new).collect();
        document.entry("regressions", &regressions)?;
    }

    let keys = RowKeys {
        metrics: report
            .metrics
            .iter()
            .map(|shared| &*shared.metric.name)
            .collect(),
        sides: (0..runs.len()).map(run_letter).collect(),
        deltas: (1..runs.len()).map(|run| key_for("delta", run)).collect(),
    };
    let columns = report.exported_columns(false);
    document.rows(session, report.rows.rows.clone(), columns, |row, list| {
        list.item(&Row {
            identity: row.identity,
            status: status(row.sides.iter().map(Option::is_some)),
            values: RunValues {
                keys: &keys,
                sides: row.sides,
                cells: row.cells,
            },
            notes: row.notes,
        })
    })?;

    // Last, since reading the rows can add to them.
    document.entry("warnings", &warnings(report, session)?)?;
    document.end()
}

/// What B has under `key`, a further run has under `key_c`.
fn key_for(key: &str, run: usize) -> String {
    if run == 1 {
        key.to_owned()
    } else {
        format!("{key}_{}", run_letter(run))
    }
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    status: &'static str,
    #[serde(flatten)]
    values: RunValues<'a>,
    #[serde(skip_serializing_if = "Notes::is_empty")]
    notes: Notes<'a>,
}

struct RowKeys<'a> {
    metrics: Vec<&'a str>,
    sides: Vec<String>,
    deltas: Vec<String>,
}

/// An entry for each run, and then one for each later run's change.
struct RunValues<'a> {
    keys: &'a RowKeys<'a>,
    sides: &'a [Option<RowInRun>],
    cells: &'a [Cell],
}

#[derive(Serialize)]
struct Side<'a> {
    id: Option<u32>,
    line: Option<NonZeroU32>,
    call_line: Option<NonZeroU32>,
    #[serde(flatten)]
    values: Scopes<'a>,
}

impl Serialize for RunValues<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let metrics = &self.keys.metrics;
        let quantities = self.cells.chunks(2 * metrics.len());
        let mut values = quantities.map(|cells| Scopes::new(metrics, cells));
        let mut map = serializer.serialize_map(None)?;
        for ((key, side), values) in self.keys.sides.iter().zip(self.sides).zip(&mut values) {
            let side = side.map(|side| Side {
                id: side.id,
                line: NonZeroU32::new(side.line),
                call_line: NonZeroU32::new(side.call_line),
                values,
            });
            map.serialize_entry(key, &side)?;
        }
        for (key, change) in self.keys.deltas.iter().zip(&mut values) {
            map.serialize_entry(key, &change)?;
        }
        map.end()
    }
}

#[derive(Serialize)]
struct Regression<'a> {
    name: &'a str,
    kind: &'static str,
    metric: &'a str,
    run: String,
    a: f64,
    b: f64,
    #[serde(skip_serializing_if = "str::is_empty")]
    configuration: &'a str,
}

impl<'a> Regression<'a> {
    fn new((judgement, excess): (&'a Judgement, &'a Excess)) -> Self {
        Self {
            name: &excess.stored_name,
            kind: excess.kind.name(),
            metric: &judgement.metric.name,
            run: run_letter(judgement.run),
            a: excess.change.before(),
            b: excess.change.after(),
            configuration: &judgement.basis.configuration,
        }
    }
}

#[derive(Serialize)]
struct Warning {
    run: String,
    text: String,
}

fn warnings(report: &Report<'_>, session: &Session) -> Result<Vec<Warning>> {
    let mut all = Vec::new();
    let of_runs = session.ask(WarningsOf(report.study.clone()))?;
    for (run, texts) in of_runs.iter().enumerate() {
        all.extend(texts.iter().map(|text| (run, text.clone())));
    }
    if let Some(verdict) = report.verdict {
        all.extend(verdict::warnings(verdict));
    }
    let warning = |(run, text)| Warning {
        run: run_letter(run),
        text,
    };
    Ok(all.into_iter().map(warning).collect())
}
