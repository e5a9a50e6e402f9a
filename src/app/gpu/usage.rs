//! Each GPU's time as numbers and as a bar, and the steps. A click shows either in the timeline.

use eframe::egui::{Color32, Painter, Rect, Sense, Ui, vec2};

use super::sheet_view::{SheetView, width_of};
use crate::analysis::gpu::{DeviceUsage, StepTimes, Traced, Usage};
use crate::app::frame::split::{Axis, Split, pane};
use crate::app::session::Session;
use crate::app::theme::{GAP, Palette, colour_of};
use crate::app::widgets::{Item, boxed, section_title, subdued};
use crate::figure::color::Rgb;
use crate::figure::kinds::gpus;
use crate::figure::number::Style::Typeset;
use crate::figure::number::largest;
use crate::model::Ticks;
use crate::order::OrderBy;
use crate::protocol::gpu::{GpuReport, GpuRun};
use crate::protocol::gpu_sheets::{Sheet, SheetColumn};
use crate::protocol::study::TimeRange;
use crate::protocol::timeline::Viewpoint;
use crate::view::{Action, Tab};

const WIDEST_NAME: f32 = 200.0;

/// The parts of the span, which add up to it.
fn parts(palette: &Palette, usage: &Usage) -> [(&'static str, f64, Color32); 4] {
    let coloured = |(title, seconds, colour): (_, _, Option<Rgb>)| {
        (title, seconds, colour.map_or(palette.border, colour_of))
    };
    gpus::parts(usage).map(coloured)
}

/// `longest` is the span that fills the cell.
fn paint_bar(painter: &Painter, palette: &Palette, cell: Rect, usage: &Usage, longest: f64) {
    let track = cell.shrink2(vec2(0.0, 4.0));
    let mut left = track.left();
    for (_, seconds, colour) in parts(palette, usage) {
        let width = (seconds / longest.max(f64::MIN_POSITIVE)) as f32 * track.width();
        let part = Rect::from_x_y_ranges(left..=left + width, track.y_range());
        painter.rect_filled(part, 0, colour);
        left += width;
    }
}

/// For a strip that is filled from the right.
fn legend(ui: &mut Ui, usage: &Usage) {
    for (title, seconds, colour) in parts(Palette::of(ui), usage).into_iter().rev() {
        if seconds > 0.0 && ui.available_width() > 110.0 {
            ui.add_space(GAP);
            subdued(ui, title);
            let (swatch, _) = ui.allocate_exact_size(vec2(GAP, GAP), Sense::hover());
            ui.painter().rect_filled(swatch, 2, colour);
        }
    }
}

pub fn gpus(ui: &mut Ui, session: &Session, traced: &Traced, sheet: &Sheet) {
    let gpus: Vec<(u32, &DeviceUsage)> = traced.gpus().collect();
    let longest = largest(gpus.iter().map(|(_, device)| device.usage.span));
    let palette = Palette::of(ui);
    let view = SheetView {
        sheet,
        shares: Vec::new(),
        name_width: Some(width_of(ui, &sheet.names).min(WIDEST_NAME)),
    };
    let mean = traced.mean.unwrap_or_default();
    view.show(
        ui,
        |ui| legend(ui, &mean),
        |position, response, painter, cell| {
            let (process, device) = gpus[position];
            paint_bar(painter, palette, cell, &device.usage, longest);
            if response.clicked() {
                let viewpoint = Viewpoint {
                    rows: Some(device.rows_of_process.clone()),
                    ..Viewpoint::default()
                };
                show_in_timeline(session, viewpoint);
            }
            response.on_hover_ui(boxed(|ui| describe_gpu(ui, process, device)));
        },
    );
}

/// The measures of several runs, and beside them a bar for each run's mean GPU.
pub fn runs(ui: &mut Ui, whole: Rect, report: &GpuReport, measures: &Sheet) {
    let sides = Split::new(whole, Axis::Across, 0.42);
    let table = SheetView {
        sheet: measures,
        shares: Vec::new(),
        name_width: None,
    };
    table.show(
        &mut pane(ui, "measures", sides.first),
        |_| {},
        |_, _, _, _| {},
    );
    sides.paint_line(ui);

    let mean_of = |run: &GpuRun| run.traced.as_ref().and_then(|traced| traced.mean);
    let means: Vec<Usage> = report
        .runs
        .iter()
        .map(|run| mean_of(run).unwrap_or_default())
        .collect();
    let sheet = Sheet {
        title: "Shares of the span".to_owned(),
        names: SheetColumn {
            heading: "Run".to_owned(),
            cells: report.runs.iter().map(|run| run.label.clone()).collect(),
        },
        ..Sheet::default()
    };
    let bars = SheetView {
        sheet: &sheet,
        shares: Vec::new(),
        name_width: Some(width_of(ui, &sheet.names).min(WIDEST_NAME)),
    };
    let palette = Palette::of(ui);
    bars.show(
        &mut pane(ui, "bars", sides.second),
        |ui| legend(ui, &Usage::mean(&means).unwrap_or_default()),
        |run, _, painter, cell| paint_bar(painter, palette, cell, &means[run], means[run].span),
    );
}

fn describe_gpu(ui: &mut Ui, process: u32, device: &DeviceUsage) {
    let usage = &device.usage;
    let name = device.name.as_deref().unwrap_or("The GPU");
    section_title(ui, &format!("{name} of process {process}"));
    for (title, seconds, _) in parts(Palette::of(ui), usage) {
        if seconds > 0.0 {
            let time = Typeset.quantity(seconds, "s");
            ui.label(format!(
                "{title} {time}, {}",
                Typeset.percent(seconds / usage.span)
            ));
        }
    }
    ui.label(Typeset.counted(usage.activities as usize, "operation"));
    if let Some(delay) = usage.launch_delay
        && let Some(mean) = delay.mean()
    {
        ui.label(format!(
            "They start {} after their launch on average, and {} at most",
            Typeset.quantity(mean, "s"),
            Typeset.quantity(delay.max, "s")
        ));
    }
    subdued(ui, "Click to see the process in the timeline");
}

pub fn steps(ui: &mut Ui, session: &Session, traced: &Traced, sheet: &Sheet) {
    let longest = largest(traced.steps.iter().map(|step| step.mean_duration));
    let view = SheetView {
        sheet,
        shares: traced
            .steps
            .iter()
            .map(|step| step.mean_duration / longest)
            .collect(),
        name_width: None,
    };
    view.show(
        ui,
        |_| {},
        |position, response, _, _| {
            let step = &traced.steps[position];
            if response.clicked()
                && let Some(trace) = session.summary().runs[0].trace
            {
                let ticks =
                    |seconds: f64| (seconds * trace.ticks_per_second as f64).round() as Ticks;
                let viewpoint = Viewpoint {
                    window: Some(ticks(step.start)..ticks(step.end)),
                    ..Viewpoint::default()
                };
                show_in_timeline(session, viewpoint);
            }
            response.context_menu(boxed(|ui| {
                if ui.add(Item::new("Restrict to this step")).clicked() && step.start < step.end {
                    session.change_study(|study| {
                        study.time = Some(TimeRange {
                            from: step.start,
                            to: step.end,
                        });
                    });
                }
            }));
            response.on_hover_ui(boxed(|ui| describe_step(ui, step)));
        },
    );
}

fn describe_step(ui: &mut Ui, step: &StepTimes) {
    const MOST_PROCESSES: usize = 8;
    section_title(ui, &format!("Step {}", step.step));
    let mut latest_first: Vec<usize> = (0..step.processes.len()).collect();
    latest_first.order_by(|&a, &b| step.communication[a].total_cmp(&step.communication[b]));
    for position in latest_first.into_iter().take(MOST_PROCESSES) {
        ui.label(format!(
            "Process {}: {}, with {} in collectives",
            step.processes[position],
            Typeset.quantity(step.duration[position], "s"),
            Typeset.quantity(step.communication[position], "s")
        ));
    }
    if step.straggler.is_some() {
        subdued(
            ui,
            "The straggler arrives last, so it spends least in collectives",
        );
    }
    subdued(ui, "Click to see the step in the timeline");
}

/// These tables are shown only for a single run.
fn show_in_timeline(session: &Session, viewpoint: Viewpoint) {
    let run = session.summary().runs[0].id;
    session.act(Action::GoTo(Tab::Timeline));
    session.amend(Action::Timeline { run, viewpoint });
}
