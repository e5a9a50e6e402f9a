//! The Waits pane: waiting by kind, call path and rank, the longest waits, and the timeline of the chosen one.

mod breakdowns;
mod longest;

use eframe::egui::Ui;

use super::frame::choose_traced_run;
use super::frame::split::{Axis, Split, pane};
use super::session::Session;
use super::theme::{GAP, Palette};
use super::timeline::TimelinePane;
use super::widgets;
use super::widgets::{Icon, at_right, badge, chip, section_title, subdued, tool_bar};
use crate::analysis::run::RunId;
use crate::analysis::waits::Wait;
use crate::analysis::waits::totals::Focus;
use crate::engine::jobs::Asked;
use crate::figure::number::Style::Typeset;
use crate::protocol::waits::{WaitReport, WaitsOf};
use crate::view::Action;

const LISTED: usize = 200;

pub struct WaitsPane {
    /// The run that was last shown.
    shown_run: Option<RunId>,
    /// The longest wait in focus is to be chosen as soon as it is known.
    wants_worst: bool,
    /// The wait whose row had the keyboard last.
    visited: Option<Wait>,
    breakdown_share: f32,
    list_share: f32,
}

impl Default for WaitsPane {
    fn default() -> Self {
        Self {
            shown_run: None,
            wants_worst: false,
            visited: None,
            breakdown_share: 0.25,
            list_share: 0.3,
        }
    }
}

impl WaitsPane {
    pub fn show(&mut self, ui: &mut Ui, session: &Session, timeline: &mut TimelinePane) {
        let Some(run) = session.communicating_run() else {
            return;
        };
        let id = session.summary().runs[run].id;
        if self.shown_run.replace(id) != Some(id) {
            let is_untouched = |(shown, viewpoint)| shown != run || viewpoint == Default::default();

            self.wants_worst = session.timeline().is_none_or(is_untouched);
        }
        let mut focus = session.state().wait_focus.clone();
        let query = WaitsOf {
            study: session.study().clone(),
            run,
            focus: focus.clone(),
            count: LISTED,
        };
        let asked = session.jobs.ask(("waits", id), query);
        tool_bar(ui, |ui| {
            choose_traced_run(ui, session, run, |trace| trace.has_communication);
            asked
                .latest()
                .inspect(|report| Self::heading(ui, report, &mut focus));
        });
        if focus != session.state().wait_focus {
            session.act(Action::FocusWaits(focus.clone()));
        }
        let report = match asked {
            Asked::Failed(error) => return widgets::failed(ui, &error),
            Asked::Pending {
                progress,
                last: None,
            } => return widgets::pending(ui, &progress),
            Asked::Pending {
                last: Some(report), ..
            } => report,
            Asked::Ready(report) => {
                // One with a late rank has more to show.
                let worst = report
                    .worst
                    .iter()
                    .find(|wait| wait.cause.is_some())
                    .or(report.worst.first());
                if let Some(worst) = worst
                    && self.wants_worst
                {
                    self.wants_worst = false;
                    session.amend(Action::ChooseWait {
                        run: id,
                        wait: worst.wait,
                    });
                }
                report
            }
        };
        if report.count == 0 && focus == Focus::default() {
            let hint = "No rank waits for another in a message, a collective, an OpenMP barrier or a one-sided access.";
            return widgets::empty(ui, Icon("hourglass"), "No waits", hint);
        }
        let sides = Split::new(
            ui.available_rect_before_wrap(),
            Axis::Across,
            self.breakdown_share,
        );
        let right = Split::new(sides.second, Axis::Down, self.list_share);
        let before = focus.clone();
        breakdowns::show(ui, sides.first, session, id, &report, &mut focus);
        if focus != before {
            self.wants_worst = true;
            session.act(Action::FocusWaits(focus));
        }
        longest::show(
            &mut pane(ui, "longest", right.first),
            session,
            id,
            &report.worst,
            &mut self.visited,
        );
        timeline.show(&mut pane(ui, "timeline", right.second), session);
        if let Some(share) = right.handle(ui, ui.scope_id().with("list")) {
            self.list_share = share;
        }
        if let Some(share) = sides.handle(ui, ui.scope_id().with("breakdowns")) {
            self.breakdown_share = share;
        }
    }

    /// The sum of what is in focus, a chip for each part of the focus, and the caveats.
    fn heading(ui: &mut Ui, report: &WaitReport, focus: &mut Focus) {
        ui.add_space(GAP - 2.0);
        section_title(
            ui,
            &format!("{} of waiting", Typeset.quantity(report.seconds, "s")),
        );
        let waits = Typeset.counted(report.count, "wait");
        let share = Typeset.percent(report.seconds / report.run_seconds);
        let whole = report.name_of_whole();
        subdued(ui, &format!("· {share} of {whole} · {waits}"));
        ui.add_space(GAP);

        focus
            .patterns
            .retain(|pattern| !chip(ui, Icon("hourglass"), pattern.title()).clicked());
        focus.context.take_if(|context| {
            let name = report
                .paths
                .iter()
                .find(|path| path.key == *context)
                .map_or("One call path", |path| &path.name);
            chip(ui, Icon("function"), name).clicked()
        });
        for (row, shares, role) in [
            (&mut focus.row, &report.ranks, "Waiting"),
            (&mut focus.cause, &report.causes, "Late"),
        ] {
            row.take_if(|row| {
                let name = shares
                    .iter()
                    .find(|share| share.key == *row)
                    .map_or("", |share| &share.name);
                chip(ui, Icon("cpu"), &format!("{role} rank {name}")).clicked()
            });
        }
        at_right(ui, |ui| {
            for caveat in &report.caveats {
                badge(ui, &caveat.heading(), Palette::of(ui).warning)
                    .on_hover_text(caveat.to_string());
            }
        });
    }
}
