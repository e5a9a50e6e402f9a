//! A simulated pair of runs, and the writers that store it and the tests' fixtures.

pub mod cubex;
mod folders;
pub mod gpu;
pub mod hpctoolkit_sparse;
pub mod hpctoolkit_xml;
pub mod kamping;
pub mod otf2;
mod plume;
pub mod random;
pub mod recording;
mod runs;
pub mod specimens;
pub mod synthetic;

pub use runs::{TRACE, write};
