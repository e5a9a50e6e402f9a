//! The tree-table of all three views. Only the visible cells are painted, from a page of the listing.

mod body;
mod cell;
mod column;
mod grid;
mod header;
pub mod heading;
mod hover;
mod keyboard;
mod name;
mod scroll;
mod sheet;
mod tools;

use crate::view::Action;
use eframe::egui::{Rect, Ui, UiBuilder, vec2};
use grid::{Grid, HEADER_HEIGHT};
pub use keyboard::id;
use scroll::Scroll;
use sheet::Sheet;

use super::session::Session;
use super::theme::{Palette, ROW, SCROLL_BAR};
use super::widgets::{BAR_REACH, Icon, empty, failed, pending, scroll_bar};
use crate::analysis::table::Column;
use crate::analysis::table::outline::Sort;
use crate::analysis::view::{FlatLevel, ViewKind};
use crate::engine::jobs::Asked;
use crate::progress::Progress;
use crate::protocol::Study;
use crate::view::Tab;

#[derive(Default)]
pub struct TreePane {
    /// For top-down, bottom-up and flat.
    scrolls: [Scroll; 3],
    /// How far the columns are scrolled.
    offset: f32,
    /// The sorting column that was last brought into sight, among how many columns and in what width.
    sighted: Option<(Column, usize, f32)>,
    /// The metrics that had columns in the last frame.
    metrics: Vec<String>,
    /// What the rows on the screen were last up to date for.
    settled: Option<(Study, ViewKind, Sort)>,
}

impl TreePane {
    pub fn show(&mut self, ui: &mut Ui, session: &Session, has_keys: bool) {
        let tree = [Tab::BottomUp, Tab::Flat]
            .iter()
            .position(|&tab| tab == session.tab())
            .map_or(0, |index| index + 1);
        let asked = sheet::ask_page(
            session,
            self.scrolls[tree].first_row,
            (ui.available_height() / ROW) as usize,
        );
        tools::show(ui, session, asked.latest().as_deref());
        let (page, is_current) = match asked {
            Asked::Ready(page) => (page, true),
            Asked::Pending {
                last: Some(page), ..
            } => (page, false),
            Asked::Pending { progress, .. } => return wait(ui, session, &progress),
            Asked::Failed(error) => return failed(ui, &error),
        };
        let is_bare =
            page.breadcrumbs.len() == 1 && matches!(&page.rows[..], [only] if !only.has_children);
        if is_current && is_bare && session.view() == ViewKind::Flat(FlatLevel::Loop) {
            let hint = "This run records none. HPCToolkit finds loops when hpcprof is given the results of hpcstruct.";
            return empty(ui, Icon("repeat"), "No loops", hint);
        }
        let rect = ui.available_rect_before_wrap();
        let visible = ((rect.height() - HEADER_HEIGHT) / ROW).max(1.0);
        let sheet = Sheet::new(session, page, is_current);
        let mut scroll = self.scrolls[tree];
        let ui = &mut ui.new_child(UiBuilder::new().max_rect(rect));
        if self.follow_changes(ui, session, is_current)
            && tree > 0
            && !session.scrolls_to_selection()
        {
            scroll = Scroll::default();
        }
        if is_current && session.scrolls_to_selection() {
            scroll = sheet
                .selected
                .map_or(scroll, |row| scroll.showing(row, visible));
            session.amend(Action::ArriveAtSelection {
                is_listed: sheet.selected.is_some(),
            });
        }
        keyboard::keep_focus(ui, rect);
        if has_keys {
            keyboard::listen(ui, session, &sheet, &mut scroll, visible);
        }
        if ui.rect_contains_pointer(rect) {
            let wheel = ui.input(|input| input.smooth_scroll_delta());
            scroll = scroll.moved(-wheel.y);
            self.offset -= wheel.x;
        }
        scroll = self.paint(
            ui,
            session,
            &sheet,
            rect,
            scroll.clamped(sheet.page.row_count, visible),
        );
        if scroll != self.scrolls[tree] {
            self.scrolls[tree] = scroll;
            ui.request_repaint();
        }
    }

