//! A file's visible lines. The margin stays in place while the text scrolls sideways.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::text::LayoutJob;
use eframe::egui::{
    Align2, Color32, CursorIcon, Rect, Role, ScrollArea, Sense, TextFormat, Ui, WidgetInfo, pos2, vec2,
};

use crate::analysis::source::line_costs::LineCost;
use crate::analysis::table::RowKey;
use crate::app::theme::{self, GAP, Palette, ROW, SCROLL_BAR};
use crate::app::widgets::paint_text;
use crate::figure::number::{NumberFormat, Style, largest};
use crate::query::source::Margin;
use crate::query::source::colours::{Colours, Token};
use crate::query::source::text::SourceText;

const LINE: f32 = 18.0;
const COST_WIDTH: f32 = 60.0;

#[derive(Default)]
pub struct Listing {
    /// The file and the line that were last scrolled to.
    followed: Option<(Arc<SourceText>, u32)>,
    scroll_to: Option<u32>,
    /// The numbers of the lines that the last frame showed in full.
    visible: Range<u32>,
    hottest: Option<u32>,
}

/// What all lines of a frame share.
struct Page<'a> {
    text: &'a SourceText,
    colours: Option<&'a Colours>,
    margin: &'a Margin,
    format: NumberFormat,
    /// The largest own cost and the largest cost of calls, to which the bars are scaled.
    largest: [f64; 2],
    columns: Vec<usize>,
    number_width: f32,
    marked: u32,
}

impl Listing {
    pub fn has_costs(&self) -> bool {
        self.hottest.is_some()
    }

    /// The index of the first line that is shown.
    pub fn top(&self) -> usize {
        self.visible.start.saturating_sub(2) as usize
    }

    pub fn go_to_hottest(&mut self) {
        self.scroll_to = self.hottest;
    }

    /// Gives the row of the line whose cost was clicked.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        text: &Arc<SourceText>,
        colours: Option<&Colours>,
        margin: Option<&Margin>,
        marked: u32,
    ) -> Option<RowKey> {
        let no_costs = Margin::default();
        let letter = ui.fonts_mut(|fonts| fonts.glyph_width(&theme::code(), '0'));
        let page = Page::new(text, colours, margin.unwrap_or(&no_costs), marked, letter);
        let weight = |cost: &&LineCost| (largest(cost.own), largest(cost.calls));
        self.hottest =
            page.margin.lines.iter().reduce(|a, b| if weight(&b) > weight(&a) { b } else { a }).map(|cost| cost.line);
        self.follow(text, marked);

        ui.spacing_mut().item_spacing.y = 0.0;
        page.paint_header(ui);
        let mut area = ScrollArea::both().auto_shrink(false);
        if let Some(line) = self.scroll_to.take() {
            ui.request_repaint();
            let above = (ui.available_height() / LINE / 4.0).floor();
            area =
                area.scroll_offset(vec2(0.0, (line.min(text.lines.len() as u32) as f32 - 1.0 - above).max(0.0) * LINE));
        }
        let shown = area.show_viewport(ui, |ui, view| {
            ui.set_min_size(vec2(
                page.margin_width() + text.width as f32 * letter + 2.0 * GAP,
                (text.lines.len() + 1) as f32 * LINE,
            ));
            let lines = (view.top() / LINE) as usize..((view.bottom() / LINE).ceil() as usize).min(text.lines.len());
            self.visible = lines.start as u32 + 2..lines.end as u32;
            let origin = ui.max_rect().min;
            let rect_of = |index: usize| {
                Rect::from_min_size(origin + vec2(view.left(), index as f32 * LINE), vec2(view.width(), LINE))
            };
            lines.fold(None, |clicked, index| page.show_line(ui, index, rect_of(index), view.left()).or(clicked))
        });
        page.paint_marks(ui, shown.inner_rect);
        shown.inner
    }

    /// A line that is in view already stays where it is.
    fn follow(&mut self, text: &Arc<SourceText>, marked: u32) {
        let last = self.followed.replace((text.clone(), marked));
        if !last.is_some_and(|(last, line)| last == *text && (line == marked || self.visible.contains(&marked))) {
            self.scroll_to = Some(marked);
        }
    }
}

fn costs_of(cost: &LineCost) -> [Option<f64>; 2] {
    [cost.own, cost.calls]
}

impl<'a> Page<'a> {
    fn new(text: &'a SourceText, colours: Option<&'a Colours>, margin: &'a Margin, marked: u32, letter: f32) -> Self {
        let largest = [0, 1].map(|column| largest(margin.lines.iter().filter_map(|cost| costs_of(cost)[column])));
        Self {
            text,
            colours,
            margin,
            format: NumberFormat::brief(&margin.unit, largest[0].max(largest[1])),
            largest,
            columns: (0..2).filter(|&column| column == 0 || largest[column] > 0.0).collect(),
            number_width: text.lines.len().to_string().len() as f32 * letter + 2.0 * GAP,
            marked,
        }
    }

    fn margin_width(&self) -> f32 {
        self.columns.len() as f32 * COST_WIDTH + self.number_width
    }

