//! A comparison for people: the total change, the functions that explain it, and the merged rows.

use super::{Arguments, Order, Verdict};
use crate::analysis::compare::changes::Change;
use crate::analysis::metrics::SharedMetric;
use crate::analysis::table::{Column, Quantity, RowId, Runs, Table};
use crate::analysis::view::ViewKind;
use crate::cli::options::view::Omission;
use crate::cli::output::text::{cell_text, indented_name, number_format, write_restrictions};
use crate::cli::output::text_table::{Align, TextTable};
use crate::cli::session::Session;
use crate::error::Result;
use crate::figure::number::{NumberFormat, Style, largest};
use crate::model::{Kind, Metric, Scope, unit};
use crate::query::Study;
use crate::query::compare::gate::Regression;
use crate::query::compare::{Against, Changes, ChangesOf, Matching, MatchingOf, run_name};
use crate::query::export::sink::{Sink, printable};
use crate::query::rows::label::Label;
use crate::query::study::TableOf;

pub const OFFER: &str = "--view flat compares by function, whatever the call paths.";

const MOST_FUNCTIONS: usize = 10;

/// An unpaired row with a smaller share of its run is not worth a line.
const LEAST_UNPAIRED: f64 = 0.005;

pub struct Report<'a> {
    pub arguments: &'a Arguments,
    pub study: &'a Study,
    pub runs: &'a Runs,
    pub metrics: &'a [&'a SharedMetric],
    pub session: &'a Session,
}

impl Report<'_> {
    pub fn write(&self, verdict: Option<&Verdict>, out: &mut Sink<'_>) -> Result<()> {
        // Both findings below need the pairing, and would each make it if they came to it at once.
        self.session.get(&TableOf(self.study.clone(), ViewKind::TopDown))?;
        self.write_runs(out)?;
        let (first, mut movement) = (self.metrics[0], None);
        for run in 1..self.runs.runs.len() {
            let against = Against { study: self.study.clone(), metric: first.metric.name.clone(), run };
            let changes = ChangesOf { against: against.clone(), most: MOST_FUNCTIONS };
            let is_common = first.runs[0].and(first.runs[run]).is_some();
            let (changes, matching) = rayon::join(
                || is_common.then(|| self.session.get(&changes)),
                || self.session.get(&MatchingOf(against)),
            );
            writeln!(out)?;
            let changes = changes.transpose()?;
            if let Some(changes) = &changes {
                movement = Some(changes.movement);
                let metric = unit::split_suffix(&first.metric.name).0;
                let total = movement_text(changes.total, &first.metric);
                writeln!(out, "{}, A to {}: {total}", printable(metric), run_name(run))?;
            }
            write_matching(&*matching?, run, verdict.is_none(), out)?;
            if let Some(changes) = changes.filter(|_| verdict.is_none()) {
                write_functions(&changes, run, out)?;
            }
        }
        if let Some(advice) = metric_advice(self.runs, first) {
            writeln!(out, "\n{}", printable(&advice))?;
        }
        match verdict {
            Some(verdict) => write_verdict(verdict, out),
            None => self.write_rows(movement, out),
        }
    }

    fn write_runs(&self, out: &mut Sink<'_>) -> Result<()> {
        let runs = &self.runs.runs;
        for (position, run) in runs.iter().enumerate() {
            let ranks = Some(run.experiment.ranks.len()).filter(|&count| count > 0);
            let ranks = ranks.map(|count| format!(", {}", Style::Plain.counted(count, "rank"))).unwrap_or_default();
            writeln!(
                out,
                "{}  {}  ({}{ranks})",
                run_name(position),
                printable(&run.label),
                run.experiment.origin.tool
            )?;
        }
        let mut counts = runs.iter().filter_map(|run| run.processes());
        if !self.study.per_process && counts.next().is_some_and(|first| counts.any(|count| count != first)) {
            writeln!(out, "The numbers of processes differ: see also --per-process and `rankscope scaling`.")?;
        }
        write_restrictions(self.study, runs, out)
    }

    /// `movement` is the sum of the sizes of the last run's changes.
    fn write_rows(&self, movement: Option<f64>, out: &mut Sink<'_>) -> Result<()> {
        let (view, first) = (&self.arguments.view, self.metrics[0]);
        let table = self.session.get(&TableOf(self.study.clone(), view.kind()?))?;
        // Unasked, the cut is against the change: a small one is what the user came to see.
        let movement = movement.filter(|&movement| movement > 0.0 && !view.has_min_share());
        let listed = self.arguments.list(&table, first, movement, &self.session.progress)?;
        let (mut text, rows) = (TextTable::default(), listed.rows());
        let own_main = |run: usize| self.runs.metrics.0.iter().find(|shared| shared.runs[run].is_some());
        let mut metrics = self.metrics.to_vec();
        metrics.extend((0..first.runs.len()).filter(|&run| first.runs[run].is_none()).filter_map(own_main));
        metrics.dedup_by_key(|shared| &shared.metric.name);
        for shared in &metrics {
            self.add_columns(&mut text, &table, &rows, shared, metrics.len() > 1)?;
        }
        text.column("", Align::Left, rows.iter().map(|&row| presence(&table, row)));
        text.column("Context", Align::Left, listed.lines.iter().map(|line| indented_name(&table, line)));
        writeln!(out)?;
        text.write(out)?;
        match listed.omission {
            Some(Omission::Small) if movement.is_some() => {
                writeln!(out, "\nRows with less than 1 % of all change are left out; --min-share 0 shows all.")
            }
            Some(omission) => writeln!(out, "\n{omission}"),
            None => Ok(()),
        }
    }

    fn add_columns(
        &self,
        text: &mut TextTable,
        table: &Table,
        rows: &[RowId],
        shared: &SharedMetric,
        is_named: bool,
    ) -> Result<()> {
        let (metric, progress) = (&shared.metric, &self.session.progress);
        let scope = if self.arguments.sort == Order::Exclusive { Scope::Exclusive } else { Scope::Inclusive };
        let cells = |scope, quantity| table.cells(rows, &Column::new(&metric.name, scope, quantity), progress);
        let having: Vec<usize> = shared.having().collect();
        let values = having.iter().map(|&run| cells(scope, Quantity::Value(run))).collect::<Result<Vec<_>>>()?;
        let format = number_format(&metric.unit, values.iter().flatten());
        for (index, (&run, values)) in having.iter().zip(&values).enumerate() {
            let prefix = if is_named { format!("{} ", unit::split_suffix(&metric.name).0) } else { String::new() };
            let suffix = if scope == Scope::Exclusive { " exclusive" } else { "" };
            let heading =
                if index == 0 { format.header(&format!("{prefix}{}{suffix}", run_name(run))) } else { run_name(run) };
            text.column(heading, Align::Right, values.iter().map(|cell| cell_text(cell, |value| format.value(value))));
        }
        for &run in having.iter().skip(1).filter(|_| having[0] == 0) {
            let name = run_name(run);
            let signed = |scope| {
                Ok(cells(scope, Quantity::Change(run))?
                    .iter()
                    .map(|cell| cell_text(cell, |change| format.signed(change)))
                    .collect::<Vec<_>>())
            };
            text.column(format!("{name} - A"), Align::Right, signed(scope)?);
            if having.len() == 2 {
                let ratios = cells(scope, Quantity::Ratio(run))?;
                let ratios =
                    ratios.iter().map(|cell| cell.number().map(|ratio| Style::Plain.ratio(ratio)).unwrap_or_default());
                text.column(format!("{name}/A"), Align::Right, ratios);
                if scope == Scope::Inclusive {
                    text.column("exclusive", Align::Right, signed(Scope::Exclusive)?);
                }
            }
        }
        Ok(())
    }
}

