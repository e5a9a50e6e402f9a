//! The one place that keeps what can be computed again, within a budget of bytes.
//!
//! The engine owns a `Cache` and keeps its answers there by their queries. Readers and analyses put theirs into the
//! same cache through a `Memo`. `entries` decides what is evicted, and `size` helps to count bytes.

mod cached;
mod entries;
mod key;
mod memo;
pub mod size;
mod store;
#[cfg(test)]
mod tests;

pub use cached::{Cached, Retention};
pub use key::Key;
pub use memo::{Memo, MemoKey};
pub use store::Cache;
