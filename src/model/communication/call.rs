//! The calls that messages, accesses and waits refer to.

use serde::{Deserialize, Serialize};

use crate::model::{ContextId, Ticks};

/// One visit to a function. There are millions, so it has no padding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C, packed(4))]
pub struct Call {
    pub enter: Ticks,
    pub leave: Ticks,
    pub context: ContextId,
}

/// The length of a call that does not block, or of the last part of one that does. It takes half the room of a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ShortSpan(u32);

impl ShortSpan {
    pub const ZERO: Self = Self(0);
    /// It was not recorded, or is too long to be kept.
    pub const UNKNOWN: Self = Self(u32::MAX);

    pub fn between(start: Ticks, end: Ticks) -> Self {
        u32::try_from(end.saturating_sub(start)).map_or(Self::UNKNOWN, Self)
    }

    /// Its end, where that is known.
    pub fn after(self, start: Ticks) -> Option<Ticks> {
        if self == Self::UNKNOWN {
            return None;
        }
        Some(start.saturating_add(self.0.into()))
    }
}
