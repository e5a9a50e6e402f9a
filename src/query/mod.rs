//! Questions about runs, and their answers. The window and the command line ask the same ones.

mod cache;
mod cached_values;
pub mod compare;
pub mod engine;
pub mod export;
pub mod jobs;
mod memory;
pub mod overview;
pub mod plot;
pub mod rows;
pub mod source;
pub mod study;
pub mod timeline;
pub mod trace;
pub mod window;

pub use engine::{Engine, Keep, Query};
pub use study::{Source, Study};
