//! The entries of a folder as a list, with the runs marked.

use eframe::egui::{Key, ScrollArea, Ui};

use super::listing::Entry;
use super::typed::TypedPath;
use crate::app::theme::CONTROL;
use crate::app::widgets::{Icon, Item};

pub struct Click {
    pub name: String,
    pub is_double: bool,
}

/// While the arrows pick entries, it scrolls to the one that the text names.
pub fn show(ui: &mut Ui, typed: &TypedPath, height: f32) -> Option<Click> {
    let matches = typed.matches();
    let reveal = ui.input(|input| input.key_down(Key::ArrowDown) || input.key_down(Key::ArrowUp));
    let picked = matches.iter().position(|entry| entry.name == typed.name());
    ui.spacing_mut().item_spacing.y = 0.0;
    let mut area = ScrollArea::vertical()
        .id_salt(typed.folder())
        .auto_shrink(false);
    if reveal && let Some(picked) = picked {
        area =
            area.vertical_scroll_offset(((picked as f32 + 0.5) * CONTROL - height / 2.0).max(0.0));
    }
    let mut click = None;
    area.min_scrolled_height(height)
        .max_height(height)
        .show_rows(ui, CONTROL, matches.len(), |ui, rows| {
            for index in rows {
                let mut response = ui.add(row(matches[index]).highlighted(picked == Some(index)));
                if matches[index].is_run() {
                    response = response.accessible_name(format!("{}, run", matches[index].name));
                }
                if response.clicked() {
                    click = Some(Click {
                        name: matches[index].name.clone(),
                        is_double: response.double_clicked(),
                    });
                }
            }
        });
    click
}

fn row(entry: &Entry) -> Item<'_> {
    let item = Item::new(&entry.name);
    match (entry.is_run(), entry.is_folder) {
        (true, _) => item.icon(Icon("chart-bar")).note("Run"),
        (false, true) => item.icon(Icon("folder")),
        (false, false) => item.icon(Icon("file")),
    }
}
