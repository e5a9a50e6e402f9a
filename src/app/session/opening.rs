//! Opening runs and changing the study. A change is tried first, so a failure leaves everything as it was.

use std::path::PathBuf;
use std::sync::Arc;

use super::columns::is_available;
use super::place::{History, Order, Place};
use super::{Session, Tab};
use crate::analysis::metrics::formulas::{Formula, is_constant};
use crate::analysis::metrics::{SharedMetrics, library};
use crate::analysis::table::RowKey;
use crate::analysis::view::ViewKind;
use crate::engine::jobs::Asked;
use crate::model::Scope;
use crate::protocol::listing::Expansion;
use crate::protocol::summary::{RunOrigin, Summary, SummaryOf};
use crate::protocol::{Source, Study};

/// A tree of no more rows than this opens fully expanded.
const FEW_CONTEXTS: usize = 28;

pub struct Proposal {
    pub study: Study,
    /// To sort by, once it exists.
    new_metric: Option<String>,
    /// `None` until it is known which formulas the study's metrics allow.
    set_aside: Option<Vec<Formula>>,
}

impl Session {
    /// Whether files are being read for runs that are not open yet.
    pub fn is_opening(&self) -> bool {
        let is_new = |source| !self.study().runs.contains(source);
        self.demo.is_wanted || self.proposal.as_ref().is_some_and(|proposal| proposal.study.runs.iter().any(is_new))
    }

    /// Stops all work. What was being opened or changed is forgotten.
    pub fn cancel(&mut self) {
        if self.is_opening() {
            (self.proposal, self.demo.is_wanted) = (None, false);
        } else {
            self.jobs.cancel();
            self.was_cancelled = true;
        }
    }

    pub fn was_cancelled(&self) -> bool {
        self.was_cancelled
    }

    pub fn resume(&mut self) {
        self.jobs.retry();
        self.was_cancelled = false;
    }

    /// A path that is open already is read anew, since its files may have changed.
    pub(super) fn open(&mut self, paths: Vec<PathBuf>) {
        let generation = self.study().runs.iter().map(|source| source.generation + 1).max().unwrap_or(0);
        let runs = paths.into_iter().map(|path| Source { generation, ..Source::new(path) }).collect();
        self.propose(Study { runs, counting: self.study().counting, ..Study::default() }, None);
    }

    pub(super) fn open_next_run(&self) {
        let Some(RunOrigin { run, runs, .. }) = self.summary().runs.last().map(|run| &run.origin) else { return };
        let next = Some((run + 1) % runs.len());
        self.change_study(|study| study.runs.last_mut().into_iter().for_each(|source| source.run = next));
    }

    pub(super) fn close_run(&self, position: usize) {
        let source = self.study().runs.get(position);
        self.change_study(|study| {
            if let Some(open) = study.runs.iter().position(|open| Some(open) == source) {
                study.runs.remove(open);
            }
        });
    }

    pub(super) fn use_formula(&mut self, formula: Formula) {
        let is_constant = is_constant(&formula.text, &self.summary().metrics);
        let (mut study, name) = (self.study().clone(), formula.name.clone());
        match study.formulas.iter_mut().find(|known| known.name == name) {
            Some(known) => *known = formula,
            None => study.formulas.push(formula),
        }
        self.propose(study, Some(name).filter(|_| !is_constant));
    }

    pub(super) fn propose(&mut self, mut study: Study, new_metric: Option<String>) {
        (self.problem, self.proposal) = (None, None);
        if study.runs.len() < 2 {
            (study.scaling, study.metric_pairs) = (None, Vec::new());
        }
        if study.runs.is_empty() {
            (self.place, self.history, self.errand) = (Place::default(), History::default(), None);
            self.jobs.close_all_but(&[]);
        } else if study != *self.study() || new_metric.is_some() {
            let now = self.study();
            let has_same_metrics =
                (&study.runs, study.time, &study.metric_pairs) == (&now.runs, now.time, &now.metric_pairs);
            let set_aside = has_same_metrics.then(|| self.place.set_aside.clone());
            self.proposal = Some(Proposal { study, new_metric, set_aside });
        }
    }

