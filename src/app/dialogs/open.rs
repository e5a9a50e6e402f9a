//! Opening a run, in place of the open ones or beside them.

use std::path::PathBuf;

use eframe::egui::Ui;

use crate::app::browse::{PathField, Purpose};
use crate::app::session::{Event, Opening, Session};
use crate::app::theme::GAP;
use crate::app::widgets::{Button, Icon, Item, dialog, dialog_buttons, group_title, subdued};
use crate::protocol::Source;
use crate::view::saved::is_saved_view;

const MOST_RECENT_SHOWN: usize = 6;

pub struct OpenDialog {
    path: PathField,
    compares: bool,
}

impl OpenDialog {
    /// A run to compare with is mostly beside the open one, so that field starts in its folder.
    pub fn new(session: &Session, compares: bool) -> Self {
        let mut path = PathField::new(Purpose::Open);
        let last = session
            .study()
            .runs
            .last()
            .filter(|source| compares && !session.is_simulated(source));
        let last = last.and_then(|source| match session.state().host {
            Some(_) => Some(source.path.clone()),
            None => std::path::absolute(&source.path).ok(),
        });
        if let Some(folder) = last.as_ref().and_then(|run| run.parent()) {
            path.offer(&session.address_of(folder));
        }
        path.focus();
        Self { path, compares }
    }

    pub fn show(&mut self, ui: &Ui, session: &Session) -> bool {
        let (title, verb, hint) = if self.compares {
            (
                "Compare with another run",
                "Compare",
                "The first run is the baseline. You can swap them later.",
            )
        } else {
            (
                "Open a run",
                "Open",
                "The folder of a run, one of its files, or a saved view. HOST:PATH leaves it on the cluster.",
            )
        };
        dialog(ui, title, 560.0, |ui| {
            subdued(ui, hint);
            // Above the field, whose suggestions would hide them.
            let recent = recent(ui, session, MOST_RECENT_SHOWN);
            let mut chosen = self
                .path
                .show(ui, &session.hosts, "Path of the run")
                .or(recent);
            dialog_buttons(ui, |ui| {
                if ui
                    .add_enabled(self.path.path().is_some(), Button::primary(verb))
                    .clicked()
                {
                    chosen = self.path.path();
                }
            });
            let Some(path) = chosen else { return };
            if self.compares && !is_saved_view(&path) {
                match session.path_of(&path) {
                    Ok(path) => session.change_study(|study| study.runs.push(Source::new(path))),
                    Err(error) => session.act(Event::Refuse(error)),
                }
            } else {
                session.act(Opening::Paths(vec![path]));
            }
            ui.close();
        })
    }
}

/// The paths that were opened last and are not open now. Gives the one that is clicked.
pub fn recent(ui: &mut Ui, session: &Session, most: usize) -> Option<PathBuf> {
    let is_open = |path: &PathBuf| {
        session
            .study()
            .runs
            .iter()
            .any(|source| session.address_of(&source.path) == *path)
    };
    let mut paths = session
        .settings
        .recent
        .iter()
        .filter(|path| !is_open(path))
        .take(most)
        .peekable();
    paths.peek()?;
    ui.add_space(GAP / 2.0);
    let shown = ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        group_title(ui, "Recent");
        paths
            .filter(|path| {
                let name = path
                    .file_name()
                    .unwrap_or(path.as_os_str())
                    .to_string_lossy();
                let folder = path.parent().unwrap_or(path).to_string_lossy();
                ui.add(
                    Item::new(&name)
                        .icon(Icon("clock-counter-clockwise"))
                        .note(&folder),
                )
                .clicked()
            })
            .last()
    });
    shown.inner.cloned()
}
