//! The visible lines of a file or a diff. The margin stays in place while the text scrolls sideways.

use eframe::egui::text::LayoutJob;
use eframe::egui::{Color32, Rect, TextFormat, Ui, UiBuilder, Vec2, pos2, vec2};

use crate::analysis::table::RowKey;
use crate::app::source::colours::{Pieces, Token};
use crate::app::theme;
use crate::app::theme::{GAP, Palette, ROW};
use crate::app::widgets::{BAR_REACH, scroll_bar};

const LINE: f32 = 18.0;

/// Lines of source with a margin. They go by their indices.
pub trait Page {
    /// Another value means another text.
    fn identity(&self) -> u64;

    /// In characters, and in lines.
    fn size(&self) -> [usize; 2];

    /// The line that the selected row is about.
    fn marked(&self) -> Option<usize>;

    fn text(&self, index: usize) -> &str;

    fn colours(&self, index: usize) -> Option<&Pieces>;

    /// With the line numbers. `letter` is the width of a digit.
    fn margin_width(&self, letter: f32) -> f32;

    fn paint_header(&self, ui: &Ui, row: Rect, code_left: f32);

    /// All of a line but its text. Gives the line's row if its cost was clicked.
    fn show_margin(&self, ui: &Ui, index: usize, row: Rect, code_left: f32) -> Option<RowKey>;

    /// Along the scroll bar, which spans so many `lines`: where the lines are that matter.
    fn paint_marks(&self, ui: &Ui, area: Rect, lines: f32);
}

/// What was last scrolled to.
#[derive(Clone, Copy)]
struct Followed {
    page: u64,
    line: usize,
    /// Of the pane, where it is paired.
    height: Option<f32>,
}

/// It keeps its own position: egui's scroll area takes a jump into a longer file for overscroll, and drifts back.
#[derive(Default)]
pub struct TextView {
    followed: Option<Followed>,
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

    /// Gives the row of the line whose cost was clicked. A page that `is_paired` stands beside another run's, whose
    /// marked line has to be at the same height.
    pub fn show(&mut self, ui: &mut Ui, page: &dyn Page, is_paired: bool) -> Option<RowKey> {
        let [width, count] = page.size();
        let whole = ui.available_rect_before_wrap();
        let (header, body) = whole.split_top_bottom_at_y(whole.top() + ROW);
        let letter = ui.fonts_mut(|fonts| fonts.glyph_width(&theme::code(), '0'));
        let code = body.with_min_x(body.left() + page.margin_width(letter));
        page.paint_header(ui, header, code.left());
        self.follow(page, is_paired, code.size(), letter);
        // The last line can rise as high as any marked one.
        let size = vec2(
            width as f32 * letter + 2.0 * GAP,
            count as f32 * LINE + 0.75 * body.height(),
        );
        if ui.rect_contains_pointer(body) {
            self.offset -= ui.input(|input| input.smooth_scroll_delta());
        }
        self.offset = self.offset.min(size - code.size()).max(Vec2::ZERO);

        let ui = &mut ui.new_child(UiBuilder::new().max_rect(body));
        ui.shrink_clip_rect(body);
        let mut clicked = None;
        for index in (self.top()..count).take((body.height() / LINE) as usize + 2) {
            let top = body.top() + index as f32 * LINE - self.offset.y.round();
            let row = Rect::from_x_y_ranges(body.x_range(), top..=top + LINE);
            if page.marked() == Some(index) {
                ui.painter().rect_filled(row, 0, Palette::of(ui).selection);
            }
            clicked = page.show_margin(ui, index, row, code.left()).or(clicked);
            self.paint_code(ui, page, index, row.with_min_x(code.left()));
        }
        page.paint_marks(ui, body, size.y / LINE);
        self.show_bars(ui, code, size);
        clicked
    }

    /// A line that is in view already stays where it is.
    fn follow(&mut self, page: &dyn Page, is_paired: bool, room: Vec2, letter: f32) {
        let [_, count] = page.size();
        let index = page.marked().unwrap_or(0).min(count.saturating_sub(1));
        let now = Followed {
            page: page.identity(),
            line: index,
            height: is_paired.then_some(room.y),
        };
        let is_in_view = !is_paired
            && (0.0..room.y - 2.0 * LINE).contains(&(index as f32 * LINE - self.offset.y));
        if let Some(last) = self.followed.replace(now)
            && last.page == now.page
            && last.height == now.height
            && (last.line == now.line || is_in_view)
        {
            return;
        }
        let above = (room.y / LINE / 4.0).floor();
        // Indentation that all lines around it share would only push their ends out of sight.
        let around =
            (index.saturating_sub(above as usize)..count).take((room.y / LINE) as usize + 1);
        let indents = around.filter_map(|index| page.text(index).find(|letter| letter != ' '));
        self.offset = vec2(
            indents.min().unwrap_or(0) as f32 * letter,
            (index as f32 - above) * LINE,
        );
    }

    fn paint_code(&self, ui: &Ui, page: &dyn Page, index: usize, rect: Rect) {
        let palette = Palette::of(ui);
        let job = coloured(page.text(index), page.colours(index), palette);
        let galley = ui.painter().layout_job(job);
        let at = pos2(
            rect.left() - self.offset.x.round(),
            rect.center().y - galley.size().y / 2.0,
        );
        ui.painter()
            .with_clip_rect(rect)
            .galley(at, galley, palette.text);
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

fn coloured(line: &str, pieces: Option<&Pieces>, palette: &Palette) -> LayoutJob {
    let mut job = LayoutJob::default();
    let mut start = 0;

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
