//! The calls that messages, accesses and waits refer to.

use crate::model::{ContextId, Ticks};

/// One visit to a function. There are millions, so it has no padding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C, packed(4))]
pub struct Call {
    pub enter: Ticks,
    pub leave: Ticks,
    pub context: ContextId,
}
