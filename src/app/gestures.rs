//! What the mouse and the keys do in every plot: zooming, panning, measuring and choosing ranks.

use eframe::egui::{EventFilter, Key, PointerButton, Pos2, Rect, Response, Stroke, StrokeKind, Ui};

use super::session::Session;
use super::theme::Palette;
use super::widgets::link;
use super::widgets::tell;
use crate::figure::{AxisExtent, Zoom};
use crate::view::{Action, Gesture, PlotPane};

/// Dots at the edge of the axes reach this far beyond them.
pub const OVERHANG: f32 = 5.0;

/// A drag that is flatter than this takes whole columns.
const FLAT_DRAG: f32 = 14.0;

/// The lower and the upper corner of a box, in the units of the axes.
pub type Corners = [[f64; 2]; 2];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Restrict,
    Measure,
    Zoom,
}

/// How one kind of plot differs from the others.
#[derive(Clone, Copy)]
pub struct Manner {
    /// Of a drag with the left button, and with the right one.
    pub drags: [Purpose; 2],
    /// Otherwise a box takes whole columns.
    pub heeds_height: bool,
    /// The wheel and the keys zoom both axes.
    pub is_square: bool,
    /// It takes W, A, S and D while the pointer is elsewhere.
    pub has_letters: bool,
    /// After a click.
    pub arrows_pan: bool,
    pub double_click_shows_all: bool,
}

impl Manner {
    pub const PLAIN: Self = Self {
        drags: [Purpose::Zoom; 2],
        heeds_height: true,
        is_square: false,
        has_letters: false,
        arrows_pan: true,
        double_click_shows_all: true,
    };

    pub fn choosing_ranks(drag_zooms: bool) -> Self {
        let drags = if drag_zooms {
            [Purpose::Zoom, Purpose::Restrict]
        } else {
            [Purpose::Restrict, Purpose::Zoom]
        };
        Self {
            drags,
            ..Self::PLAIN
        }
    }

    /// For the status bar.
    pub fn hint(self) -> &'static str {
        use Purpose::Restrict;
        match self.drags {
            [Restrict, _] => {
                "Drag chooses ranks  ·  right drag zooms  ·  Shift+drag measures  ·  double click shows all"
            }
            [_, Restrict] => {
                "Drag zooms  ·  right drag chooses ranks  ·  Shift+drag measures  ·  double click shows all"
            }
            _ => "Drag or Ctrl+wheel zooms  ·  Shift+drag measures  ·  double click shows all",
        }
    }
}

/// A pair of axes as it lies on the screen.
#[derive(Clone, Copy)]
pub struct Surface<'a> {
    pub response: &'a Response,
    pub inside: Rect,
    /// As they are zoomed.
    pub axes: &'a [AxisExtent; 2],
    pub manner: Manner,
    /// Says what lies in a box that is measured, in place of its extent along axes of items.
    pub contents: Option<&'a dyn Fn(Corners) -> String>,
}

impl Surface<'_> {
    /// From the left, and from the bottom.
    fn fractions(self, Pos2 { x, y }: Pos2) -> [f64; 2] {
        let inside = self.inside;
        [
            (x - inside.left()) / inside.width(),
            (inside.bottom() - y) / inside.height(),
        ]
        .map(f64::from)
    }

    pub fn corners(self, area: Rect) -> Corners {
        let [one, other] =
            [area.left_bottom(), area.right_top()].map(|corner| self.fractions(corner));
        let ends =
            |axis: usize| [one, other].map(|at| self.axes[axis].scale.value_at(at[axis] as f32));
        let ([x0, x1], [y0, y1]) = (ends(0), ends(1));
        [[x0.min(x1), y0.min(y1)], [x0.max(x1), y0.max(y1)]]
    }
}

#[derive(Default)]
pub struct Gestures {
    /// The session's, as this frame has changed it.
    zoom: Zoom,
    pane: Option<PlotPane>,

    /// With the places where it began and where it is.
    drag: Option<(Purpose, Pos2, Pos2)>,
}

