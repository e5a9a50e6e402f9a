//! A rank plot on the screen. The figure lays out its axes and reduces its data, and egui_plot draws that data.

use std::sync::Arc;

use eframe::egui::{
    Align, EventFilter, Layout, Pos2, Rect, Response, Role, Sense, Stroke, Ui, UiBuilder, WidgetInfo, vec2,
};
use egui_plot::{Bar, BarChart, Line, LineStyle, MarkerShape, Plot, PlotBounds, PlotUi, Points};

use super::gesture::{Drag, Dragging, Purpose, Window, corners, hint, paint_box};
use crate::app::figure_view::{Painting, fill, on_screen, screen_look, tell};
use crate::app::session::Session;
use crate::app::theme::{Palette, colour_of};
use crate::app::widgets::{Button, Icon};
use crate::figure::kinds::distribution::{Picked, RankChart};
use crate::figure::{Axis, Canvas, Frame, Layer, Look, Symbol};
use crate::query::Study;
use crate::query::plot::PlotKind;

/// Dots at the edge of the axes reach this far beyond them.
const OVERHANG: f32 = 5.0;

/// A drag that is flatter than this takes whole columns.
const FLAT_DRAG: f32 = 14.0;

#[derive(Default)]
pub struct ChartView {
    /// Across and up.
    windows: [Window; 2],
    /// What the windows were chosen for.
    zoomed_on: Option<(Study, PlotKind)>,
    dragging: Dragging,
    laid_out: Option<LaidOut>,
}

struct LaidOut {
    chart: Arc<dyn RankChart>,
    side: Option<usize>,
    windows: [Window; 2],
    axes: (Axis, Axis),
    painting: Painting,
    frame: Frame,
    layers: Vec<Layer>,
}

impl ChartView {
    /// Gives the ranks that the user has dragged over.
    pub fn show<'a>(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        chart: &'a Arc<dyn RankChart>,
        is_current: bool,
    ) -> Option<Picked<'a>> {
        let (rect, side) = (ui.max_rect(), session.side());
        let look = Look { log: session.rank_options.log, ..screen_look(ui, rect.size()) };
        if is_current {
            self.forget_zoom(session, chart);
        }
        let windows = self.windows;
        self.laid_out.take_if(|kept| {
            !Arc::ptr_eq(&kept.chart, chart)
                || kept.side != side
                || kept.windows != windows
                || kept.painting.scene.look != look
        });
        let laid_out = self.laid_out.get_or_insert_with(|| LaidOut::new(ui, chart, side, windows, &look));
        laid_out.painting.paint(ui, rect.min);
        laid_out.plot(ui, rect.min);

        let inside = on_screen(laid_out.frame.rect, rect.min);
        let response = ui.interact(inside.expand(OVERHANG), ui.scope_id().with("ranks"), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("Rank plot: {}", chart.title())));
        if response.hovered() {
            session.give_hint(hint(session.rank_options.drag_zooms));
        }
        let picked = match self.dragging.follow(&response, session.rank_options.drag_zooms) {
            Some(drag) => laid_out
                .drag(ui, response.clone(), drag, inside, &mut self.windows)
                .map(|corners| chart.within(side, corners)),
            None => {
                if let Some(pointer) = response.hover_pos() {
                    laid_out.point_at(ui, response.clone(), pointer, rect.min);
                }
                if has_keys(ui, &response) || response.hovered() {
                    let pointer =
                        response.hover_pos().map_or(0.5, |pointer| (pointer.x - inside.left()) / inside.width());
                    self.windows[0] = windows[0].steered(ui, pointer.into(), response.has_focus());
                }
                None
            }
        };
        if response.double_clicked() || windows != [Window::default(); 2] && show_all(ui, inside) {
            self.windows = Default::default();
        }
        if self.windows != windows {
            ui.request_repaint();
        }
        picked
    }

    /// A stretch of ranks stays while the selection moves, but a stretch of values would mean nothing in another row.
    fn forget_zoom(&mut self, session: &Session, chart: &Arc<dyn RankChart>) {
        let kind = session.rank_options.kind;
        if self.laid_out.as_ref().is_some_and(|kept| Arc::ptr_eq(&kept.chart, chart)) {
            return;
        }
        let subject = Some((session.study().clone(), kind));
        let across =
            if self.zoomed_on == subject && kind != PlotKind::Histogram { self.windows[0] } else { Window::default() };
        (self.windows, self.zoomed_on) = ([across, Window::default()], subject);
    }
}

/// A button in the corner of a zoomed plot. True if it is clicked.
fn show_all(ui: &mut Ui, inside: Rect) -> bool {
    let corner = UiBuilder::new().max_rect(inside).layout(Layout::right_to_left(Align::Min));
    ui.new_child(corner).add(Button::new("Show all").icon(Icon("magnifying-glass-minus"))).clicked()
}

/// After a click the arrows pan the plot, and no longer move in the tree.
fn has_keys(ui: &Ui, response: &Response) -> bool {
    if response.clicked() {
        response.request_focus();
    }
    ui.memory_mut(|memory| {
        memory.set_focus_lock_filter(response.id, EventFilter { horizontal_arrows: true, ..Default::default() })
    });
    response.has_focus()
}

impl LaidOut {
    fn new(ui: &Ui, chart: &Arc<dyn RankChart>, side: Option<usize>, windows: [Window; 2], look: &Look) -> Self {
        let (x, y) = chart.axes(look);
        let (axes, mut canvas) = ((windows[0].of(x), windows[1].of(y)), Canvas::new(look));
        let (frame, layers) = chart.lay_out(side, &mut canvas, &axes);
        Self { chart: chart.clone(), side, windows, axes, painting: Painting::new(ui, canvas.finish()), frame, layers }
    }

