//! The controls that every pane is built from, so that all of them look and behave alike.

mod boxed;
mod breadcrumbs;
mod button;
mod choice;
mod dialog;
mod field;
mod icon;
mod layout;
mod list;
mod menu;
mod scroll_bar;
mod states;
mod table;
mod text;
mod tooltip;

pub use boxed::boxed;
pub use breadcrumbs::*;
pub use button::*;
pub use choice::*;
pub use dialog::*;
pub use field::*;
pub use icon::*;
pub use layout::*;
pub use list::*;
pub use menu::*;
pub use scroll_bar::*;
pub use states::*;
pub use table::*;
pub use text::*;

pub use tooltip::tell;
