//! The machine as a tree that folds, with the selected row's value at each level.

use eframe::egui::{
    Align, Align2, Layout, Rect, Role, Sense, Ui, UiBuilder, WidgetInfo, pos2, vec2,
};

use super::machine_columns::Columns;
use crate::analysis::ranks::machine::Level;
use crate::analysis::ranks::outline::{Folds, MachineLine, Outline};
use crate::app::command::Command;
use crate::app::session::Session;
use crate::app::theme::{self, CONTROL, GAP, INDENT, Palette, ROW};
use crate::app::widgets::{
    BAR_REACH, Button, Icon, Item, boxed, dropdown, failed, focus_ring, group_title, one_line,
    paint_text, pending, rule, scroll_bar,
};
use crate::engine::jobs::Asked;
use crate::figure::kinds::machine::MachinePage;
use crate::protocol::plot::{MachinePageOf, Plotted, RankGroup};
use crate::view::Action;

/// Lines are asked for in blocks, so that most scrolling needs no request.
const BLOCK: usize = 64;

#[derive(Default)]
pub struct MachineView {
    /// The first line in view. Pixels in an `f32` could not address a million.
    top: f64,
}

impl MachineView {
    /// Gives the part that was clicked.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        of: &Plotted,
        [heading, body]: [Rect; 2],
    ) -> Option<RankGroup> {
        let request = MachinePageOf {
            of: of.clone(),
            outline: session.state().machine.clone(),
            first: (self.top as usize / BLOCK).saturating_sub(1) * BLOCK,
            count: (body.height() / ROW) as usize / BLOCK * BLOCK + 4 * BLOCK,
        };
        let asked = session.jobs.ask(ui.scope_id(), request);
        let Some(page) = asked.latest() else {
            match asked {
                Asked::Failed(error) => failed(ui, &error),
                Asked::Pending { progress, .. } => pending(ui, &progress),
                Asked::Ready(_) => {}
            }
            return None;
        };
        show_heading(ui, session, &page, heading);
        let lines = show_notes(ui, &page, body);
        let clicked = self.show_lines(ui, session, &page, lines);
        // A page that only stands in may number other parts.
        asked.ready().and(clicked)
    }

    fn show_lines(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        page: &MachinePage,
        area: Rect,
    ) -> Option<RankGroup> {
        let (header, body) = area.split_top_bottom_at_y(area.top() + ROW);
        let columns = Columns::new(page, area.x_range());
        columns.paint_header(ui, header);
        let visible = f64::from(body.height() / ROW);
        let count = page.line_count as f64;
        if ui.rect_contains_pointer(body) {
            self.top -= f64::from(ui.input(|input| input.smooth_scroll_delta().y) / ROW);
        }
        self.top = self.top.min(count - visible).max(0.0);

        let ui = &mut ui.new_child(UiBuilder::new().max_rect(body));
        ui.shrink_clip_rect(body);
        let mut clicked = None;
        for (position, line) in (page.first..).zip(&page.lines) {
            let top = body.top() + ((position as f64 - self.top) as f32 * ROW).round();
            let rect = Rect::from_x_y_ranges(body.x_range(), top..=top + ROW);
            if rect.intersects(body) && show_line(ui, session, page, &columns, line, rect) {
                clicked = Some(RankGroup::MachinePart(line.part));
            }
        }
        let track = body.with_min_x(body.right() - BAR_REACH);
        if let Some(top) = scroll_bar(
            ui,
            ui.scope_id().with("bar"),
            track,
            self.top,
            visible,
            count,
        ) {
            self.top = top;
            ui.request_repaint();
        }
        clicked
    }
}

