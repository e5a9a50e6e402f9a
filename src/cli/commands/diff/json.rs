//! A comparison as one JSON object.

use std::num::NonZeroU32;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::report::Report;
use super::verdict;
use crate::analysis::compare::changes::Change;
use crate::analysis::compare::differences::Difference;
use crate::analysis::compare::gate::{Excess, Judgement, Verdict};
use crate::analysis::noise::Noise;
use crate::analysis::table::{Cell, Quantity};
use crate::bytes::sink::Sink;
use crate::cli::output::json::{Identity, Notes, Scopes, StreamedDocument};
use crate::cli::session::Session;
use crate::error::Result;
use crate::protocol::blocks::{RowInRun, status};
use crate::protocol::compare::run_letter;
use crate::protocol::contrast::LaterRun;
use crate::protocol::summary::WarningsOf;

pub fn write(report: &Report<'_>, session: &Session, out: &mut Sink<'_>) -> Result<()> {
    let runs = &report.summary.runs;
    let labels: Vec<&str> = runs.iter().map(|run| &*run.label).collect();
    let mut document = StreamedDocument::begin(out)?;
    document.entry("runs", &labels)?;
    let repetitions: Vec<usize> = runs.iter().map(|run| run.repetitions).collect();
    document.entry("repetitions", &repetitions)?;
    for run in &report.comparison.later_runs {
        write_findings(run, &mut document)?;
    }
    if let Some(verdict) = report.verdict {
        write_verdict(verdict, &mut document)?;
    }

    let quantities = report.exported_quantities();
    let keys = RowKeys {
        metrics: report
            .metrics
            .iter()
            .map(|shared| &*shared.metric.name)
            .collect(),
        quantities: quantities
            .iter()
            .map(|&quantity| (quantity, key_of(quantity)))
            .collect(),
    };
    let columns = report.columns(&quantities);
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

fn write_findings(run: &LaterRun, document: &mut StreamedDocument<'_, '_>) -> Result<()> {
    let key = |key| key_for(key, run.position);
    let run_time = run
        .contrast
        .run_time
        .map(|time| Movement::new(time.change, time.noise));
    document.entry(&key("run_time"), &run_time)?;
    let differences: Vec<Setting<'_>> = run.contrast.differences.iter().map(Setting::new).collect();
    document.entry(&key("differences"), &differences)?;
    document.entry(&key("matched"), &run.matching.matched)?;
    if let Some(changes) = &run.changes
        && let Some(noise) = &changes.noise
    {
        document.entry(&key("total"), &Movement::new(changes.total, noise.total))?;
        let mut functions = Vec::new();
        for ((label, change), noise) in changes.functions.iter().zip(&noise.functions) {
            functions.push(FunctionChange {
                name: &label.stored_name,
                kind: label.kind.name(),
                movement: Movement::new(*change, *noise),
            });
        }
        document.entry(&key("changes"), &functions)?;
    }
    Ok(())
}

fn write_verdict(verdict: &Verdict, document: &mut StreamedDocument<'_, '_>) -> Result<()> {
    let regressions: Vec<Regression<'_>> = verdict.regressions().map(Regression::new).collect();
    document.entry("regressions", &regressions)?;
    let mut within_noise = Vec::new();
    for judgement in &verdict.judgements {
        let excesses = judgement.within_noise.iter();
        within_noise.extend(excesses.map(|excess| Regression::new((judgement, excess))));
    }
    document.entry("within_noise", &within_noise)?;
    document.entry("noise_tested", &verdict.is_noise_tested())
}

fn key_of(quantity: Quantity) -> String {
    match quantity {
        Quantity::Change(run) => key_for("delta", run),
        Quantity::Margin(run) => key_for("margin", run),
        Quantity::Scatter(run) => format!("scatter_{}", run_letter(run)),
        _ => run_letter(quantity.run().unwrap_or(0)),
    }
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
    /// Each with its key.
    quantities: Vec<(Quantity, String)>,
}

/// An entry for each quantity.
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
        let by_quantity = self.cells.chunks(2 * metrics.len());
        let mut map = serializer.serialize_map(None)?;
        for ((quantity, key), cells) in self.keys.quantities.iter().zip(by_quantity) {
            let values = Scopes::new(metrics, cells);
            let Quantity::Value(run) = *quantity else {
                map.serialize_entry(key, &values)?;
                continue;
            };
            let side = self.sides[run].map(|side| Side {
                id: side.id,
                line: NonZeroU32::new(side.line),
                call_line: NonZeroU32::new(side.call_line),
                values,
            });
            map.serialize_entry(key, &side)?;
        }
        map.end()
    }
}

#[derive(Serialize)]
struct Movement {
    a: f64,
    b: f64,
    #[serde(flatten)]
    interval: Option<Interval>,
}

/// Of the relative change, which has none where `a` is zero.
#[derive(Serialize)]
struct Interval {
    low: Option<f64>,
    high: Option<f64>,
    beyond_noise: bool,
}

impl Movement {
    fn new(change: Change, noise: Option<Noise>) -> Self {
        let interval = noise.map(|noise| Interval {
            low: noise.interval.map(|[low, _]| low),
            high: noise.interval.map(|[_, high]| high),
            beyond_noise: noise.is_distinct,
        });
        Self {
            a: change.before(),
            b: change.after(),
            interval,
        }
    }
}

#[derive(Serialize)]
struct FunctionChange<'a> {
    name: &'a str,
    kind: &'static str,
    #[serde(flatten)]
    movement: Movement,
}

#[derive(Serialize)]
struct Setting<'a> {
    key: &'a str,
    a: Option<&'a str>,
    b: Option<&'a str>,
}

impl<'a> Setting<'a> {
    fn new(difference: &'a Difference) -> Self {
        Self {
            key: &difference.key,
            a: difference.values[0].as_deref(),
            b: difference.values[1].as_deref(),
        }
    }
}

#[derive(Serialize)]
struct Regression<'a> {
    name: &'a str,
    kind: &'static str,
    metric: &'a str,
    run: String,
    #[serde(flatten)]
    movement: Movement,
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
            movement: Movement::new(excess.change, excess.noise),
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
