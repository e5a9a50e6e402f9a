//! A scene as the bytes of a file. PDF and PNG are made from the SVG, so the three cannot differ.

mod png_encoding;
mod svg;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use krilla_svg::{SurfaceExt, SvgSettings};
use resvg::{tiny_skia, usvg};

use super::{Scene, font};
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
    let size = krilla::geom::Size::from_wh(scene.look.width, scene.look.height)
        .ok_or_else(|| failure("it has no area"))?;
    let mut document = krilla::Document::new();
    let mut page = document.start_page_with(krilla::page::PageSettings::new(size));
    let mut surface = page.surface();
    let drawn = parse(scene).map(|tree| surface.draw_svg(&tree, size, SvgSettings::default()));
    surface.finish();
    page.finish();
    drawn?.ok_or_else(|| failure("its shapes do not convert to PDF"))?;
    document
        .finish()
        .map_err(|cause| failure(format!("{cause:?}")))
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
    let tree = parse(scene)?;
    let paper = scene.look.ink.paper;
    let mut pixels =
        tiny_skia::Pixmap::new(width, height).ok_or_else(|| failure("it has no area"))?;
    pixels.fill(tiny_skia::Color::from_rgba8(paper.0, paper.1, paper.2, 255));
    let scale = tiny_skia::Transform::from_scale(
        width as f32 / tree.size().width(),
        height as f32 / tree.size().height(),
    );
    resvg::render(&tree, scale, &mut pixels.as_mut());
    Ok(Picture {
        size: [width, height],
        rgba: pixels.take(),
    })
}

fn parse(scene: &Scene) -> Result<usvg::Tree> {
    // Only the built-in fonts, so that every machine gives the same bytes.
    static FONTS: LazyLock<Arc<usvg::fontdb::Database>> = LazyLock::new(|| {
        let mut fonts = usvg::fontdb::Database::new();
        for data in [font::REGULAR, font::SEMI_BOLD] {
            fonts.load_font_source(usvg::fontdb::Source::Binary(Arc::new(data)));
        }
        Arc::new(fonts)
    });
    usvg::Tree::from_str(
        &svg(scene),
        &usvg::Options {
            fontdb: FONTS.clone(),
            ..usvg::Options::default()
        },
    )
    .map_err(failure)
}

fn failure(cause: impl Display) -> Error {
    Error::new(format!("cannot draw the figure: {cause}"))
}
