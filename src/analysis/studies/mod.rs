//! Many runs of one program: which are chosen, which repeat each other, and what their series says.
//!
//! `names`, `choice` and `groups` look at parameters alone. `mean` makes one experiment of a group's repetitions,
//! on the tree that `union` grows, so that every view works on a group as it does on a run.

pub mod choice;
pub mod groups;
pub mod mean;
pub mod names;
pub mod per_call;
pub mod run_time;
mod union;
