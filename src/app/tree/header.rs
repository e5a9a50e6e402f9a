//! The two lines above the rows: a click sorts, a drag moves a column, and a drag at its edge resizes it.

use crate::view::ColumnChange;
use eframe::egui::{
    Align2, CursorIcon, Id, Label, Popup, Rangef, Rect, Response, Role, Sense, Ui, UiBuilder,
    WidgetInfo, pos2, vec2,
};

use super::column::SheetColumn;
use super::grid::{Grid, HEADER_HEIGHT, NAMES, NARROWEST};
use super::heading::{is_statistic, meaning};
use super::sheet::Sheet;
use crate::analysis::table::Column;
use crate::analysis::view::ViewKind;
use crate::app::command::Command;
use crate::app::frame::{command_items, run_colour, run_letter};
use crate::app::session::Session;
use crate::app::theme::{self, GAP, Palette};
use crate::app::widgets::{
    Icon, Item, boxed, fault, is_uncovered, one_line, paint_text, section_title, subdued,
};
use crate::view::Action;

const UPPER: f32 = 19.0;

pub fn show(ui: &mut Ui, session: &Session, sheet: &Sheet, grid: &Grid) {
    let palette = Palette::of(ui);
    let rect = grid.rect.with_max_y(grid.rect.top() + HEADER_HEIGHT);
    ui.painter().rect_filled(rect, 0, palette.header);
    ui.painter().hline(
        rect.x_range(),
        rect.bottom() - 0.5,
        palette.hairline_stroke(),
    );
    names(ui, session, grid, rect.with_max_x(grid.cells().left()));

    let cells = rect.intersect(grid.cells());
    let scrolled = &mut ui.new_child(UiBuilder::new().max_rect(cells));
    scrolled.shrink_clip_rect(cells);
    let columns: Vec<_> = grid.visible(sheet).collect();
    for group in columns.chunk_by(|a, b| a.0.group == b.0.group) {
        let span = Rangef::new(group[0].1.min, group[group.len() - 1].1.max);
        scrolled.painter().vline(
            span.min + 0.5,
            grid.rect.y_range(),
            palette.hairline_stroke(),
        );
        let place = Rect::from_x_y_ranges(
            span.intersection(cells.x_range()).shrink(GAP),
            rect.top() + 4.0..=rect.top() + UPPER,
        );
        paint_group(scrolled, place, group[0].0);
    }
    for &(column, span) in &columns {
        let response = title(
            scrolled,
            session,
            column,
            Rect::from_x_y_ranges(span, rect.y_range()),
        );
        if column.shown.companion.is_none() {
            reorder(scrolled, session, &response, column, &columns);
        }
        menu(session, &response, column);
        if is_uncovered(ui) {
            response.on_hover_ui(boxed(|ui| describe(ui, session, sheet, column)));
        }
    }
    for &(column, span) in &columns {
        let id = scrolled.scope_id().with(("edge", &column.shown.column));
        if resize(
            scrolled,
            session,
            id,
            &column.full_title(),
            Rect::from_x_y_ranges(span, rect.y_range()),
        ) {
            // Otherwise the names would give way, and the edge would not follow the pointer.
            set_width(session, NAMES, Some(grid.name_width));
        }
    }
    ui.painter().vline(
        cells.left() + 0.5,
        grid.rect.y_range(),
        palette.hairline_stroke(),
    );
    resize(
        ui,
        session,
        ui.scope_id().with(NAMES),
        NAMES,
        rect.with_max_x(cells.left()),
    );
}

/// The name gives way to the unit, without which the numbers would mislead.
fn paint_group(ui: &Ui, place: Rect, column: &SheetColumn) {
    let colour = Palette::of(ui).subdued;
    let unit = one_line(
        ui,
        &column.upper_unit(),
        theme::small(),
        colour,
        f32::INFINITY,
    );
    let room = place.with_max_x(place.right() - unit.size().x);
    let is_cut = one_line(ui, &column.group, theme::small(), colour, room.width()).elided;
    let heading = match &column.shown.companion {
        Some(companion) if is_cut => &*companion.heading,
        _ => &*column.group,
    };
    let name = paint_text(
        ui,
        room,
        Align2::LEFT_CENTER,
        heading,
        theme::small(),
        colour,
    );
    ui.painter().galley(name.right_top(), unit, colour);
}

