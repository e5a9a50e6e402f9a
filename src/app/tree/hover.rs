//! What the pointer reveals: a row's full name and places, a cell's value in a unit of its own.

use eframe::egui::{Label as Text, RichText, Ui};

use super::column::{SheetColumn, is_amount};
use super::heading::meaning;
use crate::analysis::table::{Cell, Quantity};
use crate::app::theme::Palette;
use crate::app::widgets::{section_title, subdued};
use crate::figure::number::Style::Typeset;
use crate::model::Kind;
use crate::protocol::rows::Label;

/// Some template instances have names of many thousand letters. "Copy full name" gives them whole.
const MOST_LETTERS: usize = 1200;

pub fn name(ui: &mut Ui, label: &Label) {
    let palette = Palette::of(ui);
    ui.set_max_width(ui.spacing().tooltip_width);
    ui.spacing_mut().item_spacing.y = 3.0;
    let mut name: String = label.full_name.chars().take(MOST_LETTERS).collect();
    if name.len() < label.full_name.len() {
        name.push('…');
    }
    ui.add(Text::new(RichText::new(name).color(palette.emphasis)).wrap());
    let place = |file: &str, line| {
        if line > 0 {
            format!("{file}:{line}")
        } else {
            file.to_owned()
        }
    };
    let call = if matches!(label.kind, Kind::Inlined | Kind::Macro) {
        "Inlined at"
    } else {
        "Call at"
    };
    let facts = [
        (
            label.detail.is_some(),
            label.detail.clone().unwrap_or_default(),
        ),
        (label.has_source, place(&label.file, label.line)),
        (
            label.call_line > 0,
            format!("{call} {}", place(&label.call_file, label.call_line)),
        ),
        (!label.module.is_empty(), format!("In {}", label.module)),
    ];
    for (_, fact) in facts.iter().filter(|(is_known, _)| *is_known) {
        ui.add(Text::new(RichText::new(fact).color(palette.subdued)).wrap());
    }
}

pub fn cell(ui: &mut Ui, cell: Option<&Cell>, column: &SheetColumn) {
    ui.set_max_width(ui.spacing().tooltip_width);
    ui.spacing_mut().item_spacing.y = 3.0;
    let value = match cell {
        None => "Still being read".into(),
        Some(Cell::Absent) => "Not in this run".into(),
        Some(Cell::Unknown) => "Unknown: the run does not record it".into(),
        Some(Cell::Undefined) => "Undefined, as after a division by zero".into(),
        Some(Cell::Rank(label)) => format!("Rank {label}"),
        Some(Cell::Spread(spread)) => {
            Typeset.counted(spread.0.iter().map(|&count| count as usize).sum(), "rank")
        }
        Some(&Cell::Number(number)) => rounded(number, column),
        Some(&Cell::Bounded(number, bound)) => {
            Typeset.bounded(rounded(number, column), Some(bound))
        }
    };
    section_title(ui, &value);
    if let Some(Cell::Bounded(..)) = cell {
        ui.label("It rests on a sum of maxima or minima, each of which can be another rank's.");
    }
    if let Some((value, total)) = cell.and_then(Cell::number).zip(column.total) {
        ui.label(format!(
            "{} of the whole program",
            Typeset.percent(value / total)
        ));
    }
    subdued(ui, meaning(column.quantity(), column.shown.column.scope));
    if cell.and_then(Cell::number).is_some() {
        subdued(ui, "The right-click menu copies the exact value.");
    }
}

fn rounded(number: f64, column: &SheetColumn) -> String {
    match column.quantity() {
        Quantity::Loss => Typeset.amount(number * 100.0, "%"),
        Quantity::Change(_) if number > 0.0 => format!("+{}", column.format.amount(number)),
        quantity if is_amount(quantity) => column.format.amount(number),
        _ => Typeset.amount(number, ""),
    }
}
