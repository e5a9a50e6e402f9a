//! The mouse and the keys on the timeline.

use eframe::egui::{CursorIcon, EventFilter, Key, Modifiers, PointerButton, Response, Ui};

use super::details;
use super::navigation::{Motion, Navigator};
use super::pane::{Drag, Picked, TimelinePane};
use super::screen::{LEAST_DRAG, Screen};
use crate::figure::Point;
use crate::figure::timeline::Layout;

use crate::view::{Gesture, Tab};

impl TimelinePane {
    pub(super) fn interact(&mut self, ui: &Ui, response: &Response, navigator: Navigator<'_>) {
        let Some(hit_map) = &navigator.picture.hit_map else {
            return;
        };
        let layout = &hit_map.layout;
        let screen = Screen {
            navigator,
            hit_map,
            layout,
            origin: response.rect.min,
        };
        if response.is_pointer_button_down_on() {
            response.request_focus();
        }
        screen.paint_ranges(ui, self.measured.as_ref());
        let hover = response.hover_pos().map(|position| screen.point(position));
        let mut motion = Motion {
            pivot: hover.map_or(0.5, |[x, _]| layout.fraction_at(x)),
            ..Motion::NONE
        };
        self.keys(ui, response, navigator, &mut motion);
        if let Some(point) = hover {
            self.wheel(ui, screen, &mut motion);
            if self.gestures.drag.is_none() && !response.context_menu_opened() {
                screen.hover(ui, response, point);
            }
        }
        self.drag(ui, response, screen, &mut motion);
        navigator.apply(motion, Some(Gesture::Steering));
        if let Some(position) = response.interact_pointer_pos() {
            self.click(response, screen, screen.point(position));
        }
        response.context_menu(|ui| {
            details::menu(
                ui,
                navigator,
                self.gestures.menu.0.as_ref(),
                self.gestures.menu.1.as_ref(),
            )
        });
    }

