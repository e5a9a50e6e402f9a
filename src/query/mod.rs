//! Questions about runs, and their answers. The window and the command line ask the same ones.

mod cache;
mod cached_values;
pub mod comparison;
pub mod engine;
pub mod find;
pub mod formula;
pub mod gate;
pub mod jobs;
pub mod label;
pub mod listing;
pub mod navigate;
pub mod overview;
pub mod page;
pub mod plot;
pub mod run;
pub mod scaling;
pub mod search;
pub mod sink;
pub mod source;
pub mod study;
pub mod summary;
pub mod table_export;
pub mod timeline;
pub mod traced;
pub mod traffic;
pub mod waits;

pub use engine::{Engine, Keep, Query};
pub use study::{Source, Study};
