//! Questions about many runs, none of which stays open: their list, their history, and a row across them.

mod costs;
mod each;
pub mod history;
mod list;
mod points;
pub mod row;
