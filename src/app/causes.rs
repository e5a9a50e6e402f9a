//! The Causes pane: the functions that make ranks wait, and the timeline of the chosen one with the critical path.

use eframe::egui::{Response, Ui};

use super::command::Command;
use super::frame::split::{Axis, Split, pane};
use super::frame::{choose_traced_run, command_button, what_if};
use super::session::Session;
use super::theme::{GAP, Palette};
use super::timeline::TimelinePane;
use super::widgets::{
    self, Column, Icon, Item, TableRow, at_right, badge, boxed, section_title, subdued, tool_bar,
};
use crate::analysis::run::RunId;
use crate::analysis::table::RowKey;
use crate::analysis::view::ViewKind;
use crate::engine::jobs::Asked;
use crate::figure::number::NumberFormat;
use crate::figure::number::Style::Typeset;
use crate::model::ContextId;
use crate::protocol::causes::{CauseLine, CauseReport, CausesOf, gain_text};
use crate::protocol::finding_words::sentences;
use crate::protocol::rows::Target;
use crate::protocol::what_if::{ASSUMPTIONS, Code, Improvement, Speedup};
use crate::view::Action;

pub struct CausesPane {
    list_share: f32,
}

impl Default for CausesPane {
    fn default() -> Self {
        Self { list_share: 0.3 }
    }
}

impl CausesPane {
    pub fn show(&mut self, ui: &mut Ui, session: &Session, timeline: &mut TimelinePane) {
        let Some(run) = session.communicating_run() else {
            return;
        };
        let id = session.summary().runs[run].id;
        let asked = session.jobs.ask(
            ("causes", id),
            CausesOf::largest(session.study().clone(), run),
        );
        tool_bar(ui, |ui| {
            choose_traced_run(ui, session, run, |trace| trace.has_communication);
            if let Some(report) = asked.latest() {
                heading(ui, session, &report);
            }
        });
        let report = match asked {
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
        let split = Split::new(ui.available_rect_before_wrap(), Axis::Down, self.list_share);
        let list = &mut pane(ui, "causes", split.first);
        if report.causes.is_empty() {
            let hint =
                "These ranks make no other wait in a message, a collective or an OpenMP barrier.";
            widgets::empty(list, Icon("hourglass"), "No causes of waiting", hint);
        } else {
            causes(list, session, id, &report);
            what_if::prepare(session, run);
        }
        timeline.show(&mut pane(ui, "timeline", split.second), session);
        if let Some(share) = split.handle(ui, ui.scope_id().with("list")) {
            self.list_share = share;
        }
    }
}

fn heading(ui: &mut Ui, session: &Session, report: &CauseReport) {
    ui.add_space(GAP - 2.0);
    section_title(
        ui,
        &format!(
            "The causes of {} of waiting",
            Typeset.quantity(report.waiting, "s")
        ),
    );
    let threads = Typeset.counted(report.threads, "thread");
    let run_time = Typeset.quantity(report.run_time, "s");
    subdued(
        ui,
        &format!("· summed over {threads} · over {run_time} of run time"),
    );
    at_right(ui, |ui| {
        command_button(ui, session, Command::IfIdealNetwork, true);
        for caveat in &report.caveats {
            badge(ui, &caveat.heading(), Palette::of(ui).warning).on_hover_text(caveat.to_string());
        }
    });
}

fn causes(ui: &mut Ui, session: &Session, run: RunId, report: &CauseReport) {
    let largest = report.causes[0].delay();
    let delays = NumberFormat::new("s", largest);
    let gains = delays.beside("s", report.run_time);
    let delay_title = delays.header("Waiting caused");
    let gain_title = gains.header("Run time saved");
    let columns = [
        Column::Number(&delay_title, 120.0),
        Column::Number("Share", 52.0),
        Column::Text("Function", 2.4),
        Column::Text("Mostly on", 1.2),
        Column::Number(&gain_title, 120.0),
        Column::Text("If", 1.0),
    ];
    let row = |position: usize| {
        let cause = &report.causes[position];
        TableRow {
            cells: vec![
                delays.value(cause.delay()),
                Typeset.percent(cause.delay() / report.waiting),
                cause.title_with_source(),
                cause.place(Typeset),
                gain_text(cause.remedy_gain, &gains),
                cause.remedy.condition(),
            ],
            share: cause.delay() / largest,
            depth: 0,
            is_selected: session.is_at_moment(&cause.worst),
        }
    };
    widgets::table(
        ui,
        &columns,
        report.causes.len(),
        row,
        |position, response| {
            respond(session, run, &report.causes[position], response);
        },
    );
}

fn respond(session: &Session, run: RunId, cause: &CauseLine, response: Response) {
    if response.clicked() {
        session.act(Action::ChooseMoment {
            run,
            visit: cause.worst.clone(),
        });
    }
    response.context_menu(boxed(|ui| menu(ui, session, run, cause)));
    response.on_hover_ui(boxed(|ui| {
        ui.label(sentences(&cause.finding, session.study(), Typeset).joined());
        subdued(ui, &cause.path.join(" › "));
        subdued(ui, ASSUMPTIONS);
        subdued(
            ui,
            "Click to see its worst moment, and right-click to try a change",
        );
    }));
}

fn menu(ui: &mut Ui, session: &Session, run: RunId, cause: &CauseLine) {
    ui.set_width(248.0);
    ui.spacing_mut().item_spacing.y = 0.0;
    let is_changeable = cause.gain.is_some() && cause.context != ContextId::ROOT;
    for (command, improvement) in [
        (Command::IfBalanced, Improvement::Balanced),
        (Command::IfFaster, Improvement::Faster(Speedup::TWICE)),
    ] {
        let label = command.label();
        if ui
            .add_enabled(is_changeable, Item::new(&label).icon(command.icon()))
            .clicked()
        {
            let code = Code::Named(Target::Function(cause.name.clone()));
            session.act(Action::WhatIf(
                session.state().what_if.with(code, improvement),
            ));
        }
    }
    widgets::rule(ui);
    if ui
        .add(Item::new("Show in the top-down tree").icon(Icon("tree-view")))
        .clicked()
    {
        session.act(Action::Show(
            ViewKind::TopDown,
            RowKey::of_unfiltered(run, cause.context),
        ));
    }
}
