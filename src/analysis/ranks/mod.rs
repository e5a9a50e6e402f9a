//! Sets of ranks: those that the user chooses, and those of one process or node.

pub mod choice;
pub mod groups;
