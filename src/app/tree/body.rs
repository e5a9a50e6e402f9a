//! The visible rows, and what the pointer does on them.

use eframe::egui::{Popup, Rect, Response, Role, Sense, Ui, UiBuilder, WidgetInfo, pos2, vec2};

use super::column::SheetColumn;
use super::grid::Grid;
use super::name::{Indent, NameCell};
use super::scroll::Scroll;
use super::sheet::Sheet;
use super::{cell, hover, name};
use crate::analysis::table::Cell;
use crate::app::command::ROW_MENU;
use crate::app::frame::command_items;
use crate::app::session::Session;
use crate::app::theme::{Palette, ROW};
use crate::app::widgets::{Icon, Item, boxed, is_uncovered};
use crate::protocol::listing::{Expansion, PageRow};
use crate::protocol::rows::Label;
use crate::view::Action;

pub fn show(ui: &mut Ui, session: &Session, sheet: &Sheet, grid: &Grid, scroll: Scroll) {
    let body = grid.body();
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(body));
    ui.shrink_clip_rect(body);
    let count = ((body.height() + scroll.hidden) / ROW).ceil() as usize;
    let positions = scroll.first_row..(scroll.first_row + count).min(sheet.page.row_count);
    let indent = Indent::fitting(
        positions
            .clone()
            .filter_map(|position| Some(sheet.row(position)?.depth)),
        grid.name_width,
    );
    let scrolled = &mut ui.new_child(UiBuilder::new().max_rect(body));
    scrolled.shrink_clip_rect(grid.cells());
    for position in positions {
        let top = body.top() + (position - scroll.first_row) as f32 * ROW - scroll.hidden.round();
        let rect = Rect::from_min_size(pos2(body.left(), top), vec2(body.width(), ROW));
        match sheet.row(position) {
            Some(row) => Line {
                session,
                sheet,
                grid,
                position,
                row,
            }
            .show(ui, scrolled, rect, &indent),
            None => name::paint_placeholder(ui, rect.with_max_x(grid.cells().left())),
        }
    }
}

/// One row on the screen.
struct Line<'a> {
    session: &'a Session,
    sheet: &'a Sheet,
    grid: &'a Grid,
    position: usize,
    row: &'a PageRow,
}

impl Line<'_> {
    fn show(&self, ui: &Ui, scrolled: &Ui, rect: Rect, indent: &Indent) {
        let Self {
            session,
            sheet,
            grid,
            position,
            row,
        } = *self;
        let label = match &row.second_label {
            Some(second) if grid.side == Some(1) => second,
            _ => &row.label,
        };
        let response = ui.interact(rect, ui.scope_id().with(label.key), Sense::CLICK);
        let is_selected = sheet.selected == Some(position);
        let is_marked = session
            .marked_rows()
            .map_or(is_selected, |rows| rows.contains(&row.label.key));
        paint_background(
            ui,
            rect,
            is_selected,
            is_marked,
            response.hovered() || response.context_menu_opened(),
        );
        let name = NameCell {
            row,
            label,
            side: grid.side,
            at_call: is_selected && session.selection().at_call,
        };
        let parts = name.paint(
            ui,
            rect.with_max_x(grid.cells().left()),
            indent,
            response.hover_pos(),
        );
        self.paint_cells(scrolled, rect);
        describe(&response, sheet, grid, position, label, is_marked);
        if !pick_several(session, &response, sheet, position) {
            respond(session, &response, row, &parts, is_marked);
        }
        self.show_menu(&response);
        if is_uncovered(ui) {
            response.on_hover_ui_at_pointer(boxed(|ui| self.explain(ui, label)));
        }
    }

    fn paint_cells(&self, ui: &Ui, rect: Rect) {
        for (column, span) in self.grid.visible(self.sheet) {
            // A number that is cut off would read as another.
            let cells = self.grid.cells();
            if span.intersection(cells.x_range()).span() >= (span.span() - 8.0).min(cells.width()) {
                let place =
                    Rect::from_x_y_ranges(span.intersection(cells.x_range()), rect.y_range());
                let is_minor = self.sheet.is_minor(self.position, column);
                cell::paint(
                    ui,
                    place,
                    self.sheet.cell(self.position, column),
                    column,
                    is_minor,
                );
            }
        }
    }

    fn column_at(&self, x: f32) -> Option<&SheetColumn> {
        if x <= self.grid.cells().left() {
            return None;
        }
        let mut visible = self.grid.visible(self.sheet);
        visible
            .find(|(_, span)| span.contains(x))
            .map(|(column, _)| column)
    }

    fn explain(&self, ui: &mut Ui, label: &Label) {
        let pointer = ui.pointer_latest_pos().map_or(0.0, |pointer| pointer.x);
        match self.column_at(pointer) {
            Some(column) => hover::cell(ui, self.sheet.cell(self.position, column), column),
            None => hover::name(ui, label),
        }
    }

    fn show_menu(&self, response: &Response) {
        // The pointer leaves the cell on its way through the menu.
        let id = super::id().with("menu's cell");
        if response.secondary_clicked()
            && let Some(pointer) = response.interact_pointer_pos()
        {
            response
                .ctx
                .data_mut(|data| data.insert_temp(id, pointer.x));
        }
        Popup::context_menu(response).show(boxed(|ui| {
            command_items(ui, self.session, ROW_MENU);
            let clicked_at = ui.data(|data| data.get_temp(id));
            if let Some(column) = clicked_at.and_then(|x| self.column_at(x))
                && let Some(number) = self
                    .sheet
                    .cell(self.position, column)
                    .and_then(Cell::number)
                && ui
                    .add(Item::new("Copy the exact value").icon(Icon("hash")))
                    .clicked()
            {
                ui.copy_text(number.to_string());
                self.session
                    .say(format!("Copied {number} {}", column.unit).trim_end());
                ui.close();
            }
        }));
    }
}

