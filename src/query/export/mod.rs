//! Writing answers to a file or a terminal.

pub mod sink;
pub mod table;
