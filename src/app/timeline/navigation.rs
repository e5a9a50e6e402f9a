//! Moves through a trace. Each starts from the viewpoint that was asked for, since the picture may lag behind it.

use std::ops::Range;

use crate::analysis::ranks::choice::{NumberSet, RankChoice};
use crate::analysis::table::RowKey;
use crate::analysis::timeline::arrangement::Arrangement;
use crate::app::session::Session;
use crate::model::{ContextId, Ticks, TraceRowId};
use crate::protocol::Study;
use crate::protocol::plot::{Plot, Plotted, Span, TimelinePlot};
use crate::protocol::study::TimeRange;
use crate::protocol::timeline::{FEWEST_TICKS, Panel, TimelineChoice, Viewpoint, fitted};
use crate::view::{Action, Gesture, TimelineMarks};

#[derive(Clone, Copy)]
pub struct Navigator<'a> {
    pub session: &'a Session,
    pub choice: &'a TimelineChoice,
    /// That of the choice's run.
    pub picture: &'a Panel,
    /// Those of all runs that are drawn.
    pub panels: &'a [Panel],
}

impl<'a> Navigator<'a> {
    /// `None` while the picture lacks the choice's run.
    pub fn new(
        session: &'a Session,
        choice: &'a TimelineChoice,
        panels: &'a [Panel],
    ) -> Option<Self> {
        let run = choice.source().id();
        Some(Self {
            session,
            choice,
            picture: panels.iter().find(|panel| panel.run == run)?,
            panels,
        })
    }

    /// For each run that is drawn, the choice that gives the same picture. A change to it makes that run the shown one.
    pub fn choices(self) -> Vec<TimelineChoice> {
        let choice = self.choice;
        let of_panel = |panel: &Panel| {
            if panel.run == self.picture.run {
                return Some(choice.clone());
            }
            let mut companions = choice.companions.iter();
            let companion = companions.find(|it| choice.study.runs[it.run].id() == panel.run)?;
            let mut viewpoint = choice.viewpoint.for_companion();
            if choice.viewpoint.window.is_some() {
                viewpoint.window =
                    Some(panel.times.level_with(&self.picture.times, &self.window()));
            }
            Some(choice.seen_from(*companion, viewpoint))
        };
        self.panels.iter().filter_map(of_panel).collect()
    }

    /// A stretch of another navigator's time, in this one's.
    pub fn level_with(self, other: Self, window: &Range<Ticks>) -> Range<Ticks> {
        if self.picture.run == other.picture.run {
            return window.clone();
        }
        self.picture.times.level_with(&other.picture.times, window)
    }

    fn at_rest(self) -> Range<Ticks> {
        self.picture.times.at_rest(&self.choice.arrangement)
    }

    pub fn window(self) -> Range<Ticks> {
        match self.choice.viewpoint.window.clone() {
            Some(asked) => fitted(asked, &self.picture.times.span),
            None => self.at_rest(),
        }
    }

    /// The positions of the lines in view.
    pub fn positions(self) -> Range<usize> {
        self.picture.chosen.in_view(&self.choice.viewpoint)
    }

    /// Those of the lines in view, unless that is all.
    pub fn ranks(self) -> Option<NumberSet> {
        self.picture.chosen.ranks_in(self.positions())
    }

    pub fn is_zoomed(self) -> bool {
        self.window() != self.picture.times.home
            || self.positions().len() < self.picture.chosen.count()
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
        let window = fitted(window, &self.picture.times.span);
        self.change(gesture, |viewpoint| {
            viewpoint.window = if window == self.at_rest() {
                None
            } else {
                Some(window)
            };
            viewpoint.rows = self.picture.chosen.bounds_of(positions);
        });
    }

    pub fn zoom_to(self, window: Range<Ticks>) {
        self.show(window, self.positions(), None);
    }

    /// Shows all lines, and all the time that the trees count.
    pub fn reset(self) {
        self.come_to_rest(true);
    }

    pub fn show_opening(self) {
        self.come_to_rest(false);
    }