/// Nothing for a row that every run has.
fn presence(table: &Table, row: RowId) -> String {
    let having: Vec<usize> = (0..table.runs().len()).filter(|&run| table.rows.side(row, run).is_some()).collect();
    match (table.runs().len(), &having[..]) {
        (all, _) if all == having.len() => String::new(),
        (2, [0]) => "gone".to_owned(),
        (2, _) => "new".to_owned(),
        _ => format!("in {}", having.into_iter().map(run_name).collect::<Vec<_>>().join(" ")),
    }
}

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
fn movement_text(change: Change, metric: &Metric) -> String {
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
    let relative = |_: &Label, change: Change| match change.0 {
        [None, _] => "new".to_owned(),
        [_, None] => "gone".to_owned(),
        _ => change.relative().map(|fraction| Style::Plain.signed_percent(fraction)).unwrap_or_default(),
    };
    column(String::new(), Align::Right, &relative, None);
    column(
        "Function".to_owned(),
        Align::Left,
        &|label, _| name_of(label).to_owned(),
        rest.as_ref().map(|rest| rest.1.clone()),
    );
    text.write(out)
}

fn write_functions(changes: &Changes, run: usize, out: &mut Sink<'_>) -> Result<()> {
    if changes.explaining == 0 {
        return writeln!(out, "No function changed.");
    }
    let rows: Vec<_> = changes.functions[..changes.explaining].iter().map(|(label, change)| (label, *change)).collect();
    let others = Style::Plain.counted(changes.changed - rows.len(), "other function");
    writeln!(out, "\nThe largest changes in {} cost:", changes.scope.name())?;
    write_changes(&rows, changes.rest(rows.len()).map(|rest| (rest, others)), &changes.metric, run, out)
}

fn write_matching(matching: &Matching, run: usize, lists_rows: bool, out: &mut Sink<'_>) -> Result<()> {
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

fn write_verdict(Verdict { gate, metrics, regressions }: &Verdict, out: &mut Sink<'_>) -> Result<()> {
    for SharedMetric { metric, runs } in metrics {
        let amount = Style::Plain.quantity(gate.amount.in_unit_of(metric)?, &metric.unit);
        let limits = format!("by more than both {}% and {amount}", (gate.fraction * 1e8).round() / 1e6);
        for run in 1..runs.len() {
            let own = regressions.iter().filter(|found| found.run == run && found.metric.name == metric.name);
            let rows: Vec<_> = own.map(|found| (&found.label, found.change)).collect();
            let subject = format!("{} in {}", printable(&metric.name), run_name(run));
            if rows.is_empty() {
                writeln!(out, "\nPassed, {subject}: nothing grew {limits}.")?;
            } else {
                writeln!(out, "\nFAILED, {subject}: {} grew {limits}.", Style::Plain.counted(rows.len(), "cost"))?;
                write_changes(&rows, None, metric, run, out)?;
            }
        }
    }
    Ok(())
}
