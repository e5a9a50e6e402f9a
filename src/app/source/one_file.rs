//! One run's version of a file, with each line's cost.

use eframe::egui::{Align2, Rect, Ui};

use super::colours::{Colours, Pieces};
use super::margin::Costs;
use super::text_view::Page;
use crate::analysis::table::RowKey;
use crate::app::theme::{self, GAP, Palette};
use crate::app::widgets::paint_text;
use crate::protocol::source::SourceText;

pub struct OneFile<'a> {
    pub text: &'a SourceText,
    pub colours: Option<&'a Colours>,
    pub costs: Costs<'a>,
    /// A line's number, or 0.
    pub marked: u32,
}

impl Page for OneFile<'_> {
    fn identity(&self) -> u64 {
        self.text.fingerprint
    }

    fn size(&self) -> [usize; 2] {
        [self.text.width, self.text.lines.len()]
    }

    fn marked(&self) -> Option<usize> {
        (self.marked as usize).checked_sub(1)
    }

    fn text(&self, index: usize) -> &str {
        &self.text.lines[index]
    }

    fn colours(&self, index: usize) -> Option<&Pieces> {
        self.colours?.of_line(self.text, index)
    }

    fn margin_width(&self, letter: f32) -> f32 {
        let digits = self.text.lines.len().to_string().len();
        self.costs.width() + digits as f32 * letter + 2.0 * GAP
    }

    fn paint_header(&self, ui: &Ui, row: Rect, code_left: f32) {
        self.costs.paint_header(ui, row, code_left);
    }

    fn show_margin(&self, ui: &Ui, index: usize, row: Rect, code_left: f32) -> Option<RowKey> {
        let number = index as u32 + 1;
        let place = row.with_max_x(code_left - GAP);
        let colour = Palette::of(ui).subdued;
        paint_text(
            ui,
            place,
            Align2::RIGHT_CENTER,
            &number.to_string(),
            theme::code(),
            colour,
        );
        self.costs.show_line(ui, number, row.with_max_x(code_left))
    }

    fn paint_marks(&self, ui: &Ui, area: Rect, lines: f32) {
        self.costs.paint_marks(ui, area, lines);
    }
}
