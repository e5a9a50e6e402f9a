//! How runs are compared: by change or by scaling loss, in sums or per process, merged or side by side.

use eframe::egui::Ui;

use super::{command_button, command_items};
use crate::analysis::table::ScalingKind;
use crate::analysis::table::ScalingKind::{Strong, Weak};
use crate::app::command::Command;
use crate::app::session::Session;
use crate::app::theme::GAP;
use crate::app::widgets::{Button, dropdown, segmented};

/// What the controls need in a row, apart from the choice of scaling. With less, they fold into one list.
const UNFOLDED: f32 = 365.0;
const KINDS_WIDTH: f32 = 275.0;
pub const FOLDED: f32 = 160.0;

const KINDS: [(Option<ScalingKind>, &str); 3] = [
    (None, "Change"),
    (Some(Strong), "Strong scaling"),
    (Some(Weak), "Weak scaling"),
];
const ABOUT_KINDS: &str = "Change: what each row costs more or less than in A.\n\
    Strong scaling: what it loses when more workers solve the same problem.\n\
    Weak scaling: what it loses when the problem grows with the workers.";
const ABOUT_SUMS: &str =
    "Sums over all ranks, or those sums divided by each run’s number of processes";

/// Runs of one size are no scaling study, unless the user makes them one in the menu.
fn offers_scaling(session: &Session) -> bool {
    session.study().scaling.is_some()
        || session.summary().differs_in_size()
        || session.must_ask_for_workers()
}

/// What the controls need unfolded.
pub fn width(session: &Session) -> f32 {
    if offers_scaling(session) {
        UNFOLDED + KINDS_WIDTH
    } else {
        UNFOLDED
    }
}

/// The kind comes first and the controls that depend on it follow, so that none moves under the pointer.
pub fn show(ui: &mut Ui, session: &Session) {
    let run = |command| session.act(command);
    let before = session.study().scaling.as_ref().map(|scaling| scaling.kind);
    if ui.available_width() < width(session) {
        return folded(ui, session, before);
    }
    ui.spacing_mut().item_spacing.x = GAP;
    let mut kind = before;
    if offers_scaling(session) && explained(ui, ABOUT_KINDS, |ui| segmented(ui, &mut kind, &KINDS))
    {
        kind.or(before)
            .into_iter()
            .for_each(|kind| run(Command::Scaling(kind)));
    }
    if before.is_some() {
        return drop(command_button(ui, session, Command::Workers, true));
    }
    let sums = [(false, "Sums"), (true, "Per process")];
    if session.offers_command(Command::PerProcess)
        && explained(ui, ABOUT_SUMS, |ui| {
            segmented(ui, &mut { session.study().per_process }, &sums)
        })
    {
        run(Command::PerProcess);
    }
    if session.tab().is_tree()
        && session.allows(Command::SideBySide)
        && segmented(
            ui,
            &mut session.is_side_by_side(),
            &[(false, "Merged"), (true, "Side by side")],
        )
    {
        run(Command::SideBySide);
    }
    command_button(
        ui,
        session,
        Command::HigherIsBetter,
        ui.available_width() > 440.0,
    );
    command_button(
        ui,
        session,
        Command::PairMetrics,
        ui.available_width() > 300.0,
    );
}

fn explained(ui: &mut Ui, explanation: &str, control: impl FnOnce(&mut Ui) -> bool) -> bool {
    let shown = ui.scope(control);
    shown.response.on_hover_text(explanation);
    shown.inner
}

fn folded(ui: &mut Ui, session: &Session, kind: Option<ScalingKind>) {
    let label = match kind {
        Some(kind) => format!("{} scaling loss", kind.title()),
        None if session.study().per_process => "Change per process".to_owned(),
        None => "Change in sums".to_owned(),
    };
    let groups: [&[Command]; 2] = [
        &[
            Command::PerProcess,
            Command::HigherIsBetter,
            Command::SideBySide,
            Command::PairMetrics,
        ],
        &[
            Command::Scaling(Strong),
            Command::Scaling(Weak),
            Command::Workers,
        ],
    ];
    dropdown(&ui.add(Button::new(&label).caret()), 248.0, |ui| {
        command_items(ui, session, &groups)
    });
}
