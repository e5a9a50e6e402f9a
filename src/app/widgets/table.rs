//! A plain scrolling table whose rows can be chosen. Only the visible rows are made.

use eframe::egui::{
    Align2, CursorIcon, Rect, Response, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2,
};

use super::{focus_ring, paint_text};
use crate::app::theme::{self, CONTROL, GAP, PADDING, Palette, ROW};

#[derive(Clone, Copy)]
pub enum Column<'a> {
    /// Shares the remaining width with the other texts, by this weight.
    Text(&'a str, f32),
    /// Left-aligned, in this width.
    Label(&'a str, f32),
    /// Right-aligned, in this width.
    Number(&'a str, f32),
}

#[derive(Default)]
pub struct TableRow {
    pub cells: Vec<String>,
    /// Drawn as a faint bar behind the first number.
    pub share: f64,
    /// How far the first text is indented.
    pub depth: usize,
    pub is_selected: bool,
}

/// Fills the remaining space. `respond` gets each visible row's position and response.
pub fn table(
    ui: &mut Ui,
    columns: &[Column<'_>],
    count: usize,
    row: impl Fn(usize) -> TableRow,
    respond: impl FnMut(usize, Response),
) {
    table_showing(ui, columns, (count, None), row, respond);
}

/// The same, scrolled to a row.
pub fn table_showing(
    ui: &mut Ui,
    columns: &[Column<'_>],
    rows: (usize, Option<usize>),
    row: impl Fn(usize) -> TableRow,
    mut respond: impl FnMut(usize, Response),
) {
    show_table(ui, columns, rows, &row, &mut respond);
}

/// It is not generic, so that it is compiled once.
fn show_table(
    ui: &mut Ui,
    columns: &[Column<'_>],
    (count, shown): (usize, Option<usize>),
    row: &dyn Fn(usize) -> TableRow,
    respond: &mut dyn FnMut(usize, Response),
) {
    let palette = Palette::of(ui);
    ui.spacing_mut().item_spacing.y = 0.0;
    let (_, header) = ui.allocate_space(vec2(ui.available_width(), CONTROL));
    ui.painter().rect_filled(header, 0, palette.header);
    for (column, rect) in columns.iter().zip(column_places(columns, header)) {
        let (Column::Text(title, _) | Column::Label(title, _) | Column::Number(title, _)) = column;
        paint_text(
            ui,
            rect,
            column.align(),
            title,
            theme::body(),
            palette.subdued,
        );
    }
    let id = ui.scope_id();
    let mut area = ScrollArea::vertical()
        .auto_shrink(false)
        .min_scrolled_height(ROW);
    if let Some(position) = shown {
        let rows_above = (ui.available_height() / ROW / 2.0).floor();
        area = area.vertical_scroll_offset((position as f32 - rows_above).max(0.0) * ROW);
    }
    area.show_rows(ui, ROW, count, |ui, visible| {
        for position in visible {
            let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW));
            let response = ui.interact(rect, id.with(position), Sense::click());
            let row = row(position);
            response.widget_info(|| {
                WidgetInfo::selected(Role::Row, true, row.is_selected, row.cells.join(", "))
            });
            if row.is_selected || response.hovered() {
                ui.painter().rect_filled(
                    rect,
                    0,
                    if row.is_selected {
                        palette.selection
                    } else {
                        palette.hover
                    },
                );
            }
            paint_row(
                ui,
                columns,
                &row,
                column_places(columns, rect.with_max_x(header.right())),
            );
            focus_ring(ui, &response);
            respond(position, response);
        }
    });
}

/// The position of the heading that is clicked, for a table that can be sorted. Call it right before the table.
pub fn clicked_heading(ui: &Ui, columns: &[Column<'_>]) -> Option<usize> {
    let header = Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), CONTROL));
    let mut clicked = None;
    for (position, (column, rect)) in columns
        .iter()
        .zip(column_places(columns, header))
        .enumerate()
    {
        let (Column::Text(title, _) | Column::Number(title, _) | Column::Label(title, _)) = column;
        let response = ui.interact(
            rect,
            ui.scope_id().with(("heading", position)),
            Sense::click(),
        );
        response
            .widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Sort by {title}")));
        if response.on_hover_cursor(CursorIcon::PointingHand).clicked() {
            clicked = Some(position);
        }
    }
    clicked
}

impl Column<'_> {
    fn is_text(&self) -> bool {
        matches!(self, Self::Text(..) | Self::Label(..))
    }

    fn align(&self) -> Align2 {
        if self.is_text() {
            Align2::LEFT_CENTER
        } else {
            Align2::RIGHT_CENTER
        }
    }
}

/// The cells of a row.
pub fn column_places(columns: &[Column<'_>], row: Rect) -> impl Iterator<Item = Rect> {
    let mut room = row.width() - PADDING;
    let mut weights = 0.0;
    for column in columns {
        match column {
            Column::Text(_, weight) => weights += weight,
            Column::Label(_, width) | Column::Number(_, width) => room -= width,
        }
        room -= PADDING;
    }
    columns
        .iter()
        .scan(row.left() + PADDING, move |left, column| {
            let width = match column {
                Column::Text(_, weight) => (room * weight / weights).max(CONTROL),
                Column::Label(_, width) | Column::Number(_, width) => *width,
            };
            let start = std::mem::replace(left, *left + width + PADDING);
            Some(Rect::from_x_y_ranges(start..=start + width, row.y_range()))
        })
}

fn paint_row(ui: &Ui, columns: &[Column<'_>], row: &TableRow, places: impl Iterator<Item = Rect>) {
    let palette = Palette::of(ui);
    let [first_text, first_number] =
        [true, false].map(|text| columns.iter().position(|it| it.is_text() == text));
    for (position, ((column, text), mut rect)) in
        columns.iter().zip(&row.cells).zip(places).enumerate()
    {
        let mut colour = palette.text;
        if Some(position) == first_text {
            rect.min.x += row.depth as f32 * theme::INDENT;
            colour = palette.emphasis;
        } else if Some(position) == first_number && row.share > 0.0 {
            let track = rect.expand2(vec2(GAP / 2.0, -3.0));
            let width = (track.width() * row.share.min(1.0) as f32).max(1.0);
            ui.painter()
                .rect_filled(track.with_min_x(track.right() - width), 2, palette.bar);
        }
        paint_text(ui, rect, column.align(), text, theme::body(), colour);
    }
}
