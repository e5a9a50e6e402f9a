//! The one value that says what the user is looking at.

use std::sync::Arc;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::column_choices::ColumnChoices;
use super::order::{Order, SortBy};
use super::plots::{FlameState, MatrixState, RankPlotState, TimelineState};
use super::runs::RunsState;
use super::tab::Tab;
use super::trees::Trees;
use crate::analysis::metrics::SharedMetric;
use crate::analysis::metrics::formulas::Formula;
use crate::analysis::metrics::library::with_inputs;
use crate::analysis::ranks::outline::Outline;
use crate::analysis::table::{Column, Quantity};
use crate::analysis::waits::totals::Focus;
use crate::figure::Zoom;
use crate::model::{Content, Scope};
use crate::protocol::Study;
use crate::protocol::summary::Summary;
use crate::protocol::what_if::WhatIf;
use crate::remote::Host;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ViewState {
    /// Where the paths of the study lead. `None` for this machine.
    pub host: Option<Host>,
    pub study: Study,
    /// Formulas that were in use, and that wait for an input which the study lacks, as a time range lacks counters.
    pub resting_formulas: Vec<Formula>,
    /// The metric that sorts the trees and that plots show.
    pub metric: String,
    /// The metric that was chosen last. It differs from `metric` while a column of another sorts.
    pub leading_metric: String,
    /// The metrics, such as rates, whose growth is coloured as a gain.
    pub higher_is_better: BTreeSet<String>,
    pub order: Order,
    pub columns: ColumnChoices,
    pub tab: Tab,
    /// `None` unless a folder of runs is open.
    pub runs: Option<RunsState>,
    pub panes: PaneChoices,
    pub trees: Trees,
    /// Empty where nothing is searched.
    pub search: String,
    pub rank_plot: RankPlotState,
    pub machine: Outline,
    pub flame: FlameState,
    pub matrix: MatrixState,
    /// Of the plot in the Runs tab.
    pub runs_zoom: Zoom,
    pub timeline: TimelineState,
    /// The waits that the Waits tab is narrowed to.
    pub wait_focus: Focus,
    /// The changes that the run time is predicted for.
    pub what_if: WhatIf,
    /// The position of the run whose source is shown, unless runs stand side by side.
    pub source_run: usize,
    /// A comparison shows that run's source alone, and not as a diff against the baseline's.
    pub hides_source_diff: bool,
    /// What the user wrote for whoever opens the saved view.
    pub note: String,
}

/// Which panes stand beside the main one. The settings and saved views store it as it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PaneChoices {
    pub shows_ranks: bool,
    pub shows_source: bool,
    pub side_by_side: bool,
}

impl Default for PaneChoices {
    fn default() -> Self {
        Self {
            shows_ranks: true,
            shows_source: true,
            side_by_side: false,
        }
    }
}

/// A state with what its study holds, which together are all that a step of undo needs.
#[derive(Clone, Debug, Default)]
pub struct OpenView {
    pub state: ViewState,
    pub summary: Arc<Summary>,
}

/// The summary follows from the state.
impl PartialEq for OpenView {
    fn eq(&self, other: &Self) -> bool {
        self.state == other.state
    }
}

impl OpenView {
    pub fn offers(&self, tab: Tab) -> bool {
        match tab {
            Tab::Runs => self.state.runs.is_some(),
            _ => tab.is_offered(&self.summary),
        }
    }

    /// The study of the Runs tab, and its metric unless that is the main one.
    pub fn many_runs(&self) -> Option<(Study, Option<String>)> {
        let open = &self.state.study;
        let metric = &self.state.metric;
        let mut study = self.state.runs.as_ref()?.study(open);
        // A run that lacks the input of any formula would be left out, so only the one in use goes along.
        if let Some(formula) = open.formulas.iter().find(|own| own.name == *metric) {
            study.formulas = with_inputs(formula, &open.formulas, &self.summary.metrics);
        }
        let main = self.summary.metrics.main();
        let is_main = main.is_none_or(|main| main.metric.name == *metric);
        Some((study, (!is_main).then(|| metric.clone())))
    }

    pub fn shared_metric(&self, name: &str) -> Option<&SharedMetric> {
        self.summary.metrics.get(name)
    }

    /// The metric, unless the study lacks it or cannot compute it.
    pub fn available_metric(&self, name: &str) -> Option<&SharedMetric> {
        self.shared_metric(name)
            .filter(|shared| !matches!(shared.metric.content, Content::Unavailable(_)))
    }

    pub fn scope(&self) -> Scope {
        let only_scope = self
            .shared_metric(&self.state.metric)
            .and_then(|shared| shared.metric.only_scope);
        only_scope.unwrap_or(self.state.trees.current().scope)
    }

    /// The column that sorts, or would if the rows were not sorted by name. `None` in a run without metrics.
    pub fn sorting_column(&self) -> Option<Column> {
        let ViewState {
            study,
            metric,
            order,
            ..
        } = &self.state;
        let shared = self.shared_metric(metric)?;
        let quantity = if let SortBy::Quantity(quantity) = order.by {
            quantity
        } else if !shared.is_common() || shared.is_same_in_all_runs() {
            Quantity::Value(shared.having().next()?)
        } else if study.scaling.is_some() {
            Quantity::Loss
        } else if study.runs.len() > 1 {
            Quantity::Change(study.runs.len() - 1)
        } else {
            Quantity::Value(0)
        };
        Some(Column::new(metric, self.scope(), quantity))
    }

    /// The position of the run whose trace is shown. `None` where no run has a trace.
    pub fn traced_run(&self) -> Option<usize> {
        let runs = &self.summary.runs;
        let chosen = runs
            .iter()
            .position(|run| Some(run.id) == self.state.timeline.run && run.trace.is_some());
        chosen.or_else(|| runs.iter().position(|run| run.trace.is_some()))
    }

    /// The position of the run whose waits and messages are shown: the timeline's, if that records them.
    pub fn communicating_run(&self) -> Option<usize> {
        let runs = &self.summary.runs;
        let mut candidates = self.traced_run().into_iter().chain(0..runs.len());
        candidates.find(|&run| runs[run].trace.is_some_and(|trace| trace.has_communication))
    }
}
