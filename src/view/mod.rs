//! What the user is looking at, and every way in which that changes. It knows no egui.
//!
//! `ViewState` is the value. A `Viewer` holds it with its history, and `Viewer::apply` is the one function that changes
//! it, by an `Action`. An action that needs an answer first leaves a `PendingAction` or a `StudyChange`, which the
//! caller runs against a backend and hands back.
//!
//! A state names rows by keys, which hold for one reading of a run. `describe` turns it into a `ViewDescription`,
//! which names them by their paths, and `restore` turns that back. Saved views, the window's options, Copy as command
//! and Read again all go that way.

mod action;
mod adopt;
mod apply;
mod column_choices;
mod columns;
mod describe;
mod description;
mod history;
mod order;
mod pending;
mod plots;
mod restore;
mod runs;
pub mod saved;
mod selecting;
mod state;
mod study_change;
mod tab;
mod trees;
mod viewer;
mod window_part;

pub use action::{Action, ColumnChange, Gesture};
pub use column_choices::{ColumnChoices, ColumnPart};
pub use columns::ShownColumn;
pub use describe::describe;
pub use description::{SortChoice, ViewDescription};
pub use pending::{Outcome, PendingAction};
pub use plots::{FlameState, MatrixState, PlotPane, RankPlotState, TimelineMarks};
pub use restore::{Preferences, Restored, restore};
pub use runs::{RunsChoices, RunsColumn, RunsState};
pub use state::{OpenView, PaneChoices, ViewState};
pub use study_change::{StudyChange, TriedStudy};
pub use tab::Tab;
pub use trees::Selection;
pub use viewer::{SearchResult, Viewer};
