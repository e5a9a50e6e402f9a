//! The options that name one row.

use crate::protocol::row_path::RowPath;
use clap::Args;

use crate::model::Scope;
use crate::protocol::rows::Target;

/// One row, and which of its two values.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Row")]
pub struct RowOptions {
    /// The row with this id in the file [default: the whole program]
    #[arg(long, value_name = "ID", conflicts_with = "function")]
    context: Option<u32>,

    /// A function in all its contexts
    #[arg(long, value_name = "NAME")]
    function: Option<String>,

    /// Any row of any view, by the names that lead to it: top-down:main/solve. The window's Copy as command gives it
    #[arg(long, value_name = "PATH", conflicts_with_all = ["context", "function"])]
    row: Option<RowPath>,
    /// Without the cost of what it calls
    #[arg(long)]
    exclusive: bool,
}

impl RowOptions {
    pub fn target(&self) -> Target {
        match (self.context, &self.function) {
            (Some(id), _) => Target::Context(id),
            (None, Some(name)) => Target::Function(name.clone()),
            (None, None) => self.row.clone().map_or(Target::Root, Target::Path),
        }
    }

    pub fn scope(&self) -> Scope {
        if self.exclusive {
            Scope::Exclusive
        } else {
            Scope::Inclusive
        }
    }
}

/// Whether these long names include one that names a row. Otherwise the row is the whole program, which has no cost
/// of its own.
pub fn names_row(given: &[&str]) -> bool {
    given
        .iter()
        .any(|option| matches!(*option, "context" | "function" | "row"))
}
