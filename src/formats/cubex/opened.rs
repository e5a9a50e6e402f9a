//! A report whose definitions are read, and from which its metrics are opened.

use std::sync::Arc;

use super::anchor::Anchor;
use super::archive::Archive;
use crate::bytes::Bytes;
use crate::model::LateWarnings;

pub struct OpenedReport {
    pub file: Arc<Bytes>,
    pub archive: Archive,
    pub anchor: Anchor,
    /// Less than the size of `file` where that was gzipped.
    pub size_on_disk: u64,
    pub late_warnings: LateWarnings,
}
