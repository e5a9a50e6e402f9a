//! The local backend: it answers the protocol's requests from the files, and keeps answers in one cache.
//!
//! A folder per subject implements `Query` for that subject's requests, and for the steps that they share.

mod backend;

mod cached_values;
pub mod clusters;
pub mod compare;
pub mod export;
pub mod files;
mod findings;
mod folders;
mod formula;
mod gpu;
pub mod jobs;
mod listing;
mod local;
pub mod memory;
pub mod overview;
pub mod plot;
pub mod previews;
mod rows;
mod runs;
pub mod source;
pub mod study;
mod tables;
pub mod timeline;
pub mod trace;

pub use local::{Engine, Keep, Query};
