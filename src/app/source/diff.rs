//! Two runs' versions of a file as one diff, with each line's change in cost.

use eframe::egui::{Align2, Color32, CursorIcon, Rect, Role, Sense, Ui, WidgetInfo};

use super::colours::{Colours, Pieces};
use super::text_view::Page;
use crate::analysis::source::alignment::AlignedLine;
use crate::analysis::table::RowKey;
use crate::app::frame::run_letter;
use crate::app::theme::{self, GAP, Palette, SCROLL_BAR, TIGHT};
use crate::app::widgets::{boxed, paint_text};
use crate::figure::number::Style::Typeset;
use crate::figure::number::{NumberFormat, largest};
use crate::protocol::source::{CostChange, Margin, SourceDiff};

const KINDS: [&str; 2] = ["Own", "Calls"];
const CELL: f32 = 52.0;
/// The code keeps this width. Only what is left goes to both runs' values and line numbers.
const ROOM_FOR_CODE: f32 = 380.0;

#[derive(Clone, Copy)]
struct Column {
    /// Position among the kinds of cost.
    kind: usize,
    /// `None` for the change.
    version: Option<usize>,
}

pub struct DiffPage<'a> {
    diff: &'a SourceDiff<'a>,
    colours: [Option<&'a Colours>; 2],
    /// `None` until both have arrived.
    margins: Option<[&'a Margin; 2]>,
    marked: Option<usize>,
    /// The lines that have any cost, each with its index.
    costly: Vec<(usize, [CostChange; 2])>,
    largest_changes: [f64; 2],
    format: NumberFormat,
    columns: Vec<Column>,
    is_wide: bool,
    is_higher_better: bool,
}

impl<'a> DiffPage<'a> {
    pub fn new(
        diff: &'a SourceDiff<'a>,
        colours: [Option<&'a Colours>; 2],
        margins: Option<[&'a Margin; 2]>,
        marked: Option<usize>,
        pane_width: f32,
        is_higher_better: bool,
    ) -> Self {
        let mut costly = Vec::new();
        if let Some(margins) = margins {
            let changes = diff
                .lines
                .iter()
                .map(|&line| CostChange::of_line(line, margins));
            costly.extend(
                changes
                    .enumerate()
                    .filter(|(_, costs)| costs.iter().any(|cost| cost.change.is_some())),
            );
        }
        let of_kind = |kind: usize| costly.iter().map(move |(_, costs)| costs[kind]);
        let largest_values =
            [0, 1].map(|kind| largest(of_kind(kind).flat_map(|cost| cost.values).flatten()));
        let kinds = if largest_values[1] > 0.0 { 2 } else { 1 };
        let is_wide = pane_width > ROOM_FOR_CODE + (3 * kinds + 1) as f32 * CELL;
        let versions: &[_] = if is_wide {
            &[Some(0), Some(1), None]
        } else {
            &[None]
        };
        let columns = (0..kinds).flat_map(|kind| {
            versions
                .iter()
                .map(move |&version| Column { kind, version })
        });
        let unit = margins
            .iter()
            .flatten()
            .map(|margin| margin.unit.as_str())
            .max();
        Self {
            diff,
            colours,
            margins,
            marked,
            largest_changes: [0, 1]
                .map(|kind| largest(of_kind(kind).filter_map(|cost| cost.change))),
            format: NumberFormat::with_digits(unit.unwrap_or_default(), largest(largest_values), 4),
            columns: columns.collect(),
            costly,
            is_wide,
            is_higher_better,
        }
    }

    fn cell(row: Rect, position: usize) -> Rect {
        let left = row.left() + position as f32 * CELL;
        Rect::from_x_y_ranges(left..=left + CELL, row.y_range()).shrink(1.0)
    }

    fn write(ui: &Ui, cell: Rect, text: &str, colour: Color32) {
        let place = cell.with_max_x(cell.right() - 2.0);
        paint_text(
            ui,
            place,
            Align2::RIGHT_CENTER,
            text,
            theme::small(),
            colour,
        );
    }

    fn colour_of_change(&self, ui: &Ui, change: f64) -> Color32 {
        let palette = Palette::of(ui);
        if change.is_nan() {
            palette.subdued
        } else if (change > 0.0) == self.is_higher_better {
            palette.better
        } else {
            palette.worse
        }
    }

    fn paint_costs(&self, ui: &Ui, costs: &[CostChange; 2], row: Rect) {
        let palette = Palette::of(ui);
        for (position, column) in self.columns.iter().enumerate() {
            let cell = Self::cell(row, position);
            let cost = costs[column.kind];
            let number = column
                .version
                .map_or(cost.change, |version| cost.values[version]);
            let Some(number) = number.filter(|&number| number != 0.0) else {
                continue;
            };
            if column.version.is_some() {
                Self::write(ui, cell, &self.format.value(number), palette.subdued);
                continue;
            }
            let width = cell.width() * (number.abs() / self.largest_changes[column.kind]) as f32;
            if width > 0.5 {
                let fill = self.colour_of_change(ui, number).gamma_multiply(0.35);
                ui.painter()
                    .rect_filled(cell.with_min_x(cell.right() - width), 2, fill);
            }
            Self::write(ui, cell, &self.format.signed(number), palette.text);
        }
    }

    /// The sign, and in a narrow pane one number.
    fn paint_numbers(&self, ui: &Ui, line: AlignedLine, area: Rect) {
        let palette = Palette::of(ui);
        let (numbers, sign_place) = area.split_left_right_at_x(area.right() - 2.0 * GAP);
        let sign = match line {
            [None, _] => "+",
            [_, None] => "−",
            _ => "",
        };
        paint_text(
            ui,
            sign_place,
            Align2::CENTER_CENTER,
            sign,
            theme::strong(),
            palette.emphasis,
        );
        let write = |place: Rect, number: Option<u32>| {
            let text = number.map_or(String::new(), |number| number.to_string());
            paint_text(
                ui,
                place,
                Align2::RIGHT_CENTER,
                &text,
                theme::code(),
                palette.subdued,
            );
        };
        if self.is_wide {
            let (left, right) = numbers.split_left_right_at_fraction(0.5);
            write(left, line[0]);
            write(right, line[1]);
        } else {
            write(numbers, line[1].or(line[0]));
        }
    }

    /// `Line 78 in A, 95 in B: own 3.00 s to 1.00 s (−2.00 s)`
    fn describe(&self, line: AlignedLine, costs: &[CostChange; 2]) -> String {
        let mut places = Vec::new();
        for (number, run) in line.into_iter().zip(self.diff.runs) {
            places.extend(number.map(|number| format!("{number} in {}", run_letter(run))));
        }
        let unit = self.margins.map_or("", |margins| &margins[1].unit);
        let mut parts = Vec::new();
        for (kind, cost) in KINDS.into_iter().zip(costs) {
            let Some(change) = cost.change else { continue };
            let [before, after] = cost.values.map(|value| {
                value.map_or("none".to_owned(), |value| Typeset.quantity(value, unit))
            });
            let change = Typeset.signed_quantity(change, unit);
            parts.push(format!(
                "{} {before} to {after} ({change})",
                kind.to_lowercase()
            ));
        }
        format!("Line {}: {}", places.join(", "), parts.join(", "))
    }
}

impl Page for DiffPage<'_> {
    fn identity(&self) -> u64 {
        self.diff.texts[0].fingerprint.rotate_left(1) ^ self.diff.texts[1].fingerprint
    }

    fn size(&self) -> [usize; 2] {
        let [before, after] = self.diff.texts;
        [before.width.max(after.width), self.diff.lines.len()]
    }

    fn marked(&self) -> Option<usize> {
        self.marked
    }

    fn text(&self, index: usize) -> &str {
        let (version, index) = SourceDiff::origin(self.diff.lines[index]);
        &self.diff.texts[version].lines[index]
    }

    fn colours(&self, index: usize) -> Option<&Pieces> {
        let (version, index) = SourceDiff::origin(self.diff.lines[index]);
        self.colours[version]?.of_line(self.diff.texts[version], index)
    }

    fn margin_width(&self, letter: f32) -> f32 {
        let number = self.diff.lines.len().to_string().len() as f32 * letter + GAP;
        let numbers = if self.is_wide { 2.0 * number } else { number };
        self.columns.len() as f32 * CELL + numbers + 2.0 * GAP
    }

    fn paint_header(&self, ui: &Ui, row: Rect, code_left: f32) {
        let palette = Palette::of(ui);
        let [before, after] = self.diff.runs.map(run_letter);
        for (position, column) in self.columns.iter().enumerate() {
            let whose = column
                .version
                .map_or("Δ", |version| [&before, &after][version]);
            let title = format!("{whose} {}", KINDS[column.kind].to_lowercase());
            Self::write(ui, Self::cell(row, position), &title, palette.subdued);
        }
        let lacking = |version: usize| {
            self.diff
                .lines
                .iter()
                .filter(|line| line[version].is_none())
                .count()
        };
        let edits = match [lacking(0), lacking(1)] {
            [0, 0] => "same text".to_owned(),
            [added, removed] => format!(
                "{} added, {removed} removed",
                Typeset.counted(added, "line")
            ),
        };
        let title = self
            .margins
            .iter()
            .flatten()
            .map(|margin| margin.title.as_str())
            .max();
        let metric = self.format.header(title.unwrap_or_default());
        let caption = format!("{metric}, {after} − {before} · {edits}");
        paint_text(
            ui,
            row.with_min_x(code_left),
            Align2::LEFT_CENTER,
            &caption,
            theme::small(),
            palette.subdued,
        );
        ui.painter()
            .hline(row.x_range(), row.bottom() - 0.5, palette.hairline_stroke());
        let response = ui.interact(row, ui.scope_id().with("header"), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Label, true, &caption));
        response.on_hover_text(format!(
            "Own is the cost of the line itself, and calls that of all it calls, over all contexts.\n\
             A line with − is only in {before}, and one with + only in {after}."
        ));
    }

    fn show_margin(&self, ui: &Ui, index: usize, row: Rect, code_left: f32) -> Option<RowKey> {
        let line = self.diff.lines[index];
        let margin = row.with_max_x(code_left);
        let numbers = margin.with_min_x(row.left() + self.columns.len() as f32 * CELL + TIGHT);
        if line.contains(&None) {
            let strength = if line[0].is_none() { 0.16 } else { 0.07 };
            let fill = Palette::of(ui).subdued.gamma_multiply(strength);
            ui.painter()
                .rect_filled(row.with_min_x(numbers.left()), 0, fill);
        }
        self.paint_numbers(ui, line, numbers);

        let position = self
            .costly
            .binary_search_by_key(&index, |costly| costly.0)
            .ok()?;
        let costs = &self.costly[position].1;
        self.paint_costs(ui, costs, row);
        let response = ui.interact(margin, ui.scope_id().with(index), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::Link, true, self.describe(line, costs)));
        let tooltip = |ui: &mut Ui| {
            drop(ui.label(format!(
                "{}\nClick to select its row",
                self.describe(line, costs)
            )))
        };
        if !response
            .on_hover_cursor(CursorIcon::PointingHand)
            .on_hover_ui(boxed(tooltip))
            .clicked()
        {
            return None;
        }
        let margins = self.margins?;
        let cost = [1, 0]
            .into_iter()
            .find_map(|version| margins[version].at(line[version]?))?;
        Some(cost.key)
    }

    fn paint_marks(&self, ui: &Ui, area: Rect, lines: f32) {
        for (index, [own, _]) in &self.costly {
            let change = own.change.unwrap_or(0.0);
            let strength = (change.abs() / self.largest_changes[0]) as f32;
            if strength > 0.05 {
                let y = area.top() + area.height() * (*index as f32 + 0.5) / lines;
                let colour = self
                    .colour_of_change(ui, change)
                    .gamma_multiply(0.3 + 0.7 * strength);
                ui.painter()
                    .hline(area.right() - SCROLL_BAR..=area.right(), y, (2.0, colour));
            }
        }
    }
}
