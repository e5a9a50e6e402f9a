//! The machine's nodes, numbered in the order in which ranks name them.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// `Key` is whatever the file tells nodes apart by.
#[derive(Default)]
pub struct Nodes<Key> {
    numbers: FxHashMap<Key, u32>,
    /// By number.
    pub names: Vec<String>,
}

impl<Key: Eq + Hash> Nodes<Key> {
    pub fn number(&mut self, key: Key, name: impl FnOnce() -> String) -> u32 {
        *self.numbers.entry(key).or_insert_with(|| {
            self.names.push(name());
            self.names.len() as u32 - 1
        })
    }
}
