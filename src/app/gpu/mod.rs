//! The GPU pane: each GPU's time and the steps above, and below them the kernels, the idle time and the callers.

mod functions;
mod sheet_view;
mod usage;

use std::sync::Arc;

use eframe::egui::{Align, Label, Layout, Rect, RichText, Ui, UiBuilder, vec2};

use self::functions::Destination;
use super::command::Command;
use super::frame::split::{Axis, Split, pane};
use super::session::{Event, Session};
use super::theme::{self, BAR, CONTROL, Palette, ROW};
use super::widgets::{self, Button, Icon};
use crate::analysis::gpu::IDLE_METRIC;
use crate::analysis::view::ViewKind;
use crate::engine::jobs::Asked;
use crate::figure::number::Style::Typeset;
use crate::protocol::gpu::{GpuOf, GpuReport, GpuRun};
use crate::protocol::gpu_sheets::Sheet;
use crate::protocol::plot::{GpuPlot, Plot, Plotted};

const LISTED: usize = 500;
/// The upper tables take the room that their rows need, up to this share of the height.
const MOST_UPPER_SHARE: f32 = 0.45;

#[derive(Default)]
pub struct GpuPane {
    /// Those of the report that was shown last.
    sheets: Option<Sheets>,
}

struct Sheets {
    report: Arc<GpuReport>,
    /// Of one run's GPUs, or of the mean GPU of several runs.
    usage: Sheet,
    steps: Sheet,
    kernels: Sheet,
    idle: Sheet,
    launchers: Sheet,
}

impl Sheets {
    fn of(report: Arc<GpuReport>) -> Self {
        let mut usage = Sheet::default();
        let mut steps = Sheet::default();
        if report.runs.len() > 1 {
            usage = report.comparison_sheet(Typeset);
        } else if let Some(traced) = &report.runs[0].traced {
            usage = traced.usage_sheet(Typeset);
            steps = traced.step_sheet(Typeset);
        }
        Self {
            usage,
            steps,
            kernels: report.kernel_sheet(Typeset),
            idle: report.idle_sheet(Typeset),
            launchers: report.launcher_sheet(Typeset),
            report,
        }
    }
}

impl GpuPane {
    pub fn export(session: &Session) {
        let of = Plotted::whole_program(session.study(), session.metric());
        let plot = Box::new(Plot::new(of, GpuPlot {}));
        session.act(Event::ExportFigure(plot, Default::default()));
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        let query = GpuOf {
            study: session.study().clone(),
            most_rows: Some(LISTED),
        };
        // The last answer is shown meanwhile only if it is about the same runs.
        let runs: Vec<_> = session.summary().runs.iter().map(|run| run.id).collect();
        let report = match session.jobs.ask(("gpu", runs), query) {
            Asked::Failed(error) => return widgets::failed(ui, &error),
            Asked::Pending {
                progress,
                last: None,
            } => return widgets::pending(ui, &progress),
            Asked::Pending {
                last: Some(report), ..
            }
            | Asked::Ready(report) => report,
        };
        self.sheets
            .take_if(|sheets| !Arc::ptr_eq(&sheets.report, &report));
        let sheets = self.sheets.get_or_insert_with(|| Sheets::of(report));
        if sheets.usage.row_count() + sheets.kernels.row_count() == 0 {
            let hint = "No GPU worked on the chosen ranks in the chosen time.";
            return widgets::empty(ui, Icon("graphics-card"), "No GPU work", hint);
        }
        sentences(ui, session, &sheets.report);

        let mut lower = ui.available_rect_before_wrap();
        ui.painter().hline(
            lower.x_range(),
            lower.top(),
            Palette::of(ui).hairline_stroke(),
        );
        let upper_rows = sheets.usage.row_count().max(sheets.steps.row_count());
        if upper_rows > 0 {
            let needed = BAR + CONTROL + (upper_rows as f32 + 0.5) * ROW;
            let share = (needed / lower.height()).min(MOST_UPPER_SHARE);
            let split = Split::new(lower, Axis::Down, share);
            sheets.show_upper(ui, session, split.first);
            split.paint_line(ui);
            lower = split.second;
        }
        sheets.show_lower(ui, session, lower);
    }
}

