//! Puts the frame around the panes, or around the start screen.

use eframe::egui::{Align2, Frame, Id, LayerId, Order, Panel, StrokeKind, Ui};

use super::command::{Command, Typing};
use super::frame::top_bar::TopBar;
use super::frame::{notices, restrictions, status, what_if};
use super::panes::Panes;
use super::session::Session;
use super::start::StartScreen;
use super::theme::{self, BAR, PADDING, Palette};

#[derive(Default)]
pub struct Layout {
    top_bar: TopBar,
    panes: Panes,
    /// The opening that the panes hold answers and positions of.
    opening: u64,
}

impl Layout {
    pub fn run(&mut self, command: Command, session: &Session) {
        self.top_bar.run(command);
        self.panes.run(command, session);
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        typing: Typing,
        start: &mut StartScreen,
    ) {
        let edge = |panel: Panel, height| {
            panel
                .frame(Frame::NONE)
                .show_separator_line(false)
                .resizable(false)
                .exact_size(height)
        };
        edge(Panel::top("top bar"), BAR).show(ui, |ui| self.top_bar.show(ui, session));
        if session.is_empty() || self.opening != session.openings() {
            self.opening = session.openings();
            self.panes = Panes::default();
        }
        if session.is_empty() {
            start.show(ui, session);
            return drop_target(ui);
        }
        edge(Panel::bottom("status bar"), status::HEIGHT).show(ui, |ui| status::show(ui, session));
        let spacing = std::mem::replace(&mut ui.spacing_mut().item_spacing.y, 0.0);
        notices::show(ui, session);
        restrictions::show(ui, session);
        what_if::show(ui, session);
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
    let palette = Palette::of(ui);
    let rect = ui.content_rect().shrink(PADDING);
    let painter = ui.layer_painter(LayerId::new(Order::Foreground, Id::unique("drop")));
    painter.rect(
        rect,
        10,
        palette.selection.gamma_multiply(0.9),
        (2.0, palette.accent),
        StrokeKind::Inside,
    );
    painter.text(
        rect.center(),
        Align2::CENTER_CENTER,
        text,
        theme::display(),
        palette.emphasis,
    );
}