    fn come_to_rest(self, whole_run: bool) {
        let viewpoint = Viewpoint {
            window: None,
            rows: None,
            ..self.choice.viewpoint.clone()
        };
        if self.picture.times.opening.is_none() || self.choice.arrangement.whole_run == whole_run {
            return self.change(None, |own| *own = viewpoint);
        }
        self.arrange(|arrangement| arrangement.whole_run = whole_run);
        let run = self.picture.run;
        self.session.amend(Action::Timeline { run, viewpoint });
    }

    pub fn arrange(self, change: impl FnOnce(&mut Arrangement)) {
        let mut marks = self.session.state().timeline.marks.clone();
        change(&mut marks.arrangement);
        self.session.act(Action::TimelineMarks(marks));
    }

    /// For a change to all lines, after which those in view would be others.
    pub fn rearrange(self, change: impl FnOnce(&mut Arrangement)) {
        self.arrange(change);
        if self.choice.viewpoint.rows.is_some() {
            let viewpoint = Viewpoint {
                rows: None,
                ..self.choice.viewpoint.clone()
            };
            let run = self.picture.run;
            self.session.amend(Action::Timeline { run, viewpoint });
        }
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

    fn seconds(self, window: &Range<Ticks>) -> TimeRange {
        let clock = self.picture.times.clock;
        TimeRange {
            from: clock.short_seconds(window.start.max(0)),
            to: clock.short_seconds(window.end.max(1)),
        }
    }

    /// Recomputes every tree for this time, and for these ranks if there are any.
    pub fn restrict(self, window: &Range<Ticks>, ranks: Option<NumberSet>) {
        self.session.change_study(|study| {
            let is_all = *window == self.picture.times.span;
            study.time = if is_all {
                None
            } else {
                Some(self.seconds(window))
            };
            narrow(study, ranks);
        });
    }

    /// What is in view, in the terms of the command line. There, times and labels are those of the first run.
    pub fn plot(self) -> Plot {
        let choices = self.choices();
        let first = choices
            .first()
            .and_then(|choice| Navigator::new(self.session, choice, self.panels));
        let first = first.unwrap_or(self);
        let mut study = Study {
            runs: choices
                .iter()
                .map(|choice| choice.source().clone())
                .collect(),
            scaling: None,
            ..self.choice.study.clone()
        };
        if choices.len() == 1 {
            study.metric_pairs.clear();
        }
        let mut span = None;
        // Fewer ranks could open on another time.
        if self.choice.viewpoint.window.is_some() || self.ranks().is_some() {
            span = Some(Span(first.seconds(&first.window())));
        }
        narrow(&mut study, self.ranks());
        let is_drawn = |row: &RowKey| self.panels.iter().any(|panel| panel.run == row.run);
        let highlight = self.choice.highlight.filter(|(_, row)| is_drawn(row));
        let (view, row) = highlight.unwrap_or_default();
        let timeline = TimelinePlot {
            depth: self.choice.viewpoint.depth,
            unfold: first.picture.unfolded_label.clone(),
            counters: self.choice.counters.clone(),
            critical_path: self.choice.shows_critical_path,
            without: self.session.state().timeline.marks.hidden_layers.clone(),
            span,
            arrangement: self.choice.arrangement.clone(),
        };
        let of = Plotted {
            study,
            view,
            row,
            metric: self.metric_of_plot(),
            ..Plotted::default()
        };
        Plot::new(of, timeline)
    }

    /// The one that is chosen, unless the run lacks it.
    fn metric_of_plot(self) -> String {
        let metrics = self.session.summary().metrics.0.iter();
        let own = metrics.filter(|shared| shared.runs[self.choice.run].is_some());
        let chosen = own.min_by_key(|shared| shared.metric.name != self.choice.metric);
        chosen
            .map(|shared| shared.metric.name.clone())
            .unwrap_or_default()
    }
}

fn narrow(study: &mut Study, ranks: Option<NumberSet>) {
    if ranks.is_some() {
        study.ranks = RankChoice {
            positions: ranks,
            ..RankChoice::default()
        };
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