    /// Dims numbers that have been out of date for a while. True when rows in a new order have arrived.
    fn follow_changes(&mut self, ui: &mut Ui, session: &Session, is_current: bool) -> bool {
        let now = (session.study().clone(), session.view(), session.sort());
        if is_current {
            let before = self.settled.replace(now);
            return before
                .is_some_and(|(_, view, sort)| view == session.view() && sort != session.sort());
        }
        if self.settled != Some(now) && session.has_waited() {
            ui.multiply_opacity(0.45);
        }
        false
    }

    /// A column of the formula that has just been added, which would otherwise lie out of sight.
    fn added_formula(&mut self, session: &Session, sheet: &Sheet) -> Option<Column> {
        let columns = || sheet.columns.iter().map(|column| &column.shown.column);
        let now = columns().map(|column| column.metric.clone()).collect();
        let before = std::mem::replace(&mut self.metrics, now);
        let newest = &session.study().formulas.last()?.name;
        if before.is_empty() || before.contains(newest) {
            return None;
        }
        columns().rfind(|column| column.metric == *newest).cloned()
    }

    /// Gives the position to which a scroll bar was dragged.
    fn paint(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        sheet: &Sheet,
        rect: Rect,
        mut scroll: Scroll,
    ) -> Scroll {
        let mut grids = if session.is_side_by_side() {
            let (left, right) =
                rect.split_left_right_at_x((rect.left() + rect.width() / 2.0).round());
            vec![
                Grid::new(session, sheet, left, Some(0)),
                Grid::new(
                    session,
                    sheet,
                    right.with_min_x(right.left() + 1.0),
                    Some(1),
                ),
            ]
        } else {
            vec![Grid::new(session, sheet, rect, None)]
        };
        let sorted = session
            .sort()
            .column
            .map(|column| (column, sheet.columns.len(), rect.width()));
        if self.sighted != sorted
            && let Some((column, ..)) = &sorted
        {
            self.offset = grids
                .iter()
                .find_map(|grid| grid.offset_showing(sheet, column, self.offset))
                .unwrap_or(self.offset);
        }
        self.sighted = sorted;
        if let Some(column) = self.added_formula(session, sheet) {
            self.offset = grids
                .iter()
                .find_map(|grid| grid.offset_showing(sheet, &column, self.offset))
                .unwrap_or(self.offset);
        }
        self.offset = self
            .offset
            .clamp(0.0, grids.iter().map(Grid::overflow).fold(0.0, f32::max));
        for grid in &mut grids {
            grid.offset = self.offset.min(grid.overflow());
            let ui = &mut ui.new_child(UiBuilder::new().id_salt(grid.side).max_rect(grid.rect));
            ui.shrink_clip_rect(grid.rect);
            body::show(ui, session, sheet, grid, scroll);
            header::show(ui, session, sheet, grid);
            let cells = grid.cells();
            let id = ui.scope_id().with("across");
            let track = cells.with_min_y(cells.bottom() - BAR_REACH);
            if grid.overflow() > 0.0 {
                // Otherwise the bar would strike through the last row's numbers.
                ui.painter().rect_filled(
                    grid.rect.with_min_y(cells.bottom() - SCROLL_BAR - 2.0),
                    0,
                    Palette::of(ui).panel,
                );
            }
            let visible = cells.width().into();
            let whole = (cells.width() + grid.overflow()).into();
            self.offset = scroll_bar(ui, id, track, grid.offset.into(), visible, whole)
                .map_or(self.offset, |to| to as f32);
        }
        if let [left, _] = &grids[..] {
            ui.painter().vline(
                left.rect.right() + 0.5,
                rect.y_range(),
                (1.0, Palette::of(ui).border),
            );
        }
        let track =
            Rect::from_min_max(rect.right_top() + vec2(-BAR_REACH, HEADER_HEIGHT), rect.max);
        let visible = f64::from(track.height() / ROW);
        let whole = sheet.page.row_count as f64 + 0.5;
        if let Some(rows) = scroll_bar(ui, id().with("down"), track, scroll.rows(), visible, whole)
        {
            scroll = Scroll::at(rows);
        }
        scroll
    }
}

/// An answer that comes at once is not worth a flash of "Working".
fn wait(ui: &mut Ui, session: &Session, progress: &Progress) {
    if session.has_waited() {
        pending(ui, progress);
    }
}
