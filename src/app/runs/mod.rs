//! The Runs tab: a table of all the runs in a folder, above one row's plot across them and what that says.
//!
//! `tools` chooses and opens runs, `table` lists them, `plot` draws the row, and `findings` has the changes of the
//! history or the predictions. `shown` is what they all work from.

mod filter;
mod findings;
mod plot;
mod shown;
mod table;
mod tools;

use eframe::egui::{Rect, Ui};

use self::plot::PlotPart;
use self::shown::Shown;
use self::table::TablePart;
use self::tools::ToolsPart;
use crate::app::frame::split::{Axis, Split, pane};
use crate::app::session::{Event, Session};
use crate::app::theme::ROW;
use crate::app::widgets;
use crate::engine::jobs::Asked;
use crate::protocol::runs::RunsOf;

/// In a narrower pane the findings go below the plot.
const SIDE_BY_SIDE: f32 = 900.0;
/// With less height than this for both, they take turns.
const STACKED: f32 = 480.0;
const TABLE_SHARE: f32 = 0.42;

pub struct RunsPane {
    /// `None` until the user drags it. A short table then takes only what it needs.
    table_share: Option<f32>,
    plot_share: f32,
    /// Where they take turns with the plot.
    shows_findings: bool,
    tools: ToolsPart,
    table: TablePart,
    plot: PlotPart,
}

impl Default for RunsPane {
    fn default() -> Self {
        Self {
            table_share: None,
            plot_share: 0.52,
            shows_findings: false,
            tools: ToolsPart::default(),
            table: TablePart::default(),
            plot: PlotPart::default(),
        }
    }
}

impl RunsPane {
    pub fn export(session: &Session) {
        if let Some(plot) = plot::plot_of(session) {
            session.act(Event::ExportFigure(
                Box::new(plot),
                session.state().runs_zoom,
            ));
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        let (Some(state), Some((study, metric))) =
            (&session.state().runs, session.open_view().many_runs())
        else {
            return;
        };
        let everything = RunsOf {
            study: study.unchosen(),
            metric: metric.clone(),
        };
        let all = match session.jobs.ask("all runs", everything) {
            Asked::Ready(all) => all,
            Asked::Failed(error) => return widgets::failed(ui, &error),
            Asked::Pending { progress, .. } => return widgets::pending(ui, &progress),
        };
        let chosen = RunsOf {
            study: study.clone(),
            metric: metric.clone(),
        };
        let chosen = session.jobs.ask("chosen runs", chosen);
        let shown = Shown {
            session,
            state,
            study,
            metric,
            list: chosen.latest().unwrap_or_else(|| all.clone()),
            all,
        };
        self.tools.show(ui, &shown);
        if let Asked::Failed(error) = chosen {
            return widgets::failed(ui, &error);
        }

        let whole = ui.available_rect_before_wrap();
        let needed = (shown.list.runs.len() + 2) as f32 * ROW;
        let share = self
            .table_share
            .unwrap_or(TABLE_SHARE.min(needed / whole.height()));
        let rows = Split::new(whole, Axis::Down, share);
        self.table.show(&mut pane(ui, "table", rows.first), &shown);
        self.show_below(ui, &shown, rows.second);
        if let Some(share) = rows.handle(ui, ui.scope_id().with("table")) {
            self.table_share = Some(share);
        }
    }

    fn show_below(&mut self, ui: &mut Ui, shown: &Shown<'_>, area: Rect) {
        let is_wide = area.width() > SIDE_BY_SIDE;
        if !is_wide && area.height() < STACKED {
            let ui = &mut pane(ui, "either", area);
            let findings = if shown.choices().shows_history {
                "Changes"
            } else {
                "Predictions"
            };
            widgets::bar(ui, |ui| {
                widgets::tabs(
                    ui,
                    &mut self.shows_findings,
                    &[(false, "Plot"), (true, findings)],
                )
            });
            if self.shows_findings {
                findings::show(ui, shown);
            } else {
                self.plot.show(ui, shown);
            }
            return;
        }
        let axis = if is_wide { Axis::Across } else { Axis::Down };
        let split = Split::new(area, axis, self.plot_share);
        self.plot.show(&mut pane(ui, "plot", split.first), shown);
        findings::show(&mut pane(ui, "findings", split.second), shown);
        if let Some(share) = split.handle(ui, ui.scope_id().with("plot")) {
            self.plot_share = share;
        }
    }
}
