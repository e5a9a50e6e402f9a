//! The Overview: the shape of what is open, and a card per finding. Every finding leads to its row.

mod cards;
mod comparison;
mod line;
mod scaling;

use std::sync::Arc;

use eframe::egui::{Label, Response, RichText, ScrollArea, Ui, vec2};

use super::figure_view::{FigureView, screen_look};
use super::session::{Action, Session, Tab};
use super::theme::{self, PADDING, Palette, TIGHT};
use super::widgets::{Button, Icon, at_right, card, describe_progress, explain, padded, subdued};
use crate::figure::number::Style;
use crate::figure::{Figure, Scene};
use crate::query::Query;
use crate::query::jobs::Asked;
use crate::query::overview::{FunctionFindings, TimeFindings, Times, WaitFindings, describe_shape};
use crate::query::plot::Plot;
use crate::query::window::overview::OtherTotals;
use comparison::ComparisonOverview;

const STYLE: Style = Style::Typeset;
/// Below this width the cards stand in one column.
const TWO_COLUMNS: f32 = 860.0;
const WIDEST: f32 = 1500.0;
const FIGURE_HEIGHT: f32 = 280.0;

#[derive(Default)]
pub struct OverviewPane {
    comparison: ComparisonOverview,
}

impl OverviewPane {
    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            padded(ui, |ui| {
                ui.set_max_width(ui.available_width().min(WIDEST));
                if session.is_comparison() { self.comparison.show(ui, session) } else { one_run(ui, session) }
            });
        });
    }
}

fn one_run(ui: &mut Ui, session: &Session) {
    let times = session.jobs.ask("overview", TimeFindings(session.study().clone()));
    heading(ui, session, times.latest().as_deref());
    ui.spacing_mut().item_spacing = [PADDING; 2].into();
    if ui.available_width() < TWO_COLUMNS {
        function_cards(ui, session);
        run_cards(ui, session, &times);
        totals_card(ui, session);
        return cards::about(ui, session);
    }
    // The totals go into whichever column is the shorter.
    let has_waits = session.summary().metrics.0.iter().any(|shared| shared.metric.is_wait);
    ui.columns_const(|[left, right]| {
        function_cards(left, session);
        run_cards(right, session, &times);
        totals_card(if has_waits { left } else { right }, session);
        cards::about(right, session);
    });
}

/// Side by side where there is room.
fn two_columns(ui: &mut Ui, first: impl FnOnce(&mut Ui), second: impl FnOnce(&mut Ui)) {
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
fn figure_in_card(
    ui: &mut Ui,
    session: &Session,
    view: &mut FigureView,
    figure: &Arc<dyn Figure>,
    (plot, remark): (Plot, &str),
) -> (Response, Option<usize>) {
    let mut look = screen_look(ui, vec2(ui.available_width(), FIGURE_HEIGHT));
    (look.font_size, look.fits_height) = (theme::body().size, true);
    let shown = view.show_with(ui, figure, look, |look| Scene::of(&**figure, look));
    ui.horizontal(|ui| {
        ui.label(RichText::new(remark).font(theme::small()).color(Palette::of(ui).subdued));
        if at_right(ui, |ui| ui.add(Button::quiet("Export…").icon(Icon("export")))).clicked() {
            session.act(Action::ExportFigure(Box::new(plot)));
        }
    });
    (shown.response, shown.spot.and_then(|spot| spot.item))
}

fn heading(ui: &mut Ui, session: &Session, times: Option<&Times>) {
    let run = &session.summary().runs[0];
    let title = if run.origin.title.is_empty() { &run.label } else { &run.origin.title };
    ui.spacing_mut().item_spacing.y = TIGHT;
    ui.add(Label::new(RichText::new(title).font(theme::heading()).color(Palette::of(ui).emphasis)).truncate());
    let mut parts = vec![run.origin.tool.to_owned(), STYLE.counted(run.contexts, "context")];
    parts.extend(run.trace.map(|trace| format!("a trace of {}", STYLE.quantity(trace.seconds, "s"))));
    parts.extend(times.into_iter().flat_map(|times| describe_shape(times.shape, STYLE)));
    subdued(ui, &parts.join(" · "));
    ui.add_space(PADDING - TIGHT);
}

fn function_cards(ui: &mut Ui, session: &Session) {
    if session.shared_metric(session.metric()).is_none() {
        return;
    }
    let query = FunctionFindings { study: session.study().clone(), metric: session.metric().to_owned() };
    if let Some(answer) = ask(ui, session, query) {
        cards::hottest(ui, session, &answer.0, &answer.1);
        cards::imbalance(ui, session, &answer.0, &answer.1);
    }
}

fn run_cards(ui: &mut Ui, session: &Session, times: &Asked<Times>) {
    let Some(times) = answer_or_state(ui, times) else { return };
    cards::efficiency(ui, &times);
    cards::shares(ui, session, &times);
    cards::metric_totals(ui, session, "GPU work", &times.gpu, None);
    if let Some(waits) = ask(ui, session, WaitFindings(session.study().clone())) {
        cards::metric_totals(ui, session, "Largest causes of waiting", &waits, Some(Tab::Waits));
    }
}

fn totals_card(ui: &mut Ui, session: &Session) {
    if let Some(totals) = ask(ui, session, OtherTotals(session.study().clone())) {
        cards::other_totals(ui, session, &totals);
    }
}

fn ask<Q: Query>(ui: &mut Ui, session: &Session, query: Q) -> Option<Arc<Q::Answer>> {
    answer_or_state(ui, &session.jobs.ask("overview", query))
}

/// Without an answer, a card says how far it is or why it failed.
fn answer_or_state<A>(ui: &mut Ui, asked: &Asked<A>) -> Option<Arc<A>> {
    match asked {
        Asked::Pending { progress, last: None } => drop(card(ui, |ui| subdued(ui, &describe_progress(progress)))),
        Asked::Failed(error) => card(ui, |ui| explain(ui, error)),
        _ => {}
    }
    asked.latest()
}
