//! Paints any figure in the theme's greys.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use eframe::egui::emath::GuiRounding;
use eframe::egui::epaint::TextShape;
use eframe::egui::{
    self, Color32, ColorImage, FontId, Mesh, Painter, Pos2, Response, Role, Sense, Shape,
    TextureHandle, TextureOptions, Ui, Vec2, WidgetInfo, pos2, vec2,
};

use super::gestures::{Manner, Surface};
use super::theme::{self, Palette, colour_of};
use super::widgets::tell;
use crate::figure::color::Rgb;
use crate::figure::font::Weight;
use crate::figure::{
    Cells, Drawing, Figure, Ink, Look, Mark, Paint, Point, Rect, Scene, Spot, Stroke, Symbol, Text,
    Zoom,
};

pub fn fill(Paint { color, opacity }: Paint) -> Color32 {
    colour_of(color).gamma_multiply(opacity)
}

/// For a figure of this size in a pane. It has no title, since the pane has one.
pub fn screen_look(ui: &Ui, size: Vec2) -> Look {
    let palette = Palette::of(ui);
    let [paper, text, subdued, grid] = [
        palette.panel,
        palette.text,
        palette.subdued,
        palette.hairline,
    ]
    .map(|color| Rgb(color.r(), color.g(), color.b()));
    Look {
        width: size.x.max(1.0).floor(),
        height: size.y.max(1.0).floor(),
        fits_height: false,
        font_size: theme::small().size,
        density: ui.pixels_per_point(),
        ink: Ink {
            paper,
            text,
            subdued,
            grid,
        },
        title: Some(String::new()),
        x_label: None,
        y_label: None,
        has_legend: true,
        log: false,
        zoom: Zoom::default(),
    }
}

/// A scene, with its heat maps on the graphics card.
pub struct Painting {
    drawing: Arc<Drawing>,
    textures: Vec<TextureHandle>,
}

impl Painting {
    pub fn new(ui: &Ui, scene: Scene) -> Self {
        let drawing = Drawing {
            title: String::new(),
            scene,
            tips: Vec::new(),
        };
        Self::of(ui, Arc::new(drawing))
    }

    fn of(ui: &Ui, drawing: Arc<Drawing>) -> Self {
        let texture = |cells: &Cells| {
            let pixels = cells.colors[..cells.columns * cells.rows()]
                .iter()
                .copied()
                .map(colour_of)
                .collect();
            ui.load_texture(
                "figure",
                ColorImage::new([cells.columns, cells.rows()], pixels),
                TextureOptions::NEAREST,
            )
        };
        let textures = drawing.scene.marks.iter().filter_map(|mark| {
            if let Mark::Cells(cells) = mark {
                Some(texture(cells))
            } else {
                None
            }
        });
        Self {
            textures: textures.collect(),
            drawing,
        }
    }

    pub fn scene(&self) -> &Scene {
        &self.drawing.scene
    }

    pub fn paint(&self, ui: &Ui, origin: Pos2) {
        let painter = ui.painter();
        let mut textures = self.textures.iter();
        let mut rects = Mesh::default();
        let place = |[x, y]: Point| origin + vec2(x, y);
        for mark in &self.scene().marks {
            // Text lies on top of the rectangles before it, but those of a flame graph stay one mesh.
            if !matches!(mark, Mark::Rect(..) | Mark::Text(_)) && !rects.is_empty() {
                painter.add(std::mem::take(&mut rects));
            }
            match mark {
                Mark::Rect(rect, paint) => {
                    let rect = whole_pixels(ui, on_screen(*rect, origin));
                    if painter.clip_rect().intersects(rect) {
                        rects.add_colored_rect(rect, fill(*paint));
                    }
                }
                Mark::Line(points, stroke) => line(
                    painter,
                    points.iter().copied().map(place).collect(),
                    *stroke,
                ),
                Mark::Dots {
                    centers,
                    radius,
                    symbol,
                    color,
                } => {
                    painter.extend(
                        centers
                            .iter()
                            .map(|&center| dot(place(center), *radius, *symbol, colour_of(*color))),
                    );
                }
                Mark::Cells(cells) => {
                    let whole = egui::Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
                    let texture = textures.next();
                    let rect = whole_pixels(ui, on_screen(cells.rect, origin));
                    texture.inspect(|texture| {
                        _ = painter.image(texture.id(), rect, whole, Color32::WHITE)
                    });
                }
                Mark::Text(_) => {}
            }
        }
        painter.add(rects);
        let is_visible = |label: &&Text| {
            painter
                .clip_rect()
                .y_range()
                .expand(200.0)
                .contains(place(label.at).y)
        };
        self.scene()
            .texts()
            .filter(is_visible)
            .for_each(|label| text(painter, label, place(label.at)));
    }
}

pub fn on_screen(rect: Rect, origin: Pos2) -> egui::Rect {
    egui::Rect::from_min_max(
        origin + vec2(rect.left, rect.top),
        origin + vec2(rect.right, rect.bottom),
    )
}

/// With sharp edges, and at least a pixel each way.
fn whole_pixels(ui: &Ui, rect: egui::Rect) -> egui::Rect {
    let rounded = rect.round_to_pixels(ui.pixels_per_point());
    egui::Rect::from_min_size(
        rounded.min,
        rounded.size().max(Vec2::splat(1.0 / ui.pixels_per_point())),
    )
}

