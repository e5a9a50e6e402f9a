//! What is known of a trace before its events are read.

use std::sync::{Arc, Weak};

use super::anchor::Anchor;
use super::definitions::Definitions;
use super::regions::Regions;
use super::system::System;
use super::tally::ProfileCounters;
use crate::bytes::RunFiles;
use crate::cache::Cache;
use crate::model::{TracePreview, TraceRowId};

pub struct Archive {
    pub anchor: Anchor,
    pub files: RunFiles,
    pub cache: Weak<Cache>,
    pub definitions: Definitions,
    pub system: System,
    pub regions: Regions,
    pub counters: ProfileCounters,
    /// What the scan fills in for whoever watches.
    pub preview: Option<Arc<TracePreview>>,
}

impl Archive {
    /// Whether the location is a thread or a stream. The others are metric sources.
    pub fn is_row(&self, position: TraceRowId) -> bool {
        position.index() < self.system.processes.len()
    }
}
