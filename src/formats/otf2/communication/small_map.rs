//! A map for what a thread mostly has few of: open requests, channels and communicators.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// So many keys are compared sooner than one is hashed and looked up.
const MOST_LISTED: usize = 8;

/// A key is in one of the two.
pub struct SmallMap<Key, Value> {
    listed: Vec<(Key, Value)>,
    others: FxHashMap<Key, Value>,
}

impl<Key, Value> Default for SmallMap<Key, Value> {
    fn default() -> Self {
        Self {
            listed: Vec::new(),
            others: FxHashMap::default(),
        }
    }
}

impl<Key: Copy + Eq + Hash, Value> SmallMap<Key, Value> {
    #[inline(always)]
    pub fn get_mut(&mut self, key: Key) -> Option<&mut Value> {
        match self.position(key) {
            Some(position) => Some(&mut self.listed[position].1),
            None if self.others.is_empty() => None,
            None => self.others.get_mut(&key),
        }
    }

    /// Gives the value that the key had.
    #[inline(always)]
    pub fn insert(&mut self, key: Key, value: Value) -> Option<Value> {
        if let Some(known) = self.get_mut(key) {
            return Some(std::mem::replace(known, value));
        }
        if self.listed.len() < MOST_LISTED {
            self.listed.push((key, value));
        } else {
            self.others.insert(key, value);
        }
        None
    }

    #[inline(always)]
    pub fn remove(&mut self, key: Key) -> Option<Value> {
        match self.position(key) {
            Some(position) => Some(self.listed.swap_remove(position).1),
            None => self.others.remove(&key),
        }
    }

    #[inline(always)]
    pub fn get_or_default(&mut self, key: Key) -> &mut Value
    where
        Value: Default,
    {
        if let Some(position) = self.position(key) {
            return &mut self.listed[position].1;
        }
        if self.listed.len() < MOST_LISTED && self.others.is_empty() {
            return &mut self.listed.push_mut((key, Value::default())).1;
        }
        self.others.entry(key).or_default()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let listed = self.listed.iter_mut().map(|(_, value)| value);
        listed.chain(self.others.values_mut())
    }

    /// In no certain order.
    pub fn drain(&mut self) -> impl Iterator<Item = (Key, Value)> {
        self.listed.drain(..).chain(self.others.drain())
    }

    #[inline(always)]
    fn position(&self, key: Key) -> Option<usize> {
        self.listed.iter().position(|&(listed, _)| listed == key)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn it_does_as_a_map_does_with_few_keys_and_with_many() {
        let mut random = fastrand::Rng::with_seed(1);
        for keys in [3, 2 * MOST_LISTED, 100] {
            let mut small = SmallMap::default();
            let mut map = BTreeMap::new();
            for value in 0..2000 {
                let key = random.usize(..keys);
                assert_eq!(small.get_mut(key), map.get_mut(&key));
                if value % 7 == 0 {
                    assert_eq!(small.get_or_default(key), map.entry(key).or_default());
                } else if random.bool() {
                    assert_eq!(small.insert(key, value), map.insert(key, value));
                } else {
                    assert_eq!(small.remove(key), map.remove(&key));
                }
            }
            assert_eq!(small.values_mut().count(), map.len());
            assert_eq!(small.drain().collect::<BTreeMap<_, _>>(), map);
        }
    }
}