impl Gestures {
    /// Comes first in every frame, and gives the zoom to draw.
    pub fn begin(&mut self, session: &Session, pane: PlotPane) -> Zoom {
        let state = session.state();
        self.zoom = match pane {
            PlotPane::Ranks => state.rank_plot.zoom,
            PlotPane::Flame => state.flame.zoom,
            PlotPane::Matrix => state.matrix.zoom,
            PlotPane::Runs => state.runs_zoom,
        };
        self.pane = Some(pane);
        self.zoom
    }

    pub fn zoom(&self) -> Zoom {
        self.zoom
    }

    pub fn zoom_to(&mut self, session: &Session, zoom: Zoom, gesture: Option<Gesture>) {
        if let Some(pane) = self.pane
            && zoom != self.zoom
        {
            session.act_within(gesture, Action::ZoomPlot(pane, zoom));
            self.zoom = zoom;
        }
    }

    pub fn is_zoomed(&self) -> bool {
        self.zoom != Zoom::default()
    }

    pub fn drag_origin(&self) -> Option<Pos2> {
        self.drag.map(|(_, from, _)| from)
    }

    /// The way out of a zoom.
    pub fn offer_show_all(&mut self, ui: &mut Ui, session: &Session) {
        if self.is_zoomed() && link(ui, "Show all").clicked() {
            self.zoom_to(session, Zoom::default(), None);
        }
    }

    /// Gives the box once a drag that restricts is over.
    pub fn follow(&mut self, ui: &Ui, session: &Session, surface: Surface<'_>) -> Option<Corners> {
        let before = self.zoom;
        let response = surface.response;
        let chosen = self.follow_drag(ui, surface);
        if response.double_clicked() && surface.manner.double_click_shows_all {
            self.zoom = Zoom::default();
        } else if self.drag.is_none() {
            self.steer(ui, surface);
        }
        // Turns of the wheel are one step together.
        let after = std::mem::replace(&mut self.zoom, before);
        let is_whole_step = response.drag_stopped() || after == Zoom::default();
        self.zoom_to(
            session,
            after,
            if is_whole_step {
                None
            } else {
                Some(Gesture::Steering)
            },
        );
        chosen
    }

    /// Esc gives a drag up.
    fn follow_drag(&mut self, ui: &Ui, surface: Surface<'_>) -> Option<Corners> {
        let Surface {
            response,
            inside,
            manner,
            ..
        } = surface;
        let (origin, shift, escape) = ui.input(|input| {
            (
                input.pointer.press_origin(),
                input.modifiers.shift,
                input.key_pressed(Key::Escape),
            )
        });
        if response.drag_started()
            && let Some(from) = origin
        {
            let is_left = response.dragged_by(PointerButton::Primary);
            let purpose = if is_left && shift {
                Purpose::Measure
            } else {
                manner.drags[usize::from(!is_left)]
            };
            self.drag = Some((purpose, from, from));
        }
        let (purpose, from, to) = self
            .drag
            .take()
            .filter(|_| !escape && (response.dragged() || response.drag_stopped()))?;
        let to = response.interact_pointer_pos().unwrap_or(to);
        let reach = inside.expand(OVERHANG);
        self.drag = response.dragged().then_some((purpose, from, to));

        let mut area = Rect::from_two_pos(reach.clamp(from), reach.clamp(to));
        let takes_columns =
            !manner.heeds_height || area.height() < FLAT_DRAG && purpose != Purpose::Measure;
        if takes_columns {
            area = Rect::from_x_y_ranges(area.x_range(), inside.y_range());
        }
        let accent = Palette::of(ui).accent;
        // The dark line keeps the box clear of a heat map's colours.
        ui.painter()
            .rect_stroke(area, 0, (1.0, Palette::of(ui).panel), StrokeKind::Outside);
        ui.painter().rect(
            area,
            0,
            accent.gamma_multiply(0.15),
            Stroke::new(1.0, accent),
            StrokeKind::Inside,
        );
        let [mut low, mut high] = surface.corners(area);
        match purpose {
            Purpose::Measure => {
                let axes = [1, 0].into_iter().skip(takes_columns.into());
                let measured =
                    axes.filter(|&axis| surface.contents.is_none() || !surface.axes[axis].counts());
                let spans = measured
                    .filter_map(|axis| surface.axes[axis].describe_span(low[axis], high[axis]));
                let lines = surface
                    .contents
                    .map(|contents| contents([low, high]))
                    .into_iter()
                    .chain(spans);
                tell(response.clone(), &lines.collect::<Vec<_>>().join("\n"));
            }
            Purpose::Zoom if response.drag_stopped() && area.width() > 2.0 => {
                let [from, to] =
                    [area.left_bottom(), area.right_top()].map(|corner| surface.fractions(corner));
                (0..if takes_columns { 1 } else { 2 })
                    .for_each(|axis| self.narrow(surface, axis, from[axis], to[axis]));
            }
            Purpose::Zoom => {}
            Purpose::Restrict if response.drag_stopped() => {
                if takes_columns && self.zoom[1] == Default::default() {
                    (low[1], high[1]) = (f64::NEG_INFINITY, f64::INFINITY);
                }
                return Some([low, high]);
            }
            Purpose::Restrict => {
                _ = tell(
                    response.clone(),
                    "Release to restrict every view to these ranks\nEsc gives up",
                )
            }
        }
        None
    }

