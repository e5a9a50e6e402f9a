//! The selected row on every rank.

mod chart;
mod footer;
mod options;

use std::sync::Arc;

use chart::LaidOut;
use eframe::egui::{Align, Align2, Layout, Rect, Ui, UiBuilder, vec2};

use super::command::Command;
use super::figure_view::{FigureView, screen_look};
use super::gestures::{Gestures, Manner, Surface};
use super::session::Session;
use super::theme;
use super::theme::{CONTROL, PADDING, Palette, TIGHT};
use super::widgets::{Button, Icon, bar, capitalised, empty, failed, link, paint_text, pending};
use crate::app::session::Event;
use crate::engine::jobs::Asked;
use crate::engine::plot::ranks::{Body, RankPlot, RankPlotOf};
use crate::engine::plot::{Plot, PlotKind};
use crate::figure::kinds::distribution::{Picked, choice_of};
use crate::figure::kinds::map::MapLayout;
use crate::figure::number::Style::Typeset;
use crate::figure::{Figure, Look};
use crate::view::PlotPane;

#[derive(Default)]
pub struct RankPane {
    chart: Option<LaidOut>,
    figure: FigureView,
    gestures: Gestures,
    /// Side by side, the position of the one run that it shows.
    side: Option<usize>,
    /// Which ranks are in view is known only when the plot is next drawn.
    is_to_restrict: bool,
}

impl RankPane {
    pub fn export(session: &Session) {
        session.act(Event::ExportFigure(
            Box::new(options::plot(session)),
            session.state().rank_plot.zoom,
        ));
    }

    pub fn restrict_to_view(&mut self, session: &Session) {
        self.is_to_restrict = self.gestures.is_zoomed();
        if !self.is_to_restrict {
            session.say("Zoom in on some ranks of the plot first");
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session, side: Option<usize>) {
        self.side = side;
        // The figures of both sides are the same but for the run that they draw.
        let plot = Plot {
            only_run: self.side,
            ..options::plot(session)
        };
        let asked = session
            .jobs
            .ask_directly(ui.scope_id(), RankPlotOf(plot.clone()));
        let answer = asked.latest();
        // Side by side, both plots zoom together.

        let zoom = self.gestures.begin(session, PlotPane::Ranks);
        bar(ui, |ui| {
            options::show(ui, session, &plot, zoom, answer.as_deref())
        });
        match (answer, asked) {
            (Some(answer), asked) => {
                self.show_answer(ui, session, &answer, asked.ready().is_some())
            }
            (None, Asked::Failed(error)) => failed(ui, &error),
            (None, Asked::Pending { progress, .. }) => pending(ui, &progress),
            (None, Asked::Ready(_)) => {}
        }
    }

    fn show_answer(&mut self, ui: &mut Ui, session: &Session, answer: &RankPlot, is_current: bool) {
        let (whole, side) = (ui.available_rect_before_wrap(), self.side);
        let (heading, rest) = whole
            .shrink2(vec2(PADDING, 0.0))
            .split_top_bottom_at_y(whole.top() + CONTROL + 4.0);
        let is_of_one_row = match &answer.body {
            Body::Map(map) => map.layout == MapLayout::Threads,
            body => matches!(body, Body::Chart(_)),
        };
        let footer_height = if is_of_one_row {
            footer::height(&answer.distribution, side).min(rest.height() / 3.0)
        } else {
            0.0
        };
        let (body, foot) = rest.split_top_bottom_at_y(rest.bottom() - footer_height);
        let takes_view = self.show_heading(
            ui,
            session,
            answer,
            heading.with_min_y(heading.top() + TIGHT),
        );
        let picked = self.show_body(
            &mut ui.new_child(UiBuilder::new().max_rect(body.expand2(vec2(4.0, 0.0)))),
            session,
            answer,
            takes_view,
        );
        let foot = &mut ui.new_child(UiBuilder::new().max_rect(foot));
        let named = if is_of_one_row {
            footer::show(foot, session, &answer.distribution, side)
        } else {
            None
        };
        if let Some(picked) = picked.or(named).filter(|_| is_current) {
            restrict(session, &picked);
        }
    }

    /// Gives the ranks that the user has dragged over, or with `takes_view` all that the zoom shows.
    fn show_body<'a>(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        answer: &'a RankPlot,
        takes_view: bool,
    ) -> Option<Picked<'a>> {
        let (side, choosing) = (
            self.side,
            Manner::choosing_ranks(session.settings.layout.drag_zooms),
        );
        let (log, zoom, origin) = (
            session.state().rank_plot.log,
            self.gestures.zoom(),
            self.gestures.drag_origin(),
        );
        (self.figure.log, self.figure.zoom) = (log, zoom);
        let mut follow = |ui: &Ui, surface: Surface<'_>| {
            if surface.response.hovered() {
                session.give_hint(surface.manner.hint());
            }
            let in_view = takes_view.then(|| surface.corners(surface.inside.shrink(0.5)));
            self.gestures.follow(ui, session, surface).or(in_view)
        };
        match &answer.body {
            Body::Chart(chart) => {
                let look = Look {
                    log,
                    zoom,
                    ..screen_look(ui, ui.max_rect().size())
                };
                self.chart.take_if(|kept| !kept.is_for(chart, side, &look));
                let laid_out = self
                    .chart
                    .get_or_insert_with(|| LaidOut::new(ui, chart, side, &look));
                let response = laid_out.show(ui);
                let contents = |corners| count(&chart.within(side, corners));
                follow(
                    ui,
                    Surface {
                        contents: Some(&contents),
                        ..laid_out.surface(&response, choosing)
                    },
                )
                .map(|corners| chart.within(side, corners))
            }
            Body::Map(map) => {
                let shown = self.figure.show(ui, &(map.clone() as Arc<dyn Figure>));
                let (panel, surface) = shown.surface(origin, choosing)?;
                let contents = |corners| count(&map.within(panel, corners));
                follow(
                    ui,
                    Surface {
                        contents: Some(&contents),
                        ..surface
                    },
                )
                .map(|corners| map.within(panel, corners))
            }
            Body::Other(figure) => {
                let shown = self.figure.show(ui, figure);
                follow(ui, shown.surface(origin, Manner::PLAIN)?.1);
                None
            }
            Body::Nothing(why) => {
                let is_iterations = session.state().rank_plot.kind == PlotKind::Iterations;
                let title = if is_iterations {
                    "No iterations"
                } else {
                    "No per-rank values"
                };
                let hint = format!(
                    "{}. {}",
                    capitalised(why.cause()),
                    why.advice().unwrap_or_default()
                );
                empty(ui, Icon("chart-scatter"), title, &hint);
                None
            }
        }
    }

    /// The title, and the ways to choose ranks. True if the user asks for those in view.
    fn show_heading(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        answer: &RankPlot,
        rect: Rect,
    ) -> bool {
        let ui = &mut ui.new_child(
            UiBuilder::new()
                .max_rect(rect)
                .layout(Layout::right_to_left(Align::Center)),
        );
        let is_to_restrict = std::mem::take(&mut self.is_to_restrict);
        let has_ranks = matches!(answer.body, Body::Chart(_) | Body::Map(_));
        if has_ranks {
            drag_tools(ui, session);
        }
        self.gestures.offer_show_all(ui, session);
        let takes_view = has_ranks
            && self.gestures.is_zoomed()
            && (link(ui, "Restrict to these")
                .on_hover_text("Restrict every view to the ranks shown here")
                .clicked()
                || is_to_restrict);
        let room = ui.available_rect_before_wrap();
        paint_text(
            ui,
            room,
            Align2::LEFT_CENTER,
            &title(session, answer, self.side),
            theme::strong(),
            Palette::of(ui).emphasis,
        );
        takes_view
    }
}

