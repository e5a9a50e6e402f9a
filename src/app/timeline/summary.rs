//! Beside the timeline, while nothing is selected: the functions that the time in view goes into.

use std::ops::Range;
use std::time::Duration;

use eframe::egui::{Label, RichText, Ui};

use super::navigation::Navigator;
use super::pane::{Sums, TimelinePane};
use crate::app::overview::Line;
use crate::app::theme;
use crate::app::theme::{CONTROL, Palette};
use crate::app::widgets::{at_right, section_title, subdued};
use crate::engine::jobs::Asked;
use crate::figure::number::Style::Typeset;
use crate::model::Ticks;
use crate::protocol::compare::BY_FUNCTION;
use crate::protocol::timeline::{BusiestOf, BusyFunction};
use crate::view::Action;

const FUNCTIONS: usize = 16;
const FEWEST_FUNCTIONS: usize = 5;
/// Adding up would take the processor from the next picture, so it waits until the view has rested this long.
const REST: Duration = Duration::from_millis(200);

impl Sums {
    fn follow(&mut self, ui: &Ui, wanted: BusiestOf) -> BusiestOf {
        let now = ui.input(|input| input.time);
        if wanted != self.wanted {
            self.wanted = wanted;
            self.wanted_since = now;
        }
        if self.asked != self.wanted {
            if now - self.wanted_since >= REST.as_secs_f64()
                || self.asked.study != self.wanted.study
                || self.asked.run != self.wanted.run
            {
                self.asked = self.wanted.clone();
            } else {
                ui.request_repaint_after(REST / 4);
            }
        }
        self.asked.clone()
    }
}

impl TimelinePane {
    /// One for each run that is drawn.
    pub(super) fn summaries(&mut self, ui: &mut Ui, shown: Navigator<'_>) {
        let window = self
            .measured
            .clone()
            .unwrap_or(shown.picture.window.clone());
        let title = if self.measured.is_some() {
            "Time in the range"
        } else {
            "Time in view"
        };
        ui.horizontal(|ui| {
            section_title(ui, title).on_hover_text(
                "Summed over the ranks in view, for the functions at the chosen depth",
            );
            at_right(ui, |ui| {
                subdued(
                    ui,
                    &shown
                        .picture
                        .times
                        .clock
                        .duration(window.end - window.start),
                )
            });
        });
        let choices = shown.choices();
        let most = (FUNCTIONS / choices.len().max(1)).max(FEWEST_FUNCTIONS);
        for choice in &choices {
            let Some(navigator) = Navigator::new(shown.session, choice, shown.panels) else {
                continue;
            };
            if choices.len() > 1 {
                subdued(ui, &shown.session.summary().runs[choice.run].label);
            }
            self.summary(ui, navigator, navigator.level_with(shown, &window), most);
        }
    }

    fn summary(
        &mut self,
        ui: &mut Ui,
        navigator: Navigator<'_>,
        window: Range<Ticks>,
        most: usize,
    ) {
        let picture = navigator.picture;
        let query = BusiestOf {
            study: navigator.choice.study.clone(),
            run: navigator.choice.run,
            is_shifted: navigator.choice.is_shifted,
            window,
            rows: picture.chosen.rows_in(picture.positions.clone()),
            depth: picture.depth,
            most,
        };
        let sums = self.sums.entry(picture.run).or_insert_with(|| Sums {
            asked: query.clone(),
            wanted: query.clone(),
            wanted_since: 0.0,
        });
        let asked = navigator
            .session
            .jobs
            .ask(("timeline", picture.run), sums.follow(ui, query));
        let is_stale = sums.asked != sums.wanted || matches!(asked, Asked::Pending { .. });
        ui.vertical(|ui| {
            ui.multiply_opacity(if is_stale { 0.5 } else { 1.0 });
            // What follows stays in place while the list changes.
            ui.set_min_height(most as f32 * CONTROL);
            ui.spacing_mut().item_spacing.y = 0.0;
            let remark = match (asked.latest().as_deref(), &asked) {
                (Some(Some(functions)), _) if functions.is_empty() => {
                    "No rank is active here.".to_owned()
                }
                (Some(Some(functions)), _) => return self.functions(ui, navigator, functions),
                (Some(None), _) => {
                    "Too many events to add up here. Zoom in, or see the flat view.".to_owned()
                }
                (None, Asked::Failed(error)) => error.to_string(),
                (None, _) => "Adding up…".to_owned(),
            };
            ui.add(Label::new(RichText::new(remark).color(Palette::of(ui).subdued)).wrap());
        });
    }

    fn functions(&mut self, ui: &mut Ui, navigator: Navigator<'_>, functions: &[BusyFunction]) {
        for BusyFunction {
            frame,
            name,
            color,
            seconds,
            share,
        } in functions
        {
            let colour = Some(theme::colour_of(*color));
            let line = Line {
                name,
                value: &Typeset.quantity(*seconds, "s"),
                share: Some(*share),
                colour,
                ..Line::default()
            };
            if line
                .show(ui)
                .on_hover_text(format!("{name}\nClick to highlight its calls"))
                .clicked()
            {
                let row = navigator.row_key(*frame);
                let session = navigator.session;
                navigator
                    .highlight_selection(navigator.choice.highlight != Some((BY_FUNCTION, row)));
                session.act(Action::Select(BY_FUNCTION, row));
            }
        }
    }
}
