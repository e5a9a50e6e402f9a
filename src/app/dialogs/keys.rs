//! The list of keys and mouse gestures.

use eframe::egui::{Align2, Rect, ScrollArea, Sense, Ui, vec2};

use crate::app::command::{Binding, Command};
use crate::app::theme::{self, GAP, PADDING, Palette};
use crate::app::widgets::{dialog, one_line, paint_text, section_title, subdued};

type Entry = (&'static str, &'static str);

const EVERYWHERE: &[Entry] = &[
    ("The same, while searching", "Enter, Shift+Enter"),
    ("Go to a tab", "Ctrl+1 to 9"),
    ("Clear the search; close a dialog", "Esc"),
];
const TREES: &[Entry] = &[
    ("Move", "↑ ↓ PgUp PgDn Home End"),
    ("Close, open; either", "← →; Enter"),
    ("Select a range", "Shift+click, Shift+↑ ↓"),
    ("Select one more row", "Ctrl+click"),
    ("Sort", "Click a header"),
    ("Move, resize a column", "Drag it, or its edge"),
    ("Scroll the columns", "Shift+wheel"),
    ("Source of the function", "Click its name"),
    ("Source of the call", "Click its line"),
    ("Full name, exact value", "Hover"),
    ("Actions of a row or column", "Right click"),
];
const PLOTS_AND_TIMELINE: &[Entry] = &[
    ("Zoom to a box", "Drag"),
    ("Measure", "Shift+drag"),
    ("Zoom at the pointer", "Ctrl+wheel, W S"),
    ("Pan", "Shift+wheel, A D, ← →"),
    ("Show all", "Home; in plots a double click"),
];
const RANK_PLOT: &[Entry] = &[("Choose ranks", "Drag"), ("Zoom to a box", "Right drag")];
const TIMELINE: &[Entry] = &[
    ("Details; zoom to it", "Click; double click"),
    ("Call stack of a rank", "Click its label"),
    ("Fold a process or node", "Click its label"),
    ("Clear what is marked", "Esc"),
    ("Pan; through the ranks", "Right drag; ↑ ↓"),
    ("Shallower, deeper calls", "[ ]"),
];
const FLAME: &[Entry] = &[
    ("Move", "↑ ↓ ← →"),
    ("Zoom to a bar", "Double click, Enter, F"),
    ("Zoom out", "Backspace, U"),
    ("Hot path", "H"),
];

pub fn show(ui: &Ui) -> bool {
    let in_tree = |command: &Command| {
        matches!(
            command.binding(),
            Some(Binding::InTree(_) | Binding::TreeChord(_))
        )
    };
    let bound = Command::all()
        .into_iter()
        .filter(|command| command.binding().is_some());
    let (tree, general): (Vec<_>, Vec<_>) = bound
        .filter(|command| !matches!(command, Command::Show(_)))
        .partition(in_tree);
    dialog(ui, "Keys and mouse", 1000.0, |ui| {
        let height = ui.content_rect().height() - 160.0;
        ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height)
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing = vec2(3.0 * PADDING, 0.0);
                ui.set_max_width(ui.available_width() - PADDING);
                let count = if ui.available_width() > 860.0 { 3 } else { 2 };
                ui.columns(count, |columns| {
                    group(&mut columns[0], "Everywhere", &general, EVERYWHERE);
                    group(&mut columns[1], "In a tree", &tree, TREES);
                    group(
                        &mut columns[2 % count],
                        "In plots and the timeline",
                        &[],
                        PLOTS_AND_TIMELINE,
                    );
                    group(
                        &mut columns[2 % count],
                        "In the rank plot, unless swapped above it",
                        &[],
                        RANK_PLOT,
                    );
                    group(&mut columns[count - 1], "In the timeline", &[], TIMELINE);
                    group(&mut columns[count - 1], "In the flame graph", &[], FLAME);
                });
            });
        subdued(ui, concat!("rankscope ", env!("CARGO_PKG_VERSION")));
    })
}

fn group(ui: &mut Ui, title: &str, commands: &[Command], others: &[Entry]) {
    section_title(ui, title);
    ui.add_space(GAP / 2.0);
    for command in commands {
        let keys = command.keys(ui);
        entry(ui, command.label().trim_end_matches('…'), &keys);
    }
    let control = if ui.os().is_mac() { "Cmd" } else { "Ctrl" };
    others
        .iter()
        .for_each(|(what, keys)| entry(ui, what, &keys.replace("Ctrl", control)));
    ui.add_space(PADDING);
}

fn entry(ui: &mut Ui, what: &str, keys: &str) {
    let palette = Palette::of(ui);
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 23.0), Sense::hover());
    let keys = one_line(ui, keys, theme::small(), palette.text, rect.width());
    let cap: Rect =
        Align2::RIGHT_CENTER.align_size_within_rect(keys.size() + vec2(12.0, 4.0), rect);
    ui.painter().rect_filled(cap, 4, palette.control);
    ui.painter()
        .galley(cap.center() - keys.size() / 2.0, keys, palette.text);
    paint_text(
        ui,
        rect.with_max_x(cap.left() - GAP),
        Align2::LEFT_CENTER,
        what,
        theme::body(),
        palette.text,
    );
}
