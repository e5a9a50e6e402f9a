//! Flaws that show only when values are read, long after the run has opened.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::error::aliases;

/// A shared set of warnings. A reader keeps a clone and adds to it.
#[derive(Clone, Debug, Default)]
pub struct LateWarnings(Arc<Mutex<BTreeSet<String>>>);

impl LateWarnings {
    pub fn add(&self, mut warning: String) {
        aliases::show_in(&mut warning);
        self.0.lock().insert(warning);
    }

    /// Sorted, so that the order does not depend on which thread found a flaw first.
    pub fn so_far(&self) -> Vec<String> {
        self.0.lock().iter().cloned().collect()
    }
}
