//! The flame graph as the pointer and the keys see it.

use eframe::egui::{Key, Response, Ui, vec2};

use crate::app::command::{Command, ROW_MENU};
use crate::app::figure_view::screen_look;
use crate::app::frame::command_items;
use crate::app::gestures::{Gestures, Manner, Surface};
use crate::app::session::Session;
use crate::app::theme::GAP;
use crate::app::widgets::boxed;
use crate::figure::kinds::flame::Flame;
use crate::figure::{Axis, Canvas, Stretch};
use crate::protocol::plot::Plotted;
use crate::protocol::rows::Upwards;
use crate::view::Action;

pub struct Bars<'a> {
    pub session: &'a Session,
    pub plot: &'a Plotted,
    pub flame: &'a Flame,
}

impl Bars<'_> {
    fn select(&self, bar: usize) {
        self.session
            .act(Action::Select(self.plot.view, self.flame.bars[bar].key));
    }

    /// The top bar leads out again.
    fn zoom(&self, bar: usize) {
        match bar {
            0 => zoom_out(self.session, self.plot),
            _ => self
                .session
                .act(Action::Zoom(self.plot.view, self.flame.bars[bar].key)),
        }
    }

    pub fn follow_pointer(&self, response: &Response, hovered: Option<usize>) {
        match hovered {
            Some(bar) if response.double_clicked() => self.zoom(bar),
            Some(bar) if response.clicked() || response.secondary_clicked() => self.select(bar),
            _ => {}
        }
        if response.hovered() {
            self.session.give_hint(
                "Double click zooms to a bar  ·  drag or Ctrl+wheel magnifies  ·  arrows move",
            );
        }
        response.context_menu(boxed(|ui| command_items(ui, self.session, ROW_MENU)));
    }

    pub fn follow_gestures(
        &self,
        ui: &Ui,
        response: &Response,
        hovered: Option<usize>,
        gestures: &mut Gestures,
    ) {
        // The rank plot beside the graph takes the letters while the pointer is on it.
        let is_pointer_beside = ui
            .pointer_hover_pos()
            .is_some_and(|pointer| pointer.x > response.rect.right() + GAP);
        let has_letters = has_keys(response) && !is_pointer_beside;
        let double_click_shows_all = hovered.is_none_or(|bar| bar == 0 && self.plot.row.is_root());
        let manner = Manner {
            heeds_height: false,
            has_letters,
            arrows_pan: false,
            double_click_shows_all,
            ..Manner::PLAIN
        };
        let axes = &[
            self.flame.axis().part(gestures.zoom()[0]).extent(),
            Axis::span("", "", 0.0, 1.0).extent(),
        ];
        let inside = response.rect.shrink2(vec2(
            Canvas::new(&screen_look(ui, response.rect.size()))
                .area
                .left,
            0.0,
        ));
        gestures.follow(
            ui,
            self.session,
            Surface {
                response,
                inside,
                axes,
                manner,
                contents: None,
            },
        );
    }

    pub fn follow_keys(
        &self,
        response: &Response,
        selected: Option<usize>,
        gestures: &mut Gestures,
    ) {
        let Self {
            session,
            plot,
            flame,
        } = *self;
        let pressed = |key| {
            has_keys(response)
                && response
                    .ctx
                    .input(|input| input.modifiers.is_none() && input.key_pressed(key))
        };
        let from = selected.unwrap_or(0);
        let moves = [
            (Key::ArrowUp, -1, 0),
            (Key::ArrowDown, 1, 0),
            (Key::ArrowLeft, 0, -1),
            (Key::ArrowRight, 0, 1),
        ];
        for (_, levels, places) in moves.into_iter().filter(|&(key, ..)| pressed(key)) {
            let Some(bar) = flame.neighbour(from, levels, places) else {
                continue;
            };
            self.select(bar);
            let [shown, up] = gestures.zoom();
            if !flame.is_within(&flame.bars[bar], shown) {
                let start = flame.bars[bar].start / flame.bars[0].width;
                gestures.zoom_to(
                    session,
                    [
                        Stretch::default().part(start, start + shown.width(), 0.0),
                        up,
                    ],
                    None,
                );
            }
        }
        if pressed(Key::H) {
            session.act(Command::HotPath);
        }
        if from > 0 && (pressed(Key::Enter) || pressed(Key::F)) {
            self.zoom(from);
        } else if pressed(Key::U) || pressed(Key::Backspace) {
            zoom_out(session, plot);
        }
    }
}

/// Where nothing else has them.
fn has_keys(response: &Response) -> bool {
    response.ctx.memory(|memory| {
        memory.focused().is_none_or(|id| id == response.id) && memory.top_modal_layer().is_none()
    })
}

/// To the row above the top bar.
fn zoom_out(session: &Session, plot: &Plotted) {
    let above = session
        .jobs
        .ask(
            "zoom",
            Upwards {
                study: plot.study.clone(),
                view: plot.view,
                row: plot.row,
            },
        )
        .ready();
    if let Some((parent, _)) = above.as_ref().and_then(|above| above.get(1)) {
        session.act(Action::Zoom(plot.view, *parent));
    }
}