fn names(ui: &Ui, session: &Session, grid: &Grid, rect: Rect) {
    let palette = Palette::of(ui);
    let title = match session.view() {
        ViewKind::TopDown => "Calling context",
        ViewKind::BottomUp => "Function and its callers",
        ViewKind::Flat(_) => "Code",
    };
    let (_, direction) = sort_button(ui, session, None, rect, title);
    let inner = rect.shrink2(vec2(GAP + 2.0, 0.0));
    let text = paint_title(
        ui,
        inner.with_min_y(rect.top() + UPPER),
        Align2::LEFT_CENTER,
        title,
        direction.is_some(),
    );
    if let Some(reversed) = direction {
        paint_arrow(ui, text.right() + GAP, text, !reversed);
    }
    if let Some(run) = grid.side {
        let upper = Rect::from_x_y_ranges(
            inner.left() + 12.0..=inner.right(),
            rect.top() + 4.0..=rect.top() + UPPER,
        );
        ui.painter().circle_filled(
            pos2(inner.left() + 3.5, upper.center().y),
            3.5,
            run_colour(run),
        );
        let label = format!("{}  {}", run_letter(run), session.summary().runs[run].label);
        paint_text(
            ui,
            upper,
            Align2::LEFT_CENTER,
            &label,
            theme::small(),
            palette.text,
        );
    }
}

fn title(ui: &Ui, session: &Session, column: &SheetColumn, rect: Rect) -> Response {
    let name = column.full_title();
    let (response, direction) = sort_button(ui, session, Some(&column.shown.column), rect, &name);
    let lower = rect
        .intersect(ui.clip_rect())
        .shrink2(vec2(GAP, 0.0))
        .with_min_y(rect.top() + UPPER);
    if lower.width() < GAP {
        return response;
    }
    let text = paint_title(
        ui,
        lower,
        Align2::RIGHT_CENTER,
        &column.lower_line(),
        direction.is_some(),
    );
    if let Some(reversed) = direction {
        paint_arrow(ui, text.left() - GAP + 1.0, text, reversed);
    }
    response
}

/// Also gives whether the order is reversed, if this column sorts.
fn sort_button(
    ui: &Ui,
    session: &Session,
    column: Option<&Column>,
    rect: Rect,
    name: &str,
) -> (Response, Option<bool>) {
    let sort = session.sort();
    let direction = if sort.column.as_ref() == column {
        Some(sort.reversed)
    } else {
        None
    };
    let response = ui.interact(rect, ui.scope_id().with(column), Sense::click_and_drag());
    response
        .widget_info(|| WidgetInfo::selected(Role::ColumnHeader, true, direction.is_some(), name));
    if response.hovered() || response.dragged() || response.has_focus() {
        ui.painter().rect_filled(
            rect.with_min_y(rect.top() + UPPER),
            0,
            Palette::of(ui).hover,
        );
    }
    if response.clicked() {
        session.act(Action::Sort {
            column: column.cloned(),
            reversed: direction == Some(false),
        });
    }
    (response, direction)
}

fn paint_title(ui: &Ui, rect: Rect, align: Align2, title: &str, sorts: bool) -> Rect {
    let palette = Palette::of(ui);
    let (font, colour) = if sorts {
        (theme::strong(), palette.emphasis)
    } else {
        (theme::body(), palette.text)
    };
    paint_text(ui, rect, align, title, font, colour)
}

fn paint_arrow(ui: &Ui, x: f32, beside: Rect, ascending: bool) {
    let arrow = Icon(if ascending { "arrow-up" } else { "arrow-down" });
    arrow.paint(
        ui.painter(),
        pos2(x, beside.center().y),
        11.0,
        Palette::of(ui).accent,
    );
}

