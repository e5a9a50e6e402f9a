//! One of the GPU pane's tables, under its title.

use eframe::egui::{Painter, Rect, Response, Ui};

use crate::app::theme::{self, Palette};
use crate::app::widgets::{
    self, Column, TableRow, at_right, one_line, section_title, subdued, tool_bar,
};
use crate::figure::number::Style::Typeset;
use crate::protocol::gpu_sheets::{Sheet, SheetColumn};

/// The names of functions get at least this width, for which the last numbers give way.
const WIDE_NAMES: f32 = 150.0;

pub struct SheetView<'a> {
    pub sheet: &'a Sheet,
    /// For each row, the length of the bar behind its first number. It may be empty.
    pub shares: Vec<f64>,
    /// `None` gives the names all the room that is left. With a width, that room goes to a last, empty column.
    pub name_width: Option<f32>,
}

impl SheetView<'_> {
    /// `beside_title` fills the title bar from the right. `respond` gets a row's position and response, and what
    /// it needs to paint the last cell.
    pub fn show(
        &self,
        ui: &mut Ui,
        beside_title: impl FnOnce(&mut Ui),
        mut respond: impl FnMut(usize, Response, &Painter, Rect),
    ) {
        let sheet = self.sheet;
        tool_bar(ui, |ui| {
            ui.add_space(theme::GAP - 2.0);
            section_title(ui, &sheet.title);
            if sheet.left_out > 0 {
                let all = Typeset.count(sheet.row_count() + sheet.left_out);
                subdued(ui, &format!("· {} of {all}", sheet.row_count()));
            }
            at_right(ui, beside_title);
        });
        let columns = self.columns(ui);
        let row = |position: usize| {
            let all = [&sheet.names].into_iter().chain(&sheet.numbers);
            let number_count = columns.len() - 1 - usize::from(self.name_width.is_some());
            TableRow {
                cells: all
                    .take(1 + number_count)
                    .map(|column| column.cells[position].clone())
                    .collect(),
                share: self.shares.get(position).copied().unwrap_or(0.0),
                ..TableRow::default()
            }
        };
        let mut body = ui.available_rect_before_wrap();
        body.min.y += theme::CONTROL;
        let painter = ui.painter_at(body);
        let right = body.right();
        widgets::table(
            ui,
            &columns,
            sheet.row_count(),
            row,
            |position, response| {
                let last_cell =
                    widgets::column_places(&columns, response.rect.with_max_x(right)).last();
                let last_cell = last_cell.unwrap_or(response.rect);
                respond(position, response, &painter, last_cell);
            },
        );
    }

    fn columns(&self, ui: &Ui) -> Vec<Column<'_>> {
        let names = &self.sheet.names;
        let mut room = ui.available_width() - 2.0 * theme::PADDING;
        let mut columns = match self.name_width {
            Some(width) => {
                room -= width + 0.5 * WIDE_NAMES;
                vec![Column::Label(&names.heading, width)]
            }
            None => {
                room -= width_of(ui, names).min(WIDE_NAMES);
                vec![Column::Text(&names.heading, 1.0)]
            }
        };
        for column in &self.sheet.numbers {
            let width = width_of(ui, column);
            room -= width + theme::PADDING;
            if room < 0.0 && columns.len() > 1 {
                break;
            }
            columns.push(Column::Number(&column.heading, width));
        }
        if self.name_width.is_some() {
            columns.push(Column::Text("", 1.0));
        }
        columns
    }
}

/// That of its heading or its longest cell.
pub fn width_of(ui: &Ui, column: &SheetColumn) -> f32 {
    let width = |text: &str| {
        let line = one_line(ui, text, theme::body(), Palette::of(ui).text, f32::INFINITY);
        line.size().x.ceil() + theme::TIGHT
    };
    let longest = column.cells.iter().max_by_key(|cell| cell.chars().count());
    width(&column.heading).max(longest.map_or(0.0, |cell| width(cell)))
}
