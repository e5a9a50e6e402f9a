//! A file's visible lines. The margin stays in place while the text scrolls sideways.

use std::sync::Arc;

use eframe::egui::text::LayoutJob;
use eframe::egui::{Align2, Color32, Rect, TextFormat, Ui, UiBuilder, Vec2, pos2, vec2};

use super::margin::Costs;
use crate::analysis::table::RowKey;
use crate::app::source::colours::{Colours, Token};
use crate::app::theme;
use crate::app::theme::{GAP, Palette, ROW};
use crate::app::widgets::{BAR_REACH, paint_text, scroll_bar};
use crate::protocol::source::{Margin, SourceText};

const LINE: f32 = 18.0;

/// A file, and the line that the selected row is about.
pub struct Content<'a> {
    pub text: &'a Arc<SourceText>,
    pub colours: Option<&'a Colours>,
    pub margin: &'a Margin,
    pub marked: u32,
    /// It stands beside another run's, whose marked line has to be at the same height.
    pub is_paired: bool,
}

/// It keeps its own position: egui's scroll area takes a jump into a longer file for overscroll, and drifts back.
#[derive(Default)]
pub struct TextView {
    /// The file and the line that were last scrolled to, and if paired, in what height.
    followed: Option<(Arc<SourceText>, u32, Option<f32>)>,
    offset: Vec2,
}

impl TextView {
    /// The index of the first line that is shown.
    pub fn top(&self) -> usize {
        (self.offset.y / LINE) as usize
    }

    /// Scrolls back to the marked line.
    pub fn return_to_mark(&mut self) {
        self.followed = None;
    }

    /// Gives the row of the line whose cost was clicked.
    pub fn show(&mut self, ui: &mut Ui, content: &Content<'_>) -> Option<RowKey> {
        let text = content.text;
        let whole = ui.available_rect_before_wrap();
        let (header, body) = whole.split_top_bottom_at_y(whole.top() + ROW);
        let letter = ui.fonts_mut(|fonts| fonts.glyph_width(&theme::code(), '0'));
        let costs = Costs::new(content.margin, whole.width());
        let numbers = text.lines.len().to_string().len() as f32 * letter + 2.0 * GAP;
        let code = body.with_min_x(body.left() + costs.width() + numbers);
        costs.paint_header(ui, header, code.left());
        self.follow(content, code.size(), letter);
        // The last line can rise as high as any marked one.
        let size = vec2(
            text.width as f32 * letter + 2.0 * GAP,
            text.lines.len() as f32 * LINE + 0.75 * body.height(),
        );
        if ui.rect_contains_pointer(body) {
            self.offset -= ui.input(|input| input.smooth_scroll_delta());
        }
        self.offset = self.offset.min(size - code.size()).max(Vec2::ZERO);

        let ui = &mut ui.new_child(UiBuilder::new().max_rect(body));
        ui.shrink_clip_rect(body);
        let mut clicked = None;
        for index in (self.top()..text.lines.len()).take((body.height() / LINE) as usize + 2) {
            let top = body.top() + index as f32 * LINE - self.offset.y.round();
            let row = Rect::from_x_y_ranges(body.x_range(), top..=top + LINE);
            self.paint_line(ui, content, index, row, code.left());
            clicked = costs
                .show_line(ui, index as u32 + 1, row.with_max_x(code.left()))
                .or(clicked);
        }
        costs.paint_marks(ui, body, size.y / LINE);
        self.show_bars(ui, code, size);
        clicked
    }

    /// A line that is in view already stays where it is.
    fn follow(&mut self, content: &Content<'_>, room: Vec2, letter: f32) {
        let Content {
            text,
            marked,
            is_paired,
            ..
        } = *content;
        let height = if is_paired { Some(room.y) } else { None };
        let index = (marked as usize).min(text.lines.len()).saturating_sub(1);
        let is_in_view = !is_paired
            && (0.0..room.y - 2.0 * LINE).contains(&(index as f32 * LINE - self.offset.y));
        let last = self.followed.replace((text.clone(), marked, height));
        if last.is_some_and(|last| {
            last.0 == *text && last.2 == height && (last.1 == marked || is_in_view)
        }) {
            return;
        }
        let above = (room.y / LINE / 4.0).floor();
        // Indentation that all lines around it share would only push their ends out of sight.
        let around = text
            .lines
            .iter()
            .skip(index.saturating_sub(above as usize))
            .take((room.y / LINE) as usize + 1);
        let indents = around.filter_map(|line| line.find(|letter| letter != ' '));
        self.offset = vec2(
            indents.min().unwrap_or(0) as f32 * letter,
            (index as f32 - above) * LINE,
        );
    }

    fn paint_line(&self, ui: &Ui, content: &Content<'_>, index: usize, row: Rect, code_left: f32) {
        let palette = Palette::of(ui);
        let number = index as u32 + 1;
        if number == content.marked {
            ui.painter().rect_filled(row, 0, palette.selection);
        }
        let galley = ui.painter().layout_job(coloured(content, index, palette));
        let at = pos2(
            code_left - self.offset.x.round(),
            row.center().y - galley.size().y / 2.0,
        );
        ui.painter()
            .with_clip_rect(row.with_min_x(code_left))
            .galley(at, galley, palette.text);
        let numbers = row.with_max_x(code_left - GAP);
        paint_text(
            ui,
            numbers,
            Align2::RIGHT_CENTER,
            &number.to_string(),
            theme::code(),
            palette.subdued,
        );
    }

    fn show_bars(&mut self, ui: &Ui, code: Rect, size: Vec2) {
        let tracks = [
            code.with_min_y(code.bottom() - BAR_REACH),
            code.with_min_x(code.right() - BAR_REACH),
        ];
        for (axis, track) in tracks.into_iter().enumerate() {
            let id = ui.scope_id().with(("bar", axis));
            let [position, visible, whole] =
                [self.offset, code.size(), size].map(|pair| f64::from(pair[axis]));
            if let Some(to) = scroll_bar(ui, id, track, position, visible, whole)
                .filter(|&to| (to - position).abs() > 0.5)
            {
                self.offset[axis] = to as f32;
                ui.request_repaint();
            }
        }
    }
}

fn coloured(content: &Content<'_>, index: usize, palette: &Palette) -> LayoutJob {
    let line = &content.text.lines[index];
    let mut job = LayoutJob::default();
    let mut start = 0;
    let pieces = content
        .colours
        .and_then(|colours| colours.of_line(content.text, index));
    for &(end, token) in pieces.map_or(&[(line.len(), Token::Plain)][..], |pieces| pieces) {
        let format = TextFormat::simple(theme::code(), ink(token, palette));
        job.append(line.get(start..end).unwrap_or_default(), 0.0, format);
        start = end;
    }
    job
}

fn ink(token: Token, palette: &Palette) -> Color32 {
    match token {
        Token::Plain => palette.text,
        Token::Comment => palette.subdued,
        Token::Text => palette.syntax[0],
        Token::Number => palette.syntax[1],
        Token::Keyword => palette.syntax[2],
        Token::Function => palette.syntax[3],
    }
}
