//! The flame graph. It shares its zoom and its selection with the top-down tree, or inverted with the bottom-up one.

mod bars;

use crate::app::session::Event;
use crate::protocol::plot::{Closeup, FlameOf, FlamePlot, Plot, Plotted};
use crate::view::PlotPane;
use std::sync::Arc;

use bars::Bars;
use eframe::egui::{Align, Layout, ScrollArea, Sense, Stroke, StrokeKind, Ui, UiBuilder, vec2};

use super::command::Command;
use super::figure_view::{FigureView, Painting, Shown, on_screen, screen_look};
use super::frame::run_letter;
use super::gestures::Gestures;
use super::session::Session;
use super::theme::{GAP, Palette};
use super::widgets::{
    Button, Icon, at_right, badge, breadcrumbs, divider, failed, pending, segmented, subdued,
    tool_bar,
};
use crate::analysis::table::RowKey;
use crate::analysis::view::ViewKind;
use crate::engine::jobs::Asked;
use crate::figure::kinds::flame::Flame;
use crate::figure::number::Style::Typeset;
use crate::figure::{Canvas, Figure, Look, Rect, Zoom};
use crate::protocol::rows::{Counterpart, Upwards};
use crate::view::Action;

#[derive(Default)]
pub struct FlamePane {
    /// As it was last shown.
    plot: Option<Plot>,
    view: FigureView,
    /// The bar that was last scrolled to.
    revealed: Option<RowKey>,
    gestures: Gestures,
}

impl FlamePane {
    pub fn export(&self, session: &Session) {
        if let Some(plot) = &self.plot {
            session.act(Event::ExportFigure(
                Box::new(plot.clone()),
                self.gestures.zoom(),
            ));
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        let state = session.state().flame;
        let view = state.view();
        let mut plot = Plotted {
            view,
            row: session.zoom(view),
            only_run: state.only_run,
            ..Plotted::whole_program(session.study(), session.metric())
        };
        let search = session.search();
        let options = FlamePlot {
            inverted: state.is_inverted,
            highlight: if search.is_empty() {
                None
            } else {
                Some(search.to_owned())
            },
        };
        let closeup = Closeup::around(self.gestures.begin(session, PlotPane::Flame)[0]);
        let request = |of: &Plotted| FlameOf {
            of: of.clone(),
            options: options.clone(),
            closeup,
        };
        let mut asked = session.jobs.ask((), request(&plot));
        if matches!(&asked, Asked::Failed(error) if !error.is_cancelled()) {
            plot.metric = additive_metric(session).to_owned();
            asked = session.jobs.ask("instead", request(&plot));
        }
        self.plot = Some(Plot::new(plot.clone(), options));
        tool_bar(ui, |ui| self.show_tools(ui, session, &plot));
        match (asked.latest(), asked) {
            (Some(flame), _) => self.show_flame(ui, session, &plot, &flame),
            (None, Asked::Failed(error)) => failed(ui, &error),
            (None, Asked::Pending { progress, .. }) => pending(ui, &progress),
            (None, Asked::Ready(_)) => {}
        }
    }

    fn show_tools(&mut self, ui: &mut Ui, session: &Session, plot: &Plotted) {
        if segmented(
            ui,
            &mut { session.state().flame.is_inverted },
            &[(false, "Callees"), (true, "Inverted")],
        ) {
            session.act(Command::InvertFlame);
        }
        if session.is_comparison() {
            let letters: Vec<String> = (0..session.study().runs.len()).map(run_letter).collect();
            let runs = letters
                .iter()
                .enumerate()
                .map(|(run, letter)| (Some(run), letter.as_str()));
            let change = if letters.len() > 2 {
                format!("Change, A to {}", letters[letters.len() - 1])
            } else {
                "Change".into()
            };
            let mut flame = session.state().flame;
            if segmented(
                ui,
                &mut flame.only_run,
                &[(None, change.as_str())]
                    .into_iter()
                    .chain(runs)
                    .collect::<Vec<_>>(),
            ) {
                session.act(Action::Flame(flame));
            }
        }
        if plot.metric != session.metric() {
            let why = format!(
                "{} does not add up over callees, so it has no flame graph.",
                session.metric()
            );
            badge(
                ui,
                &format!("shows {}", plot.metric),
                Palette::of(ui).warning,
            )
            .on_hover_text(why);
        }
        divider(ui);
        let above = session
            .jobs
            .ask(
                "zoom",
                Upwards {
                    study: plot.study.clone(),
                    view: plot.view,
                    row: plot.row,
                },
            )
            .latest();
        at_right(ui, |ui| {
            if ui
                .add(Button::icon_only(Icon::EXPORT, "Export flame graph…"))
                .clicked()
            {
                self.export(session);
            }
            self.gestures.offer_show_all(ui, session);
            if self.gestures.is_zoomed() {
                ui.add_space(GAP);
                subdued(
                    ui,
                    &format!(
                        "{} of the top bar",
                        Typeset.percent(self.gestures.zoom()[0].width())
                    ),
                );
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                match above.as_deref() {
                    Some(above) if above.len() > 1 => way_out(ui, session, plot.view, above),
                    _ if ui.available_width() > 180.0 => {
                        _ = subdued(ui, "Double-click a bar to zoom")
                    }
                    _ => {}
                }
            });
        });
    }

