//! What the cache needs to know about a value.

use std::any::Any;

use super::size::vec_bytes;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retention {
    WhileThereIsRoom,
    /// For what takes a pass over a whole run and is needed for every zoom or scroll. The most recently used value
    /// of its type, and type of key, counts as in use, however large it is, until a budget's worth of other values has
    /// come in.
    WhileCurrent,
    /// It is neither counted nor evicted.
    UntilRemoved,
}

/// The cache calls all of these but `bytes` while it is locked, so they must be quick and never wait.
pub trait Cached: Any + Send + Sync {
    /// The memory that evicting it would free, without what it shares with other values. This is asked once.
    fn bytes(&self) -> usize;

    /// The memory that it has taken beyond `bytes` while it was used. This is asked after every query.
    fn growth(&self) -> usize {
        0
    }

    fn retention(&self) -> Retention {
        Retention::WhileThereIsRoom
    }

    /// Whether it keeps other cached values alive.
    fn holds_others(&self) -> bool {
        false
    }

    /// Whether its content is held elsewhere, by another `Arc` than the cache's own.
    fn is_shared(&self) -> bool {
        false
    }
}

impl Cached for Vec<f64> {
    fn bytes(&self) -> usize {
        vec_bytes(self)
    }
}
