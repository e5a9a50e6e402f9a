//! What explains a total change, how well two runs pair, and the gate's verdict, for people.

use crate::analysis::compare::changes::Change;
use crate::analysis::metrics::SharedMetric;
use crate::analysis::table::Runs;
use crate::cli::output::text_table::{Align, TextTable};
use crate::engine::compare::gate::{Gate, Regression, Verdict};
use crate::engine::export::sink::{Sink, printable};
use crate::error::Result;
use crate::figure::number::{NumberFormat, Style, largest};
use crate::model::{Kind, Metric};
use crate::protocol::compare::{Changes, Matching, run_name};
use crate::protocol::rows::Label;

pub const OFFER: &str = "--view flat compares by function, whatever the call paths.";

/// An unpaired row with a smaller share of its run is not worth a line.
const LEAST_UNPAIRED: f64 = 0.005;

/// What to do where some run lacks the metric.
pub fn metric_advice(runs: &Runs, shared: &SharedMetric) -> Option<String> {
    let lacking = shared.runs.iter().position(Option::is_none)?;
    let (run, name) = (&runs.runs[lacking], &shared.metric.name);
    let problem = match runs.metrics.0.iter().any(SharedMetric::is_common) {
        true => format!("{} has no metric {name}.", run.label),
        false => "The runs have no metric in common.".to_owned(),
    };
    let Some(other) = run.experiment.metrics.first() else { return Some(problem) };
    let pair = format!("{name}={}", other.name);
    Some(format!(
        "{problem} To compare two all the same, pair them: --pair {}",
        shlex::try_quote(&pair).unwrap_or_default()
    ))
}

/// `10.0 s -> 12.0 s, +2.00 s (+20.0 %)`
pub fn movement_text(change: Change, metric: &Metric) -> String {
    let [before, after] = [change.before(), change.after()].map(|value| Style::Plain.quantity(value, &metric.unit));
    let relative = change.relative().map(|fraction| format!(" ({})", Style::Plain.signed_percent(fraction)));
    match change.difference() {
        0.0 => format!("{before}, unchanged"),
        difference => {
            format!(
                "{before} -> {after}, {}{}",
                Style::Plain.signed_quantity(difference, &metric.unit),
                relative.unwrap_or_default()
            )
        }
    }
}

fn name_of(label: &Label) -> &str {
    if label.kind == Kind::Root { "Total" } else { &label.short_name }
}

pub fn describe(regression: &Regression) -> String {
    let Regression { label, metric, run, change } = regression;
    format!("{}, {} in {}: {}", name_of(label), metric.name, run_name(*run), movement_text(*change, metric))
}

/// Both values and the change of each row, and then perhaps a line with the change of all others.
fn write_changes(
    rows: &[(&Label, Change)],
    rest: Option<(f64, String)>,
    metric: &Metric,
    run: usize,
    out: &mut Sink<'_>,
) -> Result<()> {
    let values = rows.iter().flat_map(|(_, change)| change.0).flatten();
    let format = NumberFormat::new(&metric.unit, largest(values)).styled(Style::Plain);
    let mut text = TextTable::default();
    let mut column = |heading: String, align, cell: &dyn Fn(&Label, Change) -> String, last: Option<String>| {
        let last = rest.as_ref().map(|_| last.unwrap_or_default());
        text.column(heading, align, rows.iter().map(|&(label, change)| cell(label, change)).chain(last));
    };
    for (side, heading) in [format.header("A"), run_name(run)].into_iter().enumerate() {
        column(
            heading,
            Align::Right,
            &|_, change| change.0[side].map_or("-".to_owned(), |value| format.value(value)),
            None,
        );
    }
    let rest_change = rest.as_ref().map(|rest| format.signed(rest.0));
    column(
        format!("{} - A", run_name(run)),
        Align::Right,
        &|_, change| format.signed(change.difference()),
        rest_change,
    );
    column(String::new(), Align::Right, &|_, change| Style::Plain.relative(change), None);
    column(
        "Function".to_owned(),
        Align::Left,
        &|label, _| name_of(label).to_owned(),
        rest.as_ref().map(|rest| rest.1.clone()),
    );
    text.write(out)
}

pub fn write_functions(changes: &Changes, run: usize, out: &mut Sink<'_>) -> Result<()> {
    if changes.explaining == 0 {
        return writeln!(out, "No function changed.");
    }
    let rows: Vec<_> = changes.functions[..changes.explaining].iter().map(|(label, change)| (label, *change)).collect();
    let others = Style::Plain.counted(changes.changed - rows.len(), "other function");
    writeln!(out, "\nThe largest changes in {} cost:", changes.scope.name())?;
    write_changes(&rows, changes.rest(rows.len()).map(|rest| (rest, others)), &changes.metric, run, out)
}

pub fn write_matching(matching: &Matching, run: usize, lists_rows: bool, out: &mut Sink<'_>) -> Result<()> {
    match (matching.matched, matching.shares) {
        (Some(matched), _) => writeln!(out, "{} of the cost is in paired rows.", Style::Plain.percent(matched))?,
        (None, [Some(a), Some(b)]) => {
            let [a, b] = [a, b].map(|share| Style::Plain.percent(share));
            writeln!(out, "{a} of A's cost and {b} of {}'s is in paired rows.", run_name(run))?;
        }
        _ => {}
    }
    for row in matching.unpaired.iter().filter(|row| lists_rows && row.share >= LEAST_UNPAIRED).take(5) {
        let caller = row.caller.as_ref().map(|caller| format!(", called by {caller}")).unwrap_or_default();
        let name = format!("{}{caller}", row.label.short_name);
        writeln!(
            out,
            "  Only in {}, {:>7} of it: {}",
            run_name(row.run),
            Style::Plain.percent(row.share),
            printable(&name)
        )?;
    }
    matching.trouble.iter().try_for_each(|trouble| writeln!(out, "{}\n{OFFER}", printable(trouble)))
}

/// What follows "grew". A limit of 0 is none.
fn limits_text(gate: &Gate, metric: &Metric) -> Result<String> {
    let least = gate.amount.in_unit_of(metric)?;
    let (share, amount) = ((gate.fraction * 1e8).round() / 1e6, Style::Plain.quantity(least, &metric.unit));
    Ok(match (gate.fraction > 0.0, least > 0.0) {
        (true, true) => format!(" by more than both {share}% and {amount}"),
        (true, false) => format!(" by more than {share}%"),
        (false, true) => format!(" by more than {amount}"),
        (false, false) => String::new(),
    })
}

pub fn write_verdict(Verdict { gate, metrics, regressions }: &Verdict, out: &mut Sink<'_>) -> Result<()> {
    for SharedMetric { metric, runs } in metrics {
        let limits = limits_text(gate, metric)?;
        for run in 1..runs.len() {
            let own = regressions.iter().filter(|found| found.run == run && found.metric.name == metric.name);
            let rows: Vec<_> = own.map(|found| (&found.label, found.change)).collect();
            let subject = format!("{} in {}", printable(&metric.name), run_name(run));
            if rows.is_empty() {
                writeln!(out, "\nPassed, {subject}: nothing grew{limits}.")?;
            } else {
                writeln!(out, "\nFAILED, {subject}: {} grew{limits}.", Style::Plain.counted(rows.len(), "cost"))?;
                write_changes(&rows, None, metric, run, out)?;
            }
        }
    }
    Ok(())
}
