//! A rank plot on the screen: its zoom, and what the pointer and the keys do in it.

use std::sync::Arc;

use eframe::egui::{Align, EventFilter, Layout, Rect, Response, Role, Sense, Ui, UiBuilder, WidgetInfo};

use super::gesture::{Dragging, Window, hint};
use super::laid_out::{LaidOut, OVERHANG};
use crate::app::figure_view::{on_screen, screen_look};
use crate::app::session::Session;
use crate::app::widgets::link;
use crate::figure::Look;
use crate::figure::kinds::distribution::{Picked, RankChart};
use crate::query::Study;
use crate::query::plot::PlotKind;

#[derive(Default)]
pub struct ChartView {
    /// Across and up.
    windows: [Window; 2],
    /// What the windows were chosen for.
    zoomed_on: Option<(Study, PlotKind)>,
    dragging: Dragging,
    laid_out: Option<LaidOut>,
}

impl ChartView {
    /// Gives the ranks that the user has dragged over.
    pub fn show<'a>(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        chart: &'a Arc<dyn RankChart>,
        is_current: bool,
    ) -> Option<Picked<'a>> {
        let (rect, side) = (ui.max_rect(), session.side());
        let look = Look { log: session.rank_options.log, ..screen_look(ui, rect.size()) };
        if is_current {
            self.forget_zoom(session, chart);
        }
        let windows = self.windows;
        self.laid_out.take_if(|kept| !kept.is_for(chart, side, windows, &look));
        let laid_out = self.laid_out.get_or_insert_with(|| LaidOut::new(ui, chart, side, windows, &look));
        laid_out.painting.paint(ui, rect.min);
        laid_out.plot(ui, rect.min);

        let inside = on_screen(laid_out.frame.rect, rect.min);
        let response = ui.interact(inside.expand(OVERHANG), ui.scope_id().with("ranks"), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("Rank plot: {}", chart.title())));
        if response.hovered() {
            session.give_hint(hint(session.rank_options.drag_zooms));
        }
        let picked = match self.dragging.follow(&response, session.rank_options.drag_zooms) {
            Some(drag) => laid_out
                .drag(ui, response.clone(), drag, inside, &mut self.windows)
                .map(|corners| chart.within(side, corners)),
            None => {
                if let Some(pointer) = response.hover_pos() {
                    laid_out.point_at(ui, response.clone(), pointer, rect.min);
                }
                if has_keys(ui, &response) || response.hovered() {
                    let pointer =
                        response.hover_pos().map_or(0.5, |pointer| (pointer.x - inside.left()) / inside.width());
                    self.windows[0] = windows[0].steered(ui, pointer.into(), response.has_focus());
                }
                None
            }
        };
        if response.double_clicked() || windows != [Window::default(); 2] && show_all(ui, inside) {
            self.windows = Default::default();
        }
        if self.windows != windows {
            ui.request_repaint();
        }
        picked
    }

    /// A stretch of ranks stays while the selection moves, but a stretch of values would mean nothing in another row.
    fn forget_zoom(&mut self, session: &Session, chart: &Arc<dyn RankChart>) {
        let kind = session.rank_options.kind;
        if self.laid_out.as_ref().is_some_and(|kept| Arc::ptr_eq(&kept.chart, chart)) {
            return;
        }
        let subject = Some((session.study().clone(), kind));
        let across =
            if self.zoomed_on == subject && kind != PlotKind::Histogram { self.windows[0] } else { Window::default() };
        (self.windows, self.zoomed_on) = ([across, Window::default()], subject);
    }
}

/// A link above a zoomed plot, where it hides none of the slowest ranks. True if it is clicked.
fn show_all(ui: &mut Ui, inside: Rect) -> bool {
    let above = Rect::from_x_y_ranges(inside.x_range(), inside.top() - OVERHANG - 16.0..=inside.top() - OVERHANG);
    let corner = UiBuilder::new().max_rect(above).layout(Layout::right_to_left(Align::Min));
    link(&mut ui.new_child(corner), "Show all").clicked()
}

/// After a click the arrows pan the plot, and no longer move in the tree.
fn has_keys(ui: &Ui, response: &Response) -> bool {
    if response.clicked() {
        response.request_focus();
    }
    ui.memory_mut(|memory| {
        memory.set_focus_lock_filter(response.id, EventFilter { horizontal_arrows: true, ..Default::default() })
    });
    response.has_focus()
}
