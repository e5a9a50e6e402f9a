//! All that `diff` says about the runs, before it is written in any format.

use std::sync::Arc;

use super::arguments::Arguments;
use crate::analysis::compare::gate::Verdict;
use crate::analysis::metrics::SharedMetric;
use crate::analysis::table::{Column, Quantity};
use crate::cli::options::Format;
use crate::cli::options::view::ChosenRows;
use crate::cli::session::Session;
use crate::error::Result;
use crate::model::Scope;
use crate::protocol::Study;
use crate::protocol::advice::Advice;
use crate::protocol::contrast::{ComparisonOf, ComparisonReport};
use crate::protocol::summary::Summary;

const MOST_FUNCTIONS: usize = 10;

pub struct Report<'a> {
    pub study: &'a Study,
    pub summary: &'a Summary,
    /// Never empty. The first sorts, and the findings are in it.
    pub metrics: Vec<&'a SharedMetric>,
    pub scope: Scope,
    pub verdict: Option<&'a Verdict>,
    pub comparison: Arc<ComparisonReport>,
    pub rows: ChosenRows,
    /// Small rows are cut by their share of all change, and not of the total.
    pub is_cut_by_change: bool,
}

impl<'a> Report<'a> {
    pub fn ask(
        arguments: &Arguments,
        study: &'a Study,
        summary: &'a Summary,
        verdict: Option<&'a Verdict>,
        session: &Session,
    ) -> Result<Self> {
        let metrics = arguments.study.chosen_metrics(summary, arguments.format)?;
        let first = metrics[0];
        // Scripts get the rows, and need the functions only for what their noise says.
        let has_noise = (1..summary.runs.len()).any(|later| summary.has_noise(later));
        let mut most_functions = None;
        if arguments.format.is_for_people() || arguments.format == Format::Json && has_noise {
            most_functions = Some(MOST_FUNCTIONS);
        }
        let comparison = session.ask(ComparisonOf {
            study: study.clone(),
            metric: first.metric.name.clone(),
            most_functions,
        })?;

        // Unasked, the cut is against the change: a small one is what the user came to see.
        let mut movement = None;
        if arguments.format.is_for_people() && !arguments.view.has_min_share() {
            let mut later_runs = comparison.later_runs.iter().rev();
            let last_changes = later_runs.find_map(|run| run.changes.as_ref());
            movement = last_changes
                .map(|changes| changes.movement)
                .filter(|&movement| movement > 0.0);
        }
        let rows = arguments.choose_rows(study, first, movement, session)?;
        Ok(Self {
            study,
            summary,
            metrics,
            scope: arguments.scope(),
            verdict,
            comparison,
            rows,
            is_cut_by_change: movement.is_some(),
        })
    }

    /// About the later run at this position, or with `None` about all runs.
    pub fn advice(&self, run: Option<usize>) -> impl Iterator<Item = &Advice> {
        self.comparison
            .advice
            .iter()
            .filter(move |advice| advice.run == run)
    }

    /// Every run's values, every later run's changes, and what the repetitions say about those.
    pub fn exported_quantities(&self) -> Vec<Quantity> {
        let runs = &self.summary.runs;
        let mut quantities: Vec<Quantity> = (0..runs.len()).map(Quantity::Value).collect();
        quantities.extend((1..runs.len()).map(Quantity::Change));
        quantities.extend(self.noise_quantities());
        quantities
    }

    fn noise_quantities(&self) -> Vec<Quantity> {
        let runs = &self.summary.runs;
        let repeated = (0..runs.len()).filter(|&run| runs[run].repetitions > 1);
        let mut quantities: Vec<Quantity> = repeated.map(Quantity::Scatter).collect();
        let with_noise = (1..runs.len()).filter(|&later| self.summary.has_noise(later));
        quantities.extend(with_noise.map(Quantity::Margin));
        quantities
    }

    /// By quantity, then by scope, then by metric.
    pub fn columns(&self, quantities: &[Quantity]) -> Vec<Column> {
        let mut columns = Vec::new();
        for &quantity in quantities {
            for scope in Scope::BOTH {
                for shared in &self.metrics {
                    columns.push(Column::new(&shared.metric.name, scope, quantity));
                }
            }
        }
        columns
    }

    pub fn csv_columns(&self) -> Vec<Column> {
        let mut quantities = self.exported_quantities();
        let run_count = self.summary.runs.len();
        let after_changes = 2 * run_count - 1;
        quantities.splice(
            after_changes..after_changes,
            (1..run_count).map(Quantity::Ratio),
        );
        self.columns(&quantities)
    }
}
