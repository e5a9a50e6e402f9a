//! The screen while nothing is open.

use eframe::egui::{
    Align, Label, Layout, Rect, RichText, ScrollArea, Sense, Ui, UiBuilder, Vec2, pos2, vec2,
};

use super::browse::{PathField, Purpose};
use super::command::Command;
use super::dialogs::recent;
use super::session::Session;
use super::theme::{GAP, PADDING, Palette};
use super::trace_preview::PreviewView;
use super::widgets::{
    Button, at_right, card, centred, describe_progress, progress_bar, section_title, subdued,
};
use super::{frame, theme};
use crate::app::session::{Event, Opening, ReadView};
use crate::app::widgets::Icon;
use crate::figure::color;
use crate::progress::Progress;

const WIDTH: f32 = 560.0;
const MOST_RECENT_SHOWN: usize = 7;

pub struct StartScreen {
    path: PathField,
    preview: PreviewView,
}

impl Default for StartScreen {
    fn default() -> Self {
        let mut path = PathField::new(Purpose::Open);
        path.focus();
        Self {
            path,
            preview: PreviewView::default(),
        }
    }
}

impl StartScreen {
    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        if session.is_opening() {
            return opening(ui, session, &mut self.preview);
        }
        let room = ui.available_rect_before_wrap();
        let column = room.shrink2(vec2(((room.width() - WIDTH) / 2.0).max(PADDING), 0.0));
        let ui = &mut ui.new_child(
            UiBuilder::new()
                .max_rect(column)
                .layout(Layout::top_down(Align::Min)),
        );
        ScrollArea::vertical().show(ui, |ui| {
            ui.add_space((room.height() * 0.5 - 280.0).max(2.0 * PADDING));
            masthead(ui);
            ui.add_space(2.0 * PADDING);
            offer_last_view(ui, session);
            card(ui, |ui| self.open(ui, session));
            frame::notices::show(ui, session);
            card(ui, |ui| demo(ui, session));
            if let Some(path) = recent(ui, session, MOST_RECENT_SHOWN) {
                session.act(Opening::Paths(vec![path]));
            }
        });
    }

    fn open(&mut self, ui: &mut Ui, session: &Session) {
        section_title(ui, "Open a run");
        subdued(
            ui,
            "A run of HPCToolkit, Score-P, Scalasca, PyTorch, Caliper, TAU or KaMPIng, a folder of runs, or a saved view. Type its path, or HOST:PATH to leave it on the cluster. Or drop it on this window; drop two to compare them.",
        );
        ui.add_space(GAP / 2.0);
        if let Some(path) = self.path.show(ui, &session.hosts, "Path") {
            session.act(Opening::Paths(vec![path]));
        }
    }
}

fn masthead(ui: &mut Ui) {
    let palette = Palette::of(ui);
    ui.horizontal(|ui| {
        // Four ranks, of which one is late.
        let (logo, _) = ui.allocate_exact_size(Vec2::splat(44.0), Sense::hover());
        for (rank, length) in [22.0, 26.0, 42.0, 20.0].into_iter().enumerate() {
            let bar = Rect::from_min_size(
                pos2(logo.left(), logo.top() + 2.0 + rank as f32 * 11.0),
                vec2(length, 7.0),
            );
            let colour = if length > 40.0 {
                color::WORSE
            } else {
                color::MEASURED
            };
            ui.painter().rect_filled(bar, 2, theme::colour_of(colour));
        }
        ui.add_space(GAP / 2.0);
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.label(
                RichText::new("rankscope")
                    .font(theme::display())
                    .color(palette.emphasis),
            );
            subdued(ui, "Where the time went, on which ranks, and what changed");
        });
    });
}

fn demo(ui: &mut Ui, session: &Session) {
    ui.horizontal(|ui| {
        ui.vertical(|ui| {
            section_title(ui, "No data at hand?");
            subdued(ui, "A simulated solver, before and after a change.");
        });
        at_right(ui, |ui| {
            if ui
                .add(Button::primary(&Command::OpenDemo.label()).icon(Command::OpenDemo.icon()))
                .clicked()
            {
                session.act(Command::OpenDemo);
            }
            if ui.add(Button::new("Demo trace")).clicked() {
                session.act(Command::OpenDemoTrace);
            }
        });
    });
}

fn opening(ui: &mut Ui, session: &Session, preview: &mut PreviewView) {
    let progress = session
        .jobs
        .activity()
        .map_or_else(Progress::default, |(progress, _)| progress);
    if preview.show(ui, session, None, &progress) {
        return;
    }
    centred(ui, |ui| {
        section_title(ui, "Opening");
        subdued(ui, &describe_progress(&progress));
        progress_bar(ui, progress.fraction(), 240.0);
        ui.add_space(GAP);
        if ui.add(Button::new("Cancel")).clicked() {
            session.act(Event::Cancel);
        }
    });
}

/// The view that a window showed last. One whose file cannot be read is not offered.
fn offer_last_view(ui: &mut Ui, session: &Session) {
    let Some(path) = session.settings.last_view_path() else {
        return;
    };
    let asked = session
        .jobs
        .ask("last view", ReadView(path.clone()))
        .ready();
    let Some(Some(view)) = asked.as_deref() else {
        return;
    };
    let names: Vec<_> = view
        .runs
        .iter()
        .map(|run| run.file_name().unwrap_or(run.as_os_str()).to_string_lossy())
        .collect();
    let names = match &view.host {
        Some(host) => format!("{} on {host}", names.join(", ")),
        None => names.join(", "),
    };
    card(ui, |ui| {
        ui.horizontal(|ui| {
            at_right(ui, |ui| {
                if ui
                    .add(Button::primary("Go on").icon(Icon("arrow-right")))
                    .clicked()
                {
                    session.act(Opening::LastView(path));
                }
                ui.vertical(|ui| {
                    section_title(ui, "Go on where you stopped");
                    ui.add(
                        Label::new(RichText::new(&names).color(Palette::of(ui).subdued)).truncate(),
                    );
                });
            });
        });
    });
}
