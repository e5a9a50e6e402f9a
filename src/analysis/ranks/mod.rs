//! Sets of ranks: those that the user chooses, those of one process or node, and the machine as a tree of them.

pub mod choice;
pub mod groups;
pub mod machine;
pub mod outline;
