//! Choosing a path: a field with completion, the desktop's dialog, and a browser for where there is none.

mod browser;
mod chooser;
mod entry_list;
mod field;
mod listing;
mod purpose;
mod typed;

pub use chooser::{Chooser, allow_desktop_dialogs};
pub use field::PathField;
pub use purpose::Purpose;
