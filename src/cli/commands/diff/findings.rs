//! What explains a total change, and how well two runs pair, for people.

use crate::analysis::compare::changes::Change;
use crate::analysis::metrics::SharedMetric;
use crate::analysis::table::Runs;
use crate::bytes::sink::{Sink, printable};
use crate::cli::output::text_table::{Align, TextTable};
use crate::error::Result;
use crate::figure::number::{NumberFormat, Style, largest};
use crate::model::Metric;
use crate::protocol::compare::{Changes, Matching, run_name};

pub const OFFER: &str = "--view flat compares by function, whatever the call paths.";

/// An unpaired row with a smaller share of its run is not worth a line.
const LEAST_UNPAIRED: f64 = 0.005;

/// What to do where some run lacks the metric.
pub fn metric_advice(runs: &Runs, shared: &SharedMetric) -> Option<String> {
    let lacking = shared.runs.iter().position(Option::is_none)?;
    let run = &runs.runs[lacking];
    let name = &shared.metric.name;
    let problem = if runs.metrics.0.iter().any(SharedMetric::is_common) {
        format!("{} has no metric {name}.", run.label)
    } else {
        "The runs have no metric in common.".to_owned()
    };
    let Some(other) = run.experiment.metrics.first() else {
        return Some(problem);
    };
    let pair = format!("{name}={}", other.name);
    Some(format!(
        "{problem} To compare two all the same, pair them: --pair {}",
        shlex::try_quote(&pair).unwrap_or_default()
    ))
}

/// `10.0 s -> 12.0 s, +2.00 s (+20.0 %)`
pub fn movement_text(change: Change, metric: &Metric) -> String {
    let [before, after] =
        [change.before(), change.after()].map(|value| Style::Plain.quantity(value, &metric.unit));
    let relative = change
        .relative()
        .map(|fraction| format!(" ({})", Style::Plain.signed_percent(fraction)));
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

/// Both values and the change of each row, and then perhaps a line with the change of all others.
pub fn write_changes(
    rows: &[(&str, Change)],
    rest: Option<(f64, String)>,
    metric: &Metric,
    run: usize,
    out: &mut Sink<'_>,
) -> Result<()> {
    let values = rows.iter().flat_map(|(_, change)| change.0).flatten();
    let format = NumberFormat::new(&metric.unit, largest(values)).styled(Style::Plain);
    let mut text = TextTable::default();
    let mut column =
        |heading: String, align, cell: &dyn Fn(&str, Change) -> String, last: Option<String>| {
            let last = rest.as_ref().map(|_| last.unwrap_or_default());
            text.column(
                heading,
                align,
                rows.iter()
                    .map(|&(name, change)| cell(name, change))
                    .chain(last),
            );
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
    column(
        String::new(),
        Align::Right,
        &|_, change| Style::Plain.relative(change),
        None,
    );
    column(
        "Function".to_owned(),
        Align::Left,
        &|name, _| name.to_owned(),
        rest.as_ref().map(|rest| rest.1.clone()),
    );
    text.write(out)
}

pub fn write_functions(changes: &Changes, run: usize, out: &mut Sink<'_>) -> Result<()> {
    if changes.explaining == 0 {
        return writeln!(out, "No function changed.");
    }
    let rows: Vec<_> = changes.functions[..changes.explaining]
        .iter()
        .map(|(label, change)| (&*label.short_name, *change))
        .collect();
    let others = Style::Plain.counted(changes.changed - rows.len(), "other function");
    writeln!(
        out,
        "\nThe largest changes in {} cost:",
        changes.scope.name()
    )?;
    write_changes(
        &rows,
        changes.rest(rows.len()).map(|rest| (rest, others)),
        &changes.metric,
        run,
        out,
    )
}

pub fn write_matching(
    matching: &Matching,
    run: usize,
    lists_rows: bool,
    out: &mut Sink<'_>,
) -> Result<()> {
    match (matching.matched, matching.shares) {
        (Some(matched), _) => writeln!(
            out,
            "{} of the cost is in paired rows.",
            Style::Plain.percent(matched)
        )?,
        (None, [Some(a), Some(b)]) => {
            let [a, b] = [a, b].map(|share| Style::Plain.percent(share));
            writeln!(
                out,
                "{a} of A's cost and {b} of {}'s is in paired rows.",
                run_name(run)
            )?;
        }
        _ => {}
    }
    for row in matching
        .unpaired
        .iter()
        .filter(|row| lists_rows && row.share >= LEAST_UNPAIRED)
        .take(5)
    {
        let caller = row
            .caller
            .as_ref()
            .map(|caller| format!(", called by {caller}"))
            .unwrap_or_default();
        let name = format!("{}{caller}", row.label.short_name);
        writeln!(
            out,
            "  Only in {}, {:>7} of it: {}",
            run_name(row.run),
            Style::Plain.percent(row.share),
            printable(&name)
        )?;
    }
    matching
        .trouble
        .iter()
        .try_for_each(|trouble| writeln!(out, "{}\n{OFFER}", printable(trouble)))
}