    fn cell(row: Rect, column: usize) -> Rect {
        Rect::from_min_size(pos2(row.left() + column as f32 * COST_WIDTH, row.top()), vec2(COST_WIDTH, row.height()))
    }

    fn paint_header(&self, ui: &mut Ui) {
        let palette = Palette::of(ui);
        let (row, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::hover());
        for &column in &self.columns {
            let cell = Self::cell(row, column).shrink2(vec2(4.0, 0.0));
            paint_text(ui, cell, Align2::RIGHT_CENTER, ["Own", "Calls"][column], theme::small(), palette.subdued);
        }
        let scale = match self.margin.total > 0.0 {
            true => format!("{}, as a share of the whole program", self.margin.title),
            false => self.format.header(&self.margin.title),
        };
        let rest = row.with_min_x(row.left() + self.margin_width());
        paint_text(ui, rest, Align2::LEFT_CENTER, &scale, theme::small(), palette.subdued);
        ui.painter().hline(row.x_range(), row.bottom() - 0.5, palette.hairline_stroke());
        response
            .on_hover_text("Own is the cost of the line itself, and Calls that of all it calls, over all contexts.");
    }

    fn cost_text(&self, cost: f64) -> String {
        match cost / self.margin.total {
            _ if cost == 0.0 => String::new(),
            share if share > 0.0 && share < 0.0005 => format!("<{}", Style::Typeset.percent(0.001)),
            share if self.margin.total > 0.0 => Style::Typeset.percent(share),
            _ => self.format.value(cost),
        }
    }

    fn show_line(&self, ui: &Ui, index: usize, row: Rect, scrolled: f32) -> Option<RowKey> {
        let (palette, number) = (Palette::of(ui), index as u32 + 1);
        if number == self.marked {
            ui.painter().rect_filled(row, 0, palette.selection);
        }
        let (margin, code) = row.split_left_right_at_x(row.left() + self.margin_width());
        let galley = ui.painter().layout_job(self.coloured(index, palette));
        let at = pos2(code.left() - scrolled, row.center().y - galley.size().y / 2.0);
        ui.painter().with_clip_rect(code).galley(at, galley, palette.text);
        let numbers = margin.with_max_x(margin.right() - GAP);
        paint_text(ui, numbers, Align2::RIGHT_CENTER, &number.to_string(), theme::code(), palette.subdued);

        let cost = self.margin.at(number)?;
        for (column, value) in self.columns.iter().filter_map(|&column| Some((column, costs_of(cost)[column]?))) {
            let cell = Self::cell(row, column).shrink2(vec2(2.0, 1.0));
            let width = cell.width() * (value / self.largest[column]).clamp(0.0, 1.0) as f32;
            if width > 0.5 {
                let fill = if column == 0 { palette.worse.gamma_multiply(0.35) } else { palette.bar };
                ui.painter().rect_filled(cell.with_min_x(cell.right() - width), 2, fill);
            }
            paint_text(
                ui,
                cell.shrink2(vec2(2.0, 0.0)),
                Align2::RIGHT_CENTER,
                &self.cost_text(value),
                theme::small(),
                palette.text,
            );
        }
        let response = ui.interact(margin, ui.scope_id().with(number), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::Link, true, self.describe(cost)));
        let response =
            response.on_hover_cursor(CursorIcon::PointingHand).on_hover_ui(|ui| drop(ui.label(self.describe(cost))));
        response.clicked().then_some(cost.key)
    }

    fn describe(&self, cost: &LineCost) -> String {
        let part = |(name, value): (&str, Option<f64>)| {
            Some(format!("{name} {}", Style::Typeset.exact(value?, &self.margin.unit)))
        };
        let parts: Vec<String> = ["own", "calls"].into_iter().zip(costs_of(cost)).filter_map(part).collect();
        format!("Line {}: {}", cost.line, parts.join(", "))
    }

    fn coloured(&self, index: usize, palette: &Palette) -> LayoutJob {
        let line = &self.text.lines[index];
        let (mut job, mut start) = (LayoutJob::default(), 0);
        let pieces = self.colours.and_then(|colours| colours.of_line(self.text, index));
        for &(end, token) in pieces.map_or(&[(line.len(), Token::Plain)][..], |pieces| pieces) {
            job.append(
                line.get(start..end).unwrap_or_default(),
                0.0,
                TextFormat::simple(theme::code(), ink(token, palette)),
            );
            start = end;
        }
        job
    }

    /// Beside the scroll bar, where in the file the costly lines are.
    fn paint_marks(&self, ui: &Ui, area: Rect) {
        let height = self.text.lines.len() as f32 * LINE;
        for cost in self.margin.lines.iter().filter(|_| height > area.height()) {
            let strength = (cost.own.unwrap_or(0.0) / self.largest[0]) as f32;
            let y = area.top() + area.height() * (cost.line as f32 - 0.5) * LINE / height;
            if strength > 0.05 && y < area.bottom() {
                let colour = Palette::of(ui).worse.gamma_multiply(0.3 + 0.7 * strength);
                ui.painter().hline(area.right() - SCROLL_BAR..=area.right(), y, (2.0, colour));
            }
        }
    }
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