    pub(super) fn follow_proposal(&mut self) -> bool {
        let Some(proposal) = self.proposal.take() else { return false };
        let formulas = if proposal.set_aside.is_some() { proposal.study.formulas.clone() } else { Vec::new() };
        match self.jobs.ask("proposal", SummaryOf(Study { formulas, ..proposal.study.clone() })) {
            Asked::Pending { .. } => self.proposal = Some(proposal),
            Asked::Ready(summary) if proposal.set_aside.is_some() => self.adopt(proposal, summary),
            Asked::Ready(summary) => {
                self.proposal = Some(self.with_usable_formulas(proposal, &summary.metrics));
                return true;
            }
            Asked::Failed(error) => {
                self.problem = Some(error).filter(|error| !error.is_cancelled());
                if proposal.study.runs != self.study().runs {
                    self.jobs.close_all_but(&self.place.study.runs);
                }
            }
        }
        self.proposal.is_none()
    }

    pub fn saved_formulas(&self) -> Vec<Formula> {
        let saved = self.settings.formulas.iter();
        saved.map(|saved| Formula { name: saved.name.clone(), text: saved.text.clone() }).collect()
    }

    /// Runs that are opened anew get the saved formulas. One whose input is gone, as a counter is in a time range,
    /// must not stand in the way of the change, and waits until the input is back.
    fn with_usable_formulas(
        &self,
        Proposal { mut study, new_metric, .. }: Proposal,
        metrics: &SharedMetrics,
    ) -> Proposal {
        let is_anew = study.formulas.is_empty() && study.runs.iter().all(|run| !self.study().runs.contains(run));
        let mut others =
            if is_anew { self.saved_formulas() } else { [study.formulas, self.place.set_aside.clone()].concat() };
        study.formulas = library::take_usable(&mut others, metrics);
        Proposal { study, new_metric, set_aside: Some(if is_anew { Vec::new() } else { others }) }
    }

    fn adopt(&mut self, Proposal { study, new_metric, set_aside }: Proposal, summary: Arc<Summary>) {
        let before = self.study().clone();
        let kept = before.runs.iter().filter(|source| study.runs.contains(source)).count();
        let is_lost = self.leave_for(&study, kept);
        let kind = |study: &Study| study.scaling.as_ref().map(|scaling| scaling.kind);
        let has_new_subject = kept == 0
            || is_lost
            || study.runs.len() != before.runs.len()
            || kind(&study) != kind(&before)
            || study.metric_pairs != before.metric_pairs;
        (self.place.study, self.place.summary, self.found) = (study, summary, None);
        (self.place.set_aside, self.errand, self.was_cancelled) = (set_aside.unwrap_or_default(), None, false);
        self.keep_metric_valid(has_new_subject);
        if !self.tab().is_offered(self.summary()) {
            self.place.tab = Tab::of(self.view());
        }
        if let Some(name) = new_metric {
            Scope::BOTH.into_iter().for_each(|scope| self.show_column(&name, scope, true));
            self.choose_metric(name);
        } else if has_new_subject {
            self.place.order = Order::default();
            self.follow_new_order();
        }
        if kept == 0 && self.summary().runs.iter().all(|run| run.contexts <= FEW_CONTEXTS) {
            self.place.tree_of_mut(ViewKind::TopDown).expand(Expansion::OpenSubtree(RowKey::default()));
        }
        self.scrolls_to_selection = true;
    }

    /// Lets go of what the next study, which keeps so many of the runs, has no use for. True if the selection is lost.
    fn leave_for(&mut self, study: &Study, kept: usize) -> bool {
        let before = self.study().clone();
        if kept == before.runs.len() && kept > 0 {
            self.record();
        } else {
            // Undo must not hold on to closed runs.
            self.history = History::default();
            self.jobs.close_all_but(&study.runs);
        }
        let is_same_path = |source: &Source| study.runs.iter().any(|other| other.path == source.path);
        if !before.runs.iter().any(is_same_path) {
            (self.place, self.search) = (Place::default(), String::new());
        }
        let is_lost =
            !self.selection().row.is_root() && study.runs.iter().all(|source| source.id() != self.selection().row.run);
        if is_lost {
            self.place.forget_rows();
        }
        for source in study.runs.iter().filter(|source| !before.runs.contains(source)) {
            if !self.is_simulated(source) {
                self.settings.remember(&source.path);
            }
        }
        is_lost
    }

    fn keep_metric_valid(&mut self, must_be_common: bool) {
        let place = &mut self.place;
        let is_valid = |name| {
            place
                .shared_metric(name)
                .is_some_and(|shared| is_available(shared) && (shared.is_common() || !must_be_common))
        };
        let (leads, sorts) = (is_valid(&place.leading_metric), is_valid(&place.metric));
        if !leads {
            place.leading_metric =
                place.summary.metrics.main().map(|main| main.metric.name.clone()).unwrap_or_default();
        }
        if !sorts {
            (place.metric, place.order) = (place.leading_metric.clone(), Order::default());
        }
    }
}