    fn show_flame(&mut self, ui: &mut Ui, session: &Session, plot: &Plotted, flame: &Arc<Flame>) {
        let room = ui.available_rect_before_wrap().shrink2(vec2(GAP, 0.0));
        let look = screen_look(ui, room.size());
        let mut legend = Canvas::new(&look);
        legend.area.top += GAP / 2.0;
        legend.legend(&flame.legend(&look));
        let bars = room.with_min_y(room.top() + legend.area.top);
        Painting::new(ui, legend.finish()).paint(ui, room.min);

        if ui
            .interact(bars, ui.scope_id().with("beneath"), Sense::CLICK)
            .double_clicked()
        {
            self.gestures.zoom_to(session, Zoom::default(), None);
        }
        let selected = selected_bar(session, plot, flame);
        ScrollArea::vertical().auto_shrink(false).show(
            &mut ui.new_child(UiBuilder::new().max_rect(bars)),
            |ui| {
                let look = Look {
                    font_size: look.font_size + 0.5,
                    zoom: self.gestures.zoom(),
                    ..look
                };
                let height = (bars.height() - GAP)
                    .min(flame.roomy_height(&look))
                    .max(flame.bars_height(&look));
                let look = Look {
                    height: height.ceil(),
                    ..look
                };
                let shown =
                    self.view
                        .show_with(ui, &(flame.clone() as Arc<dyn Figure>), look, |look| {
                            let mut canvas = Canvas::new(look);
                            let whole = Rect {
                                top: 0.0,
                                bottom: look.height,
                                ..canvas.area
                            };
                            flame.draw_bars(&mut canvas, whole);
                            canvas.finish()
                        });
                let hovered = shown.spot.and_then(|spot| spot.item);
                outline(
                    ui,
                    &shown,
                    hovered,
                    Stroke::new(1.0, Palette::of(ui).emphasis),
                );
                let place = outline(
                    ui,
                    &shown,
                    selected,
                    Stroke::new(2.0, Palette::of(ui).emphasis),
                );
                let key = selected.map(|bar| flame.bars[bar].key);
                if let Some(place) = place
                    && std::mem::replace(&mut self.revealed, key) != key
                {
                    ui.scroll_to_rect(place, None);
                }
                let bars = Bars {
                    session,
                    plot,
                    flame,
                };
                bars.follow_pointer(&shown.response, hovered);
                bars.follow_keys(&shown.response, selected, &mut self.gestures);
                bars.follow_gestures(ui, &shown.response, hovered, &mut self.gestures);
            },
        );
    }
}

/// `above` leads from the top bar upwards.
fn way_out(ui: &mut Ui, session: &Session, view: ViewKind, above: &[(RowKey, String)]) {
    let path = above.iter().rev().filter(|(key, _)| !key.is_root());
    if let Some(row) = breadcrumbs(
        ui,
        &path.map(|(key, name)| (*key, &**name)).collect::<Vec<_>>(),
    ) {
        session.act(Action::Zoom(view, row));
    }
}

/// Bars are parts of a whole, so a ratio has none. The graph then keeps to a metric that adds up.
fn additive_metric(session: &Session) -> &str {
    let all = session
        .summary()
        .metrics
        .0
        .iter()
        .map(|shared| &*shared.metric.name);
    let adds_up = |name: &&str| {
        session
            .shared_metric(name)
            .is_some_and(|shared| shared.metric.is_additive())
    };
    [session.metric(), session.leading_metric()]
        .into_iter()
        .chain(all)
        .find(adds_up)
        .unwrap_or(session.metric())
}

/// The bar of the selected row, or of the nearest row above it that has one.
fn selected_bar(session: &Session, plot: &Plotted, flame: &Flame) -> Option<usize> {
    let selection = session.selection();
    let study = plot.study.clone();
    let row = if selection.view == plot.view {
        selection.row
    } else {
        let from = selection.view;
        let row = selection.row;
        let metric = plot.metric.clone();
        *session
            .jobs
            .ask(
                "flame",
                Counterpart {
                    study: study.clone(),
                    from,
                    row,
                    to: plot.view,
                    metric,
                },
            )
            .latest()?
    };
    let above = session
        .jobs
        .ask(
            "selection",
            Upwards {
                study,
                view: plot.view,
                row,
            },
        )
        .latest()?;
    above
        .iter()
        .find_map(|(key, _)| flame.bars.iter().position(|bar| bar.key == *key))
}

fn outline(
    ui: &Ui,
    shown: &Shown<'_>,
    bar: Option<usize>,
    stroke: Stroke,
) -> Option<eframe::egui::Rect> {
    let (rect, _) = shown
        .scene
        .items
        .iter()
        .find(|(_, item)| Some(*item) == bar)?;
    let place = on_screen(*rect, shown.response.rect.min);
    let edge = place
        .with_min_x(place.left() - 1.0)
        .with_min_y(place.top() - 1.0);
    // A line in the pane's colour keeps the outline clear of any fill.
    ui.painter().rect_stroke(
        edge,
        1,
        (stroke.width + 1.0, Palette::of(ui).panel),
        StrokeKind::Inside,
    );
    ui.painter()
        .rect_stroke(edge, 1, stroke, StrokeKind::Inside);
    Some(place)
}