    /// egui_plot has no logarithmic axis, so it is given the values' logarithms.
    fn plotted(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [x, if self.frame.y.log { y.max(self.frame.y.low / 1e3).log10() } else { y }]
    }

    fn plot(&self, ui: &mut Ui, origin: Pos2) {
        let area = on_screen(self.frame.rect, Pos2::ZERO).expand(OVERHANG);
        let [low, high] = corners(&self.frame, area).map(|corner| self.plotted(corner));
        let plot =
            Plot::new("ranks").width(area.width()).height(area.height()).min_size(vec2(1.0, 1.0)).sense(Sense::hover());
        let bare = plot
            .show_axes(false)
            .show_grid(false)
            .show_background(false)
            .show_x(false)
            .show_y(false)
            .show_crosshair(false);
        let still = bare.allow_zoom(false).allow_scroll(false).allow_drag(false).allow_boxed_zoom(false);
        still.show(&mut ui.new_child(UiBuilder::new().max_rect(area.translate(origin.to_vec2()))), |plot| {
            plot.set_plot_bounds(PlotBounds::from_min_max(low, high));
            self.layers.iter().for_each(|layer| self.add(plot, layer));
        });
    }

    fn add(&self, plot: &mut PlotUi<'_>, layer: &Layer) {
        let look = &self.painting.scene.look;
        let all = |points: &[[f64; 2]]| points.iter().map(|&point| self.plotted(point)).collect::<Vec<_>>();
        match layer {
            Layer::Dots(points, color, symbol) => {
                let (shape, enlarged) = match symbol {
                    Symbol::Circle => (MarkerShape::Circle, 1.0),
                    Symbol::Diamond => (MarkerShape::Diamond, 1.25),
                    Symbol::Square => (MarkerShape::Square, 1.2),
                    Symbol::Triangle => (MarkerShape::Up, 1.3),
                };
                let inside: Vec<_> = points.iter().copied().filter(|point| self.frame.y.contains(point[1])).collect();
                let radius = look.dot_radius(&self.frame, &inside) * enlarged;
                plot.points(
                    Points::new("", all(&inside))
                        .shape(shape)
                        .radius(radius)
                        .color(colour_of(*color))
                        .allow_hover(false),
                );
            }
            Layer::Line(points, color) => {
                let positive: Vec<_> =
                    points.iter().copied().filter(|point| !self.frame.y.log || point[1] > 0.0).collect();
                plot.line(
                    Line::new("", all(&positive)).width(look.data_line()).color(colour_of(*color)).allow_hover(false),
                );
            }
            Layer::Guide(points, color) => {
                let line = Line::new("", all(points)).width(look.guide_line()).color(colour_of(*color));
                plot.line(line.style(LineStyle::Dashed { length: 5.0 }).allow_hover(false));
            }
            Layer::Bars(bars, paint) => {
                let bar = |corners: &[[f64; 2]; 2]| {
                    let [[left, bottom], [right, top]] = corners.map(|corner| self.plotted(corner));
                    Bar::new(left.midpoint(right), top - bottom)
                        .base_offset(bottom)
                        .width(right - left)
                        .fill(fill(*paint))
                        .stroke(Stroke::NONE)
                };
                plot.bar_chart(BarChart::new("", bars.iter().map(bar).collect()).allow_hover(false));
            }
        }
    }

    fn point_at(&self, ui: &Ui, response: Response, pointer: Pos2, origin: Pos2) {
        if let Some((at, description)) = self.chart.pointed(self.side, &self.frame, (pointer - origin).into()) {
            ui.painter().circle_stroke(origin + self.frame.point(at).into(), 5.0, (1.5, Palette::of(ui).emphasis));
            tell(response, &description);
        }
    }

    /// Gives the corners of the box once a drag that restricts is over.
    fn drag(
        &self,
        ui: &Ui,
        response: Response,
        drag: Drag,
        inside: Rect,
        windows: &mut [Window; 2],
    ) -> Option<[[f64; 2]; 2]> {
        let reach = inside.expand(OVERHANG);
        let mut area = Rect::from_two_pos(reach.clamp(drag.from), reach.clamp(drag.to));
        let takes_columns =
            drag.purpose != Purpose::Measure && (area.height() < FLAT_DRAG || !self.chart.picks_by_height());
        if takes_columns {
            area = Rect::from_x_y_ranges(area.x_range(), inside.y_range());
        }
        paint_box(ui, area);
        let origin = inside.min - vec2(self.frame.rect.left, self.frame.rect.top);
        let [mut low, mut high] = corners(&self.frame, area.translate(-origin.to_vec2()));
        match drag.purpose {
            Purpose::Measure => {
                let (x, y) = &self.axes;
                tell(response, &format!("{}\n{}", y.describe_span(low[1], high[1]), x.describe_span(low[0], high[0])));
            }
            Purpose::Zoom if drag.is_over && area.width() > 2.0 => {
                let across = |x: f32| f64::from((x - inside.left()) / inside.width());
                let up = |y: f32| f64::from((inside.bottom() - y) / inside.height());
                *windows = [
                    windows[0].part(across(area.left()), across(area.right())),
                    windows[1].part(up(area.bottom()), up(area.top())),
                ];
            }
            Purpose::Zoom => {}
            Purpose::Restrict => {
                if takes_columns {
                    (low[1], high[1]) = (f64::NEG_INFINITY, f64::INFINITY);
                }
                if drag.is_over {
                    return Some([low, high]);
                }
                tell(response, "Release to restrict every view to these ranks\nEsc gives up");
            }
        }
        None
    }
}
