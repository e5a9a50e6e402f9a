//! The runs of `rankscope demo` and `--demo`.
//!
//! `plume` simulates a solver, `hpctoolkit_xml` and `otf2` store what a profiler would have measured of it, and `runs`
//! puts that in the user's folder.

mod folders;
pub mod hpctoolkit_xml;
pub mod otf2;
pub mod plume;
pub mod random;
pub mod recording;
mod runs;
mod study;

pub use folders::files_in;
pub use runs::{NIGHTLY, STUDY, TRACE, write};
