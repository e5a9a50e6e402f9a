//! Moving through the rows with the keyboard.

use crate::view::Gesture;
use eframe::egui::{Event, EventFilter, Id, Key, Modifiers, Rect, Role, Sense, Ui, WidgetInfo};

use super::scroll::Scroll;
use super::sheet::Sheet;
use crate::app::session::Session;
use crate::protocol::listing::Expansion;
use crate::view::Action;

/// Lets Tab reach the tree, and keeps the arrows from moving the focus on.
pub fn keep_focus(ui: &Ui, rect: Rect) {
    let response = ui.interact(rect, id(), Sense::focusable_noninteractive());
    response.widget_info(|| WidgetInfo::labeled(Role::Tree, true, "Rows"));
    let arrows = EventFilter {
        horizontal_arrows: true,
        vertical_arrows: true,
        ..EventFilter::default()
    };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(id(), arrows));
}

pub fn listen(ui: &Ui, session: &Session, sheet: &Sheet, scroll: &mut Scroll, visible: f32) {
    let extends = ui.input(|input| {
        input.events.iter().any(
            |event| matches!(event, Event::Key { pressed: true, modifiers, .. } if modifiers.shift),
        )
    });
    // This takes the key with Shift too.
    let presses = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
    let from = sheet.selected.unwrap_or(scroll.first_row);
    let last = sheet.page.row_count - 1;
    let page = visible as usize;
    let forwards =
        presses(Key::ArrowDown) + presses(Key::PageDown) * page + presses(Key::End) * last;
    let backwards = presses(Key::ArrowUp) + presses(Key::PageUp) * page + presses(Key::Home) * last;
    let mut target = None;
    if forwards != backwards {
        target = Some((from + forwards).saturating_sub(backwards).min(last));
    }

    let opens = presses(Key::ArrowRight) > 0;
    let closes = presses(Key::ArrowLeft) > 0;
    let toggles = presses(Key::Enter) > 0;
    if target.is_none()
        && let Some(row) = sheet.row(from)
    {
        if row.is_open && (closes || toggles) {
            session.act(Action::Expand(Expansion::Close(row.label.key)));
        } else if row.has_children && !row.is_open && (opens || toggles) {
            session.act(Action::Expand(Expansion::Open(row.label.key)));
        } else if opens && row.is_open {
            target = Some(from + 1);
        } else if closes && row.depth > 0 {
            target = (sheet.page.first..from).rfind(|&above| {
                sheet
                    .row(above)
                    .is_some_and(|above| above.depth < row.depth)
            });
            if target.is_none()
                && let Some(parent) = sheet
                    .page
                    .selected
                    .as_ref()
                    .and_then(|selected| selected.parent)
            {
                session.act(Action::Select(session.view(), parent));
            }
        }
    } else if opens || closes {
        target = target.or(Some(from));
    }

    if let Some(target) = target {
        *scroll = scroll.showing(target, visible);
        let action = match sheet.row(target) {
            _ if extends && forwards != backwards => Action::PickUpTo(target),
            Some(row) => Action::Pick {
                row: row.label.key,
                at_call: false,
            },
            None => Action::PickAt(target),
        };
        session.act_within(Some(Gesture::Moving), action);
    }
}

/// The id that has the keyboard's focus for the tree.
pub fn id() -> Id {
    Id::unique("tree")
}
