//! The selected row on every rank.

mod chart;
mod footer;
mod gesture;
mod laid_out;
mod options;

use std::sync::Arc;

use eframe::egui::{Align, Align2, Layout, Rect, Ui, UiBuilder, vec2};

pub use options::RankOptions;

use super::command::Command;
use super::figure_view::{FigureView, on_screen};
use super::session::{Action, Session};
use super::theme::{self, CONTROL, PADDING, Palette, TIGHT};
use super::widgets::{Button, Icon, bar, capitalised, empty, failed, paint_text, pending};
use crate::figure::Figure;
use crate::figure::kinds::distribution::{Picked, choice_of};
use crate::figure::kinds::map::{Map, MapLayout};
use crate::query::jobs::Asked;
use crate::query::plot::ranks::{Body, RankPlot, RankPlotOf};
use crate::query::plot::{Plot, PlotKind};
use chart::ChartView;
use gesture::Dragging;

#[derive(Default)]
pub struct RankPane {
    chart: ChartView,
    figure: FigureView,
    dragging: Dragging,
}

impl RankPane {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        // The figures of both sides are the same but for the run that they draw.
        let plot = Plot { only_run: session.side(), ..session.rank_options.plot(session) };
        let asked = session.jobs.ask(ui.scope_id(), RankPlotOf(plot.clone()));
        let answer = asked.latest();
        bar(ui, |ui| options::show(ui, session, &plot, answer.as_deref()));
        match (answer, asked) {
            (Some(answer), asked) => self.show_answer(ui, session, &answer, asked.ready().is_some()),
            (None, Asked::Failed(error)) => failed(ui, &error),
            (None, Asked::Pending { progress, .. }) => pending(ui, &progress),
            (None, Asked::Ready(_)) => {}
        }
    }

    fn show_answer(&mut self, ui: &mut Ui, session: &mut Session, answer: &RankPlot, is_current: bool) {
        let (whole, side) = (ui.available_rect_before_wrap(), session.side());
        let (heading, rest) = whole.shrink2(vec2(PADDING, 0.0)).split_top_bottom_at_y(whole.top() + CONTROL + 4.0);
        let is_of_one_row = match &answer.body {
            Body::Map(map) => map.layout == MapLayout::Threads,
            body => matches!(body, Body::Chart(_)),
        };
        let footer_height =
            if is_of_one_row { footer::height(&answer.distribution, side).min(rest.height() / 3.0) } else { 0.0 };
        let (body, foot) = rest.split_top_bottom_at_y(rest.bottom() - footer_height);
        show_heading(ui, session, answer, heading.with_min_y(heading.top() + TIGHT));
        let picked = self.show_body(
            &mut ui.new_child(UiBuilder::new().max_rect(body.expand2(vec2(4.0, 0.0)))),
            session,
            answer,
            is_current,
        );
        let foot = &mut ui.new_child(UiBuilder::new().max_rect(foot));
        let named = if is_of_one_row { footer::show(foot, &answer.distribution, side) } else { None };
        match picked.or(named).filter(|_| is_current).as_ref().map(choice_of) {
            Some(Some(choice)) => session.change_study(|study| study.ranks = choice),
            Some(None) => session.remark = Some("No rank lies in that box".into()),
            None => {}
        }
    }

    /// Gives the ranks that the user has dragged over.
    fn show_body<'a>(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        answer: &'a RankPlot,
        is_current: bool,
    ) -> Option<Picked<'a>> {
        self.figure.log = session.rank_options.log;
        match &answer.body {
            Body::Chart(chart) => return self.chart.show(ui, session, chart, is_current),
            Body::Map(map) => return self.show_map(ui, session, map),
            Body::Other(figure) => drop(self.figure.show(ui, figure)),
            Body::Nothing(why) => {
                let is_iterations = session.rank_options.kind == PlotKind::Iterations;
                let title = if is_iterations { "No iterations" } else { "No per-rank values" };
                let hint = format!("{}. {}", capitalised(why.cause()), why.advice().unwrap_or_default());
                empty(ui, Icon("chart-scatter"), title, &hint);
            }
        }
        None
    }

    fn show_map<'a>(&mut self, ui: &mut Ui, session: &Session, map: &'a Arc<Map>) -> Option<Picked<'a>> {
        let shown = self.figure.show(ui, &(map.clone() as Arc<dyn Figure>));
        let origin = shown.response.rect.min;
        if shown.response.hovered() {
            session.give_hint("Drag chooses ranks");
        }
        let drag = self.dragging.follow(&shown.response, false)?;
        let panel = shown.scene.frames.iter().position(|frame| frame.rect.contains((drag.from - origin).into()))?;
        let frame = &shown.scene.frames[panel];
        let area = Rect::from_two_pos(drag.from, drag.to).intersect(on_screen(frame.rect, origin));
        gesture::paint_box(ui, area);
        drag.is_over.then(|| map.within(panel, gesture::corners(frame, area.translate(-origin.to_vec2()))))
    }
}

/// The title, and above a chart the two things that a drag can do.
fn show_heading(ui: &mut Ui, session: &Session, answer: &RankPlot, rect: Rect) {
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(rect).layout(Layout::right_to_left(Align::Center)));
    ui.spacing_mut().item_spacing.x = 2.0;
    if let Body::Chart(_) = answer.body {
        let tools = [(true, "magnifying-glass-plus", "Drag to zoom"), (false, "selection", "Drag to choose ranks")];
        for (zooms, icon, label) in tools {
            let is_chosen = zooms == session.rank_options.drag_zooms;
            if ui.add(Button::icon_only(Icon(icon), label).selected(is_chosen)).clicked() && !is_chosen {
                session.act(Action::Run(Command::DragZooms));
            }
        }
    }
    let is_band = !matches!(session.rank_options.plot(session).kind, PlotKind::Iterations | PlotKind::Scaling);
    let title = match &answer.body {
        Body::Map(map) => map.title(),
        Body::Other(figure) if is_band => format!("{} · only its range over ranks is stored", figure.title()),
        Body::Other(figure) => figure.title(),
        Body::Chart(_) | Body::Nothing(_) => answer.distribution.title(session.side()),
    };
    let room = ui.available_rect_before_wrap();
    paint_text(ui, room, Align2::LEFT_CENTER, &title, theme::strong(), Palette::of(ui).emphasis);
}
