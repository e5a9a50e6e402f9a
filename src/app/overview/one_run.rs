//! The Overview of one run: which cards it has, and where they stand.

use eframe::egui::Ui;

use super::line::STYLE;
use super::parts::{TWO_COLUMNS, answer_or_state, ask};
use super::{cards, findings, parts, questions};
use crate::app::session::Session;
use crate::app::theme::{PADDING, TIGHT};
use crate::engine::jobs::Asked;
use crate::protocol::overview::{
    FunctionFindings, OtherTotals, ReplayedTimes, TimeFindings, Times, WaitFindings,
};
use crate::protocol::overview_words::describe_shape;
use crate::view::Tab;

pub fn show(ui: &mut Ui, session: &Session) {
    let times = ask_times(session);
    heading(ui, session, times.latest().as_deref());
    ui.spacing_mut().item_spacing = [PADDING; 2].into();
    questions::show(ui, session);
    findings::show(ui, session, times.latest().as_deref());
    if ui.available_width() < TWO_COLUMNS {
        function_cards(ui, session);
        run_cards(ui, session, &times);
        totals_card(ui, session);
        return cards::about(ui, session);
    }
    // The totals go into whichever column is the shorter.
    let has_waits = session
        .summary()
        .metrics
        .0
        .iter()
        .any(|shared| shared.metric.is_wait);
    ui.columns_const(|[left, right]| {
        function_cards(left, session);
        run_cards(right, session, &times);
        totals_card(if has_waits { left } else { right }, session);
        cards::about(right, session);
    });
}

/// What the sums give stands in until a trace is replayed.
fn ask_times(session: &Session) -> Asked<Times> {
    let study = session.study();
    let from_sums = session.jobs.ask("overview", TimeFindings(study.clone()));
    match session.jobs.ask("overview", ReplayedTimes(study.clone())) {
        replayed @ Asked::Ready(_) => replayed,
        _ => from_sums,
    }
}

fn heading(ui: &mut Ui, session: &Session, times: Option<&Times>) {
    let run = &session.summary().runs[0];
    let mut facts = vec![
        run.origin.tool.to_owned(),
        STYLE.counted(run.contexts, "context"),
    ];
    facts.extend(
        run.trace
            .map(|trace| format!("a trace of {}", STYLE.quantity(trace.seconds, "s"))),
    );
    facts.extend(
        times
            .into_iter()
            .flat_map(|times| describe_shape(times.shape, STYLE)),
    );
    parts::heading(
        ui,
        if run.origin.title.is_empty() {
            &run.label
        } else {
            &run.origin.title
        },
        &facts,
    );
    ui.add_space(PADDING - TIGHT);
}

fn function_cards(ui: &mut Ui, session: &Session) {
    if session.shared_metric(session.metric()).is_none() {
        return;
    }
    let query = FunctionFindings {
        study: session.study().clone(),
        metric: session.metric().to_owned(),
    };
    if let Some(answer) = ask(ui, session, query) {
        cards::hottest(ui, session, &answer.0, &answer.1);
        cards::imbalance(ui, session, &answer.0, &answer.1);
    }
}

fn run_cards(ui: &mut Ui, session: &Session, times: &Asked<Times>) {
    let Some(times) = answer_or_state(ui, times) else {
        return;
    };
    cards::efficiency(ui, &times);
    cards::shares(ui, session, &times);
    cards::metric_totals(ui, session, "GPU work", &times.gpu, None);
    if let Some(waits) = ask(ui, session, WaitFindings(session.study().clone())) {
        cards::metric_totals(ui, session, "Kinds of waiting", &waits, Some(Tab::Waits));
    }
}

fn totals_card(ui: &mut Ui, session: &Session) {
    if let Some(totals) = ask(ui, session, OtherTotals(session.study().clone())) {
        cards::other_totals(ui, session, &totals);
    }
}
