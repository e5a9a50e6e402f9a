//! Writing answers to a file or a terminal.

pub mod rows;
pub mod table;