fn paint_background(ui: &Ui, rect: Rect, is_selected: bool, is_marked: bool, is_lit: bool) {
    let palette = Palette::of(ui);
    if is_marked || is_lit {
        ui.painter().rect_filled(
            rect,
            0,
            if is_marked {
                palette.selection
            } else {
                palette.hover
            },
        );
    }
    if is_selected {
        ui.painter()
            .rect_filled(rect.with_max_x(rect.left() + 2.0), 0, palette.accent);
    }
}

/// For screen readers and tests: the name, and the cells as its value.
fn describe(
    response: &Response,
    sheet: &Sheet,
    grid: &Grid,
    position: usize,
    label: &Label,
    is_marked: bool,
) {
    response.widget_info(|| WidgetInfo::labeled(Role::TreeItem, true, &label.short_name));
    response.ctx.accesskit_node_builder(response.id, |node| {
        let texts = grid
            .visible(sheet)
            .map(|(column, _)| cell::text(sheet.cell(position, column), column));
        node.set_value(texts.collect::<Vec<_>>().join(" | "));
        node.set_selected(is_marked);
        if let Some(row) = sheet.row(position) {
            node.set_level(row.depth as usize);
            if row.has_children {
                node.set_expanded(row.is_open);
            }
        }
    });
}

/// True for a click with Shift or Ctrl.
fn pick_several(session: &Session, response: &Response, sheet: &Sheet, position: usize) -> bool {
    if !response.clicked() {
        return false;
    }
    let modifiers = response.ctx.input(|input| input.modifiers);
    let key_at = |position| sheet.row(position).map(|row| row.label.key);
    match key_at(position) {
        Some(_) if modifiers.shift => session.act(Action::PickUpTo(position)),
        Some(row) if modifiers.command => {
            let selected = sheet
                .selected
                .and_then(key_at)
                .unwrap_or(session.selection().row);
            session.act(Action::Toggle { row, selected });
        }
        _ => return false,
    }
    response
        .ctx
        .memory_mut(|memory| memory.request_focus(super::keyboard::id()));
    true
}

fn respond(
    session: &Session,
    response: &Response,
    row: &PageRow,
    parts: &name::Parts,
    is_marked: bool,
) {
    let key = row.label.key;
    let is_on = |part: Option<Rect>| {
        part.zip(response.interact_pointer_pos())
            .is_some_and(|(part, pointer)| part.contains(pointer))
    };
    let is_second_click =
        response.double_clicked() && row.has_children && session.selection().row == key;
    if response.clicked() && is_on(parts.caret) || is_second_click {
        session.act(Action::Expand(if row.is_open {
            Expansion::Close(key)
        } else {
            Expansion::Open(key)
        }));
    } else if response.secondary_clicked() && is_marked {
        session.act(Action::PickAmongMarked(key));
    } else if response.clicked() || response.secondary_clicked() {
        session.act(Action::Pick {
            row: key,
            at_call: is_on(parts.call_site),
        });
        response
            .ctx
            .memory_mut(|memory| memory.request_focus(super::keyboard::id()));
    }
}