fn reorder(
    ui: &Ui,
    session: &Session,
    response: &Response,
    column: &SheetColumn,
    all: &[(&SheetColumn, Rangef)],
) {
    if !response.dragged() && !response.drag_stopped() {
        return;
    }
    let Some(pointer) = response.interact_pointer_pos() else {
        return;
    };
    ui.set_cursor_icon(CursorIcon::Grabbing);
    let Some((target, _)) = all
        .iter()
        .find(|(_, span)| pointer.x < span.max)
        .or(all.last())
    else {
        return;
    };
    let from = column.shown.choice;
    let to = target.shown.choice;
    let mut spans = all
        .iter()
        .filter(|(other, _)| other.shown.choice == to)
        .map(|(_, span)| span);
    let edge = if to < from {
        spans.next().map(|span| span.min + 1.0)
    } else {
        spans.next_back().map(|span| span.max - 1.0)
    };
    if to != from
        && let Some(edge) = edge
    {
        ui.painter()
            .vline(edge, response.rect.y_range(), (2.0, Palette::of(ui).accent));
    }
    if response.drag_stopped() {
        session.act(Action::Columns(ColumnChange::Move { from, to }));
    }
}

/// True while the right edge of `column` is dragged. A double click brings the usual width back.
fn resize(ui: &Ui, session: &Session, id: Id, key: &str, column: Rect) -> bool {
    let grip = Rect::from_x_y_ranges(Rangef::point(column.right()).expand(3.0), column.y_range());
    let response = ui
        .interact(grip, id, Sense::CLICK | Sense::DRAG)
        .on_hover_and_drag_cursor(CursorIcon::ResizeColumn);
    if response.hovered() || response.dragged() {
        ui.painter().vline(
            column.right() - 0.5,
            column.y_range(),
            (1.0, Palette::of(ui).accent),
        );
    }

    if response.double_clicked() {
        set_width(session, key, None);
    } else if response.dragged()
        && let Some(pointer) = response.interact_pointer_pos()
    {
        set_width(
            session,
            key,
            Some((pointer.x - column.left()).max(NARROWEST).round()),
        );
    }
    response.dragged()
}

fn menu(session: &Session, response: &Response, column: &SheetColumn) {
    Popup::context_menu(response).show(boxed(|ui| {
        command_items(ui, session, &[&[Command::Columns, Command::Formula]]);
        if ui
            .add(Item::new("Hide this column").icon(Icon("eye-slash")))
            .clicked()
        {
            session.act(Action::Columns(ColumnChange::Hide(
                column.shown.column.clone(),
                column.shown.choice,
            )));
        }
    }));
}

fn describe(ui: &mut Ui, session: &Session, sheet: &Sheet, column: &SheetColumn) {
    let Column {
        metric,
        scope,
        quantity,
    } = &column.shown.column;
    section_title(ui, &(column.full_title() + &column.unit_suffix()));
    if session.is_comparison()
        && let Some(run) = quantity.run()
    {
        ui.label(&session.summary().runs[run].label);
    }
    ui.add(Label::new(meaning(*quantity, *scope)).wrap());
    if let Some(shared) = session
        .shared_metric(metric)
        .filter(|shared| !shared.metric.description.is_empty())
    {
        subdued(
            ui,
            &format!("{}: {}", shared.metric.title(), shared.metric.description),
        );
    }
    if is_statistic(*quantity)
        && let Some(error) = &sheet.failure
    {
        fault(ui, &error.to_string());
    }
}

/// `None` brings the usual width back.
fn set_width(session: &Session, key: &str, width: Option<f32>) {
    let key = key.to_owned();
    session.change_settings(move |settings| {
        match width {
            Some(width) => settings.columns.widths.insert(key, width),
            None => settings.columns.widths.remove(&key),
        };
    });
}
