//! The selected row on every rank.

mod chart;
mod footer;
mod gesture;
mod options;

use std::sync::Arc;

use eframe::egui::{Align2, Rect, Ui, UiBuilder, vec2};

pub use options::RankOptions;

use super::figure_view::FigureView;
use super::session::Session;
use super::theme::{self, CONTROL, GAP, PADDING, Palette};
use super::widgets::{Icon, bar, capitalised, empty, failed, paint_text, pending};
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
        let (heading, rest) = whole.shrink2(vec2(PADDING, 0.0)).split_top_bottom_at_y(whole.top() + CONTROL + 2.0);
        let is_of_one_row = match &answer.body {
            Body::Map(map) => map.layout == MapLayout::Threads,
            body => matches!(body, Body::Chart(_)),
        };
        let footer_height =
            if is_of_one_row { footer::height(&answer.distribution, side).min(rest.height() / 3.0) } else { 0.0 };
        let (body, foot) = rest.split_top_bottom_at_y(rest.bottom() - footer_height);
        let title = match &answer.body {
            Body::Map(map) => map.title(),
            Body::Other(figure) if session.rank_options.kind == PlotKind::Iterations => figure.title(),
            Body::Other(figure) => format!("{} · no value for each rank", figure.title()),
            Body::Chart(_) | Body::Nothing(_) => answer.distribution.title(side),
        };
        paint_text(
            ui,
            heading.with_min_y(heading.top() + GAP),
            Align2::LEFT_CENTER,
            &title,
            theme::strong(),
            Palette::of(ui).emphasis,
        );

        let inner = &mut ui.new_child(UiBuilder::new().max_rect(body.expand2(vec2(4.0, 0.0))));
        self.figure.log = session.rank_options.log;
        let picked = match &answer.body {
            Body::Chart(chart) => self.chart.show(inner, session, chart, is_current),
            Body::Map(map) => self.show_map(inner, map),
            Body::Other(figure) => {
                self.figure.show(inner, figure);
                None
            }
            Body::Nothing(why) => {
                let title = if session.rank_options.kind == PlotKind::Iterations {
                    "No iterations"
                } else {
                    "No values per rank"
                };
                empty(
                    inner,
                    Icon("chart-scatter"),
                    title,
                    &format!("{}. {}", capitalised(why.cause()), why.advice().unwrap_or_default()),
                );
                None
            }
        };
        let foot = &mut ui.new_child(UiBuilder::new().max_rect(foot));
        let named = if is_of_one_row { footer::show(foot, &answer.distribution, side) } else { None };
        match picked.or(named).filter(|_| is_current).as_ref().map(choice_of) {
            Some(Some(choice)) => session.change_study(|study| study.ranks = choice),
            Some(None) => session.remark = Some("No rank lies in that box".into()),
            None => {}
        }
    }

    fn show_map<'a>(&mut self, ui: &mut Ui, map: &'a Arc<Map>) -> Option<Picked<'a>> {
        let shown = self.figure.show(ui, &(map.clone() as Arc<dyn Figure>));
        let origin = shown.response.rect.min;
        let drag = self.dragging.follow(&shown.response)?;
        let panel = shown.scene.frames.iter().position(|frame| frame.rect.contains((drag.from - origin).into()))?;
        let frame = &shown.scene.frames[panel];
        let area = Rect::from_two_pos(drag.from, drag.to).intersect(super::figure_view::on_screen(frame.rect, origin));
        gesture::paint_box(ui, area);
        drag.is_over.then(|| map.within(panel, gesture::corners(frame, area.translate(-origin.to_vec2()))))
    }
}