fn sentences(ui: &mut Ui, session: &Session, report: &GpuReport) {
    let palette = Palette::of(ui);
    widgets::padded(ui, |ui| {
        ui.spacing_mut().item_spacing.y = theme::TIGHT;
        let has_bars = |run: &GpuRun| run.traced.as_ref().is_some_and(|it| it.mean.is_some());
        if report.runs.iter().all(has_bars) {
            export_button(ui, session);
        }
        for summary in report.summaries(Typeset) {
            let text = RichText::new(summary)
                .font(theme::strong())
                .color(palette.emphasis);
            ui.add(Label::new(text).wrap());
        }
        if let [run] = &report.runs[..] {
            for finding in &run.findings {
                let label = Label::new(finding.problem.sentence(Typeset)).wrap();
                ui.add(label).on_hover_text(finding.problem.advice());
            }
        }
    });
}

/// In the upper right corner, which the sentences then keep clear of.
fn export_button(ui: &mut Ui, session: &Session) {
    let free = ui.available_rect_before_wrap();
    let corner = Rect::from_min_size(free.min, vec2(free.width(), CONTROL));
    let layout = Layout::right_to_left(Align::Center);
    let mut strip = ui.new_child(UiBuilder::new().max_rect(corner).layout(layout));
    let button = strip.add(Button::quiet("Export…").icon(Icon::EXPORT));
    if button.clicked() {
        session.act(Command::ExportPlot);
    }
    ui.set_max_width(free.width() - button.rect.width() - theme::GAP);
}

impl Sheets {
    fn show_upper(&self, ui: &mut Ui, session: &Session, whole: Rect) {
        let [run] = &self.report.runs[..] else {
            return usage::runs(ui, whole, &self.report, &self.usage);
        };
        let Some(traced) = &run.traced else { return };
        let mut rect = whole;
        if self.steps.row_count() > 0 {
            let split = Split::new(whole, Axis::Across, 0.7);
            usage::steps(
                &mut pane(ui, "steps", split.second),
                session,
                traced,
                &self.steps,
            );
            split.paint_line(ui);
            rect = split.first;
        }
        usage::gpus(&mut pane(ui, "usage", rect), session, traced, &self.usage);
    }

    /// The kernels take the left, and whichever of the other tables have rows share the right.
    fn show_lower(&self, ui: &mut Ui, session: &Session, whole: Rect) {
        let report = &self.report;
        let to = |view, metric| Destination { view, metric };
        let mut others = vec![
            (
                "idle",
                &report.idle,
                &self.idle,
                to(ViewKind::TopDown, IDLE_METRIC),
            ),
            (
                "callers",
                &report.launchers,
                &self.launchers,
                to(ViewKind::TopDown, "gpu_time"),
            ),
        ];
        others.retain(|(_, list, ..)| !list.rows.is_empty());
        let mut left = whole;
        let mut places = Vec::new();
        if !others.is_empty() {
            let sides = Split::new(whole, Axis::Across, 0.58);
            sides.paint_line(ui);
            left = sides.first;
            places.push(sides.second);
        }
        if others.len() == 2 {
            let halves = Split::new(places[0], Axis::Down, 0.5);
            halves.paint_line(ui);
            places = vec![halves.first, halves.second];
        }
        let callers = to(ViewKind::BottomUp, "gpu_time");
        functions::show(
            &mut pane(ui, "kernels", left),
            session,
            &report.kernels,
            &self.kernels,
            callers,
        );
        for ((name, list, sheet, destination), rect) in others.into_iter().zip(places) {
            functions::show(&mut pane(ui, name, rect), session, list, sheet, destination);
        }
    }
}
