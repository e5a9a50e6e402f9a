//! The timeline pane. The figure is drawn by a query; this adds the controls, the gestures and the details.

mod choice;
mod details;
mod gestures;
mod navigation;
mod pane;
mod rows;
mod screen;
mod summary;
mod tools;

use std::sync::Arc;

use eframe::egui::emath::GuiRounding;
use eframe::egui::{Sense, Ui};

use choice::{choice, extras_of};
use navigation::Navigator;
pub use pane::TimelinePane;

use super::figure_view::{Painting, screen_look};
use super::frame::split::pane;
use super::session::Session;
use super::theme::Palette;
use super::widgets;

use crate::app::command::Command;
use crate::app::session::Event;
use crate::engine::jobs::Asked;

use crate::protocol::timeline::{TimelineChoice, TimelineOf, TimelinePicture};
use crate::view::Tab;

const DETAILS_WIDTH: f32 = 296.0;
/// In a narrower pane the details show only while something is selected.
const ROOMY: f32 = 960.0;

impl TimelinePane {
    /// The commands that need to know what the picture shows.
    pub fn run(&mut self, command: Command, session: &Session) {
        let (Some(choice), Some((picture, _))) = (&self.choice, &self.picture) else {
            return;
        };
        let Some(navigator) = Navigator::new(session, choice, &picture.panels) else {
            return;
        };
        match command {
            Command::ShowAll => navigator.reset(),
            Command::Deeper => navigator.set_depth(navigator.depth() + 1, None),
            Command::Shallower => navigator.set_depth(navigator.depth().saturating_sub(1), None),
            Command::ExportPlot => session.act(Event::ExportFigure(
                Box::new(navigator.plot()),
                Default::default(),
            )),
            Command::RestrictToView if navigator.is_zoomed() || self.measured.is_some() => {
                navigator.restrict(
                    &self.measured.take().unwrap_or(navigator.window()),
                    navigator.ranks(),
                );
            }
            _ => {}
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        let Some((run, viewpoint)) = session.timeline() else {
            return;
        };
        let id = session.summary().runs[run].id;
        if self.run.replace(id) != Some(id) {
            self.measured = None;
        }
        if viewpoint.selected.is_some() && !self.gestures.is_dragging() {
            self.measured = None;
        }
        let extras = extras_of(session, run);
        let choice = choice(session, run, viewpoint, &extras);
        let companions = choice.companions.iter().map(|companion| companion.run);
        let mut positions: Vec<usize> = companions.chain([run]).collect();
        positions.sort_unstable();
        let drawn_runs: Vec<_> = positions
            .iter()
            .map(|&run| session.summary().runs[run].id)
            .collect();
        if self.drawn_runs != drawn_runs {
            self.drawn_runs = drawn_runs;
            self.picture = None;
            self.sums.clear();
        }
        self.choice = Some(choice.clone());
        let picture = self.picture.as_ref().map(|(picture, _)| picture.clone());
        let navigator = picture
            .as_deref()
            .and_then(|picture| Navigator::new(session, &choice, &picture.panels));
        widgets::tool_bar(ui, |ui| {
            navigator.map(|navigator| self.tools(ui, navigator, &extras))
        });
        if let Some(navigator) = navigator
            && session.tab() == Tab::Timeline
        {
            rows::strip(ui, navigator);
        }

        let whole = ui.available_rect_before_wrap();
        let has_details = whole.width() > ROOMY || choice.viewpoint.selected.is_some();
        let (main, side) =
            whole.split_left_right_at_x(whole.right() - DETAILS_WIDTH.min(whole.width() * 0.4));
        self.figure(
            &mut pane(ui, "figure", if has_details { main } else { whole }),
            session,
            &choice,
        );
        if has_details && let Some(navigator) = navigator {
            ui.painter().vline(
                side.left(),
                side.y_range(),
                Palette::of(ui).hairline_stroke(),
            );
            self.details(&mut pane(ui, "details", side), navigator);
        }
    }

    fn figure(&mut self, ui: &mut Ui, session: &Session, choice: &TimelineChoice) {
        let rect = ui
            .max_rect()
            .shrink(6.0)
            .round_to_pixels(ui.pixels_per_point());
        let asked = session.jobs.ask(
            ("timeline", &self.drawn_runs),
            TimelineOf(choice.clone(), screen_look(ui, rect.size())),
        );
        let is_new = |picture: &Arc<TimelinePicture>| {
            self.picture
                .as_ref()
                .is_none_or(|(old, _)| !Arc::ptr_eq(old, picture))
        };
        if let Some(picture) = asked.latest().filter(is_new) {
            self.picture = Some((picture.clone(), Painting::new(ui, picture.scene.clone())));
            // The tools above have been drawn for the picture before.
            ui.request_repaint();
        }
        match (&asked, &self.picture) {
            (Asked::Failed(error), _) => return widgets::failed(ui, error),
            (Asked::Pending { progress, .. }, None) => {
                if !self
                    .preview
                    .show(ui, session, Some(choice.source()), progress)
                {
                    widgets::pending(ui, progress);
                }
                return;
            }
            _ => {}
        }
        let Some((picture, painting)) = &self.picture else {
            return;
        };
        let response = ui
            .allocate_rect(rect, Sense::click_and_drag())
            .accessible_name("Timeline of ranks");
        painting.paint(ui, rect.min);
        let picture = picture.clone();
        if let Some(navigator) = Navigator::new(session, choice, &picture.panels) {
            self.interact(ui, &response, navigator);
        }
    }
}
