//! The selected row on every rank.

mod chart;
mod footer;
mod kinds;
mod machine;
mod machine_columns;
mod options;

use chart::RankChart;
use eframe::egui::{Align, Align2, Layout, Rect, Ui, UiBuilder, vec2};
use machine::MachineView;

use super::command::Command;
use super::figure_view::{FigureView, screen_look};
use super::gestures::{Gestures, Manner, Surface};
use super::session::Session;
use super::theme;
use super::theme::{CONTROL, PADDING, Palette, TIGHT};
use super::widgets::{
    Button, Icon, bar, capitalised, empty, failed, link, paint_text, pending, segmented,
};
use crate::analysis::ranks::choice::RankChoice;
use crate::app::session::Event;
use crate::engine::jobs::Asked;
use crate::figure::kinds::distribution::ValueAxis;
use crate::figure::kinds::map::MapLayout;
use crate::figure::{Look, Zoom};
use crate::protocol::Question;
use crate::protocol::plot::{
    ChooseGroup, ChoosePicked, Corners, CountPicked, Pick, Plot, PlotKind, RankFacts, RankFactsOf,
    RankGroup, RankPicture, RankPictureOf, RankShape,
};
use crate::view::PlotPane;

#[derive(Default)]
pub struct RankPane {
    figure: FigureView,
    gestures: Gestures,
    /// Side by side, the position of the one run that it shows.
    side: Option<usize>,
    /// Which ranks are in view is known only when the plot is next drawn.
    is_to_restrict: bool,
    /// What the last picture needed beneath it. The next is asked for before its own need is known.
    footer_height: Option<f32>,
    /// Ranks were picked, and the choice that stands for them is on its way.
    choosing: Option<ChoosePicked>,
    choosing_group: Option<ChooseGroup>,
    machine: MachineView,
}

