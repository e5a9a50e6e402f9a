//! The mouse and the keys on the timeline.

use eframe::egui::{CursorIcon, EventFilter, Key, Modifiers, PointerButton, Response, Ui};

use super::details;
use super::navigation::{Motion, Navigator};
use super::pane::{Drag, Picked, TimelinePane};
use super::screen::{LEAST_DRAG, Screen};
use crate::app::widgets::boxed;
use crate::figure::Point;
use crate::figure::timeline::Layout;
use crate::figure::words::capitalised;
use crate::view::{Gesture, Tab};

impl TimelinePane {
    pub(super) fn interact(&mut self, ui: &Ui, response: &Response, navigator: Navigator<'_>) {
        let choices = navigator.choices();
        let screen_of = |choice| {
            let own = Navigator::new(navigator.session, choice, navigator.panels)?;
            Screen::new(own, response.rect.min)
        };
        let screens: Vec<Screen<'_>> = choices.iter().filter_map(screen_of).collect();
        let Some(screen) = self.pointed(ui, response, &screens) else {
            return;
        };
        let layout = screen.layout;
        if response.is_pointer_button_down_on() {
            response.request_focus();
        }
        for screen in &screens {
            let measured = self.measured.as_ref();
            let measured = measured.map(|range| screen.navigator.level_with(navigator, range));
            screen.paint_ranges(ui, measured.as_ref());
        }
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
        self.drag(ui, response, screen, navigator, &mut motion);
        navigator.apply(motion, Some(Gesture::Steering));
        if let Some(position) = response.interact_pointer_pos() {
            self.click(response, screen, screen.point(position));
        }
        response.context_menu(boxed(|ui| {
            details::menu(
                ui,
                screen.navigator,
                self.gestures.menu.0.as_ref(),
                self.gestures.menu.1.as_ref(),
            )
        }));
    }

    /// The timeline that the mouse acts on.
    fn pointed<'a>(
        &mut self,
        ui: &Ui,
        response: &Response,
        screens: &[Screen<'a>],
    ) -> Option<Screen<'a>> {
        let place = ui.input(|input| input.pointer.press_origin().or(input.pointer.latest_pos()));
        let is_held = self.gestures.is_dragging() || response.context_menu_opened();
        if let Some(place) = place
            && !is_held
        {
            let nearest = screens
                .iter()
                .min_by(|a, b| a.distance_to(place).total_cmp(&b.distance_to(place)));
            self.gestures.pointed_run = nearest.map(|screen| screen.navigator.picture.run);
        }
        let is_pointed =
            |screen: &&Screen<'_>| Some(screen.navigator.picture.run) == self.gestures.pointed_run;
        screens.iter().find(is_pointed).or(screens.first()).copied()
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

    /// `shown` is that of the run that the view is of, which the drag need not be on.
    fn drag(
        &mut self,
        ui: &Ui,
        response: &Response,
        screen: Screen<'_>,
        shown: Navigator<'_>,
        motion: &mut Motion,
    ) {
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
                let range = between(layout);
                self.measured = (!range.is_empty()).then(|| shown.level_with(navigator, &range));
                // The panel beside the rows sums up the range only while nothing is selected.
                shown.change(None, |viewpoint| viewpoint.selected = None);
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
        } else if let Some(label) = screen.hit_map.group_at(point) {
            navigator.arrange(|arrangement| arrangement.toggle(&label.group));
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
        if let Some(label) = self.hit_map.group_at(point) {
            ui.set_cursor_icon(CursorIcon::PointingHand);
            let name = capitalised(&label.group.to_string().replacen(':', " ", 1));
            let hint = if label.is_folded {
                "Each colour is as tall as its share of the rows. Click to open"
            } else {
                "Click to fold into one line"
            };
            response
                .clone()
                .on_hover_text_at_pointer(format!("{name}\n{hint}"));
        } else if let Some(row) = self.row_label_at(point) {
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
