//! The fields of the export dialog.

use std::ops::RangeInclusive;

use eframe::egui::emath::Numeric;
use eframe::egui::{DragValue, Ui};

use crate::app::widgets::{checkbox, field, form_row, segmented, subdued};
use crate::cli::plot::Setup;
use crate::figure::{FONT_SIZES, RESOLUTIONS, SIDE_MM, Size, Stretch};
use crate::protocol::plot::{Plot, PlotOptions};

/// `natural_height` is what the figure takes while the user sets none.
pub fn show(ui: &mut Ui, setup: &mut Setup, plot: &mut Plot, natural_height: Option<f32>) {
    form_row(ui, "Size", |ui| {
        let sizes = [
            (Size::Column, "One column"),
            (Size::Wide, "Two columns"),
            (Size::Slide, "Slide"),
        ];
        if segmented(ui, &mut setup.size, &sizes) {
            setup.width = None;
            setup.height = None;
            setup.font_size = None;
        }
    });
    let (width, height) = setup.size.millimetres();
    form_row(ui, "Dimensions", |ui| {
        number(ui, "Width", &mut setup.width, width, SIDE_MM, " mm");
        subdued(ui, "×");
        number(
            ui,
            "Height",
            &mut setup.height,
            natural_height.unwrap_or(height),
            SIDE_MM,
            " mm",
        );
    });
    form_row(ui, "Font size", |ui| {
        number(
            ui,
            "Font size in points",
            &mut setup.font_size,
            setup.size.font_size(),
            FONT_SIZES,
            " pt",
        )
    });
    form_row(ui, "Resolution", |ui| {
        ui.add(
            DragValue::new(&mut setup.dpi)
                .range(RESOLUTIONS)
                .suffix(" dpi"),
        )
        .accessible_name("Dots per inch");
        subdued(ui, "for PNG");
    });
    words(ui, "Title", &mut setup.title);
    words(ui, "X axis", &mut setup.x_label);
    words(ui, "Y axis", &mut setup.y_label);
    form_row(ui, "Legend", |ui| {
        let mut is_shown = !setup.no_legend;
        checkbox(ui, &mut is_shown, "").accessible_name("Show legend");
        setup.no_legend = !is_shown;
    });
    if plot.kind().has_log() {
        form_row(ui, "Scale", |ui| {
            checkbox(ui, &mut setup.log, "Logarithmic")
        });
    }
    if let PlotOptions::Histogram(histogram) = &mut plot.options {
        form_row(ui, "Bins", |ui| {
            let mut is_round = histogram.bins.is_none();
            checkbox(ui, &mut is_round, "Round edges");
            histogram.bins = (!is_round).then(|| histogram.bins.unwrap_or(20));
            if !is_round {
                number(ui, "Number of bins", &mut histogram.bins, 20, 1..=1000, "");
            }
        });
    }
}

/// The choice between the whole plot and the part that the window shows, if they differ.
pub fn zoom(ui: &mut Ui, setup: &mut Setup, in_window: [Option<Stretch>; 2], is_zoomed: &mut bool) {
    if in_window != [None; 2] {
        form_row(ui, "Extent", |ui| {
            segmented(ui, is_zoomed, &[(true, "As zoomed"), (false, "Whole plot")])
        });
    }
    [setup.x_zoom, setup.y_zoom] = if *is_zoomed { in_window } else { [None; 2] };
}

/// It stays `None` until the user changes it.
fn number<T: Numeric>(
    ui: &mut Ui,
    name: &str,
    chosen: &mut Option<T>,
    preset: T,
    range: RangeInclusive<T>,
    unit: &str,
) {
    let mut value = chosen.unwrap_or(preset);
    let drag = DragValue::new(&mut value)
        .range(range)
        .clamp_existing_to_range(false)
        .speed(0.25)
        .max_decimals(1)
        .suffix(unit);
    if ui.add(drag).accessible_name(name).changed() {
        *chosen = Some(value);
    }
}

/// Automatic while the field is empty, and gone without its tick.
fn words(ui: &mut Ui, name: &str, chosen: &mut Option<String>) {
    form_row(ui, name, |ui| {
        let mut is_shown = chosen.as_deref() != Some("");
        let mut text = chosen.clone().unwrap_or_default();
        checkbox(ui, &mut is_shown, "").accessible_name(format!("Show {}", name.to_lowercase()));
        let hint = if is_shown { "Automatic" } else { "None" };
        ui.add_enabled(is_shown, field(&mut text, hint, ui.available_width()))
            .accessible_name(format!("{name} text"));
        *chosen = if is_shown {
            Some(text).filter(|text| !text.is_empty())
        } else {
            Some(String::new())
        };
    });
}
