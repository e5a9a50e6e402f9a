//! What the subcommands print with.

pub mod json;
pub mod text;
pub mod text_table;
