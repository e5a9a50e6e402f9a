//! The timeline pane. The figure is drawn by a query; this adds the controls, the gestures and the details.

mod details;
mod gestures;
mod navigation;
mod pane;
mod screen;
mod summary;
mod tools;

use std::sync::Arc;

use eframe::egui::emath::GuiRounding;
use eframe::egui::{Sense, Ui};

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

use crate::protocol::timeline::{
    Extras, ExtrasOf, TimelineChoice, TimelineOf, TimelinePicture, TimelineSource, Viewpoint,
};
use crate::view::{SearchResult, Tab};

const DETAILS_WIDTH: f32 = 296.0;
/// In a narrower pane the details show only while something is selected.
const ROOMY: f32 = 960.0;

impl TimelinePane {
    /// The commands that need to know what the picture shows.
    pub fn run(&mut self, command: Command, session: &Session) {
        let (Some(choice), Some((picture, _))) = (&self.choice, &self.picture) else {
            return;
        };
        let navigator = Navigator {
            session,
            choice,
            picture,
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
                    navigator.positions(),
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
            self.picture = None;
            self.measured = None;
        }
        if viewpoint.selected.is_some() && !self.gestures.is_dragging() {
            self.measured = None;
        }
        let trace = TimelineSource::new(
            session.study().runs[run].clone(),
            session.study().raw_clocks,
        );
        let extras = session.jobs.ask("timeline", ExtrasOf(trace));
        let choice = Self::choice(
            session,
            run,
            viewpoint,
            match &extras {
                Asked::Ready(extras) => Some(extras.clone()),
                _ => None,
            },
        );
        self.choice = Some(choice.clone());
        let picture = self.picture.as_ref().map(|(picture, _)| picture.clone());
        let navigator = picture.as_deref().map(|picture| Navigator {
            session,
            choice: &choice,
            picture,
        });
        widgets::tool_bar(ui, |ui| {
            navigator.map(|navigator| self.tools(ui, navigator, &extras))
        });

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

    fn choice(
        session: &Session,
        run: usize,
        viewpoint: Viewpoint,
        extras: Option<Arc<Extras>>,
    ) -> TimelineChoice {
        let extras = extras.unwrap_or_default();
        let selection = session.selection();
        let marks = &session.state().timeline.marks;
        let is_found = matches!(session.search_result(), Some(SearchResult::Match(_)));
        // Beneath the list of waits the rows need all the room.
        let usual = if session.tab() == Tab::Timeline { 2 } else { 0 };
        let is_shown = |(index, name): &(usize, &String)| {
            marks
                .counters
                .as_ref()
                .map_or(*index < usual, |names| names.contains(name))
        };
        TimelineChoice {
            study: session.study().clone(),
            run,
            viewpoint,
            layers: extras
                .layers
                .iter()
                .copied()
                .filter(|layer| !marks.hidden_layers.contains(layer))
                .collect(),
            counters: extras
                .counters
                .iter()
                .enumerate()
                .filter(is_shown)
                .map(|(_, name)| name.clone())
                .collect(),
            highlight: ((marks.highlights_selection || is_found) && !selection.row.is_root())
                .then_some((selection.view, selection.row)),
            shows_critical_path: extras.has_critical_path && session.shows_critical_path(),
            is_shifted: extras.has_shifts,
            has_overview: true,
        }
    }

    fn figure(&mut self, ui: &mut Ui, session: &Session, choice: &TimelineChoice) {
        let rect = ui
            .max_rect()
            .shrink(6.0)
            .round_to_pixels(ui.pixels_per_point());
        let asked = session.jobs.ask(
            ("timeline", self.run),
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
            (Asked::Pending { progress, .. }, None) => return widgets::pending(ui, progress),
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
        self.interact(
            ui,
            &response,
            Navigator {
                session,
                choice,
                picture: &picture,
            },
        );
    }
}
