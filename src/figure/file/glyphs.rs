//! A label as kerned glyphs of the built-in font, placed as a viewer of the SVG would place them.

use std::sync::LazyLock;

use harfrust::{Buffer, ClusterLevel, Direction, ShapeOptions, ShaperFont};

use crate::figure::font::{CAP_HEIGHT, Weight};
use crate::figure::{Point, Text};

static FONTS: LazyLock<[harfrust::Font; 2]> = LazyLock::new(|| {
    Weight::ALL
        .map(|weight| harfrust::Font::new(weight.data(), 0).expect("the built-in font is valid"))
});

pub struct Glyph {
    pub id: u16,
    /// From the label's start along its baseline, and upwards, in the font's units.
    pub at: Point,
    /// What it stands for.
    pub letters: String,
}

pub struct Label {
    pub glyphs: Vec<Glyph>,
    /// Points for each of the font's units.
    pub scale: f32,
    /// From points along the baseline and upwards to the page, in the order of SVG's and PDF's matrices.
    pub matrix: [f32; 6],
}

impl Label {
    pub fn of(text: &Text) -> Self {
        let font = text.font;
        let words: Vec<&str> = text.text.split_ascii_whitespace().collect();
        let (glyphs, width) = shape(&words.join(" "), font.weight);
        let scale = font.size / f32::from(font.weight.face().units_per_em());
        let before = width * scale * f32::from(text.align as u8) / 2.0;
        let below = font.size * CAP_HEIGHT / 2.0;
        let [x, y] = text.at;
        let matrix = if text.upright {
            [0.0, -1.0, -1.0, 0.0, x + below, y + before]
        } else {
            [1.0, 0.0, 0.0, -1.0, x - before, y + below]
        };
        Self {
            glyphs,
            scale,
            matrix,
        }
    }
}

/// With their width.
fn shape(text: &str, weight: Weight) -> (Vec<Glyph>, f32) {
    let mut buffer = Buffer::new();
    buffer.push_str(text);
    buffer.set_cluster_level(ClusterLevel::MonotoneCharacters);
    // The font has no script that runs the other way.
    buffer.set_direction(Direction::LeftToRight);
    buffer.guess_segment_properties();
    let font = ShaperFont::new(&FONTS[weight as usize]);
    harfrust::shape(&font, &mut buffer, ShapeOptions::new()).expect("a new buffer can be shaped");

    let infos = buffer.glyph_infos();
    let mut glyphs = Vec::new();
    let mut pen = 0.0;
    for (info, position) in infos.iter().zip(buffer.glyph_positions()) {
        let next = infos.partition_point(|other| other.cluster <= info.cluster);
        let end = infos
            .get(next)
            .map_or(text.len(), |next| next.cluster as usize);
        glyphs.push(Glyph {
            id: info.glyph_id as u16,
            at: [pen + position.x_offset as f32, position.y_offset as f32],
            letters: text[info.cluster as usize..end].to_owned(),
        });
        pen += position.x_advance as f32;
    }
    (glyphs, pen)
}
