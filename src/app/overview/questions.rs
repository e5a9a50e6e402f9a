//! The questions that the open run can answer, each leading to the tab that does.

use eframe::egui::{Ui, vec2};

use crate::app::command::Command::{self, AddRun, Show, SortByLostTime};
use crate::app::session::Session;
use crate::app::theme::GAP;
use crate::app::widgets::Button;
use crate::view::Tab;

const QUESTIONS: &[(&str, Command)] = &[
    ("Where does the time go?", Show(Tab::TopDown)),
    ("Which ranks lag?", SortByLostTime),
    ("What happened when?", Show(Tab::Timeline)),
    ("Who waits for whom?", Show(Tab::Waits)),
    ("What would a fix gain?", Show(Tab::Causes)),
    ("What do the GPUs do?", Show(Tab::Gpu)),
    ("What changed since another run?", AddRun),
];

pub fn show(ui: &mut Ui, session: &Session) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(GAP, GAP);
        for &(question, command) in QUESTIONS {
            if !session.offers_command(command) {
                continue;
            }
            let keys = command.keys(ui);
            if ui
                .add(Button::new(question).icon(command.icon()).keys(&keys))
                .clicked()
            {
                if command == SortByLostTime {
                    session.act(Show(Tab::Flat));
                }
                session.act(command);
            }
        }
    });
}
