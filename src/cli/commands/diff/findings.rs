//! What explains a total change, and how well two runs pair, for people.

use crate::analysis::compare::changes::Change;
use crate::analysis::metrics::SharedMetric;
use crate::bytes::sink::{Sink, printable};
use crate::cli::output::text_table::{Align, TextTable};
use crate::error::Result;
use crate::figure::number::{NumberFormat, Style, largest};
use crate::model::{Metric, unit};
use crate::protocol::compare::{Changes, Matching, run_name};
use crate::protocol::summary::Summary;

pub const OFFER: &str = "--view flat compares by function, whatever the call paths.";

/// An unpaired row with a smaller share of its run is not worth a line.
const LEAST_UNPAIRED: f64 = 0.005;

/// What to do where some run lacks the metric.
pub fn metric_advice(summary: &Summary, shared: &SharedMetric) -> Option<String> {
    let lacking = shared.runs.iter().position(Option::is_none)?;
    let run = &summary.runs[lacking];
    let name = &shared.metric.name;
    let problem = if summary.metrics.0.iter().any(SharedMetric::is_common) {
        format!("{} has no metric {name}.", run.label)
    } else {
        "The runs have no metric in common.".to_owned()
    };
    let Some(other) = run.own_metrics.first() else {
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

/// A line for each run: `A  before  (Score-P, 8 ranks)`
pub fn describe_runs(summary: &Summary) -> Vec<String> {
    let mut lines = Vec::new();
    for (position, run) in summary.runs.iter().enumerate() {
        let mut facts = run.origin.tool.clone();
        if run.ranks > 0 {
            facts += &format!(", {}", Style::Plain.counted(run.ranks, "rank"));
        }
        lines.push(format!("{}  {}  ({facts})", run_name(position), run.label));
    }
    lines
}

/// `time, A to B: 10.0 s -> 12.0 s, +2.00 s (+20.0 %)`
pub fn total_line(changes: &Changes, run: usize) -> String {
    let metric = unit::split_suffix(&changes.metric.name).0;
    let movement = movement_text(changes.total, &changes.metric);
    format!("{metric}, A to {}: {movement}", run_name(run))
}

/// Both values and the change of each row, and then perhaps a line with the change of all others.
pub fn changes_table(
    rows: &[(&str, Change)],
    rest: Option<(f64, String)>,
    metric: &Metric,
    run: usize,
) -> TextTable {
    let values = rows.iter().flat_map(|(_, change)| change.0).flatten();
    let format = NumberFormat::new(&metric.unit, largest(values)).styled(Style::Plain);
    let value = |value: Option<f64>| value.map_or("-".to_owned(), |value| format.value(value));
    let mut lines = Vec::new();
    for &(name, change) in rows {
        lines.push([
            value(change.0[0]),
            value(change.0[1]),
            format.signed(change.difference()),
            Style::Plain.relative(change),
            name.to_owned(),
        ]);
    }
    if let Some((difference, name)) = rest {
        let blank = String::new;
        lines.push([blank(), blank(), format.signed(difference), blank(), name]);
    }
    let headings = [
        (format.header("A"), Align::Right),
        (run_name(run), Align::Right),
        (format!("{} - A", run_name(run)), Align::Right),
        (String::new(), Align::Right),
        ("Function".to_owned(), Align::Left),
    ];
    let mut table = TextTable::default();
    for (index, (heading, align)) in headings.into_iter().enumerate() {
        table.column(heading, align, lines.iter().map(|line| line[index].clone()));
    }
    table
}

/// The functions that explain the total change.
pub fn functions_table(changes: &Changes, run: usize) -> TextTable {
    let rows: Vec<_> = changes.functions[..changes.explaining]
        .iter()
        .map(|(label, change)| (&*label.short_name, *change))
        .collect();
    let others = Style::Plain.counted(changes.changed - rows.len(), "other function");
    let rest = changes.rest(rows.len()).map(|rest| (rest, others));
    changes_table(&rows, rest, &changes.metric, run)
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
