//! The colours of the light and the dark theme.

use eframe::egui::{Color32, Stroke, Ui};

use crate::figure::color::{self, Rgb};

pub struct Palette {
    pub is_dark: bool,
    /// Behind a pane's content.
    pub panel: Color32,
    /// Behind bars, table headers and cards.
    pub header: Color32,
    /// Behind menus, tooltips and dialogs.
    pub raised: Color32,
    /// Behind a button at rest.
    pub control: Color32,
    /// Laid over whatever the pointer is on.
    pub hover: Color32,
    pub hairline: Color32,
    /// Around fields and floating surfaces.
    pub border: Color32,
    /// Marks and placeholders. Too weak for text that must be read.
    pub faint: Color32,
    pub subdued: Color32,
    pub text: Color32,
    pub emphasis: Color32,
    /// What is chosen or can be clicked. Never data.
    pub accent: Color32,
    pub on_accent: Color32,
    /// Behind the selected row. All text colours stay readable on it.
    pub selection: Color32,
    /// A meter or a small histogram.
    pub measured: Color32,
    /// Behind a number, as long as its share.
    pub bar: Color32,
    /// Behind what a search found.
    pub found: Color32,
    /// `color::WORSE` and `color::BETTER`, in shades that can be read as text.
    pub worse: Color32,
    pub better: Color32,
    pub warning: Color32,
    pub error: Color32,
    /// Source code: strings, numbers, keywords and functions.
    pub syntax: [Color32; 4],
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

const fn rgba(hex: u32, alpha: u8) -> Color32 {
    Color32::from_rgba_unmultiplied_const((hex >> 16) as u8, (hex >> 8) as u8, hex as u8, alpha)
}

/// A colour of data, from `figure`.
pub const fn colour_of(Rgb(red, green, blue): Rgb) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub const DARK: Palette = Palette {
    is_dark: true,
    panel: rgb(0x111214),
    header: rgb(0x18191c),
    raised: rgb(0x1f2024),
    control: rgb(0x282a2f),
    hover: rgba(0xffffff, 14),
    hairline: rgb(0x27292d),
    border: rgb(0x383b41),
    faint: rgb(0x5b5f67),
    subdued: rgb(0x969aa3),
    text: rgb(0xcfd2d8),
    emphasis: rgb(0xf7f8fa),
    accent: rgb(0x5b9dff),
    on_accent: rgb(0x08111f),
    selection: rgb(0x1a3157),
    measured: colour_of(color::MEASURED),
    bar: rgba(0xb9b4d6, 34),
    found: rgba(0xe8c547, 64),
    worse: rgb(0xff7a85),
    better: rgb(0x4fdcc4),
    warning: rgb(0xe8c547),
    error: rgb(0xff7b72),
    syntax: [rgb(0x9fd09a), rgb(0xf0b27a), rgb(0xc9a5f0), rgb(0x8dbbe8)],
};

pub const LIGHT: Palette = Palette {
    is_dark: false,
    panel: rgb(0xffffff),
    header: rgb(0xf6f7f9),
    raised: rgb(0xffffff),
    control: rgb(0xe9ebef),
    hover: rgba(0x101828, 12),
    hairline: rgb(0xe3e5e9),
    border: rgb(0xcfd3da),
    faint: rgb(0xa9aeb7),
    subdued: rgb(0x636974),
    text: rgb(0x30343b),
    emphasis: rgb(0x0d0f12),
    accent: rgb(0x1f66d6),
    on_accent: rgb(0xffffff),
    selection: rgb(0xdbe9ff),
    measured: colour_of(color::MEASURED),
    bar: rgba(0x5f5a86, 30),
    found: rgba(0xffd43b, 120),
    worse: rgb(0xb3182f),
    better: rgb(0x00796b),
    warning: rgb(0x8f6400),
    error: rgb(0xc62f2a),
    syntax: [rgb(0x1a7f37), rgb(0xa04a00), rgb(0x8238c4), rgb(0x0a5fb4)],
};

impl Palette {
    pub fn of(ui: &Ui) -> &'static Self {
        if ui.visuals().dark_mode {
            &DARK
        } else {
            &LIGHT
        }
    }

    /// For a small mark in the colour of a function, since the palest fills get lost on white.
    pub fn mark(&self, fill: Rgb) -> Color32 {
        colour_of(if self.is_dark {
            fill
        } else {
            fill.mix(Rgb::BLACK, 0.08)
        })
    }

    pub fn hairline_stroke(&self) -> Stroke {
        Stroke::new(1.0, self.hairline)
    }
}

#[cfg(test)]
mod tests {
    use eframe::egui::Rgba;

    use super::*;

    fn contrast(a: Color32, b: Color32) -> f32 {
        let luminance =
            |colour: Rgba| 0.2126 * colour.r() + 0.7152 * colour.g() + 0.0722 * colour.b() + 0.05;
        let ratio = luminance(a.into()) / luminance(b.into());
        ratio.max(1.0 / ratio)
    }

    #[test]
    fn text_is_readable_on_every_surface() {
        for palette in [&DARK, &LIGHT] {
            for surface in [
                palette.panel,
                palette.header,
                palette.raised,
                palette.selection,
            ] {
                for text in [
                    palette.subdued,
                    palette.text,
                    palette.worse,
                    palette.better,
                    palette.error,
                ] {
                    assert!(contrast(text, surface) >= 4.2, "{text:?} on {surface:?}");
                }
            }
        }
    }
}
