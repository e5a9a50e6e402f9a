//! What is known of a trace before its events are read.

use std::sync::Weak;

use super::anchor::Anchor;
use super::definitions::Definitions;
use super::regions::Regions;
use super::system::System;
use super::tally::ProfileCounters;
use crate::bytes::{Bytes, RunFiles};
use crate::cache::Cache;
use crate::model::TraceRowId;

pub struct Archive {
    pub anchor: Anchor,
    pub files: RunFiles,
    pub cache: Weak<Cache>,
    pub definitions: Definitions,
    pub system: System,
    pub regions: Regions,
    pub counters: ProfileCounters,
}

impl Archive {
    /// Linux allows 65 530 maps and often just 1024 descriptors, and several runs may be open.
    pub fn may_keep_open(&self, file: &Bytes) -> bool {
        let most_files = if file.is_mapped() { 8192 } else { 128 };
        self.system.locations.len() <= most_files
    }

    /// Whether the location is a thread or a stream. The others are metric sources.
    pub fn is_row(&self, position: TraceRowId) -> bool {
        position.index() < self.system.processes.len()
    }
}
