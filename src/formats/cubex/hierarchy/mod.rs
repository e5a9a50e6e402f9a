//! The hierarchy of metrics that `cube_remap2` would give a raw profile: MPI, OpenMP, idle threads and so on.
//!
//! `activity` names the branches, and `classes` puts each call path on one. A metric is a `selection` of stored
//! values on some classes, or of what `threads` computes from them. Nothing is read until a metric is asked for.

mod activity;
mod builder;
mod classes;
mod selection;
mod threads;

pub use builder::add_hierarchy;
