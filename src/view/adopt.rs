//! Opening, closing and changing the study, and bringing the rest of the view in line with it.

use super::history::History;
use super::order::Order;
use super::state::{OpenView, ViewState};
use super::study_change::{StudyChange, TriedStudy};
use super::tab::Tab;
use super::viewer::{ScrollToSelection, Viewer};
use crate::analysis::metrics::formulas::{Formula, is_constant};
use crate::analysis::table::RowKey;
use crate::analysis::view::ViewKind;
use crate::model::Scope;
use crate::protocol::Study;
use crate::protocol::listing::Expansion;
use crate::protocol::what_if::Code;

/// A tree of no more rows than this opens fully expanded.
const FEW_CONTEXTS: usize = 28;

impl Viewer {
    pub(super) fn open(&mut self, view: OpenView) {
        self.open = view;
        self.history = History::default();
        self.drop_work_under_way();
        if self
            .state()
            .trees
            .of(ViewKind::TopDown)
            .expansion
            .is_empty()
        {
            self.expand_if_small();
        }
        if self.selection().row.is_root() {
            self.follow_new_order();
        }
    }

    pub(super) fn close_all(&mut self) {
        let ViewState { columns, panes, .. } = self.state().clone();
        *self = Self::default();
        self.open.state = ViewState {
            columns,
            panes,
            ..ViewState::default()
        };
    }

    pub(super) fn use_formula(&mut self, formula: Formula) {
        // A constant is for other formulas, and gets no column.
        let new_metric = if is_constant(&formula.text, &self.summary().metrics) {
            None
        } else {
            Some(formula.name.clone())
        };
        let mut study = self.study().clone();
        match study
            .formulas
            .iter_mut()
            .find(|known| known.name == formula.name)
        {
            Some(known) => *known = formula,
            None => study.formulas.push(formula),
        }
        self.propose(study, new_metric);
    }

    /// What restricts a particular run, such as its ranks or a time range, does not carry over.
    pub(super) fn open_runs(&mut self, chosen: Study) {
        let now = self.study().clone();
        let study = Study {
            counting: now.counting,
            filters: now.filters,
            region: now.region,
            formulas: now.formulas,
            per_process: now.per_process && chosen.scaling.is_none(),
            per_call: now.per_call,
            ..chosen
        };
        self.propose(study, None);
        match &mut self.study_change {
            Some(change) => change.tab = Some(Tab::Overview),
            None => self.go_to(Tab::Overview),
        }
    }

    pub(super) fn propose(&mut self, mut study: Study, new_metric: Option<String>) {
        study.tell_copies_apart();
        if study.runs.len() < 2 {
            study.scaling = None;
            study.metric_pairs.clear();
        }
        let now = self.study();
        match (&mut study.scaling, &now.scaling) {
            (None, _) => study.over = None,
            // With a run added or closed, they are no longer what their folders hold.
            (Some(new), Some(old)) if study.runs != now.runs && new.found_in == old.found_in => {
                new.found_in.clear();
            }
            _ => {}
        }
        if study == *now && new_metric.is_none() {
            self.study_change = None;
            return;
        }
        let changes_metrics = study.runs != now.runs
            || study.time != now.time
            || study.metric_pairs != now.metric_pairs;
        let resting_formulas = self.state().resting_formulas.clone();
        self.study_change = Some(StudyChange {
            study,
            resting_formulas,
            changes_metrics,
            new_metric,
            tab: None,
        });
    }

    pub(super) fn adopt(&mut self, tried: TriedStudy, new_metric: Option<String>) {
        let TriedStudy {
            study,
            resting_formulas,
            summary,
        } = tried;
        let before = std::mem::replace(&mut self.open.state.study, study);
        self.open.state.resting_formulas = resting_formulas;
        self.open.summary = summary;
        self.pending = None;
        self.search_result = None;
        self.scroll = Some(ScrollToSelection::IfListed);

        let keeps_a_run = before
            .runs
            .iter()
            .any(|source| self.study().runs.contains(source));
        self.forget_changes_to_closed_runs();
        if before.raw_clocks != self.study().raw_clocks {
            // It was at a time of the other clocks.
            self.open.state.timeline.viewpoint.selected = None;
        }
        if before.region != self.study().region {
            // The timeline opens on the region.
            let timeline = &mut self.open.state.timeline;
            timeline.viewpoint.window = None;
            timeline.marks.arrangement.whole_run = false;
        }
        let has_lost_selection = self.forget_rows_of_closed_runs();
        let has_new_subject =
            !keeps_a_run || has_lost_selection || asks_another_question(&before, self.study());
        self.keep_choices_valid(has_new_subject);
        if let Some(name) = new_metric {
            for scope in Scope::BOTH {
                self.show_column(&name, scope, true);
            }
            // A ratio would bring trivial code to the top, and a second formula is most often there to explain the first.
            let sorts_by_formula = self
                .study()
                .formulas
                .iter()
                .any(|formula| formula.name == self.metric());
            if !sorts_by_formula && self.summary().additive_formulas.contains(&name) {
                self.choose_metric(name);
            }
        } else if has_new_subject {
            self.open.state.order = Order::default();
            self.follow_new_order();
        }
        if !keeps_a_run {
            self.expand_if_small();
        }
    }

    fn forget_changes_to_closed_runs(&mut self) {
        let ViewState { study, what_if, .. } = &mut self.open.state;
        what_if.changes.retain(|(code, _)| match code {
            Code::Row(_, row) => {
                row.is_root() || study.runs.iter().any(|source| source.id() == row.run)
            }
            Code::Named(_) => true,
        });
    }

    /// True if the selected row was one of them.
    fn forget_rows_of_closed_runs(&mut self) -> bool {
        let selected = self.selection().row;
        let is_lost = !selected.is_root()
            && self
                .study()
                .runs
                .iter()
                .all(|source| source.id() != selected.run);
        if is_lost {
            self.open.state.trees.forget_rows();
        }
        is_lost
    }

    /// Replaces the metric, the tab and the runs' positions where the study has no such.
    pub(super) fn keep_choices_valid(&mut self, metric_must_be_common: bool) {
        let is_valid = |name| {
            self.open
                .available_metric(name)
                .is_some_and(|shared| shared.is_common() || !metric_must_be_common)
        };
        let leads = is_valid(self.leading_metric());
        let sorts = is_valid(self.metric());
        let OpenView { state, summary } = &mut self.open;
        if !leads {
            state.leading_metric = summary
                .metrics
                .main()
                .map(|main| main.metric.name.clone())
                .unwrap_or_default();
        }
        if !sorts {
            state.metric = state.leading_metric.clone();
            state.order = Order::default();
        }
        if !state.tab.is_offered(summary) {
            state.tab = Tab::of(state.trees.view());
        }
        let run_count = state.study.runs.len();
        if run_count < 2 || state.flame.only_run >= Some(run_count) {
            state.flame.only_run = None;
        }
    }

    fn expand_if_small(&mut self) {
        if self
            .summary()
            .runs
            .iter()
            .all(|run| run.contexts <= FEW_CONTEXTS)
        {
            self.open
                .state
                .trees
                .of_mut(ViewKind::TopDown)
                .expand(Expansion::OpenSubtree(RowKey::default()));
        }
    }
}

/// Whether the rows should now be sorted by something else: a value, a change or a loss.
fn asks_another_question(before: &Study, after: &Study) -> bool {
    let scaling_kind = |study: &Study| study.scaling.as_ref().map(|scaling| scaling.kind);
    before.runs.len() != after.runs.len()
        || scaling_kind(before) != scaling_kind(after)
        || before.metric_pairs != after.metric_pairs
}
