//! Moves through a trace. Each starts from the viewpoint that was asked for, since the picture may lag behind it.

use std::ops::Range;

use crate::analysis::ranks::choice::RankChoice;
use crate::analysis::table::RowKey;
use crate::app::session::Session;
use crate::model::{ContextId, Ticks, TraceRowId};
use crate::protocol::Study;
use crate::protocol::plot::{Plot, Plotted, TimelinePlot};
use crate::protocol::study::TimeRange;
use crate::protocol::timeline::{FEWEST_TICKS, TimelineChoice, TimelinePicture, Viewpoint, fitted};
use crate::view::{Action, Gesture, TimelineMarks};

#[derive(Clone, Copy)]
pub struct Navigator<'a> {
    pub session: &'a Session,
    pub choice: &'a TimelineChoice,
    pub picture: &'a TimelinePicture,
}

impl Navigator<'_> {
    pub fn window(self) -> Range<Ticks> {
        let asked = self
            .choice
            .viewpoint
            .window
            .clone()
            .unwrap_or(self.picture.home.clone());
        fitted(asked, &self.picture.span)
    }

    /// The positions of the rows in view among the chosen ones.
    pub fn positions(self) -> Range<usize> {
        self.picture.chosen.in_view(&self.choice.viewpoint)
    }

    pub fn is_zoomed(self) -> bool {
        self.window() != self.picture.home || self.positions().len() < self.picture.chosen.count()
    }

    pub fn change(self, gesture: Option<Gesture>, change: impl FnOnce(&mut Viewpoint)) {
        let mut viewpoint = self.choice.viewpoint.clone();
        change(&mut viewpoint);
        if viewpoint != self.choice.viewpoint {
            self.session.act_within(
                gesture,
                Action::Timeline {
                    run: self.choice.source().id(),
                    viewpoint,
                },
            );
        }
    }

    pub fn show(self, window: Range<Ticks>, positions: Range<usize>, gesture: Option<Gesture>) {
        let chosen = &self.picture.chosen;
        let window = fitted(window, &self.picture.span);
        let is_part = !positions.is_empty()
            && positions.len() < chosen.count()
            && positions.end <= chosen.count();
        self.change(gesture, |viewpoint| {
            viewpoint.window = if window == self.picture.home {
                None
            } else {
                Some(window)
            };
            viewpoint.rows = None;
            if is_part {
                let last = chosen.row(positions.end - 1);
                viewpoint.rows = Some(chosen.row(positions.start)..TraceRowId(last.0 + 1));
            }
        });
    }

    pub fn zoom_to(self, window: Range<Ticks>) {
        self.show(window, self.positions(), None);
    }

    pub fn reset(self) {
        self.show(self.picture.home.clone(), 0..0, None);
    }

    pub fn apply(self, motion: Motion, gesture: Option<Gesture>) {
        if (motion.zoom, motion.pan, motion.rows) == (1.0, 0.0, 0) {
            return;
        }
        let positions = self.positions();
        let last_start = self.picture.chosen.count() - positions.len();
        let first = positions
            .start
            .saturating_add_signed(motion.rows)
            .min(last_start);

        self.show(
            motion.of(self.window()),
            first..first + positions.len(),
            gesture,
        );
    }

    pub fn set_depth(self, depth: usize, gesture: Option<Gesture>) {
        let depth = depth.min(self.picture.deepest);
        self.change(gesture, |viewpoint| viewpoint.depth = Some(depth));
    }

    pub fn depth(self) -> usize {
        self.choice.viewpoint.depth.unwrap_or(self.picture.depth)
    }

    /// Unfolds the row, or folds it if it is.
    pub fn toggle(self, row: TraceRowId) {
        self.change(None, |viewpoint| {
            let is_unfolded = viewpoint.unfolded == Some(row);
            viewpoint.unfolded = if is_unfolded { None } else { Some(row) };
        });
    }

    pub fn highlight_selection(self, highlights_selection: bool) {
        let marks = self.session.state().timeline.marks.clone();
        self.session.act(Action::TimelineMarks(TimelineMarks {
            highlights_selection,
            ..marks
        }));
    }

    pub fn row_key(self, context: ContextId) -> RowKey {
        RowKey::of_unfiltered(self.choice.source().id(), context)
    }

    /// Narrows a study to a stretch of time and to some rows, each unless it is everything.
    fn narrow(self, study: &mut Study, window: &Range<Ticks>, positions: Range<usize>) {
        let TimelinePicture {
            clock,
            span,
            chosen,
            ..
        } = self.picture;
        let range = TimeRange {
            from: clock.short_seconds(window.start.max(0)),
            to: clock.short_seconds(window.end),
        };
        study.time = if window == span { None } else { Some(range) };
        if positions.len() == chosen.count() {
            return;
        }
        let ranks: Vec<u32> = positions
            .filter_map(|position| chosen.rank(position))
            .map(|rank| rank.0)
            .collect();
        if !ranks.is_empty() {
            study.ranks = RankChoice {
                positions: Some(ranks.into_iter().collect()),
                ..RankChoice::default()
            };
        }
    }

    /// Recomputes every tree for this time and the chosen rows at these positions.
    pub fn restrict(self, window: &Range<Ticks>, positions: Range<usize>) {
        self.session
            .change_study(|study| self.narrow(study, window, positions));
    }

    /// What is in view, in the terms of the command line.
    pub fn plot(self) -> Plot {
        let mut study = Study {
            runs: vec![self.choice.source().clone()],
            ..self.choice.study.clone()
        };
        study.scaling = None;
        study.metric_pairs = Vec::new();
        study.formulas = Vec::new();
        self.narrow(&mut study, &self.window(), self.positions());
        let highlight = self
            .choice
            .highlight
            .filter(|(_, row)| row.run == self.choice.source().id());
        let (view, row) = highlight.unwrap_or_default();
        let timeline = TimelinePlot {
            depth: self.choice.viewpoint.depth,
            unfold: self.picture.unfolded_label.clone(),
            counters: self.choice.counters.clone(),
            critical_path: self.choice.shows_critical_path,
            without: self.session.state().timeline.marks.hidden_layers.clone(),
        };
        let metric = self
            .session
            .summary()
            .metrics
            .0
            .iter()
            .find(|shared| shared.runs[self.choice.run].is_some());
        let metric = metric
            .map(|shared| shared.metric.name.clone())
            .unwrap_or_default();
        let of = Plotted {
            study,
            view,
            row,
            metric,
            ..Plotted::default()
        };
        Plot::new(of, timeline)
    }
}

