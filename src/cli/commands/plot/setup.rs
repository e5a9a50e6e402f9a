//! The size and the words of an exported figure, as options and as the export dialog's fields.

use std::ops::RangeInclusive;

use clap::Args;

use crate::figure::file::DEFAULT_DPI;
use crate::figure::{FONT_SIZES, Look, POINTS_PER_MM, RESOLUTIONS, SIDE_MM, Size, Stretch};
use crate::protocol::plot::PlotKind;

#[derive(Args, Clone, Debug, PartialEq)]
#[command(next_help_heading = "Figure")]
pub struct Setup {
    /// Where the figure is to stand; it sets the width, the height and the font size
    #[arg(long, default_value = "column")]
    pub size: Size,

    /// Another width, in millimetres
    #[arg(long, value_name = "MM", value_parser = |text: &str| within(text, SIDE_MM))]
    pub width: Option<f32>,

    /// Another height, in millimetres. Without it, a figure made of rows, or with long labels, takes the height that it needs
    #[arg(long, value_name = "MM", value_parser = |text: &str| within(text, SIDE_MM))]
    pub height: Option<f32>,

    /// Another font size, in points
    #[arg(long, value_name = "PT", value_parser = |text: &str| within(text, FONT_SIZES))]
    pub font_size: Option<f32>,

    /// Another title; '' for none
    #[arg(long, value_name = "TEXT")]
    pub title: Option<String>,

    /// Another label for the horizontal axis; '' for none
    #[arg(long, value_name = "TEXT")]
    pub x_label: Option<String>,

    /// Another label for the vertical axis; '' for none
    #[arg(long, value_name = "TEXT")]
    pub y_label: Option<String>,

    /// Leave out the legend, for a figure whose caption explains it
    #[arg(long)]
    pub no_legend: bool,

    /// Make the axis of values, or the colour scale, logarithmic
    #[arg(long)]
    pub log: bool,

    /// Only this part of the horizontal axis, in fractions from the left, such as 0.25..0.5
    #[arg(long, value_name = "FROM..TO")]
    pub x_zoom: Option<Stretch>,

    /// Only this part of the vertical axis, in fractions from the bottom
    #[arg(long, value_name = "FROM..TO")]
    pub y_zoom: Option<Stretch>,

    /// The resolution of a PNG, in dots per inch
    #[arg(long, value_name = "N", default_value_t = DEFAULT_DPI, value_parser = |text: &str| within(text, RESOLUTIONS))]
    pub dpi: u32,
}

impl Default for Setup {
    fn default() -> Self {
        let size = Size::default();
        Self {
            size,
            width: None,
            height: None,
            font_size: None,
            title: None,
            x_label: None,
            y_label: None,
            no_legend: false,
            log: false,
            x_zoom: None,
            y_zoom: None,
            dpi: DEFAULT_DPI,
        }
    }
}

impl Setup {
    pub fn look(&self, kind: PlotKind) -> Look {
        let preset = Look::print(self.size);
        Look {
            width: self
                .width
                .map_or(preset.width, |width| width * POINTS_PER_MM),
            height: self
                .height
                .map_or(preset.height, |height| height * POINTS_PER_MM),
            fits_height: preset.fits_height && self.height.is_none(),
            font_size: self.font_size.unwrap_or(preset.font_size),
            title: self.title.clone(),
            x_label: self.x_label.clone(),
            y_label: self.y_label.clone(),
            has_legend: !self.no_legend,
            log: self.log,
            zoom: [0, 1].map(|axis| match [self.x_zoom, self.y_zoom][axis] {
                Some(stretch) if kind.zooms()[axis] => stretch,
                _ => Default::default(),
            }),
            ..preset
        }
    }
}

fn within<T: std::str::FromStr + PartialOrd + std::fmt::Display>(
    text: &str,
    range: RangeInclusive<T>,
) -> Result<T, String> {
    let number = text.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| {
        format!(
            "expected a number from {} to {}",
            range.start(),
            range.end()
        )
    })
}
