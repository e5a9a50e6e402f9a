//! Each line's own cost and that of its calls, beside the source.

use eframe::egui::{Align2, CursorIcon, Rect, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use crate::analysis::source::line_costs::LineCost;
use crate::analysis::table::RowKey;
use crate::app::theme;
use crate::app::theme::{Palette, SCROLL_BAR};
use crate::app::widgets::{boxed, paint_text};
use crate::figure::number::Style::Typeset;
use crate::figure::number::{NumberFormat, largest};
use crate::protocol::source::Margin;

const TITLES: [&str; 2] = ["Own", "Calls"];
/// In a narrower pane, only the header has a percent sign.
const ROOMY: f32 = 400.0;

pub struct Costs<'a> {
    margin: &'a Margin,
    format: NumberFormat,
    /// The largest own cost and the largest cost of calls, to which the bars are scaled.
    largest: [f64; 2],
    columns: usize,
    is_narrow: bool,
}

fn costs_of(cost: &LineCost) -> [Option<f64>; 2] {
    [cost.own, cost.calls]
}

impl<'a> Costs<'a> {
    pub fn new(margin: &'a Margin, pane_width: f32) -> Self {
        let largest = [0, 1].map(|column| {
            largest(
                margin
                    .lines
                    .iter()
                    .filter_map(|cost| costs_of(cost)[column]),
            )
        });
        Self {
            margin,
            format: NumberFormat::brief(&margin.unit, largest[0].max(largest[1])),
            largest,
            columns: if largest[1] > 0.0 { 2 } else { 1 },
            is_narrow: pane_width < ROOMY,
        }
    }

    fn has_shares(&self) -> bool {
        self.margin.total > 0.0
    }

    fn column_width(&self) -> f32 {
        if self.is_narrow && self.has_shares() {
            38.0
        } else {
            52.0
        }
    }

    pub fn width(&self) -> f32 {
        self.columns as f32 * self.column_width()
    }

    fn cell(&self, row: Rect, column: usize) -> Rect {
        let width = self.column_width();
        Rect::from_min_size(
            pos2(row.left() + column as f32 * width, row.top()),
            vec2(width, row.height()),
        )
        .shrink(1.0)
    }

    fn write(&self, ui: &Ui, cell: Rect, text: &str, is_title: bool) {
        let colour = if is_title {
            Palette::of(ui).subdued
        } else {
            Palette::of(ui).text
        };
        paint_text(
            ui,
            cell.with_max_x(cell.right() - 2.0),
            Align2::RIGHT_CENTER,
            text,
            theme::small(),
            colour,
        );
    }

    pub fn paint_header(&self, ui: &Ui, row: Rect, code_left: f32) {
        let palette = Palette::of(ui);
        (0..self.columns)
            .for_each(|column| self.write(ui, self.cell(row, column), TITLES[column], true));
        let scale = if self.has_shares() {
            format!("% of the whole program's {}", self.margin.title)
        } else {
            self.format.header(&self.margin.title)
        };
        paint_text(
            ui,
            row.with_min_x(code_left),
            Align2::LEFT_CENTER,
            &scale,
            theme::small(),
            palette.subdued,
        );
        ui.painter()
            .hline(row.x_range(), row.bottom() - 0.5, palette.hairline_stroke());
        ui.interact(row, ui.scope_id().with("header"), Sense::hover())
            .on_hover_text("Own is the cost of the line itself, and Calls that of all it calls, over all contexts.");
    }

    fn text(&self, cost: f64) -> String {
        match self.has_shares() {
            _ if cost == 0.0 => String::new(),
            true if self.is_narrow => Typeset
                .percent(cost / self.margin.total)
                .trim_end_matches('%')
                .trim_end()
                .to_owned(),
            true => Typeset.percent(cost / self.margin.total),
            false => self.format.value(cost),
        }
    }

    /// Gives the line's row if its cost was clicked.
    pub fn show_line(&self, ui: &Ui, number: u32, row: Rect) -> Option<RowKey> {
        let palette = Palette::of(ui);
        let cost = self.margin.at(number)?;
        for (column, value) in
            (0..self.columns).filter_map(|column| Some((column, costs_of(cost)[column]?)))
        {
            let cell = self.cell(row, column);
            let width = cell.width() * (value / self.largest[column]).clamp(0.0, 1.0) as f32;
            if width > 0.5 {
                let fill = if column == 0 {
                    palette.measured.gamma_multiply(0.35)
                } else {
                    palette.bar
                };
                ui.painter()
                    .rect_filled(cell.with_min_x(cell.right() - width), 2, fill);
            }
            self.write(ui, cell, &self.text(value), false);
        }
        let response = ui.interact(row, ui.scope_id().with(number), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::Link, true, self.describe(cost)));
        let tooltip = |ui: &mut Ui| {
            drop(ui.label(format!("{}\nClick to select its row", self.describe(cost))))
        };
        let response = response
            .on_hover_cursor(CursorIcon::PointingHand)
            .on_hover_ui(boxed(tooltip));
        if response.clicked() {
            Some(cost.key)
        } else {
            None
        }
    }

    fn describe(&self, cost: &LineCost) -> String {
        let part = |(title, value): (&str, Option<f64>)| {
            Some(format!(
                "{} {}",
                title.to_lowercase(),
                self.format.amount(value?)
            ))
        };
        let parts: Vec<String> = TITLES
            .into_iter()
            .zip(costs_of(cost))
            .filter_map(part)
            .collect();
        format!("Line {}: {}", cost.line, parts.join(", "))
    }

    /// Along the scroll bar, which spans so many `lines`: where in the file the costly ones are.
    pub fn paint_marks(&self, ui: &Ui, area: Rect, lines: f32) {
        for cost in &self.margin.lines {
            let strength = (cost.own.unwrap_or(0.0) / self.largest[0]) as f32;
            if strength > 0.05 {
                let y = area.top() + area.height() * (cost.line as f32 - 0.5) / lines;
                let colour = Palette::of(ui).worse.gamma_multiply(0.3 + 0.7 * strength);
                ui.painter()
                    .hline(area.right() - SCROLL_BAR..=area.right(), y, (2.0, colour));
            }
        }
    }
}
