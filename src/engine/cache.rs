//! Answers of any type, by keys of any type, within a budget of bytes.

use std::any::{Any, TypeId};
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::progress::Progress;

pub trait Key: Any + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
    fn feed(&self, hasher: &mut dyn Hasher);
}

impl<K: Any + Eq + Hash + Send + Sync> Key for K {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn feed(&self, mut hasher: &mut dyn Hasher) {
        (TypeId::of::<K>(), self).hash(&mut hasher);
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

enum Entry {
    Running(Arc<Progress>),
    /// An answer that weighs nothing is never evicted.
    Done {
        answer: Arc<dyn Any + Send + Sync>,
        bytes: usize,
        last_use: u64,
    },
}

#[derive(Default)]
struct State {
    entries: FxHashMap<Box<dyn Key>, Entry>,
    bytes: usize,
    clock: u64,
}

impl State {
    fn answer<A: Any + Send + Sync>(&mut self, key: &dyn Key) -> Option<Arc<A>> {
        let Entry::Done { answer, last_use, .. } = self.entries.get_mut(key)? else { return None };
        self.clock += 1;
        *last_use = self.clock;
        answer.clone().downcast().ok()
    }

    fn is_running(&self, key: &dyn Key, work: &Arc<Progress>) -> bool {
        matches!(self.entries.get(key), Some(Entry::Running(running)) if Arc::ptr_eq(running, work))
    }

    /// Gives the entries back, so that they are freed outside the lock.
    fn remove(&mut self, mut is_removed: impl FnMut(&dyn Key, &Entry) -> bool) -> Vec<Entry> {
        let removed: Vec<Entry> =
            self.entries.extract_if(|key, entry| is_removed(&**key, entry)).map(|(_, entry)| entry).collect();
        self.bytes -= removed.iter().filter_map(Entry::usage).map(|(_, bytes)| bytes).sum::<usize>();
        removed
    }

    /// Removes the least recently used answers but the newest, until the rest fits into `bytes`.
    fn shrink(&mut self, bytes: usize) -> Vec<Entry> {
        let mut usages: Vec<(u64, usize)> = self.entries.values().filter_map(Entry::usage).collect();
        usages.sort_unstable();
        let mut kept = usages.pop().map_or(0, |(_, newest)| newest);
        let Some(&(cut, _)) = usages.iter().rev().find(|(_, weight)| {
            kept += weight;
            kept > bytes
        }) else {
            return Vec::new();
        };
        self.remove(|_, entry| entry.usage().is_some_and(|(last_use, _)| last_use <= cut))
    }
}

impl Entry {
    fn usage(&self) -> Option<(u64, usize)> {
        match *self {
            Self::Done { bytes, last_use, .. } if bytes > 0 => Some((last_use, bytes)),
            _ => None,
        }
    }
}

pub struct Cache {
    state: Mutex<State>,
    finished: Condvar,
    budget: usize,
}

impl Cache {
    pub fn new(budget: usize) -> Self {
        Self { state: Mutex::default(), finished: Condvar::new(), budget }
    }

    pub fn peek<A: Any + Send + Sync>(&self, key: &dyn Key) -> Option<Arc<A>> {
        self.state.lock().answer(key)
    }

    /// The kept answer, or that of whoever is computing it already, or else the result of `compute`,
    /// which gives the answer and its weight in bytes. Errors are not kept.
    pub fn get<K: Key + Clone, A: Any + Send + Sync>(
        &self,
        key: &K,
        progress: &Progress,
        compute: impl FnOnce() -> Result<(A, usize)>,
    ) -> Result<Arc<A>> {
        let claim = loop {
            progress.check()?;
            let mut state = self.state.lock();
            if let Some(answer) = state.answer(key) {
                return Ok(answer);
            }
            let Some(Entry::Running(leader)) = state.entries.get(key as &dyn Key) else {
                let work = Arc::new(progress.clone());
                state.entries.insert(Box::new(key.clone()), Entry::Running(work.clone()));
                break Claim { cache: self, key, work };
            };
            let leader = leader.clone();
            if rayon::current_thread_index().is_some() {
                // The leader may need this very worker, so waiting here could be for ever.
                drop(state);
                return compute().map(|(answer, _)| Arc::new(answer));
            }
            progress.follow(&leader, || {
                self.finished.wait_for(&mut state, Duration::from_millis(20));
                !state.is_running(key, &leader)
            })?;
        };
        let (answer, bytes) = compute()?;
        let answer = Arc::new(answer);
        claim.fulfil(answer.clone(), bytes);
        Ok(answer)
    }

    /// Forgets all else, finished or not, and gives it back to be freed.
    pub fn retain(&self, is_kept: impl Fn(&dyn Any) -> bool) -> impl Send + 'static {
        self.state.lock().remove(|key, _| !is_kept(key))
    }
}

/// The right to compute an answer. Dropping it, even in a panic, lets the next one try.
struct Claim<'a> {
    cache: &'a Cache,
    key: &'a dyn Key,
    work: Arc<Progress>,
}

impl Claim<'_> {
    fn fulfil(self, answer: Arc<dyn Any + Send + Sync>, bytes: usize) {
        let mut state = self.cache.state.lock();
        if !state.is_running(self.key, &self.work) {
            return;
        }
        state.clock += 1;
        state.bytes += bytes;
        let last_use = state.clock;
        if let Some(entry) = state.entries.get_mut(self.key) {
            *entry = Entry::Done { answer, bytes, last_use };
        }
        let budget = self.cache.budget;
        let evicted = if state.bytes > budget { state.shrink(budget / 4 * 3) } else { Vec::new() };
        drop(state);
        drop(evicted);
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let mut state = self.cache.state.lock();
        if state.is_running(self.key, &self.work) {
            state.entries.remove(self.key);
        }
        self.cache.finished.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;
    use crate::error::Error;

    #[test]
    fn the_least_recently_used_answer_goes_first_and_a_weightless_one_never() {
        let (cache, progress) = (Cache::new(100), Progress::default());
        for (key, bytes) in [(0, 0), (1, 30), (2, 30), (3, 30), (1, 30), (4, 30)] {
            cache.get(&key, &progress, || Ok((key, bytes))).unwrap();
        }
        let kept: Vec<i32> = (0..5).filter(|key| cache.peek::<i32>(key).is_some()).collect();
        assert_eq!(kept, [0, 1, 4]);
    }

    #[test]
    fn an_error_is_not_kept() {
        let (cache, progress) = (Cache::new(100), Progress::default());
        assert!(cache.get::<_, i32>(&0, &progress, || Err(Error::new("no"))).is_err());
        assert_eq!(*cache.get(&0, &progress, || Ok((7, 1))).unwrap(), 7);
    }

    #[test]
    fn cancelled_work_goes_on_for_whoever_waits_for_it() {
        let (cache, leader) = (Cache::new(100), Progress::default());
        let (started, has_started) = mpsc::channel();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                cache.get(&0, &leader, || {
                    leader.cancel();
                    started.send(()).unwrap();
                    while leader.check().is_err() {
                        std::thread::yield_now();
                    }
                    Ok(("leader", 1))
                })
            });
            has_started.recv().unwrap();
            assert_eq!(*cache.get(&0, &Progress::default(), || Ok(("follower", 1))).unwrap(), "leader");
        });
    }
}
