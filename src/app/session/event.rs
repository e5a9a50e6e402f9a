//! What a pane can ask of the application.

use super::tasks::Opening;
use crate::analysis::run::RunId;
use crate::app::command::Command;
use crate::engine::plot::Plot;
use crate::figure::Zoom;
use crate::settings::Settings;
use crate::view::{Action, Gesture};

pub enum Event {
    /// A change of the view that the user made, perhaps as part of a gesture.
    Action(Action, Option<Gesture>),
    /// One that follows from an earlier change, and is undone with it.
    Amendment(Action),
    Command(Command),
    Open(Opening),
    ReadAgain(Vec<RunId>),
    /// Opens the export dialog.
    ExportFigure(Box<Plot>, Zoom),
    ChangeSettings(Box<dyn FnOnce(&mut Settings)>),
    /// For the status bar, until the user does something else.
    Remark(String),
    Dismiss(Notice),
    /// Stops all work. What was being opened is forgotten.
    Cancel,
    Resume,
}

/// What stands above the panes until it is dismissed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notice {
    Problem,
    SettingsProblem,
    ChangedOnDisk,
    NotRestored,
    Note,
}

impl From<Action> for Event {
    fn from(action: Action) -> Self {
        Self::Action(action, None)
    }
}

impl From<Command> for Event {
    fn from(command: Command) -> Self {
        Self::Command(command)
    }
}

impl From<Opening> for Event {
    fn from(opening: Opening) -> Self {
        Self::Open(opening)
    }
}
