//! A scaling study as text and Markdown.

use super::report::Report;
use crate::analysis::studies::groups::brief;
use crate::bytes::sink::Sink;
use crate::cli::output::markdown::Markdown;
use crate::cli::output::rows::TextRows;
use crate::cli::output::text::{cell_texts, number_format, restrictions, write_lines};
use crate::cli::output::text_table::{Align, TextTable};
use crate::cli::session::Session;
use crate::error::Result;
use crate::figure::number::Style;
use crate::model::unit;
use crate::protocol::compare::run_name;
use crate::protocol::outlook::{Forecast, Outlook};
use crate::protocol::scaling::{Explanation, Losses};

const STYLE: Style = Style::Plain;

pub fn write(
    report: &Report,
    explanation: &Explanation,
    session: &Session,
    out: &mut Sink<'_>,
) -> Result<()> {
    let losses = &report.losses;
    let rows = TextRows::ask(session, &report.rows, report.columns())?;
    write_lines(restrictions(&report.study, &report.summary), out)?;
    write_lines([losses.headline(STYLE)], out)?;
    write_lines(hint(losses, explanation), out)?;
    writeln!(out)?;
    runs_table(report, explanation).write(out)?;
    if !losses.functions.is_empty() {
        writeln!(out, "\n{}:", functions_title(losses))?;
        functions_table(losses).write(out)?;
    }
    if let Some(outlook) = report.outlook.as_ref().filter(|own| own.total.is_some()) {
        writeln!(out)?;
        write_lines(outlook.headlines(STYLE), out)?;
        write_lines([format!("{}:", outlook_title(outlook))], out)?;
        outlook_table(outlook).write(out)?;
    }
    writeln!(out)?;
    write_rows(report, rows, out)
}

pub fn write_markdown(
    report: &Report,
    explanation: &Explanation,
    out: &mut Sink<'_>,
) -> Result<()> {
    let losses = &report.losses;
    let mut remarks = restrictions(&report.study, &report.summary);
    remarks.extend(hint(losses, explanation));
    let mut markdown = Markdown::new(out);
    markdown.verdict(&losses.headline(STYLE))?;
    markdown.bullets(remarks)?;
    markdown.table(&runs_table(report, explanation))?;
    if !losses.functions.is_empty() {
        markdown.heading(&functions_title(losses))?;
        markdown.table(&functions_table(losses))?;
    }
    let Some(outlook) = &report.outlook else {
        return Ok(());
    };
    markdown.heading(&outlook_title(outlook))?;
    markdown.bullets(outlook.headlines(STYLE).into_iter().chain(outlook.doubt()))?;
    markdown.table(&outlook_table(outlook))
}

fn hint(losses: &Losses, explanation: &Explanation) -> Option<String> {
    let found = explanation.more_steps.as_ref()?;
    let name = shlex::try_quote(&found.function.stored_name).ok()?;
    let sentence = found.describe(losses, STYLE)?;
    Some(format!("{sentence} See --per-call {name}."))
}

fn loss_heading(losses: &Losses) -> &'static str {
    if losses.has_ideal() { "Loss" } else { "Change" }
}

fn runs_table(report: &Report, explanation: &Explanation) -> TextTable {
    let losses = &report.losses;
    let scaling = &losses.scaling;
    let metric = &losses.metric;
    let runs = 0..report.summary.runs.len();
    let mut table = TextTable::default();
    table.column("", Align::Left, runs.clone().map(run_name));
    if scaling.axis.is_some() {
        let places = runs.clone().map(|run| brief(&scaling.place(run)));
        table.column(scaling.key(), Align::Right, places);
    }
    let workers = scaling.workers.iter().map(|&count| STYLE.count(count));
    table.column("Workers", Align::Right, workers);
    let quantity = losses.quantity(unit::split_suffix(&metric.name).0);
    let values = losses.per_worker.iter();
    let values = values.map(|&value| STYLE.quantity(value, &metric.unit));
    table.column(quantity, Align::Right, values);
    if losses.has_ideal() {
        let speedups = runs.clone().map(|run| STYLE.fixed(losses.speedup(run), 2));
        table.column(losses.speedup_title(), Align::Right, speedups);
        let efficiencies = runs.map(|run| STYLE.percent(losses.efficiency(run)));
        table.column("Efficiency", Align::Right, efficiencies);
    }
    for factor in explanation.factors() {
        if factor.values.iter().any(Option::is_some) {
            let text = |share: &Option<f64>| share.map_or("?".into(), |own| STYLE.percent(own));
            table.column(factor.title, Align::Right, factor.values.iter().map(text));
        }
    }
    let labels = report.summary.runs.iter().map(|run| run.label.clone());
    table.column("Run", Align::Left, labels);
    table
}

