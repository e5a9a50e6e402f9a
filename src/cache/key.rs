//! Lets one map have keys of many types.

use std::any::{Any, TypeId};
use std::hash::{Hash, Hasher};

pub trait Key: Any + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
    fn feed(&self, hasher: &mut dyn Hasher);
    fn boxed(&self) -> Box<dyn Key>;
}

impl<K: Any + Clone + Eq + Hash + Send + Sync> Key for K {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn feed(&self, mut hasher: &mut dyn Hasher) {
        (TypeId::of::<K>(), self).hash(&mut hasher);
    }

    fn boxed(&self) -> Box<dyn Key> {
        Box::new(self.clone())
    }
}

impl PartialEq for dyn Key {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other)
    }
}

impl Eq for dyn Key {}

impl Hash for dyn Key {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.feed(hasher);
    }
}

impl dyn Key {
    /// A key can list ranks or opened rows. Hashing it visits all of that.
    pub fn bytes(&self) -> usize {
        let mut counter = ByteCounter(size_of_val(self));
        self.feed(&mut counter);
        counter.0
    }
}

struct ByteCounter(usize);

impl Hasher for ByteCounter {
    fn write(&mut self, bytes: &[u8]) {
        self.0 += bytes.len();
    }

    fn finish(&self) -> u64 {
        self.0 as u64
    }
}