fn restrict(session: &Session, picked: &Picked<'_>) {
    let Some(choice) = choice_of(picked) else {
        session.say("No rank lies in that box");
        return;
    };
    match picked
        .iter()
        .find(|(points, _)| choice.apply(&points.table, usize::MAX).is_err())
    {
        Some((points, _)) => {
            session.say(format!(
                "{} has none of these ranks, and a choice holds for all runs",
                points.side.label
            ));
        }
        None => session.change_study(|study| study.ranks = choice),
    }
}

/// `14 ranks`
fn count(picked: &Picked<'_>) -> String {
    let noun = picked
        .first()
        .map_or("rank", |(points, _)| points.grouping.noun());
    Typeset.counted(picked.iter().map(|(_, some)| some.len()).sum(), noun)
}

/// The two things that a drag can do.
fn drag_tools(ui: &mut Ui, session: &Session) {
    let tools = [
        (true, "magnifying-glass-plus", "Drag to zoom"),
        (false, "selection", "Drag to choose ranks"),
    ];
    let usual = std::mem::replace(&mut ui.spacing_mut().item_spacing.x, 2.0);
    for (zooms, icon, label) in tools {
        let is_chosen = zooms == session.settings.layout.drag_zooms;
        if ui
            .add(Button::icon_only(Icon(icon), label).selected(is_chosen))
            .clicked()
            && !is_chosen
        {
            session.act(Command::DragZooms);
        }
    }
    ui.add_space(usual - 2.0);
    ui.spacing_mut().item_spacing.x = usual;
}

fn title(session: &Session, answer: &RankPlot, side: Option<usize>) -> String {
    let is_band = !matches!(
        session.rank_plot_kind(),
        PlotKind::Iterations | PlotKind::Scaling
    );
    match &answer.body {
        Body::Map(map) => map.title(),
        Body::Other(figure) if is_band => {
            format!("{} · only its range over ranks is stored", figure.title())
        }
        Body::Other(figure) => figure.title(),
        Body::Chart(_) | Body::Nothing(_) => answer.distribution.title(side),
    }
}
