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

use eframe::egui::Ui;

use self::plot::PlotPart;
use self::shown::Shown;
use self::table::TablePart;
use self::tools::ToolsPart;
use crate::app::frame::split::{Axis, Split, pane};
use crate::app::session::{Event, Session};
use crate::app::widgets;
use crate::engine::jobs::Asked;
use crate::protocol::runs::RunsOf;

/// In a narrower pane the findings go below the plot.
const SIDE_BY_SIDE: f32 = 900.0;

pub struct RunsPane {
    table_share: f32,
    plot_share: f32,
    tools: ToolsPart,
    table: TablePart,
    plot: PlotPart,
}

impl Default for RunsPane {
    fn default() -> Self {
        Self {
            table_share: 0.42,
            plot_share: 0.56,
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

        let rows = Split::new(
            ui.available_rect_before_wrap(),
            Axis::Down,
            self.table_share,
        );
        let is_wide = rows.second.width() > SIDE_BY_SIDE;
        let axis = if is_wide { Axis::Across } else { Axis::Down };
        let below = Split::new(rows.second, axis, self.plot_share);
        self.table.show(&mut pane(ui, "table", rows.first), &shown);
        self.plot.show(&mut pane(ui, "plot", below.first), &shown);
        findings::show(&mut pane(ui, "findings", below.second), &shown);
        if let Some(share) = rows.handle(ui, ui.scope_id().with("table")) {
            self.table_share = share;
        }
        if let Some(share) = below.handle(ui, ui.scope_id().with("plot")) {
            self.plot_share = share;
        }
    }
}
