//! A simulated pair of runs, and the writers that store it and the tests' fixtures.

mod code;
pub mod cubex;
pub mod gpu;
pub mod hpctoolkit_sparse;
pub mod hpctoolkit_xml;
pub mod kamping;
mod machine;
pub mod otf2;
mod pair;
mod plume;
pub mod random;
pub mod recording;
mod sources;
pub mod specimens;
pub mod synthetic;

pub use pair::{TRACE, write};
