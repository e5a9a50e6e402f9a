//! A comparison's findings as lines and tables for people.

use crate::analysis::compare::changes::Change;
use crate::analysis::noise::Noise;
use crate::cli::output::text_table::{Align, TextTable};
use crate::figure::number::{NumberFormat, Style, largest};
use crate::model::{Metric, unit};
use crate::protocol::Study;
use crate::protocol::advice::{Advice, Problem, Remedy};
use crate::protocol::compare::{Changes, Matching, run_name};
use crate::protocol::contrast::LaterRun;
use crate::protocol::summary::Summary;

const STYLE: Style = Style::Plain;

/// An unpaired row with a smaller share of its run is not worth a line.
const LEAST_UNPAIRED: f64 = 0.005;
const MOST_UNPAIRED: usize = 5;
const MOST_DIFFERENCES: usize = 8;

/// The problem, and the option that gets round it.
pub fn advice_text(advice: &Advice) -> String {
    let problem = advice.problem.describe(STYLE);
    if let Problem::MissingMetric {
        metric,
        other: Some(other),
        ..
    } = &advice.problem
    {
        let pair = format!("{metric}={other}");
        let pair = shlex::try_quote(&pair).unwrap_or_default();
        return format!("{problem} To compare two all the same, pair them: --pair {pair}");
    }
    let option = match advice.problem.remedy() {
        Some(Remedy::CompareByFunction) => {
            "--view flat compares by function, whatever the call paths."
        }
        Some(Remedy::DivideByProcesses) => "See --per-process, or `rankscope scaling`.",
        Some(Remedy::StudyScaling) => "See `rankscope scaling`.",
        Some(Remedy::CorrectWorkers) => "--workers corrects the counts.",
        Some(Remedy::PairMetrics) | None => return problem,
    };
    format!("{problem} {option}")
}

/// `10.0 s -> 12.0 s, +2.00 s (+20.0%; 95% interval +18.0% to +22.0%)`
pub fn movement_text(change: Change, noise: Option<Noise>, unit: &str) -> String {
    let before = STYLE.quantity(change.before(), unit);
    let after = STYLE.quantity(change.after(), unit);
    let has_scatter =
        noise.is_some_and(|noise| noise.interval.is_some_and(|[low, high]| low < high));
    if change.difference() == 0.0 && !has_scatter {
        return format!("{before}, unchanged");
    }
    let mut text = format!(
        "{before} -> {after}, {}",
        STYLE.signed_quantity(change.difference(), unit)
    );
    if let Some(fraction) = change.relative() {
        let percent = STYLE.signed_percent(fraction);
        text += &match STYLE.interval(noise).as_str() {
            "" => format!(" ({percent})"),
            interval => format!(" ({percent}; 95% interval {interval})"),
        };
    }
    if noise.is_some_and(|noise| !noise.is_distinct) {
        text += ", not distinguishable from noise";
    }
    text
}

/// A line for each run: `A  before  (Score-P, 8 ranks)`
pub fn describe_runs(summary: &Summary) -> Vec<String> {
    let mut lines = Vec::new();
    for (position, run) in summary.runs.iter().enumerate() {
        let mut facts = run.origin.tool.clone();
        if run.ranks > 0 {
            facts += &format!(", {}", STYLE.counted(run.ranks, "rank"));
        }
        lines.push(format!("{}  {}  ({facts})", run_name(position), run.label));
    }
    lines
}

/// `Run time, A to B: 10.0 s -> 12.0 s, +2.00 s (+20.0%)`
pub fn run_time_line(study: &Study, run: &LaterRun) -> Option<String> {
    let time = run.contrast.run_time?;
    let movement = movement_text(time.change, time.noise, "s");
    Some(format!(
        "{}, A to {}: {movement}",
        time.title(study),
        run_name(run.position)
    ))
}

/// `time, A to B: 80.0 s -> 96.0 s, +16.0 s (+20.0%)`
pub fn total_line(changes: &Changes, run: usize) -> String {
    let metric = unit::split_suffix(&changes.metric.name).0;
    let noise = changes.noise.as_ref().and_then(|noise| noise.total);
    let movement = movement_text(changes.total, noise, &changes.metric.unit);
    format!("{metric}, A to {}: {movement}", run_name(run))
}

