//! A scene as the bytes of a file. PDF and PNG have only the built-in font, so every machine gives the same bytes.

mod glyphs;
mod path;
mod pdf;
mod png_encoding;
mod raster;
mod shapes;
mod svg;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;

use super::Scene;
use crate::error::{Error, Result};
use png_encoding::encode_png;
use svg::Svg;

/// 400 MB while it is drawn.
const MOST_PIXELS: u64 = 100_000_000;

pub const DEFAULT_DPI: u32 = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Svg,
    Pdf,
    Png,
    /// The figure's data.
    Csv,
}

impl Format {
    pub const ALL: [Self; 4] = [Self::Svg, Self::Pdf, Self::Png, Self::Csv];

    pub fn extension(self) -> &'static str {
        ["svg", "pdf", "png", "csv"][self as usize]
    }

    pub fn of(path: &Path) -> Result<Self> {
        let is_named = |format: &Self| {
            path.extension()
                .is_some_and(|end| end.eq_ignore_ascii_case(format.extension()))
        };
        Self::ALL.into_iter().find(is_named).ok_or_else(|| {
            Error::in_file(path, "the name does not say which format to write")
                .advise("End it in .svg, .pdf, .png or .csv.")
        })
    }
}

/// Opaque RGBA pixels, row by row.
pub struct Picture {
    pub size: [u32; 2],
    pub rgba: Vec<u8>,
}

/// For PDF and PNG, which have only the built-in font. An SVG's viewer brings its own.
pub fn missing_letters_note(scene: &Scene) -> Option<String> {
    const MOST_SHOWN: usize = 8;
    let letters = scene
        .texts()
        .flat_map(|text| text.text.chars().filter(|&letter| !text.font.has(letter)));
    let missing: String = letters
        .collect::<BTreeSet<char>>()
        .into_iter()
        .take(MOST_SHOWN)
        .collect();
    (!missing.is_empty())
        .then(|| format!("the built-in font lacks letters such as {missing}, so they are boxes; an SVG keeps them"))
}

pub fn svg(scene: &Scene) -> String {
    Svg(scene).to_string()
}

/// With selectable text, and the glyphs that it uses embedded.
pub fn pdf(scene: &Scene) -> Result<Vec<u8>> {
    if !(scene.look.width > 0.0 && scene.look.height > 0.0) {
        return Err(failure("it has no area"));
    }
    pdf::bytes(scene).map_err(failure)
}

pub fn png(scene: &Scene, dpi: u32) -> Result<Vec<u8>> {
    let Picture { size, rgba } = picture(scene, dpi)?;
    let rgb: Vec<[u8; 3]> = rgba
        .as_chunks()
        .0
        .iter()
        .map(|&[red, green, blue, _]| [red, green, blue])
        .collect();
    encode_png(size, rgb.as_flattened(), Some(dpi)).map_err(failure)
}

pub fn pixel_size(scene: &Scene, dpi: u32) -> [u32; 2] {
    [scene.look.width, scene.look.height].map(|points| (points * dpi as f32 / 72.0).round() as u32)
}

pub fn picture(scene: &Scene, dpi: u32) -> Result<Picture> {
    let [width, height] = pixel_size(scene, dpi);
    if u64::from(width) * u64::from(height) > MOST_PIXELS {
        return Err(failure(format!("{width} × {height} pixels are too many"))
            .advise("Lower the resolution or the size."));
    }
    let size = [width, height];
    let rgba = raster::pixels(scene, size).ok_or_else(|| failure("it has no area"))?;
    Ok(Picture { size, rgba })
}

fn failure(cause: impl Display) -> Error {
    Error::new(format!("cannot draw the figure: {cause}"))
}
