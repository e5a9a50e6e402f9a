//! Which of the three trees is meant.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ViewKind {
    #[default]
    TopDown,
    BottomUp,
    Flat(FlatLevel),
}

/// What the flat view's top rows are.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::ValueEnum, Serialize, Deserialize,
)]
pub enum FlatLevel {
    Module,
    File,
    #[default]
    Function,
    Loop,
    /// Functions that share a name, as static ones in different files do, share a row.
    #[value(skip)]
    Name,
}
