//! Choosing the columns: any metric in either scope, and the statistics over ranks.

use crate::view::ColumnChange;
use crate::view::ColumnPart;
use eframe::egui::{Align2, Rect, Response, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use crate::app::command::Command;
use crate::app::frame::{Entry, MetricList};
use crate::app::session::Session;
use crate::app::theme::{self, CONTROL, GAP, INDENT, Palette, RADIUS};
use crate::app::tree::heading;
use crate::app::widgets::{
    Button, boxed, capitalised, checkbox, dialog, dialog_buttons, paint_check, paint_text,
    search_field, section_title, subdued,
};
use crate::model::Scope;
use crate::view::Action;

const SCOPE_WIDTH: f32 = 72.0;

#[derive(Default)]
pub struct ColumnsDialog {
    list: MetricList,
}

impl ColumnsDialog {
    pub fn show(&mut self, ui: &Ui, session: &Session) -> bool {
        dialog(ui, "Columns", 600.0, |ui| {
            self.metrics(ui, session);
            ui.add_space(GAP);
            statistics(ui, session);
            dialog_buttons(ui, |ui| {
                if ui.add(Button::primary("Done")).clicked() {
                    ui.close();
                }
                if ui.add(Button::new("Reset")).clicked() {
                    session.act(Command::ResetColumns);
                }
            });
        })
    }

    fn metrics(&mut self, ui: &mut Ui, session: &Session) {
        let summary = session.summary().clone();
        ui.horizontal(|ui| {
            let field = search_field(
                ui,
                &mut self.list.typed,
                "Search metrics",
                ui.available_width() - 2.0 * SCOPE_WIDTH - GAP,
            );
            if ui.memory(|memory| memory.focused().is_none()) {
                field.request_focus();
            }
            let rest = ui.available_rect_before_wrap();
            for scope in Scope::BOTH {
                paint_text(
                    ui,
                    place_of(rest, scope),
                    Align2::CENTER_CENTER,
                    &capitalised(scope.name()),
                    theme::body(),
                    Palette::of(ui).subdued,
                );
            }
        });
        // The height does not follow the search, so that the dialog holds still.
        let rows = MetricList::default()
            .entries(&summary.metrics)
            .iter()
            .map(|entry| 1 + usize::from(entry.heading.is_some()))
            .sum::<usize>();
        let height = (rows.max(4) as f32 * CONTROL)
            .min(ui.content_rect().height() - 360.0)
            .clamp(2.0 * CONTROL, 15.0 * CONTROL);
        ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height)
            .auto_shrink(false)
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                let entries = self.list.entries(&summary.metrics);
                for group in entries.chunk_by(|_, next| next.heading.is_none()) {
                    if let Some(heading) = group[0].heading {
                        line(ui, session, group, heading, |ui, names| {
                            paint_text(
                                ui,
                                names,
                                Align2::LEFT_CENTER,
                                heading,
                                theme::strong(),
                                Palette::of(ui).text,
                            );
                        });
                    }
                    for entry in group {
                        let row = line(
                            ui,
                            session,
                            std::slice::from_ref(entry),
                            entry.title(),
                            |ui, names| paint_name(ui, names, entry),
                        );
                        row.on_hover_ui(boxed(|ui| entry.describe(ui)));
                    }
                }
            });
        self.list.offer_the_rest(ui, &summary.metrics);
    }
}

fn place_of(row: Rect, scope: Scope) -> Rect {
    let right = row.right()
        - if scope == Scope::Inclusive {
            SCOPE_WIDTH
        } else {
            0.0
        };
    Rect::from_x_y_ranges(right - SCOPE_WIDTH..=right, row.y_range())
}

/// A line whose boxes show or hide the columns of all `entries`.
fn line(
    ui: &mut Ui,
    session: &Session,
    entries: &[Entry<'_>],
    name: &str,
    paint: impl FnOnce(&Ui, Rect),
) -> Response {
    let (row, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), CONTROL), Sense::hover());
    if !ui.is_rect_visible(row.expand(CONTROL)) {
        return response;
    }
    if response.contains_pointer() {
        ui.painter().rect_filled(row, RADIUS, Palette::of(ui).hover);
    }
    paint(
        ui,
        Rect::from_x_y_ranges(
            row.left() + GAP..=row.right() - 2.0 * SCOPE_WIDTH,
            row.y_range(),
        ),
    );
    for scope in Scope::BOTH {
        let usable = entries
            .iter()
            .filter(|entry| entry.is_usable())
            .map(|entry| &entry.shared.metric);
        let metrics: Vec<_> = usable
            .filter(|metric| metric.only_scope.is_none_or(|only| only == scope))
            .collect();
        if metrics.is_empty() {
            continue;
        }
        let place = place_of(row, scope);
        let shown = metrics
            .iter()
            .all(|metric| session.shows_column(&metric.name, scope));
        let check = ui.interact(place, response.id.with(scope), Sense::click());
        check.widget_info(|| {
            WidgetInfo::selected(
                Role::CheckBox,
                true,
                shown,
                format!("{name}, {}", scope.name()),
            )
        });
        paint_check(ui, place.center(), shown, &check);
        if check.clicked() {
            for metric in metrics {
                session.act(Action::Columns(ColumnChange::Values {
                    metric: metric.name.clone(),
                    scope,
                    is_shown: !shown,
                }));
            }
        }
    }
    response
}

fn paint_name(ui: &Ui, room: Rect, entry: &Entry<'_>) {
    let palette = Palette::of(ui);
    let metric = &entry.shared.metric;
    let room = room.with_min_x(
        room.left() + (entry.depth + usize::from(metric.group.is_some())) as f32 * INDENT,
    );
    let colour = if entry.is_usable() {
        palette.emphasis
    } else {
        palette.subdued
    };
    let title = paint_text(
        ui,
        room,
        Align2::LEFT_CENTER,
        entry.title(),
        theme::body(),
        colour,
    );
    let remarks = [entry.note(), metric.description.clone()]
        .into_iter()
        .filter(|remark| !remark.is_empty());
    let remarks = remarks.collect::<Vec<_>>().join(" · ");
    paint_text(
        ui,
        room.with_min_x(title.right() + GAP),
        Align2::LEFT_CENTER,
        &remarks,
        theme::small(),
        palette.subdued,
    );
}

fn statistics(ui: &mut Ui, session: &Session) {
    section_title(ui, "Over ranks");
    subdued(
        ui,
        match (
            session.offers(ColumnPart::Spread),
            session.offers(ColumnPart::Mean),
        ) {
            (true, _) => "For the metric and scope that sort the rows.",
            (false, true) => {
                "Without per-rank values there are only the statistics that the file stores."
            }
            (false, false) => "These need values for more than one rank.",
        },
    );
    ui.columns(4, |columns| {
        for (index, part) in ColumnPart::STATISTICS.into_iter().enumerate() {
            let ui = &mut columns[index % 4];
            let quantity = part.quantity(0);
            ui.spacing_mut().item_spacing.y = 0.0;
            let mut shown = session.shows_statistic(part) && session.offers(part);
            let check = ui.add_enabled(session.offers(part), |ui: &mut Ui| {
                checkbox(ui, &mut shown, heading::name(quantity))
            });
            if check
                .on_hover_text(heading::meaning(quantity, session.scope()))
                .changed()
            {
                session.act(Action::Columns(ColumnChange::Statistic {
                    part,
                    is_shown: shown,
                }));
            }
        }
    });
}
