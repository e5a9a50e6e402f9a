//! Comparing runs: which of their rows are the same code, and what changed in them.
//!
//! Pairing goes from names to places to paths. `functions` finds the same function under two spellings,
//! `keys` aligns the lines of each function once for the whole run, and `contexts` walks both trees. None of
//! them sees a cost, since cost is what is being compared.

pub mod changes;
mod comparison;
mod contexts;
pub mod coverage;
pub mod differences;
mod functions;
pub mod gate;
mod groups;
mod keys;
mod lines;
mod merged;
pub mod missing_work;
mod similar;
mod spelling;
#[cfg(test)]
mod tests;
mod wrappers;

pub use comparison::Comparison;
pub use functions::counterparts;
