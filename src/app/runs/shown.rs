//! What the parts of the Runs tab work from in one frame, and the actions that they share.

use std::sync::Arc;

use crate::analysis::studies::choice::Condition;
use crate::analysis::studies::groups::{conditions_for_one_group, default_axis};
use crate::analysis::table::ScalingKind;
use crate::app::session::Session;
use crate::model::WORKERS;
use crate::protocol::history::HistoryOf;
use crate::protocol::outlook::Size;
use crate::protocol::runs::RunList;
use crate::protocol::study::ScalingChoice;
use crate::protocol::{Source, Study};
use crate::view::{Action, RunsChoices, RunsState};

pub struct Shown<'a> {
    pub session: &'a Session,
    pub state: &'a RunsState,
    pub study: Study,
    /// `None` for the main one.
    pub metric: Option<String>,
    /// The runs that the user's conditions let through.
    pub list: Arc<RunList>,
    pub all: Arc<RunList>,
}

impl Shown<'_> {
    pub fn choices(&self) -> &RunsChoices {
        &self.state.choices
    }

    pub fn choose(&self, change: impl FnOnce(&mut RunsChoices)) {
        let mut choices = self.choices().clone();
        change(&mut choices);
        self.session.act(Action::RunsChoices(choices));
    }

    /// Selects the run alone, or with `is_second` beside the one that is selected.
    pub fn mark(&self, run: &Source, is_second: bool) {
        let first = self
            .state
            .marked
            .first()
            .filter(|first| is_second && *first != run);
        let marked = first.into_iter().chain([run]).cloned().collect();
        self.session.act(Action::MarkRuns(marked));
    }

    /// In the other tabs, in place of what they show.
    pub fn open(&self, runs: Vec<Source>) {
        let study = Study {
            runs,
            ..Study::default()
        };
        self.session.act(Action::OpenRuns(study));
    }

    /// The parameter that the plot and a scaling study lay the runs out by.
    pub fn axis(&self) -> String {
        let chosen = self.choices().over.clone();
        chosen.unwrap_or_else(|| default_axis(&self.list.parameters()))
    }

    /// A size means something only on its axis, so that is fixed with it.
    pub fn predict(&self, size: Option<Size>) {
        self.choose(|choices| {
            choices.predict = size;
            choices.over = Some(self.axis());
        });
    }

    /// Those that would leave runs which differ in nothing but the axis.
    pub fn missing_conditions(&self) -> Vec<Condition> {
        conditions_for_one_group(
            &self.list.parameters(),
            &self.list.grouping,
            Some(&self.axis()),
        )
    }

    /// For `PointsOf`.
    pub fn scaling_study(&self, kind: ScalingKind) -> Study {
        Study {
            over: Some(self.axis()).filter(|key| key != WORKERS),
            scaling: Some(ScalingChoice::new(kind)),
            ..self.study.clone()
        }
    }

    pub fn history(&self) -> HistoryOf {
        HistoryOf {
            study: self.study.clone(),
            metric: self.metric.clone(),
        }
    }
}
