//! Whether a value includes what a context calls.

use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Scope {
    /// A context and everything below it.
    #[default]
    Inclusive,
    /// A frame's own lines and loops, a loop's own lines, a line itself.
    Exclusive,
}

impl Scope {
    pub const BOTH: [Self; 2] = [Self::Inclusive, Self::Exclusive];

    pub fn name(self) -> &'static str {
        match self {
            Self::Inclusive => "inclusive",
            Self::Exclusive => "exclusive",
        }
    }
}
