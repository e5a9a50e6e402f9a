//! What the Overview's cards are made of.

use crate::app::session::Event;
use crate::protocol::plot::{DrawingOf, Plot};
use std::sync::Arc;

use eframe::egui::{Color32, Label, Response, RichText, Sense, Ui, vec2};

use super::line::meter;
use crate::analysis::overview::Activity;
use crate::analysis::table::RowKey;
use crate::analysis::view::ViewKind;
use crate::app::command::Command;
use crate::app::figure_view::{FigureView, screen_look};
use crate::app::session::Session;
use crate::app::theme;
use crate::app::theme::{GAP, Palette, TIGHT, colour_of};
use crate::app::widgets::{
    Button, Icon, at_right, card, describe_progress, explain, section_title, subdued,
};
use crate::engine::jobs::Asked;
use crate::figure::{Figure, Look, Scene, color};
use crate::model::{Metric, Scope, unit};
use crate::protocol::Question;
use crate::view::Action;

/// Below this width the cards stand in one column.
pub const TWO_COLUMNS: f32 = 860.0;
const FIGURE_HEIGHT: f32 = 280.0;

pub fn heading(ui: &mut Ui, title: &str, facts: &[String]) {
    ui.spacing_mut().item_spacing.y = TIGHT;
    ui.add(
        Label::new(
            RichText::new(title)
                .font(theme::heading())
                .color(Palette::of(ui).emphasis),
        )
        .truncate(),
    );
    subdued(ui, &facts.join(" · "));
}

pub fn titled(ui: &mut Ui, title: &str, subject: &str, content: impl FnOnce(&mut Ui)) {
    titled_card(ui, title, subject, Box::new(content));
}

/// It is not generic, so that it is compiled once.
fn titled_card(ui: &mut Ui, title: &str, subject: &str, content: Box<dyn FnOnce(&mut Ui) + '_>) {
    let inside = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing = vec2(GAP, 0.0);
        ui.horizontal(|ui| {
            section_title(ui, title);
            at_right(ui, |ui| {
                ui.add(Label::new(RichText::new(subject).color(Palette::of(ui).subdued)).truncate())
            });
        });
        ui.add_space(TIGHT);
        content(ui);
    };
    // A column's own layout would justify the text.
    card(ui, |ui| ui.vertical(inside));
}

pub fn footnote(ui: &mut Ui, note: Option<String>) {
    if let Some(note) = note {
        ui.add_space(TIGHT);
        ui.add(
            Label::new(
                RichText::new(note)
                    .font(theme::small())
                    .color(Palette::of(ui).subdued),
            )
            .wrap(),
        );
    }
}

/// Shows the row sorted by the very number that the finding gives.
pub fn go_to(session: &Session, view: ViewKind, row: RowKey, metric: &str, scope: Scope) {
    if metric != session.metric() {
        session.act(Action::Metric(metric.to_owned()));
    }
    session.act(Action::Show(view, row));
    session.act(Command::UseScope(scope));
}

pub fn title_of(metric: &Metric) -> &str {
    unit::split_suffix(metric.title()).0
}

/// A large number with a caption below it.
pub fn headline(ui: &mut Ui, number: &str, colour: Color32, dot: Option<Color32>, caption: &str) {
    ui.add(Label::new(RichText::new(number).font(theme::display()).color(colour)).truncate());
    ui.horizontal(|ui| {
        if let Some(dot) = dot {
            ui.spacing_mut().item_spacing.x = TIGHT;
            let (rect, _) = ui.allocate_exact_size(vec2(GAP, GAP), Sense::hover());
            ui.painter().circle_filled(rect.center(), TIGHT, dot);
        }
        ui.add(Label::new(RichText::new(caption).color(Palette::of(ui).subdued)).truncate());
    });
}

pub fn colour_of_change(ui: &Ui, change: f64) -> Color32 {
    let palette = Palette::of(ui);
    match change {
        _ if change > 0.0 => palette.worse,
        _ if change < 0.0 => palette.better,
        _ => palette.emphasis,
    }
}

pub fn colour_of_activity(ui: &Ui, activity: Activity) -> Color32 {
    activity
        .category()
        .map_or(Palette::of(ui).faint, |category| {
            colour_of(color::category(category))
        })
}

/// A bar across the available width.
pub fn wide_meter(ui: &mut Ui, share: f64, colour: Color32) {
    let (track, _) = ui.allocate_exact_size(vec2(ui.available_width(), 6.0), Sense::hover());
    meter(ui, track, share, colour);
}

/// Side by side where there is room.
pub fn two_columns(ui: &mut Ui, first: impl FnOnce(&mut Ui), second: impl FnOnce(&mut Ui)) {
    if ui.available_width() < TWO_COLUMNS {
        first(ui);
        return second(ui);
    }
    ui.columns_const(|[left, right]| {
        left.vertical(first);
        right.vertical(second);
    });
}

/// A figure, and below it a remark and the button that exports `plot`. Gives the item under the pointer too.
pub fn figure_in_card(
    ui: &mut Ui,
    session: &Session,
    view: &mut FigureView,
    figure: &Arc<dyn Figure>,
    (plot, remark): (Plot, &str),
) -> (Response, Option<usize>) {
    let shown = view.show_with(ui, figure, card_look(ui), |look| Scene::of(&**figure, look));
    export_line(ui, session, plot, remark);
    (shown.response, shown.spot.and_then(|spot| spot.item))
}

/// The same for a plot that the backend lays out.
pub fn plot_in_card(ui: &mut Ui, session: &Session, view: &mut FigureView, plot: Plot) {
    let asked = session.jobs.ask(
        ("overview", plot.kind()),
        DrawingOf(plot.clone(), card_look(ui)),
    );
    match (asked.latest(), asked) {
        (Some(drawing), _) => drop(view.show(ui, &drawing)),
        (None, Asked::Failed(error)) => return explain(ui, &error),
        (None, _) => ui.add_space(FIGURE_HEIGHT),
    }
    export_line(ui, session, plot, "");
}

fn card_look(ui: &Ui) -> Look {
    Look {
        font_size: theme::body().size,
        fits_height: true,
        ..screen_look(ui, vec2(ui.available_width(), FIGURE_HEIGHT))
    }
}

fn export_line(ui: &mut Ui, session: &Session, plot: Plot, remark: &str) {
    ui.horizontal(|ui| {
        ui.label(
            RichText::new(remark)
                .font(theme::small())
                .color(Palette::of(ui).subdued),
        );
        if at_right(ui, |ui| ui.add(Button::quiet("Export…").icon(Icon::EXPORT))).clicked() {
            session.act(Event::ExportFigure(Box::new(plot), Default::default()));
        }
    });
}

pub fn ask<Q: Question>(ui: &mut Ui, session: &Session, query: Q) -> Option<Arc<Q::Answer>> {
    answer_or_state(ui, &session.jobs.ask("overview", query))
}

/// Without an answer, a card says how far it is or why it failed.
pub fn answer_or_state<A>(ui: &mut Ui, asked: &Asked<A>) -> Option<Arc<A>> {
    match asked {
        Asked::Pending {
            progress,
            last: None,
        } => drop(card(ui, |ui| subdued(ui, &describe_progress(progress)))),
        Asked::Failed(error) => card(ui, |ui| explain(ui, error)),
        _ => {}
    }
    asked.latest()
}
