//! What a pane can ask of the application.

use super::open_task::Opening;
use crate::analysis::run::RunId;
use crate::app::command::Command;
use crate::error::Error;
use crate::figure::Zoom;
use crate::protocol::plot::Plot;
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
    /// Logs in again, and returns to the same view.
    Reconnect,
    /// Something that the user chose cannot be done.
    Refuse(Error),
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
    /// The question whether to connect to a saved view's host.
    Consent,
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
