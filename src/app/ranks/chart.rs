//! A rank plot at one size and zoom. The backend lays out its axes and reduces its data, and egui_plot draws that data.

use eframe::egui::{Pos2, Rect, Response, Role, Sense, Stroke, Ui, UiBuilder, WidgetInfo, vec2};
use egui_plot::{Bar, BarChart, Line, LineStyle, MarkerShape, Plot, PlotBounds, PlotUi, Points};

use crate::app::figure_view::{Painting, fill, on_screen, show_tip};
use crate::app::gestures::{Manner, OVERHANG, Surface};
use crate::app::theme::colour_of;
use crate::figure::{Drawing, Frame, Layer, Symbol};

pub struct RankChart<'a> {
    pub drawing: &'a Drawing,
    pub painting: &'a Painting,
    pub frame: Frame,
    pub layers: &'a [Layer],
}

impl RankChart<'_> {
    /// Fills the pane. The response is that of the area between the axes.
    pub fn show(&self, ui: &mut Ui) -> Response {
        let origin = ui.max_rect().min;
        let area = on_screen(self.frame.rect, origin).expand(OVERHANG);
        self.painting.paint(ui, origin);
        self.plot(ui, area, origin);
        let response = ui.interact(area, ui.scope_id().with("ranks"), Sense::click_and_drag());
        response.widget_info(|| {
            WidgetInfo::labeled(
                Role::Image,
                true,
                format!("Rank plot: {}", self.drawing.title),
            )
        });
        show_tip(ui, &response, self.drawing, origin);
        response
    }

    pub fn surface<'a>(&'a self, response: &'a Response, manner: Manner) -> Surface<'a> {
        Surface {
            response,
            inside: response.rect.shrink(OVERHANG),
            axes: &self.drawing.scene.axes[0],
            manner,
            contents: None,
        }
    }

    /// egui_plot has no logarithmic axis, so it is given the values' logarithms.
    fn plotted(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [
            x,
            if self.frame.y.log {
                y.max(self.frame.y.low / 1e3).log10()
            } else {
                y
            },
        ]
    }

    fn plot(&self, ui: &mut Ui, area: Rect, origin: Pos2) {
        let corners = [area.left_bottom(), area.right_top()];
        let [low, high] =
            corners.map(|corner| self.plotted(self.frame.values_at((corner - origin).into())));
        let plot = Plot::new("ranks")
            .width(area.width())
            .height(area.height())
            .min_size(vec2(1.0, 1.0))
            .sense(Sense::hover());
        let bare = plot
            .show_axes(false)
            .show_grid(false)
            .show_background(false)
            .show_x(false)
            .show_y(false)
            .show_crosshair(false);
        let still = bare
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_drag(false)
            .allow_boxed_zoom(false);
        still.show(&mut ui.new_child(UiBuilder::new().max_rect(area)), |plot| {
            plot.set_plot_bounds(PlotBounds::from_min_max(low, high));
            self.layers.iter().for_each(|layer| self.add(plot, layer));
        });
    }

    fn add(&self, plot: &mut PlotUi<'_>, layer: &Layer) {
        let look = &self.drawing.scene.look;
        let all = |points: &[[f64; 2]]| {
            points
                .iter()
                .map(|&point| self.plotted(point))
                .collect::<Vec<_>>()
        };
        match layer {
            Layer::Dots(points, color, symbol) => {
                let (shape, enlarged) = match symbol {
                    Symbol::Circle => (MarkerShape::Circle, 1.0),
                    Symbol::Diamond => (MarkerShape::Diamond, 1.25),
                    Symbol::Square => (MarkerShape::Square, 1.2),
                    Symbol::Triangle => (MarkerShape::Up, 1.3),
                };
                let inside: Vec<_> = points
                    .iter()
                    .copied()
                    .filter(|point| self.frame.y.contains(point[1]))
                    .collect();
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
                let positive: Vec<_> = points
                    .iter()
                    .copied()
                    .filter(|point| !self.frame.y.log || point[1] > 0.0)
                    .collect();
                plot.line(
                    Line::new("", all(&positive))
                        .width(look.data_line())
                        .color(colour_of(*color))
                        .allow_hover(false),
                );
            }
            Layer::Guide(points, color) => {
                let line = Line::new("", all(points))
                    .width(look.guide_line())
                    .color(colour_of(*color));
                plot.line(
                    line.style(LineStyle::Dashed { length: 5.0 })
                        .allow_hover(false),
                );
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
                plot.bar_chart(
                    BarChart::new("", bars.iter().map(bar).collect()).allow_hover(false),
                );
            }
        }
    }
}
