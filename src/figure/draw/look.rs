//! How a figure is to look: its size, its type and its words. Lengths are points, on paper and on screen.

use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;

use serde::{Deserialize, Deserializer, Serialize};

use crate::figure::color::Rgb;
use crate::figure::{Axis, Frame, Zoom, color};

pub const POINTS_PER_MM: f32 = 72.0 / 25.4;

/// What users may ask for.
pub const SIDE_MM: RangeInclusive<f32> = 30.0..=1000.0;
pub const FONT_SIZES: RangeInclusive<f32> = 4.0..=48.0;
pub const RESOLUTIONS: RangeInclusive<u32> = 36..=2400;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Size {
    /// One column of a paper: 85 mm wide
    #[default]
    Column,
    /// Two columns: 180 mm wide
    Wide,
    /// A 16:9 slide: 254 mm wide
    Slide,
}

impl Size {
    pub fn millimetres(self) -> (f32, f32) {
        match self {
            Self::Column => (85.0, 60.0),
            Self::Wide => (180.0, 80.0),
            Self::Slide => (254.0, 143.0),
        }
    }

    pub fn font_size(self) -> f32 {
        match self {
            Self::Column => 7.0,
            Self::Wide => 8.0,
            Self::Slide => 14.0,
        }
    }
}

/// The greys around the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Ink {
    pub paper: Rgb,
    pub text: Rgb,
    pub subdued: Rgb,
    pub grid: Rgb,
}

impl Ink {
    /// Files are white in any theme.
    pub const PRINT: Self = Self {
        paper: Rgb::WHITE,
        text: Rgb::hex(0x1a1a1a),
        subdued: Rgb::hex(0x5c5c5c),
        grid: Rgb::hex(0xe4e4e4),
    };

    /// A fill that says nothing: no change, no function.
    pub fn neutral(&self) -> Rgb {
        self.paper.mix(self.text, 0.16)
    }

    /// The colour of a heat map's cell, which is nearly blank where there is no value.
    pub fn heat(&self, value: f64, scale: &Axis) -> Rgb {
        if value.is_nan() {
            self.paper.mix(self.text, 0.06)
        } else {
            self.magnitude(scale.fraction(value))
        }
    }

    pub fn magnitude(&self, fraction: f64) -> Rgb {
        color::ramp(fraction, self.paper.1 < self.text.1)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Look {
    #[serde(deserialize_with = "bounded_side")]
    pub width: f32,
    #[serde(deserialize_with = "bounded_side")]
    pub height: f32,
    /// A figure made of rows, or with long labels, may take the height that it needs instead.
    pub fits_height: bool,
    pub font_size: f32,
    /// Device pixels per point: data finer than that is reduced.
    #[serde(deserialize_with = "bounded_density")]
    pub density: f32,
    pub ink: Ink,
    /// `None` keeps the figure's own words, and empty text removes them.
    pub title: Option<String>,
    pub x_label: Option<String>,
    pub y_label: Option<String>,
    pub has_legend: bool,
    /// The axis of values, or the colour scale, is logarithmic.
    pub log: bool,
    pub zoom: Zoom,
}

impl Look {
    pub fn print(size: Size) -> Self {
        let (width, height) = size.millimetres();
        Self {
            width: width * POINTS_PER_MM,
            height: height * POINTS_PER_MM,
            fits_height: size != Size::Slide,
            font_size: size.font_size(),
            density: 3.0,
            ink: Ink::PRINT,
            title: None,
            x_label: None,
            y_label: None,
            has_legend: true,
            log: false,
            zoom: Zoom::default(),
        }
    }

    /// The radius of dots in a crowd.
    pub fn smallest_dot(&self) -> f32 {
        0.13 * self.font_size
    }

    /// Dots, given from left to right, shrink as they crowd.
    pub fn dot_radius(&self, frame: &Frame, points: &[[f64; 2]]) -> f32 {
        let spacing = match points {
            [first, .., last] => {
                (frame.x.at(last[0]) - frame.x.at(first[0])).abs() / (points.len() - 1) as f32
            }
            _ => f32::INFINITY,
        };
        (0.6 * spacing).clamp(self.smallest_dot(), 0.28 * self.font_size)
    }

    pub fn data_line(&self) -> f32 {
        self.font_size / 7.0
    }

    pub fn guide_line(&self) -> f32 {
        self.font_size / 10.0
    }

    /// How many steps of data are worth drawing along a length. The bound keeps files small.
    pub fn pixels(&self, length: f32) -> usize {
        ((length * self.density) as usize).clamp(1, 4096)
    }
}

impl Eq for Look {}

impl Hash for Look {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        [self.width, self.height, self.font_size, self.density]
            .map(f32::to_bits)
            .hash(hasher);
        (
            self.fits_height,
            self.ink,
            &self.title,
            &self.x_label,
            &self.y_label,
            self.has_legend,
            self.log,
            self.zoom,
        )
            .hash(hasher);
    }
}

/// A look that comes from another host sizes what the engine allocates. No screen or page comes near these bounds.
fn bounded_side<'de, D: Deserializer<'de>>(input: D) -> Result<f32, D::Error> {
    at_most(input, 32_768.0)
}

fn bounded_density<'de, D: Deserializer<'de>>(input: D) -> Result<f32, D::Error> {
    at_most(input, 64.0)
}

fn at_most<'de, D: Deserializer<'de>>(input: D, bound: f32) -> Result<f32, D::Error> {
    let number = f32::deserialize(input)?;
    if number.abs() <= bound {
        Ok(number)
    } else {
        Err(serde::de::Error::custom("a figure is too large"))
    }
}