    fn narrow(&mut self, surface: Surface<'_>, axis: usize, from: f64, to: f64) {
        self.zoom[axis] = self.zoom[axis].part(from, to, surface.axes[axis].least_share);
    }

    /// By the wheel and the keys, about the pointer.
    fn steer(&mut self, ui: &Ui, surface: Surface<'_>) {
        let Surface {
            response,
            inside,
            manner,
            ..
        } = surface;
        let has_arrows = manner.arrows_pan && takes_arrows(ui, response);
        let has_letters =
            (has_arrows || manner.has_letters || response.hovered()) && !ui.text_edit_focused();
        if (has_arrows || manner.has_letters) && ui.input(|input| input.key_pressed(Key::Home)) {
            self.zoom = Zoom::default();
        }
        let (factor, pans) = ui.input(|input| {
            let between = |is_ours: bool, more, less| {
                let pressed =
                    |key| f64::from(is_ours && input.modifiers.is_none() && input.key_pressed(key));
                pressed(more) - pressed(less)
            };
            let (pinch, wheel) = if response.hovered() {
                (input.zoom_delta(), input.smooth_scroll_delta())
            } else {
                (1.0, [0.0; 2].into())
            };
            let across = between(has_letters, Key::D, Key::A)
                + between(has_arrows, Key::ArrowRight, Key::ArrowLeft);
            let up = between(has_arrows, Key::ArrowUp, Key::ArrowDown);
            let pans = [
                0.2 * across - f64::from(wheel.x / inside.width()),
                0.2 * up + f64::from(wheel.y / inside.height()),
            ];
            (
                f64::from(pinch) * 1.5f64.powf(between(has_letters, Key::W, Key::S)),
                pans,
            )
        });
        let pivots = response
            .hover_pos()
            .map_or([0.5; 2], |pointer| surface.fractions(inside.clamp(pointer)));
        for (axis, (pivot, pan)) in pivots.into_iter().zip(pans).enumerate() {
            let most = self.zoom[axis].width() / surface.axes[axis].least_share;
            let factor = if axis == 0 || manner.is_square {
                factor.min(most.max(1.0))
            } else {
                1.0
            };
            if (factor, pan) != (1.0, 0.0) {
                self.narrow(
                    surface,
                    axis,
                    pivot - pivot / factor + pan,
                    pivot + (1.0 - pivot) / factor + pan,
                );
            }
        }
    }
}

/// After a click the arrows pan the plot, and no longer move in the tree.
fn takes_arrows(ui: &Ui, response: &Response) -> bool {
    if response.clicked() {
        response.request_focus();
    }
    let arrows = EventFilter {
        horizontal_arrows: true,
        vertical_arrows: true,
        ..Default::default()
    };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, arrows));
    response.has_focus()
}