/// True if the user asks for its ranks.
fn show_line(
    ui: &Ui,
    session: &Session,
    page: &MachinePage,
    columns: &Columns<'_>,
    line: &MachineLine,
    rect: Rect,
) -> bool {
    let palette = Palette::of(ui);
    let id = ui.scope_id().with(line.part);
    let response = ui.interact(rect, id, Sense::click());
    response.widget_info(|| {
        let label = format!("{}: {}", line.name, columns.texts(line).join(", "));
        WidgetInfo::labeled(Role::Link, true, label)
    });
    if ui.rect_contains_pointer(rect) {
        ui.painter().rect_filled(rect, 0, palette.hover);
    }
    let name_left = columns.names.min + line.depth as f32 * INDENT;
    let name = Rect::from_x_y_ranges(name_left..=columns.names.max, rect.y_range());
    let colour = if line.level <= Level::Node {
        palette.emphasis
    } else {
        palette.text
    };
    let name_text = if line.level == Level::Node {
        line.node.as_ref()
    } else {
        None
    };
    paint_text(
        ui,
        name,
        Align2::LEFT_CENTER,
        name_text.unwrap_or(&line.name),
        theme::body(),
        colour,
    );
    columns.paint_line(ui, line, rect);
    focus_ring(ui, &response);

    if let Some(branch) = &line.branch {
        let caret = ui.interact(rect.with_max_x(name_left), id.with("fold"), Sense::click());
        let verb = if line.is_open { "Fold" } else { "Unfold" };
        caret.widget_info(|| {
            WidgetInfo::labeled(Role::Button, true, format!("{verb} {}", line.name))
        });
        let icon = if line.is_open {
            Icon::OPENED
        } else {
            Icon::CLOSED
        };
        let colour = if caret.hovered() {
            palette.emphasis
        } else {
            palette.subdued
        };
        icon.paint(
            ui.painter(),
            pos2(name_left - GAP, rect.center().y),
            11.0,
            colour,
        );
        focus_ring(ui, &caret);
        if caret.clicked() {
            let mut outline = session.state().machine.clone();
            outline.folds.set(branch.clone(), !line.is_open);
            session.act(Action::Machine(outline));
        }
    }

    let is_whole = line.level == Level::Machine;
    let is_restricted = !session.study().ranks.is_everything();
    let response = response.on_hover_ui(boxed(|ui| {
        ui.label(page.describe_line(line));
        if !is_whole {
            ui.colored_label(
                palette.subdued,
                "Click to restrict every view to these ranks",
            );
        } else if is_restricted {
            ui.colored_label(palette.subdued, "Click to go back to all ranks");
        }
    }));
    if response.clicked() && is_whole && is_restricted {
        session.act(Command::AllRanks);
    }
    response.clicked() && !is_whole
}

fn show_heading(ui: &mut Ui, session: &Session, page: &MachinePage, rect: Rect) {
    let layout = Layout::right_to_left(Align::Center);
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(rect).layout(layout));
    let chosen = &session.state().machine;
    let order = |in_order| {
        if in_order {
            "By number"
        } else {
            "Highest first"
        }
    };
    let button = ui.add(Button::quiet(order(chosen.in_order)).caret());
    dropdown(&button, 200.0, |ui| {
        let choose = |ui: &mut Ui, label, is_chosen, outline| {
            if ui.add(Item::new(label).checked(is_chosen)).clicked() {
                session.act(Action::Machine(outline));
                ui.close();
            }
        };
        for in_order in [false, true] {
            let outline = Outline {
                in_order,
                ..chosen.clone()
            };
            choose(ui, order(in_order), in_order == chosen.in_order, outline);
        }
        rule(ui);
        group_title(ui, "Unfold down to");
        for &level in &page.levels {
            let folds = Folds::down_to(Some(level));
            let label = match level {
                Level::Machine | Level::Node => "Nodes",
                Level::Process => "Processes",
                Level::Thread => "Threads and streams",
            };
            choose(
                ui,
                label,
                level == page.down_to,
                Outline {
                    folds,
                    ..chosen.clone()
                },
            );
        }
    });
    let room = ui.available_rect_before_wrap();
    let colour = Palette::of(ui).emphasis;
    paint_text(
        ui,
        room,
        Align2::LEFT_CENTER,
        &page.subject.row,
        theme::strong(),
        colour,
    );
}

/// At the foot. Gives the area that is left.
fn show_notes(ui: &Ui, page: &MachinePage, area: Rect) -> Rect {
    let mut extents: Vec<&str> = page
        .sides
        .iter()
        .map(|(_, extent)| extent.as_str())
        .collect();
    extents.dedup();
    let mut notes = vec![format!(
        "{}, on {}.",
        page.subject.quantity,
        extents.join(" and ")
    )];
    notes.extend(page.notes.iter().cloned());
    let palette = Palette::of(ui);
    let width = area.width() - 2.0 * theme::PADDING;
    let mut text = ui
        .painter()
        .layout(notes.join(" "), theme::small(), palette.subdued, width);
    if text.size().y > area.height() / 4.0 {
        text = one_line(ui, &notes.join(" "), theme::small(), palette.subdued, width);
    }
    let foot = area.with_min_y(area.bottom() - CONTROL.max(text.size().y + GAP));
    let corner = foot.left_center() + vec2(theme::PADDING, -text.size().y / 2.0);
    ui.painter()
        .hline(foot.x_range(), foot.top(), palette.hairline_stroke());
    ui.painter().galley(corner, text, palette.subdued);
    let response = ui.interact(foot, ui.scope_id().with("notes"), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, notes.join(" ")));
    response.on_hover_text(notes.join("\n"));
    area.with_max_y(foot.top())
}
