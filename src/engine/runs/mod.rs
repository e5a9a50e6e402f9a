//! Questions about many runs, none of which stays open: their list, their history, and a row across them.

mod each;
mod list;
