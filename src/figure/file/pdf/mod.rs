//! A scene as a PDF of one page. Equal scenes give equal bytes.

mod font;
mod objects;

use pdf_writer::types::LineJoinStyle;
use pdf_writer::{Content, Filter, Name, Ref, Str};

use super::glyphs::Label;
use super::path::{Path, Segment};
use super::shapes::{Shape, dashes, rgb_bytes, rounded, shapes};
use crate::figure::color::Rgb;
use crate::figure::font::Weight;
use crate::figure::{Cells, Paint, Rect, Scene, Stroke, Text};
use font::Subset;
use objects::{Objects, deflated};

pub fn bytes(scene: &Scene) -> Result<Vec<u8>, subsetter::Error> {
    let look = &scene.look;
    let mut page = Page {
        objects: Objects::new(),
        content: Content::new(),
        fonts: Weight::ALL.map(Subset::new),
        images: Vec::new(),
        opacities: Vec::new(),
    };
    // A scene's y grows downwards.
    page.content
        .transform([1.0, 0.0, 0.0, -1.0, 0.0, look.height])
        .set_line_join(LineJoinStyle::RoundJoin);
    let paper = Rect::between([0.0, 0.0], [look.width, look.height]);
    page.fill(&Path::of_rects(&[paper]), look.ink.paper);
    for shape in shapes(scene) {
        page.draw(shape);
    }
    page.finish(pdf_writer::Rect::new(0.0, 0.0, look.width, look.height))
}

/// The content names each font, image and opacity by its position here.
struct Page {
    objects: Objects,
    content: Content,
    fonts: [Subset; 2],
    images: Vec<Ref>,
    opacities: Vec<f32>,
}

fn resource_name(position: usize) -> Vec<u8> {
    format!("R{position}").into_bytes()
}

impl Page {
    fn draw(&mut self, shape: Shape<'_>) {
        match shape {
            Shape::Rects(rects, Paint { color, opacity }) => {
                self.content.save_state();
                if opacity < 1.0 {
                    self.set_opacity(opacity);
                }
                self.fill(&Path::of_rects(&rects), color);
                self.content.restore_state();
            }
            Shape::Line([] | [_], _) => {}
            Shape::Line(points, stroke) => self.stroke(&Path::of_line(points), stroke),
            Shape::Dots(dots, color) => self.fill(&Path::of_dots(&dots), color),
            Shape::Patches(patches) => {
                for (rect, color) in patches {
                    self.fill(&Path::of_rects(&[rect]), color);
                }
            }
            Shape::Image(cells) => self.image(cells),
            Shape::Text(text) => self.text(text),
        }
    }

    fn set_opacity(&mut self, opacity: f32) {
        let known = self.opacities.iter().position(|&known| known == opacity);
        let position = known.unwrap_or_else(|| {
            self.opacities.push(opacity);
            self.opacities.len() - 1
        });
        self.content.set_parameters(Name(&resource_name(position)));
    }

    fn fill(&mut self, path: &Path, color: Rgb) {
        self.set_fill(color);
        self.trace(path);
        self.content.fill_nonzero();
    }

    fn stroke(&mut self, path: &Path, stroke: Stroke) {
        let [red, green, blue] = fractions(stroke.color);
        self.content
            .set_stroke_rgb(red, green, blue)
            .set_line_width(stroke.width)
            .set_dash_pattern(dashes(stroke).into_iter().flatten(), 0.0);
        self.trace(path);
        self.content.stroke();
    }

    fn trace(&mut self, path: &Path) {
        let content = &mut self.content;
        for &segment in &path.0 {
            match segment {
                Segment::Move([x, y]) => content.move_to(x, y),
                Segment::Line([x, y]) => content.line_to(x, y),
                Segment::Curve([[x1, y1], [x2, y2], [x, y]]) => {
                    content.cubic_to(x1, y1, x2, y2, x, y)
                }
                Segment::Close => content.close_path(),
            };
        }
    }

    fn image(&mut self, cells: &Cells) {
        let id = self.objects.new_id();
        let samples = deflated(&rgb_bytes(cells));
        let mut image = self.objects.pdf.image_xobject(id, &samples);
        image.filter(Filter::FlateDecode);
        image
            .width(cells.columns as i32)
            .height(cells.rows() as i32)
            .bits_per_component(8)
            .color_space()
            .device_rgb();
        let rect = cells.rect;
        // An image fills the unit square, with its first row at y = 1.
        self.content
            .save_state()
            .transform([
                rect.width(),
                0.0,
                0.0,
                -rect.height(),
                rect.left,
                rect.bottom,
            ])
            .x_object(Name(&resource_name(self.images.len())))
            .restore_state();
        self.images.push(id);
    }

    fn text(&mut self, text: &Text) {
        let label = Label::of(text);
        if label.glyphs.is_empty() {
            return;
        }
        self.set_fill(text.color);
        let position = text.font.weight as usize;
        let font = &mut self.fonts[position];
        self.content
            .begin_text()
            .set_font(Name(&resource_name(position)), text.font.size)
            .set_text_matrix(label.matrix.map(rounded));
        let mut pen = 0.0;
        for level in label.glyphs.chunk_by(|one, next| one.at[1] == next.at[1]) {
            self.content.set_rise(level[0].at[1] * label.scale);
            let mut shown = self.content.show_positioned();
            let mut items = shown.items();
            for glyph in level {
                if glyph.at[0] != pen {
                    items.adjust(font.thousandths(pen - glyph.at[0]));
                }
                items.show(Str(&font.code(glyph)));
                pen = glyph.at[0] + font.advance(glyph.id);
            }
        }
        self.content.end_text();
    }

    fn set_fill(&mut self, color: Rgb) {
        let [red, green, blue] = fractions(color);
        self.content.set_fill_rgb(red, green, blue);
    }

    fn finish(mut self, size: pdf_writer::Rect) -> Result<Vec<u8>, subsetter::Error> {
        let objects = &mut self.objects;
        let mut fonts = Vec::new();
        for (position, font) in self.fonts.iter().enumerate() {
            if font.is_used() {
                fonts.push((position, font.write(objects)?));
            }
        }
        let mut opacities = Vec::new();
        for &opacity in &self.opacities {
            let id = objects.new_id();
            objects.pdf.ext_graphics(id).non_stroking_alpha(opacity);
            opacities.push(id);
        }
        let content = objects.add_stream(&self.content.finish());

        let [catalog, pages, id] = [(); 3].map(|()| objects.new_id());
        objects.pdf.catalog(catalog).pages(pages);
        objects.pdf.pages(pages).kids([id]).count(1);
        let mut page = objects.pdf.page(id);
        page.parent(pages).media_box(size).contents(content);
        let mut resources = page.resources();
        list(resources.fonts(), fonts);
        list(resources.x_objects(), self.images.into_iter().enumerate());
        list(resources.ext_g_states(), opacities.into_iter().enumerate());
        // pdf-writer closes a dictionary when it is dropped.
        drop(resources);
        drop(page);
        Ok(self.objects.pdf.finish())
    }
}

fn list(mut names: pdf_writer::Dict<'_>, resources: impl IntoIterator<Item = (usize, Ref)>) {
    for (position, id) in resources {
        names.pair(Name(&resource_name(position)), id);
    }
}

fn fractions(Rgb(red, green, blue): Rgb) -> [f32; 3] {
    [red, green, blue].map(|byte| f32::from(byte) / 255.0)
}
