//! What all panes share: the view, the jobs that fetch their data, and the settings.
//!
//! A pane gets `&Session`. It reads the view, asks `jobs`, and queues what the user did with `act`. After the frame
//! the application takes the queue, so that all panes of one frame see one state.

mod availability;
mod commands;
mod disk_watcher;
mod event;
mod last_view;
mod open_task;
mod opening;
mod shared;
mod tasks;
mod update;

pub use event::{Event, Notice};
pub use open_task::Opening;
pub use shared::Session;
pub use tasks::{ReadView, SaveView};