fn line(
    painter: &Painter,
    points: Vec<Pos2>,
    Stroke {
        color,
        width,
        dashed,
    }: Stroke,
) {
    let stroke = egui::Stroke::new(width, colour_of(color));
    match points[..] {
        _ if dashed => painter.extend(Shape::dashed_line(
            &points,
            stroke,
            4.0 * width,
            3.0 * width,
        )),
        [from, to] => _ = painter.line_segment([from, to], stroke),
        _ => _ = painter.line(points, stroke),
    }
}

fn dot(center: Pos2, radius: f32, symbol: Symbol, color: Color32) -> Shape {
    match symbol.corners() {
        [] => Shape::circle_filled(center, radius, color),
        corners => Shape::convex_polygon(
            corners
                .iter()
                .map(|&[x, y]| center + radius * vec2(x, y))
                .collect(),
            color,
            egui::Stroke::NONE,
        ),
    }
}

fn text(painter: &Painter, text: &Text, at: Pos2) {
    let family = if text.font.weight == Weight::SemiBold {
        theme::strong()
    } else {
        theme::body()
    }
    .family;
    let galley = painter.layout_no_wrap(
        text.text.clone(),
        FontId::new(text.font.size, family),
        colour_of(text.color),
    );
    let along = galley.size().x * f32::from(text.align as u8) / 2.0;
    let across = galley.size().y / 2.0;
    let (corner, angle) = if text.upright {
        (at + vec2(-across, along), -FRAC_PI_2)
    } else {
        (at - vec2(along, across), 0.0)
    };
    painter.add(TextShape::new(corner, galley, Color32::PLACEHOLDER).with_angle(angle));
}

/// Keeps the painting of a figure for as long as that stays the same.
#[derive(Default)]
pub struct FigureView {
    painting: Option<Painting>,
    /// What the painting was laid out from, unless it came as a drawing.
    source: Option<(Arc<dyn Figure>, Look)>,
}

pub struct Shown<'a> {
    /// It senses clicks and drags, and its corner is the scene's origin.
    pub response: Response,
    /// Under the pointer.
    pub spot: Option<Spot>,
    pub scene: &'a Scene,
}

impl Shown<'_> {
    /// The pair of axes at that place of the screen, or else the first, and its position among them.
    pub fn surface(&self, place: Option<Pos2>, manner: Manner) -> Option<(usize, Surface<'_>)> {
        let origin = self.response.rect.min;
        let place = place.or(self.response.hover_pos());
        let frame = place.map_or(0, |place| self.scene.spot((place - origin).into()).frame);
        let inside = on_screen(self.scene.frames.get(frame)?.rect, origin);
        Some((
            frame,
            Surface {
                response: &self.response,
                inside,
                axes: &self.scene.axes[frame],
                manner,
                contents: None,
            },
        ))
    }
}

impl FigureView {
    /// The painting of a drawing that the backend has laid out.
    pub fn painting_of(&mut self, ui: &Ui, drawing: &Arc<Drawing>) -> &Painting {
        self.source = None;
        self.painting
            .take_if(|kept| !Arc::ptr_eq(&kept.drawing, drawing));
        self.painting
            .get_or_insert_with(|| Painting::of(ui, drawing.clone()))
    }

    /// Takes the drawing's room, and describes on hover what is under the pointer.
    pub fn show(&mut self, ui: &mut Ui, drawing: &Arc<Drawing>) -> Shown<'_> {
        let painting = self.painting_of(ui, drawing);
        let shown = place(ui, painting, &drawing.title);
        show_tip(ui, &shown.response, drawing, shown.response.rect.min);
        shown
    }

    /// The same for a figure whose data is small enough to be at hand, with a look and a layout of the caller's.
    pub fn show_with(
        &mut self,
        ui: &mut Ui,
        figure: &Arc<dyn Figure>,
        look: Look,
        lay_out: impl FnOnce(&Look) -> Scene,
    ) -> Shown<'_> {
        let is_kept = |(kept, kept_look): &(Arc<dyn Figure>, Look)| {
            Arc::ptr_eq(kept, figure) && *kept_look == look
        };
        if !self.source.as_ref().is_some_and(is_kept) {
            self.painting = None;
        }
        let painting = self
            .painting
            .get_or_insert_with(|| Painting::new(ui, lay_out(&look)));
        self.source = Some((figure.clone(), look));
        let shown = place(ui, painting, &figure.title());
        if !shown.response.dragged()
            && let Some(description) = shown.spot.and_then(|spot| figure.describe(spot))
        {
            tell(shown.response.clone(), &description);
        }
        shown
    }
}

fn place<'a>(ui: &mut Ui, painting: &'a Painting, title: &str) -> Shown<'a> {
    let scene = painting.scene();
    let size = vec2(scene.look.width, scene.look.height);
    let (rect, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("Figure: {title}")));
    painting.paint(ui, rect.min);
    let spot = response
        .hover_pos()
        .map(|pointer| scene.spot((pointer - rect.min).into()));
    Shown {
        response,
        spot,
        scene,
    }
}

/// Says what the pointer is on, and rings it if it is a point.
pub fn show_tip(ui: &Ui, response: &Response, drawing: &Drawing, origin: Pos2) {
    if !response.dragged()
        && let Some(pointer) = response.hover_pos()
        && let Some(tip) = drawing.tip_at((pointer - origin).into())
    {
        if let Some(marker) = tip.marker {
            let stroke = (1.5, Palette::of(ui).emphasis);
            ui.painter()
                .circle_stroke(origin + marker.into(), 5.0, stroke);
        }
        tell(response.clone(), &tip.text);
    }
}
