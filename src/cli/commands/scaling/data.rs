//! A scaling study as JSON and CSV.

use serde::Serialize;

use super::report::Report;
use crate::analysis::studies::predict::Prediction;
use crate::analysis::table::Cell;
use crate::bytes::sink::Sink;
use crate::cli::output::json::{Identity, Notes, StreamedDocument};
use crate::cli::output::parameters::JsonValue;
use crate::cli::output::rows;
use crate::cli::session::Session;
use crate::error::Result;
use crate::protocol::blocks::{CsvBlockOf, Naming, RowBlockOf};
use crate::protocol::outlook::{Forecast, Outlook};
use crate::protocol::scaling::Explanation;

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    loss: Loss,
    /// For each run.
    values: Vec<Option<f64>>,
    #[serde(flatten)]
    forecast: Option<ForecastEntry<'a>>,
    #[serde(skip_serializing_if = "Notes::is_empty")]
    notes: Notes<'a>,
}

#[derive(Serialize)]
struct Loss {
    inclusive: Option<f64>,
    exclusive: Option<f64>,
}

#[derive(Serialize)]
struct ForecastEntry<'a> {
    model: Option<&'a str>,
    predicted: &'a [Prediction],
}

impl<'a> ForecastEntry<'a> {
    fn of(forecast: Option<&'a Forecast>) -> Self {
        Self {
            model: forecast.map(|own| own.model.as_str()),
            predicted: forecast.map_or(&[], |own| &own.predicted),
        }
    }
}

#[derive(Serialize)]
struct Dominant<'a> {
    name: &'a str,
    #[serde(flatten)]
    forecast: ForecastEntry<'a>,
}

#[derive(Serialize)]
struct MoreSteps<'a> {
    function: &'a str,
    growth: f64,
}

pub fn write_json(
    report: &Report,
    explanation: &Explanation,
    session: &Session,
    out: &mut Sink<'_>,
) -> Result<()> {
    let losses = &report.losses;
    let scaling = &losses.scaling;
    let runs = &report.summary.runs;
    let of_runs =
        |value: &dyn Fn(usize) -> f64| -> Vec<f64> { (0..runs.len()).map(value).collect() };
    let labels: Vec<&str> = runs.iter().map(|run| &*run.label).collect();
    let places: Vec<_> = (0..runs.len()).map(|run| scaling.place(run)).collect();
    let repetitions: Vec<usize> = report
        .study
        .runs
        .iter()
        .map(|run| run.member_count())
        .collect();
    let mut document = StreamedDocument::begin(out)?;
    document.entry("kind", scaling.kind.name())?;
    document.entry("metric", &losses.metric.name)?;
    document.entry("unit", &losses.metric.unit)?;
    document.entry("runs", &labels)?;
    document.entry("workers", &scaling.workers)?;
    document.entry("over", scaling.key())?;
    document.entry("axis", &places.iter().map(JsonValue).collect::<Vec<_>>())?;
    document.entry("repetitions", &repetitions)?;
    document.entry("speedup", &of_runs(&|run| losses.speedup(run)))?;
    document.entry("efficiency", &of_runs(&|run| losses.efficiency(run)))?;
    for factor in explanation.factors() {
        document.entry(factor.key, &factor.values)?;
    }
    let more_steps = explanation.more_steps.as_ref().map(|found| MoreSteps {
        function: &found.function.stored_name,
        growth: found.growth,
    });
    document.entry("more_steps", &more_steps)?;
    if let Some(outlook) = &report.outlook {
        let dominant = outlook.functions.iter().map(|(label, forecast)| Dominant {
            name: &label.stored_name,
            forecast: ForecastEntry::of(Some(forecast)),
        });
        document.entry("dominant", &dominant.collect::<Vec<_>>())?;
        document.entry("doubt", &outlook.doubt())?;
    }
    document.rows(
        session,
        report.rows.rows.clone(),
        report.columns(),
        |row, list| {
            let forecast = report.forecast(&row.cells[2..]);
            let is_asked = report.outlook.is_some();
            list.item(&Row {
                identity: row.identity,
                loss: Loss {
                    inclusive: row.cells[0].number(),
                    exclusive: row.cells[1].number(),
                },
                values: row.cells[2..].iter().map(Cell::number).collect(),
                forecast: is_asked.then(|| ForecastEntry::of(forecast.as_ref())),
                notes: row.notes,
            })
        },
    )?;
    document.end()
}

pub fn write_csv(report: &Report, session: &Session, out: &mut Sink<'_>) -> Result<()> {
    let Some(outlook) = &report.outlook else {
        return rows::write_csv(session, &report.rows, report.columns(), out);
    };
    let mut forecasts = Vec::new();
    let values = RowBlockOf {
        rows: report.rows.rows.clone(),
        columns: report.value_columns(),
        naming: Naming::Stored,
        first: 0,
    };
    session.ask_blocks(values, |block| {
        forecasts.extend((0..block.rows.len()).map(|row| report.forecast(block.cells_of(row))));
        Ok(())
    })?;

    // Control characters are spelt out in the table's CSV, so each of its records is one line.
    let mut position = 0_usize;
    let table = CsvBlockOf {
        rows: report.rows.rows.clone(),
        columns: report.columns(),
        first: 0,
    };
    session.ask_blocks(table, |block| {
        for record in block.text.lines() {
            write!(out, "{record},")?;
            match position.checked_sub(1) {
                None => write_forecast_header(outlook, out)?,
                Some(row) => {
                    write_forecast(outlook, forecasts.get(row).and_then(Option::as_ref), out)?
                }
            }
            position += 1;
        }
        Ok(())
    })
}

fn write_forecast_header(outlook: &Outlook, out: &mut Sink<'_>) -> Result<()> {
    let of_size = |at: &f64| ["", ":low", ":high"].map(|part| format!("predicted:{at}{part}"));
    let headings = outlook.at.iter().flat_map(of_size);
    let mut csv = out.csv(b',');
    csv.header(std::iter::once("model".to_owned()).chain(headings))?;
    csv.finish()
}

fn write_forecast(
    outlook: &Outlook,
    forecast: Option<&Forecast>,
    out: &mut Sink<'_>,
) -> Result<()> {
    let mut csv = out.csv(b',');
    csv.text(forecast.map_or("", |own| &own.model))?;
    for size in 0..outlook.at.len() {
        let prediction = forecast.map(|own| own.predicted[size]);
        for number in prediction.map_or([f64::NAN; 3], |own| [own.value, own.low, own.high]) {
            csv.number(number)?;
        }
    }
    csv.end_record()?;
    csv.finish()
}
