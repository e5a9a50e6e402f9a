//! The one door to the data: every request, its reply, and the `Backend` that answers.
//!
//! Requests and replies are plain data that serde can carry. A reply holds no run, closure or file, and is about the
//! size of the screen. Each subject has a file here, and `request.rs` lists them all.

pub mod advice;
mod backend;
pub mod blocks;
pub mod causes;
pub mod compare;
pub mod contents;
pub mod contrast;
pub mod files;
pub mod finding_words;
pub mod findings;
pub mod formula;
pub mod gpu;
pub mod gpu_sheets;
pub mod gpu_words;
pub mod history;
pub mod listing;
pub mod outlook;
pub mod overview;
pub mod overview_words;
pub mod plot;
pub mod preview;
pub mod rank_kinds;
pub mod rank_values;
mod request;
mod restrictions;
pub mod row_path;
pub mod rows;
pub mod runs;
pub mod scaling;
pub mod source;
pub mod study;
pub mod summary;
pub mod tables;
pub mod timeline;
pub mod traffic;
pub mod waits;
pub mod what_if;

pub use backend::{Backend, InBlocks};
pub(crate) use request::with_requests;
pub use request::{Question, Reply, Request};
pub use study::{Source, Study};
