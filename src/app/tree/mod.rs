//! The tree-table.

use eframe::egui::{Id, Ui};

use super::session::Session;

pub fn id() -> Id {
    Id::unique("tree")
}

#[derive(Default)]
pub struct TreePane;

impl TreePane {
    pub fn show(&mut self, _ui: &mut Ui, _session: &mut Session, _has_keys: bool) {}
}
