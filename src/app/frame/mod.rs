//! What is around the panes: the top bar, the tabs, the restrictions in force and the status bar.

pub mod advice;
mod controls;
pub mod measures;
mod metric_chooser;
mod metric_list;
mod panes;
mod rank_chooser;
mod restrictions;
mod runs;
mod search;
pub mod split;
mod status;
mod top_bar;

use eframe::egui::{Align2, Frame as Surface, Id, LayerId, Order, Panel, StrokeKind, Ui};

pub use controls::{close_button, command_button, command_items};
pub use metric_list::{Entry, MetricList};
pub use restrictions::filter_chips;
pub use runs::{choose_traced as choose_traced_run, colour as run_colour, letter as run_letter, title as run_title};

use super::command::Typing;
use super::session::Session;
use super::start::StartScreen;
use super::theme::{self, BAR, PADDING, Palette};
use super::widgets::{Button, ICON_SIZE, Icon, explain, padded};
use panes::Panes;
use top_bar::TopBar;

#[derive(Default)]
pub struct Frame {
    top_bar: TopBar,
    panes: Panes,
}

impl Frame {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, typing: Typing, start: &mut StartScreen) {
        let edge = |panel: Panel, height| {
            panel.frame(Surface::NONE).show_separator_line(false).resizable(false).exact_size(height)
        };
        edge(Panel::top("top bar"), BAR).show(ui, |ui| self.top_bar.show(ui, session));
        if session.is_empty() {
            // Panes hold answers, and with them the files of closed runs.
            self.panes = Panes::default();
            start.show(ui, session);
            return drop_target(ui);
        }
        edge(Panel::bottom("status bar"), status::HEIGHT).show(ui, |ui| status::show(ui, session));
        let spacing = std::mem::replace(&mut ui.spacing_mut().item_spacing.y, 0.0);
        problem(ui, session);
        restrictions::show(ui, session);
        ui.spacing_mut().item_spacing.y = spacing;
        self.panes.show(ui, session, typing);
        drop_target(ui);
    }
}

/// While files are dragged over the window, says what dropping them will do.
fn drop_target(ui: &Ui) {
    let text = match ui.input(|input| input.raw.hovered_files.len()) {
        0 => return,
        1 => "Drop to open",
        _ => "Drop to compare",
    };
    let (palette, rect) = (Palette::of(ui), ui.content_rect().shrink(PADDING));
    let painter = ui.layer_painter(LayerId::new(Order::Foreground, Id::unique("drop")));
    painter.rect(rect, 10, palette.selection.gamma_multiply(0.9), (2.0, palette.accent), StrokeKind::Inside);
    painter.text(rect.center(), Align2::CENTER_CENTER, text, theme::display(), palette.emphasis);
}

/// Why the last opening or change was refused, and why the settings are not kept.
pub fn problem(ui: &mut Ui, session: &mut Session) {
    let palette = Palette::of(ui);
    let corner_radius = if session.is_empty() { 8 } else { 0 };
    let banners = [
        (&mut session.problem, Icon::ERROR, palette.error),
        (&mut session.settings.problem, Icon::WARNING, palette.warning),
    ];
    for (problem, icon, colour) in banners {
        let Some(error) = problem.clone() else { continue };
        Surface::new().fill(colour.gamma_multiply(0.12)).corner_radius(corner_radius).show(ui, |ui| {
            padded(ui, |ui| {
                ui.horizontal_top(|ui| {
                    icon.show(ui, ICON_SIZE + 2.0, colour);
                    ui.vertical(|ui| {
                        ui.set_width(ui.available_width() - BAR);
                        explain(ui, &error);
                    });
                    if ui.add(Button::icon_only(Icon::CLOSE, "Dismiss")).clicked() {
                        *problem = None;
                    }
                });
            });
        });
    }
}
