//! What keeps the search of one text short.

use crate::error::Result;
use crate::formats::common::limits::Allowance;
use crate::progress::Progress;

pub struct Search<'a> {
    pub progress: &'a Progress,
    /// JSON is tried at every bracket of a log, and an attempt that fails may have read far.
    pub failed_attempts: Allowance,
    /// Each document gets a copy of the settings around it.
    settings: Allowance,
}

impl<'a> Search<'a> {
    /// For a text of so many bytes.
    pub fn new(size: u64, progress: &'a Progress) -> Self {
        Self {
            progress,
            failed_attempts: Allowance::new(
                4 * size + (16 << 20),
                "bytes of searching through unclosed brackets",
            ),
            settings: Allowance::new(
                16 * size + (256 << 20),
                "bytes for the settings of its documents",
            ),
        }
    }

    /// Counts the name or the value of a setting, with what storing it costs.
    pub fn keep(&self, text: String) -> Result<String> {
        self.settings.spend(text.len() + 64).map(|()| text)
    }
}
