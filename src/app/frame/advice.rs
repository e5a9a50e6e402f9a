//! What stands in the way of a comparison, each with a button for the way round it.

use std::sync::Arc;

use eframe::egui::{Align, Frame, Label, Layout, RichText, Ui};

use crate::analysis::table::{RowKey, ScalingKind};
use crate::app::command::Command;
use crate::app::session::{Event, Session};
use crate::app::theme::{GAP, Palette, RADIUS, TIGHT};
use crate::app::widgets::{Button, Icon, at_right};
use crate::figure::number::Style::Typeset;
use crate::protocol::Source;
use crate::protocol::advice::{Advice, AdviceOf, Problem, Remedy};
use crate::protocol::compare::BY_FUNCTION;
use crate::view::{Action, Tab};

/// Empty until it is known.
fn advice(session: &Session) -> Arc<Vec<Advice>> {
    if session.shared_metric(session.metric()).is_none() {
        return Arc::default();
    }
    let request = AdviceOf {
        study: session.study().clone(),
        metric: session.metric().to_owned(),
    };
    let slot = ("advice", &session.study().runs);
    session.jobs.ask(slot, request).latest().unwrap_or_default()
}

/// The problems of the baseline and run `later`.
fn problems(session: &Session, later: usize) -> Vec<Problem> {
    let all = advice(session);
    let relevant = all
        .iter()
        .filter(|advice| advice.run.is_none_or(|run| run == later));
    relevant.map(|advice| advice.problem.clone()).collect()
}

fn button(remedy: Remedy) -> (&'static str, Event) {
    match remedy {
        Remedy::PairMetrics => ("Pair metrics by hand…", Command::PairMetrics.into()),
        Remedy::CorrectWorkers => ("Correct the counts…", Command::Workers.into()),
        Remedy::CompareByFunction => (
            "Compare by function",
            Action::Show(BY_FUNCTION, RowKey::default()).into(),
        ),
        Remedy::DivideByProcesses => ("Divide by the processes", Command::PerProcess.into()),
        Remedy::StudyScaling => (
            "Show the scaling loss",
            Command::Scaling(ScalingKind::Strong).into(),
        ),
    }
}

/// What has a remedy, above the Overview's cards.
pub fn notices(ui: &mut Ui, session: &Session, later: usize) {
    for problem in problems(session, later) {
        // The Overview of a scaling study says that itself.
        if let Some(remedy) = problem.remedy()
            && remedy != Remedy::CorrectWorkers
        {
            show(ui, session, &problem, remedy, None);
        }
    }
}

/// What has none, to stand below the total change.
pub fn remarks(session: &Session, later: usize) -> Vec<String> {
    let mut problems = problems(session, later);
    problems.retain(|problem| problem.remedy().is_none());
    problems
        .iter()
        .map(|problem| problem.describe(Typeset))
        .collect()
}

/// What has a remedy, above a tree: one at a time, and until it is dismissed.
#[derive(Default)]
pub struct Banner {
    runs: Vec<Source>,
    /// What the user has declined for those runs.
    dismissed: Vec<Remedy>,
}

impl Banner {
    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        if !session.is_comparison() || !session.tab().is_tree() {
            return;
        }
        if self.runs != session.study().runs {
            self.runs = session.study().runs.clone();
            self.dismissed.clear();
        }
        for advice in advice(session).iter() {
            let Some(remedy) = advice.problem.remedy() else {
                continue;
            };
            let is_moot = remedy == Remedy::CompareByFunction && session.tab() != Tab::TopDown;
            if !is_moot && !self.dismissed.contains(&remedy) {
                Frame::new().inner_margin(TIGHT).show(ui, |ui| {
                    show(
                        ui,
                        session,
                        &advice.problem,
                        remedy,
                        Some(&mut self.dismissed),
                    )
                });
                return;
            }
        }
    }
}

fn show(
    ui: &mut Ui,
    session: &Session,
    problem: &Problem,
    remedy: Remedy,
    dismissed: Option<&mut Vec<Remedy>>,
) {
    let (label, event) = button(remedy);
    let palette = Palette::of(ui);
    Frame::new()
        .fill(palette.warning.gamma_multiply(0.12))
        .corner_radius(RADIUS)
        .inner_margin(GAP)
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing.x = GAP;
            ui.horizontal(|ui| {
                Icon::WARNING.show(ui, 14.0, palette.warning);
                at_right(ui, |ui| {
                    if let Some(dismissed) = dismissed
                        && ui
                            .add(Button::icon_only(Icon("x"), "Dismiss this advice"))
                            .clicked()
                    {
                        dismissed.push(remedy);
                        ui.request_repaint();
                    }
                    if ui.add(Button::new(label)).clicked() {
                        session.act(event);
                    }
                    let text = Label::new(
                        RichText::new(problem.describe(Typeset)).color(palette.emphasis),
                    )
                    .wrap();
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(text));
                });
            });
        });
}