    fn keys(
        &mut self,
        ui: &Ui,
        response: &Response,
        navigator: Navigator<'_>,
        motion: &mut Motion,
    ) {
        let is_alone = navigator.session.tab() == Tab::Timeline;
        let is_unclaimed =
            ui.memory(|memory| memory.focused().is_none() && memory.top_modal_layer().is_none());
        if !(response.has_focus() || is_unclaimed && (is_alone || response.hovered())) {
            return;
        }
        let arrows = EventFilter {
            horizontal_arrows: true,
            vertical_arrows: true,
            ..EventFilter::default()
        };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, arrows));
        let presses =
            |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)) as i32;
        motion.zoom *= 1.5_f64.powi(presses(Key::W) - presses(Key::S));
        motion.pan += 0.15
            * f64::from(
                presses(Key::D) + presses(Key::ArrowRight)
                    - presses(Key::A)
                    - presses(Key::ArrowLeft),
            );
        let stride = navigator.positions().len().div_ceil(8) as isize;
        motion.rows += stride * (presses(Key::ArrowDown) - presses(Key::ArrowUp)) as isize;
        match presses(Key::CloseBracket) - presses(Key::OpenBracket) {
            0 => {}
            deeper => navigator.set_depth(
                navigator.depth().saturating_add_signed(deeper as isize),
                Some(Gesture::Sliding),
            ),
        }
        if presses(Key::Home) > 0 {
            navigator.reset();
        }
        if ui.input(|input| input.key_pressed(Key::Escape)) && !response.context_menu_opened() {
            self.measured = None;
            self.gestures.drag = None;
            navigator.highlight_selection(false);
            navigator.change(None, |viewpoint| {
                (viewpoint.selected, viewpoint.unfolded) = (None, None)
            });
        }
    }

    fn wheel(&mut self, ui: &Ui, screen: Screen<'_>, motion: &mut Motion) {
        let (zoom, scroll) = ui.input(|input| (input.zoom_delta(), input.smooth_scroll_delta()));
        motion.zoom *= f64::from(zoom).powi(2);
        self.shift(screen, scroll.into(), motion);
    }

    /// Moves the picture by a distance on the screen.
    fn shift(&mut self, screen: Screen<'_>, [right, down]: Point, motion: &mut Motion) {
        motion.pan -= f64::from(right / screen.layout.rows.width());
        self.gestures.scrolled -=
            down / screen.layout.rows.height() * screen.navigator.positions().len() as f32;
        motion.rows += self.gestures.scrolled as isize;
        self.gestures.scrolled = self.gestures.scrolled.fract();
    }

    fn drag(&mut self, ui: &Ui, response: &Response, screen: Screen<'_>, motion: &mut Motion) {
        if response.drag_started()
            && let Some(start) = ui.input(|input| input.pointer.press_origin())
        {
            let start = screen.point(start);
            self.gestures.drag = Some((screen.drag_from(ui, response, start), start));
        }
        let (Some((drag, start)), Some(end)) =
            (self.gestures.drag, response.interact_pointer_pos())
        else {
            self.gestures.drag = None;
            return;
        };
        let end = screen.point(end);
        let navigator = screen.navigator;
        let layout = screen.layout;
        let between = |layout: &Layout| {
            layout.time_at(start[0].min(end[0]))..layout.time_at(start[0].max(end[0]))
        };
        match drag {
            Drag::Measure => {
                self.measured = Some(between(layout)).filter(|range| !range.is_empty());
                // The panel beside the rows sums up the range only while nothing is selected.
                navigator.change(None, |viewpoint| viewpoint.selected = None);
            }
            Drag::Pan => self.shift(screen, response.drag_delta().into(), motion),
            Drag::Slide => {
                let [window, span] = [navigator.window(), screen.whole_run().window]
                    .map(|range| (range.end - range.start) as f64);
                motion.pan +=
                    f64::from(response.drag_delta().x / layout.rows.width()) * span / window;
            }
            Drag::Frame if response.drag_stopped() => {
                navigator.zoom_to(between(&screen.whole_run()))
            }
            Drag::Frame => {
                screen.paint_box(ui, &screen.whole_run(), &between(&screen.whole_run()), None)
            }
            Drag::Box => {
                let window = if (end[0] - start[0]).abs() < LEAST_DRAG {
                    layout.window.clone()
                } else {
                    between(layout)
                };
                let window = if window.is_empty() {
                    layout.window.clone()
                } else {
                    window
                };
                let rows = screen.rows_between(start[1], end[1]);
                screen.paint_box(ui, layout, &window, rows.clone());
                if response.drag_stopped() {
                    let all = navigator.positions();
                    navigator.show(
                        window,
                        rows.map_or(all.clone(), |rows| {
                            all.start + rows.start..all.start + rows.end
                        }),
                        None,
                    );
                }
            }
        }
    }

    fn click(&mut self, response: &Response, screen: Screen<'_>, point: Point) {
        let navigator = screen.navigator;
        if response.secondary_clicked() {
            self.gestures.menu = (
                screen.target(point),
                screen.hit_map.row_at(point[1]).cloned(),
            );
        }
        if !response.clicked() {
            return;
        }
        if screen.is_in_overview(point) {
            let window = navigator.window();
            let middle = screen.whole_run().time_at(point[0]);
            let start = middle - (window.end - window.start) / 2;
            navigator.zoom_to(start..start + window.end - window.start);
        } else if let Some(row) = screen.row_label_at(point) {
            navigator.toggle(row.id);
        } else {
            self.measured = None;
            self.picked = Some(if response.double_clicked() {
                Picked::Zoom
            } else {
                Picked::Select
            });
            // The first click of two may have opened the details, and so moved the picture.
            if !response.double_clicked() {
                navigator.change(None, |viewpoint| viewpoint.selected = screen.target(point));
            }
        }
    }
}

impl Screen<'_> {
    fn drag_from(self, ui: &Ui, response: &Response, start: Point) -> Drag {
        let window = self.navigator.window();
        let [left, right] = [window.start, window.end].map(|time| self.whole_run().x_within(time));
        let is_on_window =
            (left - 3.0..right + 3.0).contains(&start[0]) && window != self.whole_run().window;
        match self.is_in_overview(start) {
            true if is_on_window => Drag::Slide,
            true => Drag::Frame,
            false if !response.dragged_by(PointerButton::Primary) => Drag::Pan,
            false if ui.input(|input| input.modifiers.shift) => Drag::Measure,
            false => Drag::Box,
        }
    }

    fn hover(self, ui: &Ui, response: &Response, point: Point) {
        if let Some(row) = self.row_label_at(point) {
            ui.set_cursor_icon(CursorIcon::PointingHand);
            let label = &row.label;
            response.clone().on_hover_text_at_pointer(format!(
                "{label}\nClick to unfold or fold its call stack"
            ));
        } else if let Some(target) = self.target(point) {
            details::tooltip(response, self.navigator, target);
        } else if let Some(text) = self.hit_map.reading_at(point) {
            response.clone().on_hover_text_at_pointer(text);
        }
    }
}