fn functions_title(losses: &Losses) -> String {
    let noun = if losses.has_ideal() {
        "losses"
    } else {
        "changes"
    };
    format!("The largest {} {noun}", losses.scope.name())
}

fn functions_table(losses: &Losses) -> TextTable {
    let functions = losses.functions.iter();
    let shares = functions.clone().map(|(_, loss)| STYLE.percent(*loss));
    let names = functions.map(|(label, _)| label.short_name.clone());
    let mut table = TextTable::default();
    table.column(loss_heading(losses), Align::Right, shares);
    table.column("Function", Align::Left, names);
    table
}

fn outlook_title(outlook: &Outlook) -> String {
    format!(
        "What will dominate, by {} {}",
        outlook.scope.name(),
        outlook.quantity()
    )
}

fn outlook_table(outlook: &Outlook) -> TextTable {
    let total = outlook.total.iter().map(|total| ("Whole program", total));
    let functions = outlook.functions.iter();
    let functions = functions.map(|(label, forecast)| (label.short_name.as_str(), forecast));
    let rows: Vec<(&str, &Forecast)> = total.chain(functions).collect();
    let mut table = TextTable::default();
    for (size, &at) in outlook.at.iter().enumerate() {
        let text =
            |(_, own): &(&str, &Forecast)| outlook.prediction_text(&own.predicted[size], STYLE);
        table.column(outlook.place_text(at), Align::Right, rows.iter().map(text));
    }
    table.column(
        "Model",
        Align::Left,
        rows.iter().map(|(_, own)| own.model.clone()),
    );
    table.column(
        "Function",
        Align::Left,
        rows.iter().map(|(name, _)| (*name).to_owned()),
    );
    table
}

fn write_rows(report: &Report, rows: TextRows, out: &mut Sink<'_>) -> Result<()> {
    let losses = &report.losses;
    let mut table = TextTable::default();
    let headings = [loss_heading(losses), "exclusive"];
    for (heading, column) in headings.into_iter().zip(report.loss_columns()) {
        let texts = cell_texts(rows.cells(&column), |loss| STYLE.percent(loss));
        table.column(heading, Align::Right, texts);
    }
    let value_columns = report.value_columns();
    let by_run: Vec<_> = value_columns
        .iter()
        .map(|column| rows.cells(column))
        .collect();
    let format = number_format(&losses.metric.unit, by_run.iter().copied().flatten());
    for (run, cells) in by_run.iter().enumerate() {
        let heading = match run {
            0 => format.header("A"),
            _ => run_name(run),
        };
        table.column(
            heading,
            Align::Right,
            cell_texts(cells, |value| format.value(value)),
        );
    }
    if let Some(outlook) = report.outlook.as_ref().filter(|own| own.total.is_some()) {
        let forecast = |row: usize| report.forecast(by_run.iter().map(|cells| &cells[row]));
        let forecasts: Vec<Option<Forecast>> = (0..by_run[0].len()).map(forecast).collect();
        let column = |text: &dyn Fn(&Forecast) -> String| -> Vec<String> {
            let cell = |own: &Option<Forecast>| own.as_ref().map_or("?".into(), text);
            forecasts.iter().map(cell).collect()
        };
        for (size, &at) in outlook.at.iter().enumerate() {
            let cells =
                column(&|own| STYLE.quantity(own.predicted[size].value, &losses.metric.unit));
            table.column(format!("Per worker at {at}"), Align::Right, cells);
        }
        table.column("Model", Align::Left, column(&|own| own.model.clone()));
    }
    let omission = rows.omission;
    rows.add_names(&mut table);
    table.write(out)?;
    if let Some(omission) = omission {
        writeln!(out, "\n{omission}")?;
    }
    Ok(())
}
