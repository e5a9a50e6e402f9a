//! A rank plot at one size and zoom. The figure lays out its axes and reduces its data, and egui_plot draws that data.

use std::sync::Arc;

use eframe::egui::{Pos2, Rect, Response, Sense, Stroke, Ui, UiBuilder, vec2};
use egui_plot::{Bar, BarChart, Line, LineStyle, MarkerShape, Plot, PlotBounds, PlotUi, Points};

use super::gesture::{Drag, Purpose, Window, corners, paint_box};
use crate::app::figure_view::{Painting, fill, on_screen, tell};
use crate::app::theme::{Palette, colour_of};
use crate::figure::kinds::distribution::RankChart;
use crate::figure::{Axis, Canvas, Frame, Layer, Look, Symbol};

/// Dots at the edge of the axes reach this far beyond them.
pub const OVERHANG: f32 = 5.0;

/// A drag that is flatter than this takes whole columns.
const FLAT_DRAG: f32 = 14.0;

pub struct LaidOut {
    pub chart: Arc<dyn RankChart>,
    side: Option<usize>,
    windows: [Window; 2],
    axes: (Axis, Axis),
    pub painting: Painting,
    pub frame: Frame,
    layers: Vec<Layer>,
}

impl LaidOut {
    pub fn is_for(&self, chart: &Arc<dyn RankChart>, side: Option<usize>, windows: [Window; 2], look: &Look) -> bool {
        Arc::ptr_eq(&self.chart, chart)
            && (self.side, self.windows) == (side, windows)
            && self.painting.scene.look == *look
    }

    pub fn new(ui: &Ui, chart: &Arc<dyn RankChart>, side: Option<usize>, windows: [Window; 2], look: &Look) -> Self {
        let (x, y) = chart.axes(look);
        let (axes, mut canvas) = ((windows[0].of(x), windows[1].of(y)), Canvas::new(look));
        let (frame, layers) = chart.lay_out(side, &mut canvas, &axes);
        Self { chart: chart.clone(), side, windows, axes, painting: Painting::new(ui, canvas.finish()), frame, layers }
    }

    /// egui_plot has no logarithmic axis, so it is given the values' logarithms.
    fn plotted(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [x, if self.frame.y.log { y.max(self.frame.y.low / 1e3).log10() } else { y }]
    }

    pub fn plot(&self, ui: &mut Ui, origin: Pos2) {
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

    pub fn point_at(&self, ui: &Ui, response: Response, pointer: Pos2, origin: Pos2) {
        if let Some((at, description)) = self.chart.pointed(self.side, &self.frame, (pointer - origin).into()) {
            ui.painter().circle_stroke(origin + self.frame.point(at).into(), 5.0, (1.5, Palette::of(ui).emphasis));
            tell(response, &description);
        }
    }

    /// Gives the corners of the box once a drag that restricts is over.
    pub fn drag(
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
