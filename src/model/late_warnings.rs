//! Flaws that show only when values are read, long after the run has opened.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;

/// A reader adds to it, and every clone sees that.
#[derive(Clone, Debug, Default)]
pub struct LateWarnings(Arc<Mutex<BTreeSet<String>>>);

impl LateWarnings {
    pub fn add(&self, warning: String) {
        self.0.lock().insert(warning);
    }

    /// Each once, in an order that does not depend on when it was added.
    pub fn so_far(&self) -> Vec<String> {
        self.0.lock().iter().cloned().collect()
    }
}