pub fn differences_table(run: &LaterRun) -> TextTable {
    let listed = || run.contrast.differences.iter().take(MOST_DIFFERENCES);
    let mut table = TextTable::default();
    table.column(
        "Also differs",
        Align::Left,
        listed().map(|found| found.key.clone()),
    );
    for (side, position) in [0, run.position].into_iter().enumerate() {
        let values = listed().map(|found| found.brief_values()[side].clone());
        table.column(run_name(position), Align::Left, values);
    }
    table
}

pub fn unlisted_differences(run: &LaterRun) -> Option<String> {
    match run
        .contrast
        .differences
        .len()
        .saturating_sub(MOST_DIFFERENCES)
    {
        0 => None,
        more => Some(format!("and {more} more; --format json gives all")),
    }
}

pub struct ChangeRow<'a> {
    pub name: &'a str,
    pub change: Change,
    pub noise: Option<Noise>,
}

/// Both values and the change of each row, and then perhaps a line for all others, with their change if it is known.
pub fn changes_table(
    rows: &[ChangeRow<'_>],
    rest: Option<(Option<f64>, String)>,
    metric: &Metric,
    run: usize,
) -> TextTable {
    let values = rows.iter().flat_map(|row| row.change.0).flatten();
    let format = NumberFormat::new(&metric.unit, largest(values)).styled(STYLE);
    let value = |value: Option<f64>| value.map_or("-".to_owned(), |value| format.value(value));
    let mut table = TextTable::default();
    let mut add = |heading: &str, align, text: &dyn Fn(&ChangeRow<'_>) -> String, last: String| {
        let mut texts: Vec<String> = rows.iter().map(text).collect();
        if rest.is_some() {
            texts.push(last);
        }
        table.column(heading, align, texts);
    };
    let (rest_change, rest_name) = rest.clone().unwrap_or_default();
    let rest_change = rest_change
        .map(|change| format.signed(change))
        .unwrap_or_default();
    let later = run_name(run);
    let blank = String::new;
    add(
        &format.header("A"),
        Align::Right,
        &|row| value(row.change.0[0]),
        blank(),
    );
    add(&later, Align::Right, &|row| value(row.change.0[1]), blank());
    let difference = |row: &ChangeRow<'_>| format.signed(row.change.difference());
    add(
        &format!("{later} - A"),
        Align::Right,
        &difference,
        rest_change,
    );
    add("", Align::Right, &|row| STYLE.relative(row.change), blank());
    if rows.iter().any(|row| row.noise.is_some()) {
        add(
            "95% interval",
            Align::Right,
            &|row| STYLE.interval(row.noise),
            blank(),
        );
        let verdict = |row: &ChangeRow<'_>| match row.noise {
            Some(noise) if noise.is_distinct => "yes".to_owned(),
            Some(_) => "cannot tell".to_owned(),
            None => blank(),
        };
        add("Beyond noise", Align::Left, &verdict, blank());
    }
    add(
        "Function",
        Align::Left,
        &|row| row.name.to_owned(),
        rest_name,
    );
    table
}

/// The functions that explain the total change.
pub fn functions_table(changes: &Changes, run: usize) -> TextTable {
    let mut rows = Vec::new();
    for (position, (label, change)) in changes.functions[..changes.explaining].iter().enumerate() {
        rows.push(ChangeRow {
            name: &label.short_name,
            change: *change,
            noise: changes.noise_of(position),
        });
    }
    let others = STYLE.counted(changes.changed - rows.len(), "other function");
    let rest = changes.rest(rows.len()).map(|rest| (Some(rest), others));
    changes_table(&rows, rest, &changes.metric, run)
}

/// How much of the cost is paired, and perhaps the largest rows that are not.
pub fn matching_lines(matching: &Matching, run: usize, lists_rows: bool) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(matched) = matching.matched {
        lines.push(format!(
            "{} of the cost is in paired rows.",
            STYLE.percent(matched)
        ));
    } else if let [Some(before), Some(after)] = matching.shares {
        lines.push(format!(
            "{} of A's cost and {} of {}'s is in paired rows.",
            STYLE.percent(before),
            STYLE.percent(after),
            run_name(run)
        ));
    }
    if !lists_rows {
        return lines;
    }
    let notable = matching
        .unpaired
        .iter()
        .filter(|row| row.share >= LEAST_UNPAIRED);
    for row in notable.take(MOST_UNPAIRED) {
        let mut line = format!(
            "  Only in {}, {:>7} of it: {}",
            run_name(row.run),
            STYLE.percent(row.share),
            row.label.short_name
        );
        if let Some(caller) = &row.caller {
            line += &format!(", called by {caller}");
        }
        lines.push(line);
    }
    lines
}
