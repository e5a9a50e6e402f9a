//! A comparison for people: the total change, the functions that explain it, and the merged rows.

use super::arguments::{Arguments, Order};
use super::findings::{metric_advice, movement_text, write_functions, write_matching};
use super::verdict;
use crate::analysis::compare::gate::Verdict;
use crate::analysis::metrics::SharedMetric;
use crate::analysis::table::{Column, Quantity, RowId, Runs, Table};
use crate::analysis::view::ViewKind;
use crate::bytes::sink::{Sink, printable};
use crate::cli::options::view::Omission;
use crate::cli::output::text::{cell_text, indented_name, number_format, write_restrictions};
use crate::cli::output::text_table::{Align, TextTable};
use crate::cli::session::Session;
use crate::engine::study::TableOf;
use crate::error::Result;
use crate::figure::number::Style;
use crate::model::{Scope, unit};
use crate::protocol::Study;
use crate::protocol::compare::{ChangesOf, MatchingOf, RunPair, run_name};

const MOST_FUNCTIONS: usize = 10;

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
        self.session
            .get(&TableOf(self.study.clone(), ViewKind::TopDown))?;
        self.write_runs(out)?;
        let first = self.metrics[0];
        let mut movement = None;
        for run in 1..self.runs.runs.len() {
            let against = RunPair {
                study: self.study.clone(),
                metric: first.metric.name.clone(),
                run,
            };
            let changes = ChangesOf {
                against: against.clone(),
                most: MOST_FUNCTIONS,
            };
            let is_common = first.runs[0].and(first.runs[run]).is_some();
            let (changes, matching) = rayon::join(
                || {
                    if is_common {
                        Some(self.session.get(&changes))
                    } else {
                        None
                    }
                },
                || self.session.get(&MatchingOf(against)),
            );
            writeln!(out)?;
            let changes = changes.transpose()?;
            if let Some(changes) = &changes {
                movement = Some(changes.movement);
                let metric = unit::split_suffix(&first.metric.name).0;
                let total = movement_text(changes.total, &first.metric);
                writeln!(
                    out,
                    "{}, A to {}: {total}",
                    printable(metric),
                    run_name(run)
                )?;
                for remark in &changes.remarks {
                    writeln!(out, "{}", printable(remark))?;
                }
            }
            write_matching(&*matching?, run, verdict.is_none(), out)?;
            if let Some(changes) = changes
                && verdict.is_none()
            {
                write_functions(&changes, run, out)?;
            }
        }
        if let Some(advice) = metric_advice(self.runs, first) {
            writeln!(out, "\n{}", printable(&advice))?;
        }
        match verdict {
            Some(verdict) => verdict::write(verdict, out),
            None => self.write_rows(movement, out),
        }
    }

    fn write_runs(&self, out: &mut Sink<'_>) -> Result<()> {
        let runs = &self.runs.runs;
        for (position, run) in runs.iter().enumerate() {
            let ranks = Some(run.experiment.ranks.len()).filter(|&count| count > 0);
            let ranks = ranks
                .map(|count| format!(", {}", Style::Plain.counted(count, "rank")))
                .unwrap_or_default();
            writeln!(
                out,
                "{}  {}  ({}{ranks})",
                run_name(position),
                printable(&run.label),
                run.experiment.origin.tool
            )?;
        }
        write_restrictions(self.study, runs, out)
    }

    /// `movement` is the sum of the sizes of the last run's changes.
    fn write_rows(&self, movement: Option<f64>, out: &mut Sink<'_>) -> Result<()> {
        let view = &self.arguments.view;
        let first = self.metrics[0];
        let table = self
            .session
            .get(&TableOf(self.study.clone(), view.kind()?))?;
        // Unasked, the cut is against the change: a small one is what the user came to see.
        let movement = movement.filter(|&movement| movement > 0.0 && !view.has_min_share());
        let listed = self
            .arguments
            .list(&table, first, movement, &self.session.progress)?;
        let mut text = TextTable::default();
        let rows = listed.rows();
        let own_main = |run: usize| {
            self.runs
                .metrics
                .0
                .iter()
                .find(|shared| shared.runs[run].is_some())
        };
        let mut metrics = self.metrics.to_vec();
        metrics.extend(
            (0..first.runs.len())
                .filter(|&run| first.runs[run].is_none())
                .filter_map(own_main),
        );
        metrics.dedup_by_key(|shared| &shared.metric.name);
        for shared in &metrics {
            self.add_columns(&mut text, &table, &rows, shared, metrics.len() > 1)?;
        }
        text.column(
            "",
            Align::Left,
            rows.iter().map(|&row| presence(&table, row)),
        );
        text.column(
            "Context",
            Align::Left,
            listed.lines.iter().map(|line| indented_name(&table, line)),
        );
        writeln!(out)?;
        text.write(out)?;
        match listed.omission {
            Some(Omission::Small) if movement.is_some() => {
                writeln!(
                    out,
                    "\nRows with less than 1 % of all change are left out; --min-share 0 shows all."
                )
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
        let metric = &shared.metric;
        let progress = &self.session.progress;
        let scope = if self.arguments.sort == Order::Exclusive {
            Scope::Exclusive
        } else {
            Scope::Inclusive
        };
        let cells = |scope, quantity| {
            table.cells(rows, &Column::new(&metric.name, scope, quantity), progress)
        };
        let having: Vec<usize> = shared.having().collect();
        let values = having
            .iter()
            .map(|&run| cells(scope, Quantity::Value(run)))
            .collect::<Result<Vec<_>>>()?;
        let format = number_format(&metric.unit, values.iter().flatten());
        for (index, (&run, values)) in having.iter().zip(&values).enumerate() {
            let prefix = if is_named {
                format!("{} ", unit::split_suffix(&metric.name).0)
            } else {
                String::new()
            };
            let suffix = if scope == Scope::Exclusive {
                " exclusive"
            } else {
                ""
            };
            let heading = if index == 0 {
                format.header(&format!("{prefix}{}{suffix}", run_name(run)))
            } else {
                run_name(run)
            };
            text.column(
                heading,
                Align::Right,
                values
                    .iter()
                    .map(|cell| cell_text(cell, |value| format.value(value))),
            );
        }
        // Without the baseline there is no change to show.
        let [0, later_runs @ ..] = &having[..] else {
            return Ok(());
        };
        for &run in later_runs {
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
                let ratios = ratios
                    .iter()
                    .map(|cell| cell_text(cell, |ratio| Style::Plain.ratio(ratio)));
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
    let having: Vec<usize> = (0..table.runs().len())
        .filter(|&run| table.rows.side(row, run).is_some())
        .collect();
    match (table.runs().len(), &having[..]) {
        (all, _) if all == having.len() => String::new(),
        (2, [0]) => "gone".to_owned(),
        (2, _) => "new".to_owned(),
        _ => format!(
            "in {}",
            having
                .into_iter()
                .map(run_name)
                .collect::<Vec<_>>()
                .join(" ")
        ),
    }
}
