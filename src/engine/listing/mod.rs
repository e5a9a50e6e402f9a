//! The rows of a table that the user has opened: their order, their cells, and moving among them.

pub mod lines;
mod navigate;
mod page;
mod search;
