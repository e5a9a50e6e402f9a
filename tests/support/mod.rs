//! Writers of inputs for the tests, the benchmarks and the fuzzers, and the tour through the subcommands.
//!
//! Each of those includes this folder with `#[path]`, so the program holds none of it. The writers that the demo needs
//! too are in `src/demo`.

#![allow(dead_code, unused_imports, reason = "each binary uses only a part")]

pub mod caliper;
pub mod chrome_trace;
pub mod cluster;
pub mod cubex;
pub mod gpu;
pub mod hpctoolkit_sparse;
pub mod kamping;
pub mod otf2;
pub mod specimens;
pub mod studies;
pub mod synthetic;
pub mod tau;
pub mod tour;
