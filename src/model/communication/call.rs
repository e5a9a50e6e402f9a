//! The calls that messages, accesses and waits refer to.

use serde::{Deserialize, Serialize};

use crate::model::{ContextId, Packable, Ticks};

/// One visit to a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Call {
    pub enter: Ticks,
    pub leave: Ticks,
    pub context: ContextId,
}

impl Packable for Call {
    type Fields = [i64; 3];

    #[inline(always)]
    fn to_fields(self) -> [i64; 3] {
        [
            self.enter,
            self.leave.wrapping_sub(self.enter),
            self.context.0.into(),
        ]
    }

    #[inline(always)]
    fn from_fields([enter, length, context]: [i64; 3]) -> Self {
        Self {
            enter,
            leave: enter.wrapping_add(length),
            context: ContextId(context as u32),
        }
    }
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

    /// An unknown span is −1, and so packs well among short ones.
    #[inline(always)]
    pub fn to_field(self) -> i64 {
        self.0.cast_signed().into()
    }

    #[inline(always)]
    pub fn from_field(field: i64) -> Self {
        Self(field as u32)
    }

    /// Its end, where that is known.
    pub fn after(self, start: Ticks) -> Option<Ticks> {
        if self == Self::UNKNOWN {
            return None;
        }
        Some(start.saturating_add(self.0.into()))
    }
}
