//! The strip that lists the changes which the user is trying out, and the run time that they would give.

use eframe::egui::{DragValue, Frame, Label, RichText, Ui, vec2};

use crate::analysis::names::{demangle, shorten};
use crate::app::command::Command;
use crate::app::session::Session;
use crate::app::theme::{self, GAP, Palette, ROW, TIGHT};
use crate::app::widgets::{self, Icon, chip};
use crate::engine::jobs::Asked;
use crate::figure::number::Style;
use crate::protocol::rows::{LabelOf, Target};
use crate::protocol::what_if::{
    ASSUMPTIONS, Code, Improvement, Prediction, PredictionOf, PreparePredictions, Speedup,
};
use crate::view::{Action, Gesture};

pub fn show(ui: &mut Ui, session: &Session) {
    let what_if = &session.state().what_if;
    let Some(run) = session.communicating_run() else {
        return;
    };
    if what_if.is_empty() {
        return;
    }
    let request = PredictionOf {
        study: session.study().clone(),
        run,
        what_if: what_if.clone(),
    };
    let asked = session.jobs.ask("what if", request);
    // Preparing takes longer than a prediction that does without.
    if matches!(asked, Asked::Ready(_)) {
        prepare(session, run);
    }
    let strip = Frame::new().inner_margin(vec2(GAP, 6.0)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing = vec2(6.0, TIGHT);
        ui.spacing_mut().interact_size.y = ROW;
        ui.horizontal_wrapped(|ui| {
            ui.label("With");
            changes(ui, session);
            outcome(ui, session, run, &asked);
        });
        let palette = Palette::of(ui);
        if let Asked::Ready(prediction) = &asked {
            for note in &prediction.idle_changes {
                widgets::notice(ui, Icon::WARNING, palette.warning, note);
            }
        }
        let assumptions = RichText::new(ASSUMPTIONS)
            .font(theme::small())
            .color(palette.subdued);
        ui.add(Label::new(assumptions).wrap());
    });
    let rect = strip.response.rect;
    ui.painter().hline(
        rect.x_range(),
        rect.bottom() - 0.5,
        Palette::of(ui).hairline_stroke(),
    );
}

/// To be called while something offers predictions. It takes much memory, which a user who only looks at the trace is
/// spared.
pub fn prepare(session: &Session, run: usize) {
    let study = session.study().clone();
    let request = PreparePredictions { study, run };
    session.jobs.ask("what if", request);
}

/// A click on a chip takes its change back.
fn changes(ui: &mut Ui, session: &Session) {
    let what_if = &session.state().what_if;
    for (position, (code, improvement)) in what_if.changes.iter().enumerate() {
        let name = name(session, position, code);
        let is_removed = match *improvement {
            Improvement::Balanced => {
                chip(ui, Command::IfBalanced.icon(), &format!("{name} balanced")).clicked()
            }
            Improvement::Faster(speedup) => {
                let is_removed = chip(ui, Command::IfFaster.icon(), &name).clicked();
                if let Some(speedup) = speedup_field(ui, &name, speedup) {
                    let mut changed = what_if.clone();
                    changed.changes[position].1 = Improvement::Faster(speedup);
                    session.act_within(Some(Gesture::Sliding), Action::WhatIf(changed));
                }
                is_removed
            }
        };
        if is_removed {
            let mut changed = what_if.clone();
            changed.changes.remove(position);
            session.act(Action::WhatIf(changed));
        }
    }
    if what_if.has_ideal_network
        && chip(ui, Command::IfIdealNetwork.icon(), "an ideal network").clicked()
    {
        session.act(Command::IfIdealNetwork);
    }
}

/// The new factor, if the user has changed it.
fn speedup_field(ui: &mut Ui, name: &str, speedup: Speedup) -> Option<Speedup> {
    let mut times = speedup.times();
    let field = DragValue::new(&mut times)
        .range(0.1..=1e6)
        .clamp_existing_to_range(false)
        .speed(0.02)
        .max_decimals(2)
        .update_while_editing(false);
    let response = ui.add(field).accessible_name(format!("Speedup of {name}"));
    ui.label("times as fast");
    if response
        .on_hover_text("Drag it, or click to type a factor")
        .changed()
    {
        Speedup::new(times)
    } else {
        None
    }
}

/// It is known even while the prediction is not.
fn name(session: &Session, position: usize, code: &Code) -> String {
    let stored = match code {
        Code::Named(Target::Function(name)) => name,
        Code::Named(Target::Path(path)) => path.last_name(),
        Code::Named(Target::Context(id)) => return format!("context {id}"),
        Code::Row(view, row) if !row.is_root() => {
            let request = LabelOf {
                study: session.study().clone(),
                view: *view,
                row: *row,
            };
            let label = session.jobs.ask(("what if", position), request).ready();
            return label.map_or_else(|| "…".to_owned(), |label| label.short_name.clone());
        }
        Code::Row(..) | Code::Named(Target::Root) => "the whole program",
    };
    shorten(&demangle(stored)).into_owned()
}

fn outcome(ui: &mut Ui, session: &Session, run: usize, asked: &Asked<Prediction>) {
    let palette = Palette::of(ui);
    let subject = if session.is_comparison() {
        session.summary().runs[run].label.as_str()
    } else {
        "the run"
    };
    match asked {
        Asked::Ready(prediction) => {
            let text = format!(
                "{subject} would take {}.",
                prediction.outcome(Style::Typeset)
            );
            ui.label(
                RichText::new(text)
                    .font(theme::strong())
                    .color(palette.emphasis),
            );
        }
        Asked::Pending { .. } => {
            widgets::subdued(ui, &format!("{subject} is being replayed…"));
        }
        Asked::Failed(error) => {
            ui.label(RichText::new(error.cause()).color(palette.warning));
        }
    }
}
