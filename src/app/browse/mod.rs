//! Choosing a path: a field with completion, the desktop's dialog, and a browser for where there is none.

mod browser;
mod chooser;
mod entry_list;
mod field;
mod listing;
mod typed;

pub use chooser::{Chooser, allow_desktop_dialogs};
pub use field::PathField;

/// What the path is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A run's folder or one of its files.
    Open,
    /// Any folder.
    Folder,
    /// A file to write.
    Save,
}

impl Purpose {
    fn title(self) -> &'static str {
        match self {
            Self::Open => "Choose a run",
            Self::Folder => "Choose a folder",
            Self::Save => "Save as",
        }
    }
}
