//! Many runs of one program: which are chosen, which repeat each other, and what their series says.
//!
//! `names`, `choice` and `groups` look at parameters alone. `mean` makes one experiment of a group's repetitions,
//! on the tree that `union` grows, so that every view works on a group as it does on a run. `steps` and
//! `history` find where a series changed, and `predict` carries one forward.

pub mod choice;
pub mod groups;
pub mod history;
pub mod mean;
pub mod names;
pub mod per_call;
pub mod predict;
pub mod run_time;
pub mod step_count;
pub mod steps;
mod union;
