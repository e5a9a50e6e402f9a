//! Ranks that behave alike. Users see the clusters as *kinds*.
//!
//! `features` measures each rank by its cost in the costliest functions and in a few sums. `divide` splits the ranks
//! again and again where one such feature has a clear gap, which `cut` and `gap` decide. So nothing is random, the number of
//! clusters follows from the data, and ranks that differ only by degrees stay together. `describe` says what sets each
//! cluster apart.

mod cut;
mod describe;
mod divide;
mod features;
mod gap;
mod members;
#[cfg(test)]
mod tests;

pub use describe::{Contrast, Difference, contrasts};
pub use divide::Clusters;
pub use gap::are_apart;
pub use members::member_words;
