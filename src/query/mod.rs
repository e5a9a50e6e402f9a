//! Questions about runs, and their answers. The window and the command line ask the same ones.

mod cache;
mod cached_values;
pub mod compare;
pub mod engine;
pub mod export;
#[cfg(feature = "gui")]
pub mod jobs;
#[cfg(feature = "gui")]
mod memory;
pub mod overview;
pub mod plot;
pub mod rows;
#[cfg(feature = "gui")]
pub mod source;
pub mod study;
#[cfg_attr(not(feature = "gui"), expect(dead_code, reason = "only the window moves through a timeline"))]
pub mod timeline;
pub mod trace;
#[cfg(feature = "gui")]
pub mod window;

pub use engine::{Engine, Keep, Query};
pub use study::{Source, Study};
