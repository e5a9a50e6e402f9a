//! The bars and numbers beside the parts of the machine.

use eframe::egui::{Align2, Rangef, Rect, Ui};

use crate::analysis::ranks::outline::MachineLine;
use crate::app::frame::run_letter;
use crate::app::theme::{self, GAP, PADDING, Palette, colour_of};
use crate::app::widgets::paint_text;
use crate::figure::color::WORSE;
use crate::figure::kinds::machine::{FAINT, MachinePage};
use crate::figure::number::Style::Typeset;
use crate::figure::number::{NumberFormat, largest};
use crate::model::unit::{self, Dimension};
use crate::order::OrderBy;

const NAMES: f32 = 124.0;
const LEAST_BAR: f32 = 48.0;
const NUMBER: f32 = 64.0;

/// The numbers are positions among the page's sides.
#[derive(Clone, Copy, PartialEq)]
enum Column {
    Total,
    Mean(usize),
    Max(usize),
    Excess,
}

pub struct Columns<'a> {
    page: &'a MachinePage,
    pub names: Rangef,
    bars: Rangef,
    numbers: Vec<Column>,
    per_rank: NumberFormat,
    totals: NumberFormat,
}

impl<'a> Columns<'a> {
    pub fn new(page: &'a MachinePage, pane: Rangef) -> Self {
        let inside = pane.shrink(PADDING);
        let last = page.sides.len() - 1;
        // The most wanted first.
        let mut numbers = vec![Column::Mean(last), Column::Excess];
        if last == 0 {
            numbers.insert(1, Column::Max(0));
            numbers.extend(page.total.heading().map(|_| Column::Total));
        } else {
            numbers.extend((0..last).map(Column::Mean));
        }
        numbers.truncate((((inside.span() - NAMES - LEAST_BAR) / NUMBER) as usize).max(1));
        numbers.order_by_key(|column| match *column {
            Column::Total => (0, 0),
            Column::Mean(side) => (1, side),
            Column::Max(side) => (2, side),
            Column::Excess => (3, 0),
        });

        let numbers_left = inside.max - numbers.len() as f32 * NUMBER;
        let names_right = inside.min + NAMES.max((numbers_left - inside.min) * 0.5);
        let totals = page.whole.values.iter().flatten().map(|value| value.total);
        let unit = &page.subject.unit;
        Self {
            page,
            names: Rangef::new(inside.min, names_right),
            bars: Rangef::new(names_right + GAP, numbers_left.max(names_right + GAP)),
            numbers,
            per_rank: NumberFormat::with_digits(unit, largest(page.extremes()), 4).fractional(),
            totals: NumberFormat::with_digits(unit, largest(totals), 4),
        }
    }

    fn heading(&self, column: Column) -> String {
        let letter = |side: usize| run_letter(self.page.sides[side].0.run);
        match column {
            Column::Total => self
                .totals
                .header(self.page.total.heading().unwrap_or_default()),
            Column::Mean(side) if self.page.sides.len() > 1 => self.per_rank.header(&letter(side)),
            Column::Mean(_) => self.per_rank.header("Mean"),
            Column::Max(_) => self.per_rank.header("Max"),
            Column::Excess if self.page.sides.len() > 1 => "Change".to_owned(),
            Column::Excess => "vs all".to_owned(),
        }
    }

    fn text(&self, column: Column, line: &MachineLine) -> String {
        let text = match column {
            // It is the mean, which has more digits.
            Column::Total if line.values[0].is_some_and(|own| own.ranks == 1) => {
                Some(String::new())
            }
            Column::Total => line.values[0].map(|own| self.totals.value(own.total)),
            Column::Mean(side) => line.values[side].map(|own| self.per_rank.value(own.mean)),
            Column::Max(side) => line.values[side].map(|own| self.per_rank.value(own.max)),
            Column::Excess => {
                let excess = self.page.excess(line);
                return excess.map_or(String::new(), |share| Typeset.signed_percent(share));
            }
        };
        text.unwrap_or("–".to_owned())
    }

    pub fn texts(&self, line: &MachineLine) -> Vec<String> {
        self.numbers
            .iter()
            .map(|&column| self.text(column, line))
            .collect()
    }

    fn cell(&self, position: usize, row: Rect) -> Rect {
        let left = self.bars.max + position as f32 * NUMBER;
        Rect::from_x_y_ranges(left..=left + NUMBER, row.y_range())
    }

    pub fn paint_header(&self, ui: &Ui, row: Rect) {
        let palette = Palette::of(ui);
        let write = |rect, align, text: &str| {
            paint_text(ui, rect, align, text, theme::small(), palette.subdued)
        };
        for (position, &column) in self.numbers.iter().enumerate() {
            write(
                self.cell(position, row),
                Align2::RIGHT_CENTER,
                &self.heading(column),
            );
        }
        let bars = Rect::from_x_y_ranges(self.bars, row.y_range());
        write(bars, Align2::LEFT_CENTER, "Per rank");
        ui.painter()
            .hline(row.x_range(), row.bottom() - 0.5, palette.hairline_stroke());
    }

    pub fn paint_line(&self, ui: &Ui, line: &MachineLine, row: Rect) {
        let palette = Palette::of(ui);
        for (position, &column) in self.numbers.iter().enumerate() {
            let colour = match column {
                Column::Mean(_) => palette.text,
                _ => palette.subdued,
            };
            let text = self.text(column, line);
            paint_text(
                ui,
                self.cell(position, row),
                Align2::RIGHT_CENTER,
                &text,
                theme::body(),
                colour,
            );
        }
        let track = row.y_range().shrink(5.0);
        let thickness = track.span() / line.values.len() as f32;
        for side in 0..line.values.len() {
            let top = track.min + side as f32 * thickness;
            self.paint_bar(ui, line, side, Rangef::new(top, top + thickness));
        }
        if let [_] = line.values[..]
            && !self.page.mean(0).is_nan()
        {
            let x = self.x(self.page.mean(0)).round() + 0.5;
            ui.painter().vline(x, row.y_range(), (1.0, palette.faint));
        }
    }

    fn x(&self, value: f64) -> f32 {
        let [lowest, highest] = self.page.extremes();
        let low = lowest.min(0.0);
        let span = (highest.max(0.0) - low).max(f64::MIN_POSITIVE);
        self.bars.min + self.bars.span() * ((value - low) / span) as f32
    }

    /// Of a time, what lies beyond the mean of all ranks is lost.
    fn paint_bar(&self, ui: &Ui, line: &MachineLine, side: usize, height: Rangef) {
        let Some(value) = line.values[side].filter(|value| !value.mean.is_nan()) else {
            return;
        };
        let is_time = matches!(
            unit::parse(&self.page.subject.unit),
            Some((Dimension::Time, _))
        );
        let lost_from = if is_time && !self.page.is_comparison {
            self.page.mean(side).max(0.0)
        } else {
            f64::INFINITY
        };
        let own = self.page.sides[side].0.color();
        let stretches = [
            ([value.mean.min(0.0), value.mean.max(0.0)], 1.0),
            ([value.mean, value.max], FAINT),
        ];
        for ([from, to], opacity) in stretches {
            let middle = lost_from.max(from).min(to);
            for (left, right, colour) in [(from, middle, own), (middle, to, WORSE)] {
                if right > left {
                    let rect = Rect::from_x_y_ranges(self.x(left)..=self.x(right), height);
                    ui.painter()
                        .rect_filled(rect, 0, colour_of(colour).gamma_multiply(opacity));
                }
            }
        }
    }
}
