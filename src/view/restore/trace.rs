//! The part of the trace that the timeline showed, and the waits that were in focus.

use super::restorer::Restorer;
use crate::analysis::waits::Pattern;
use crate::analysis::waits::totals::Focus;
use crate::error::Result;
use crate::model::{Ticks, TraceRowId};
use crate::protocol::Study;
use crate::protocol::rows::RowsAt;
use crate::protocol::timeline::Viewpoint;
use crate::view::plots::{TimelineMarks, TimelineState};
use crate::view::window_part::{StoredTimeline, StoredWaits};

const OTHER_RANKS: &str = "the trace has other ranks now";

impl Restorer<'_> {
    pub fn restore_trace(&mut self) -> Result<()> {
        let window = self.description.window.as_ref();
        self.restore_timeline(
            &window
                .map(|window| window.timeline.clone())
                .unwrap_or_default(),
        );
        let what_if = &self.description.what_if;
        if self.viewer.communicating_run().is_some() {
            self.viewer.open.state.what_if = what_if.clone();
        } else if !what_if.is_empty() {
            self.report(
                "The prediction",
                "no run has a trace that records messages and collectives",
            );
        }
        match window {
            Some(window) => self.restore_waits(&window.waits),
            None => Ok(()),
        }
    }

    fn restore_timeline(&mut self, stored: &StoredTimeline) {
        let description = self.description;
        let summary = self.viewer.summary().clone();
        let mut candidates = stored.run.into_iter().chain(self.viewer.open.traced_run());
        let Some((id, trace)) = candidates.find_map(|position| {
            let run = summary.runs.get(position)?;
            Some((run.id, run.trace?))
        }) else {
            if description.span.is_some() {
                self.report("The timeline's zoom", "no run has a trace");
            }
            return;
        };

        let mut viewpoint = Viewpoint {
            depth: stored.depth,
            ..Viewpoint::default()
        };
        match description.span {
            Some(span) if span.from < trace.seconds => {
                let ticks = |seconds: f64| {
                    (seconds.min(trace.seconds) * trace.ticks_per_second as f64).round() as Ticks
                };
                viewpoint.window = Some(ticks(span.from)..ticks(span.to));
            }
            Some(_) => self.report("The timeline's zoom", "the trace ends before it"),
            None => {}
        }
        if stored.row_count == trace.rows {
            viewpoint.rows = stored
                .rows
                .map(|[first, end]| TraceRowId(first)..TraceRowId(end));
            viewpoint.unfolded = row_of(stored.unfolded_row, trace.rows);
        } else if stored.rows.is_some() || stored.unfolded_row.is_some() {
            self.report("The timeline's ranks", OTHER_RANKS);
        }

        let has_chosen_counters = stored.shows_no_counters || !description.counters.is_empty();
        let marks = TimelineMarks {
            hidden_layers: description.hidden_layers.clone(),
            counters: if has_chosen_counters {
                Some(description.counters.clone())
            } else {
                None
            },
            arrangement: description.arrangement.clone(),
            shows_one_run: stored.shows_one_run,
            highlights_selection: stored.highlights_selection,
            shows_critical_path: if description.shows_critical_path || stored.hides_critical_path {
                Some(description.shows_critical_path)
            } else {
                None
            },
        };
        self.viewer.open.state.timeline = TimelineState {
            run: Some(id),
            viewpoint,
            marks,
        };
    }

    fn restore_waits(&mut self, stored: &StoredWaits) -> Result<()> {
        let Some(run) = self.viewer.communicating_run() else {
            return Ok(());
        };
        let mut focus = Focus::default();
        for name in &stored.kinds {
            match Pattern::named(name) {
                Some(pattern) => focus.patterns.push(pattern),
                None => self.report(
                    &format!("The focus on {name}"),
                    "that is no kind of waiting",
                ),
            }
        }
        if let Some(path) = &stored.call_path {
            let study = Study {
                runs: vec![self.viewer.study().runs[run].clone()],
                ..Study::default()
            };
            match self
                .ask(RowsAt {
                    study,
                    paths: vec![path.clone()],
                })?
                .first()
            {
                Some(Some(row)) => focus.context = Some(row.anchor.context),
                _ => self.report(
                    &format!("The focus on waits in {}", path.last_name()),
                    "the call is gone",
                ),
            }
        }
        let row_count = self.viewer.summary().runs[run]
            .trace
            .map_or(0, |trace| trace.rows);
        if stored.row_count == row_count {
            focus.row = row_of(stored.waiting_row, row_count);
            focus.cause = row_of(stored.late_row, row_count);
        } else if stored.waiting_row.is_some() || stored.late_row.is_some() {
            self.report("The focus on the waits of one rank", OTHER_RANKS);
        }
        self.viewer.open.state.wait_focus = focus;
        Ok(())
    }
}

fn row_of(position: Option<u32>, row_count: usize) -> Option<TraceRowId> {
    position
        .map(TraceRowId)
        .filter(|row| row.index() < row_count)
}
