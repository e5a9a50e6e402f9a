//! All that `diff` says about the runs, before it is written in any format.

use std::sync::Arc;

use super::arguments::Arguments;
use super::findings::{OFFER, metric_advice};
use crate::analysis::compare::gate::Verdict;
use crate::analysis::metrics::SharedMetric;
use crate::analysis::table::{Column, Quantity};
use crate::cli::options::view::ChosenRows;
use crate::cli::session::Session;
use crate::error::Result;
use crate::model::Scope;
use crate::protocol::Study;
use crate::protocol::compare::{Changes, ChangesOf, Matching, MatchingOf, RunPair};
use crate::protocol::summary::Summary;

const MOST_FUNCTIONS: usize = 10;

pub struct Report<'a> {
    pub study: &'a Study,
    pub summary: &'a Summary,
    /// Never empty. The first sorts, and the findings are in it.
    pub metrics: Vec<&'a SharedMetric>,
    pub scope: Scope,
    pub verdict: Option<&'a Verdict>,
    pub later_runs: Vec<LaterRun>,
    pub rows: ChosenRows,
    /// Small rows are cut by their share of all change, and not of the total.
    pub is_cut_by_change: bool,
}

/// A run held against the baseline.
pub struct LaterRun {
    pub position: usize,
    pub matching: Arc<Matching>,
    /// Only for people, and where both runs have the metric.
    pub changes: Option<Arc<Changes>>,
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
        // This also pairs the runs, which the two requests below would otherwise each begin.
        let mut rows = arguments.choose_rows(study, first, None, session)?;

        let mut later_runs = Vec::new();
        for position in 1..summary.runs.len() {
            let pair = RunPair {
                study: study.clone(),
                metric: first.metric.name.clone(),
                run: position,
            };
            let is_common = first.runs[0].is_some() && first.runs[position].is_some();
            let ask_changes = || {
                if !is_common || !arguments.format.is_for_people() {
                    return Ok(None);
                }
                let request = ChangesOf {
                    against: pair.clone(),
                    most: MOST_FUNCTIONS,
                };
                session.ask(request).map(Some)
            };
            let (changes, matching) =
                rayon::join(ask_changes, || session.ask(MatchingOf(pair.clone())));
            later_runs.push(LaterRun {
                position,
                changes: changes?,
                matching: matching?,
            });
        }

        // Unasked, the cut is against the change: a small one is what the user came to see.
        let last_changes = later_runs.iter().rev().find_map(|run| run.changes.as_ref());
        let movement = last_changes.map_or(0.0, |changes| changes.movement);
        let is_cut_by_change = movement > 0.0 && !arguments.view.has_min_share();
        if is_cut_by_change {
            rows = arguments.choose_rows(study, first, Some(movement), session)?;
        }
        Ok(Self {
            study,
            summary,
            metrics,
            scope: arguments.scope(),
            verdict,
            later_runs,
            rows,
            is_cut_by_change,
        })
    }

    /// What stands in the way of the comparison, each with the way round it.
    pub fn advice(&self) -> Vec<String> {
        let mut advice = Vec::new();
        for run in &self.later_runs {
            if let Some(trouble) = &run.matching.trouble {
                advice.push(format!("{trouble} {OFFER}"));
            }
        }
        advice.extend(metric_advice(self.summary, self.metrics[0]));
        advice
    }

    /// Every run's values, every later run's changes, and perhaps its ratios. Each by scope, and then by metric.
    pub fn exported_columns(&self, has_ratios: bool) -> Vec<Column> {
        let run_count = self.summary.runs.len();
        let mut quantities: Vec<Quantity> = (0..run_count).map(Quantity::Value).collect();
        quantities.extend((1..run_count).map(Quantity::Change));
        if has_ratios {
            quantities.extend((1..run_count).map(Quantity::Ratio));
        }
        let mut columns = Vec::new();
        for quantity in quantities {
            for scope in Scope::BOTH {
                for shared in &self.metrics {
                    columns.push(Column::new(&shared.metric.name, scope, quantity));
                }
            }
        }
        columns
    }
}
