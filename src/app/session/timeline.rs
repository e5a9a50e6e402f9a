//! Which part of which trace is looked at. It is part of the place, so undo brings it back.

use super::Session;
use crate::analysis::run::RunId;
use crate::analysis::table::RowKey;
use crate::analysis::timeline::overlay::Subject;
use crate::analysis::view::ViewKind;
use crate::analysis::waits::Wait;
use crate::engine::timeline::Viewpoint;
use crate::engine::timeline::details::Target;

impl Session {
    /// The position of the run whose trace is shown, and what of it. `None` where no run has a trace.
    pub fn timeline(&self) -> Option<(usize, Viewpoint)> {
        let runs = &self.summary().runs;
        let chosen = self.place.timeline.as_ref().and_then(|(id, viewpoint)| {
            Some((runs.iter().position(|run| run.id == *id && run.trace.is_some())?, viewpoint.clone()))
        });
        chosen.or_else(|| Some((runs.iter().position(|run| run.trace.is_some())?, Viewpoint::default())))
    }

    /// The position of the run whose waits and messages are shown: the timeline's, if that records them.
    pub fn communicating_run(&self) -> Option<usize> {
        let runs = &self.summary().runs;
        let shown = self.timeline().map(|(run, _)| run);
        shown.into_iter().chain(0..runs.len()).find(|&run| runs[run].trace.is_some_and(|trace| trace.has_communication))
    }

    pub fn chosen_wait(&self) -> Option<Wait> {
        match self.place.timeline.as_ref()?.1.selected {
            Some(Target::Subject(Subject::Wait(wait))) => Some(wait),
            _ => None,
        }
    }

    pub(super) fn show_trace_of(&mut self, position: usize) {
        let is_new = self.timeline().is_some_and(|(shown, _)| shown != position);
        if let Some(run) = self.summary().runs.get(position).filter(|run| is_new && run.trace.is_some()) {
            self.look_at(run.id, Viewpoint::default(), true);
        }
    }

    pub(super) fn look_at(&mut self, run: RunId, viewpoint: Viewpoint, is_step: bool) {
        if is_step {
            self.record();
        }
        self.place.timeline = Some((run, viewpoint));
    }

    /// Zooms to the wait and unfolds the rank that was late, which shows what that was running.
    pub(super) fn choose_wait(&mut self, run: RunId, wait: Wait, is_step: bool) {
        let subject = Subject::Wait(wait);
        let viewpoint = Viewpoint {
            window: Some(subject.surroundings()),
            unfolded: wait.cause().or(Some(wait.row)),
            selected: Some(Target::Subject(subject)),
            ..Viewpoint::default()
        };
        self.look_at(run, viewpoint, is_step);
        self.select(ViewKind::TopDown, RowKey::of_unfiltered(run, wait.context));
    }
}