impl RankPane {
    pub fn export(session: &Session) {
        session.act(Event::ExportFigure(
            Box::new(options::plot(session, None)),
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
        follow_choosing(session, side, &mut self.choosing);
        follow_choosing(session, side, &mut self.choosing_group);
        let plot = options::plot(session, side);
        // Side by side, both plots zoom together.
        let zoom = self.gestures.begin(session, PlotPane::Ranks);
        let areas = Areas::new(
            ui.available_rect_before_wrap(),
            self.footer_height.unwrap_or(footer::LEAST_HEIGHT),
        );
        if plot.kind() == PlotKind::Machine {
            return self.show_machine(ui, session, &plot, &areas);
        }
        let look = Look {
            log: session.state().rank_plot.log,
            zoom,
            ..screen_look(ui, areas.body.size())
        };
        let asked = session
            .jobs
            .ask(ui.scope_id(), RankPictureOf(plot.clone(), look));
        let picture = asked.latest();
        let facts = picture.as_ref().map(|picture| &picture.facts);
        bar(ui, |ui| options::show(ui, session, &plot, zoom, facts));
        match (picture, asked) {
            (Some(picture), asked) => {
                let pick = self.show_picture(ui, session, &plot, &picture, &areas);
                // A picture that only stands in may show other ranks than the plot has.
                if let (Some(pick), Asked::Ready(_)) = (pick, asked) {
                    self.choosing = Some(ChoosePicked(plot, pick));
                    ui.request_repaint();
                }
            }
            (None, Asked::Failed(error)) => failed(ui, &error),
            (None, Asked::Pending { progress, .. }) => pending(ui, &progress),
            (None, Asked::Ready(_)) => {}
        }
    }

    fn choose_group(&mut self, ui: &Ui, plot: &Plot, group: Option<RankGroup>) {
        if let Some(group) = group {
            self.choosing_group = Some(ChooseGroup(plot.of.clone(), group));
            ui.request_repaint();
        }
    }

    fn show_machine(&mut self, ui: &mut Ui, session: &Session, plot: &Plot, areas: &Areas) {
        let asked = session.jobs.ask(ui.scope_id(), RankFactsOf(plot.clone()));
        let facts = asked.latest();
        bar(ui, |ui| {
            options::show(ui, session, plot, Zoom::default(), facts.as_deref())
        });
        if let Some(RankShape::Nothing { cause, advice }) = facts.as_ref().map(|facts| &facts.shape)
        {
            return explain_nothing(ui, plot, cause, advice);
        }
        let body = ui
            .available_rect_before_wrap()
            .with_min_y(areas.heading.bottom());
        let clicked = self
            .machine
            .show(ui, session, &plot.of, [areas.heading, body]);
        self.choose_group(ui, plot, clicked);
    }

    fn need_footer(&mut self, ui: &Ui, height: f32) {
        if self.footer_height.replace(height) != Some(height) {
            ui.request_repaint();
        }
    }

    /// Gives the ranks that the user has picked.
    fn show_picture(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        plot: &Plot,
        picture: &RankPicture,
        areas: &Areas,
    ) -> Option<Pick> {
        let facts = &picture.facts;
        let is_of_one_row = matches!(
            facts.shape,
            RankShape::Chart { .. } | RankShape::Map(MapLayout::Threads)
        );

        let takes_view = self.show_heading(ui, session, facts, areas.heading);
        let body = &mut ui.new_child(UiBuilder::new().max_rect(areas.body));
        let boxed = self.show_body(body, session, plot, picture, takes_view);
        if !is_of_one_row {
            self.need_footer(ui, 0.0);
            return boxed;
        }
        let foot = &mut ui.new_child(UiBuilder::new().max_rect(areas.footer));
        if plot.kind() == PlotKind::Kinds {
            let (clicked, height) = kinds::show(foot, session, &plot.of, facts);
            self.need_footer(ui, height);
            self.choose_group(ui, plot, clicked);
            return boxed;
        }
        self.need_footer(ui, footer::height(facts, self.side));
        boxed.or(footer::show(foot, session, facts, self.side))
    }

    /// Gives the ranks that the user has dragged over, or with `takes_view` all that the zoom shows.
    fn show_body(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        plot: &Plot,
        picture: &RankPicture,
        takes_view: bool,
    ) -> Option<Pick> {
        if let RankShape::Nothing { cause, advice } = &picture.facts.shape {
            explain_nothing(ui, plot, cause, advice);
        }
        let drawing = picture.drawing.as_ref()?;
        let choosing = Manner::choosing_ranks(session.settings.layout.drag_zooms);
        let origin = self.gestures.drag_origin();
        let mut follow = |ui: &Ui, panel: usize, surface: Surface<'_>| {
            if surface.response.hovered() {
                session.give_hint(surface.manner.hint());
            }
            let pick = |corners| Pick::Box {
                panel,
                corners: Corners(corners),
            };
            let count = |corners| {
                let asked = session
                    .jobs
                    .ask((), CountPicked(plot.clone(), pick(corners)));
                asked
                    .latest()
                    .map_or("Counting…".to_owned(), |count| (*count).clone())
            };
            let mut surface = Surface {
                contents: None,
                ..surface
            };
            if has_ranks(&picture.facts) {
                surface.contents = Some(&count);
            }
            let dragged = self.gestures.follow(ui, session, surface);
            if takes_view {
                return Some(pick(surface.corners(surface.inside.shrink(0.5))));
            }
            dragged.map(pick)
        };
        if let RankShape::Chart { picks_by_height } = picture.facts.shape {
            let chart = RankChart {
                drawing,
                painting: self.figure.painting_of(ui, drawing),
                frame: *drawing.scene.frames.first()?,
                layers: &picture.layers,
            };
            let response = chart.show(ui);
            let manner = Manner {
                heeds_height: picks_by_height,
                ..choosing
            };
            return follow(ui, 0, chart.surface(&response, manner));
        }
        let manner = if has_ranks(&picture.facts) {
            choosing
        } else {
            Manner::PLAIN
        };
        let shown = self.figure.show(ui, drawing);
        let (panel, surface) = shown.surface(origin, manner)?;
        follow(ui, panel, surface)
    }

    /// The title, and the ways to choose ranks. True if the user asks for those in view.
    fn show_heading(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        facts: &RankFacts,
        rect: Rect,
    ) -> bool {
        let ui = &mut ui.new_child(
            UiBuilder::new()
                .max_rect(rect)
                .layout(Layout::right_to_left(Align::Center)),
        );
        let is_to_restrict = std::mem::take(&mut self.is_to_restrict);
        let has_ranks = has_ranks(facts);
        if has_ranks {
            drag_tools(ui, session);
        }
        // A narrow pane keeps its title. The choice is in the menu too.
        if has_ranks && ui.available_width() > 240.0 {
            axis_tools(ui, session);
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
            &title(facts),
            theme::strong(),
            Palette::of(ui).emphasis,
        );
        takes_view
    }
}

/// Restricts the study once the choice that stands for some picked ranks has arrived.
fn follow_choosing<Q: Question<Answer = RankChoice>>(
    session: &Session,
    side: Option<usize>,
    choosing: &mut Option<Q>,
) {
    let Some(request) = choosing.take() else {
        return;
    };
    match session.jobs.ask(side, request.clone()) {
        Asked::Pending { .. } => *choosing = Some(request),
        Asked::Failed(error) => session.say(error.cause()),
        Asked::Ready(choice) => session.change_study(|study| study.ranks = (*choice).clone()),
    }
}

fn explain_nothing(ui: &mut Ui, plot: &Plot, cause: &str, advice: &str) {
    let title = if plot.kind() == PlotKind::Iterations {
        "No iterations"
    } else {
        "No per-rank values"
    };
    let hint = format!("{}. {advice}", capitalised(cause));
    empty(ui, Icon("chart-scatter"), title, &hint);
}

/// The parts of the pane below its strip of options.
struct Areas {
    heading: Rect,
    body: Rect,
    footer: Rect,
}

impl Areas {
    fn new(pane: Rect, footer_height: f32) -> Self {
        let top = pane.top() + theme::BAR;
        let whole = pane.with_min_y(top).shrink2(vec2(PADDING, 0.0));
        let (heading, rest) = whole.split_top_bottom_at_y(top + CONTROL + 4.0);
        let footer_top = rest.bottom() - footer_height.min(rest.height() * 0.45);
        let (body, footer) = rest.split_top_bottom_at_y(footer_top);
        Self {
            heading: heading.with_min_y(heading.top() + TIGHT),
            body: body.expand2(vec2(4.0, 0.0)),
            footer,
        }
    }
}

fn has_ranks(facts: &RankFacts) -> bool {
    matches!(facts.shape, RankShape::Chart { .. } | RankShape::Map(_))
}

/// Says what the axis of values spans, and changes it.
fn axis_tools(ui: &mut Ui, session: &Session) {
    let plot = session.state().rank_plot;
    if plot.log || !session.rank_plot_kind().has_value_axis() {
        return;
    }
    let mut span = plot.y_axis;
    let choices = [(ValueAxis::Zero, "From 0"), (ValueAxis::Spread, "Min–max")];
    if segmented(ui, &mut span, &choices) {
        session.act(Command::AxisSpans(span));
    }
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

fn title(facts: &RankFacts) -> String {
    if facts.shape == RankShape::Band {
        format!("{} · only its range over ranks is stored", facts.title)
    } else {
        facts.title.clone()
    }
}