/// All of one frame's zooming, panning and scrolling.
#[derive(Clone, Copy)]
pub struct Motion {
    /// Above 1 it zooms in.
    pub zoom: f64,
    /// What stays in place, as a share of the window.
    pub pivot: f64,
    /// In windows.
    pub pan: f64,
    pub rows: isize,
}

impl Motion {
    pub const NONE: Self = Self {
        zoom: 1.0,
        pivot: 0.5,
        pan: 0.0,
        rows: 0,
    };

    fn of(self, window: Range<Ticks>) -> Range<Ticks> {
        // Rounded away from zero, or a window of a few ticks could never change again.
        let ticks = |amount: f64| (amount.abs().ceil().min(1e18) * amount.signum()) as Ticks;
        let length = window.end - window.start;
        let growth = ticks(length as f64 * (1.0 / self.zoom - 1.0)).max(FEWEST_TICKS - length);
        let start = window.start - (growth as f64 * self.pivot).round() as Ticks
            + ticks(length as f64 * self.pan);
        start..start + length + growth
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zooming_keeps_the_pivot_and_never_gets_stuck() {
        let zoom = |zoom, pivot, window| {
            Motion {
                zoom,
                pivot,
                ..Motion::NONE
            }
            .of(window)
        };
        assert_eq!(zoom(2.0, 0.25, 1000..1800), 1100..1500);
        assert_eq!(zoom(2.0, 0.5, 40..48), 40..48);
        assert_eq!(zoom(0.99, 0.0, 40..48), 40..49);
        assert_eq!(
            Motion {
                pan: -0.01,
                ..Motion::NONE
            }
            .of(40..48),
            39..47
        );
    }
}
