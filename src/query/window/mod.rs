//! The questions that only the window asks: what is open, selected or on the screen.

pub mod activity_changes;
pub mod export;
pub mod formula;
pub mod listing;
pub mod navigate;
pub mod overview;
pub mod page;
pub mod search;
pub mod summary;
