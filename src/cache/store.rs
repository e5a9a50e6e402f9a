//! Values of any type by keys of any type. Threads that want the same value share one computation.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashMap;

use super::cached::Cached;
use super::entries::Entries;
use super::key::Key;
use crate::error::Result;
use crate::progress::Progress;

pub struct Cache {
    /// No value may be dropped while this is locked: that can take long, and a `Memo` in it would lock it again.
    state: Mutex<State>,
    finished: Condvar,
    budget: usize,
    /// The part of the budget that is taken by memory elsewhere.
    taken_elsewhere: fn() -> usize,
}

#[derive(Default)]
struct State {
    entries: Entries,
    /// The values that are being computed, each with the progress of its computation.
    running: FxHashMap<Box<dyn Key>, Arc<Progress>>,
}

impl State {
    fn is_running(&self, key: &dyn Key, work: &Arc<Progress>) -> bool {
        self.running
            .get(key)
            .is_some_and(|running| Arc::ptr_eq(running, work))
    }
}

impl Cache {
    pub fn new(budget: usize) -> Self {
        Self::sharing(budget, || 0)
    }

    pub fn sharing(budget: usize, taken_elsewhere: fn() -> usize) -> Self {
        Self {
            taken_elsewhere,
            state: Mutex::default(),
            finished: Condvar::new(),
            budget,
        }
    }

    /// All that counts towards the budget, in use or not.
    pub fn bytes(&self) -> usize {
        self.state.lock().entries.bytes()
    }

    pub fn peek<V: Cached>(&self, key: &dyn Key) -> Option<Arc<V>> {
        let value = self.state.lock().entries.get(key)?;
        Some(typed(value))
    }

    /// The kept value, or that of whoever is computing it already, or else the result of `compute`.
    /// Errors are not kept.
    pub fn get<V: Cached>(
        &self,
        key: &dyn Key,
        progress: &Progress,
        compute: impl FnOnce() -> Result<V>,
    ) -> Result<Arc<V>> {
        let _claim = match self.find(key, progress)? {
            Found::Value(value) => return Ok(typed(value)),
            Found::Nothing(claim) => claim,
        };
        let value = Arc::new(compute()?);
        // If `retain` has forgotten the computation meanwhile, the value may belong to a closed run.
        let is_wanted = |state: &State, key: &dyn Key| state.running.contains_key(key);
        Ok(typed(self.insert_if(key.boxed(), value, is_wanted)))
    }

    /// The part of `get` that is the same for every type, and so is compiled once.
    fn find<'a>(&'a self, key: &'a dyn Key, progress: &Progress) -> Result<Found<'a>> {
        loop {
            progress.check()?;
            let mut state = self.state.lock();
            if let Some(value) = state.entries.get(key) {
                return Ok(Found::Value(value));
            }
            let Some(leader) = state.running.get(key).cloned() else {
                let work = Arc::new(progress.clone());
                state.running.insert(key.boxed(), work.clone());
                return Ok(Found::Nothing(Some(Claim {
                    cache: self,
                    key,
                    work,
                })));
            };
            if rayon::current_thread_index().is_some() {
                // The leader may need this very worker, so waiting here could be for ever.
                return Ok(Found::Nothing(None));
            }
            progress.follow(&leader, || {
                self.finished
                    .wait_for(&mut state, Duration::from_millis(20));
                !state.is_running(key, &leader)
            })?;
        }
    }

    /// Gives back the value that the key has now, which is another if someone was quicker.
    pub fn insert<V: Cached>(&self, key: impl Key, value: V) -> Arc<V> {
        typed(self.insert_if(Box::new(key), Arc::new(value), |_, _| true))
    }

    fn insert_if(
        &self,
        key: Box<dyn Key>,
        value: Arc<dyn Cached>,
        is_wanted: fn(&State, &dyn Key) -> bool,
    ) -> Arc<dyn Cached> {
        let bytes = value.bytes();
        let mut state = self.state.lock();
        let earlier = state.entries.get(&*key);
        if earlier.is_none() && is_wanted(&state, &*key) {
            state.entries.insert(key, value.clone(), bytes);
        }
        drop(state);
        self.evict();
        earlier.unwrap_or(value)
    }

    pub fn remove(&self, key: &dyn Key) {
        let removed = self.state.lock().entries.remove(key);
        drop(removed);
    }

    /// Forgets all else, finished or not, and gives it back to be freed.
    pub fn retain(&self, is_kept: impl Fn(&dyn Any) -> bool) -> impl Send + 'static {
        let mut state = self.state.lock();
        state.running.retain(|key, _| is_kept(&**key));
        state.entries.remove_all_but(is_kept)
    }

    /// Call it after work in which values may have grown, or have ceased to be in use.
    pub fn enforce_budget(&self) {
        self.state.lock().entries.measure_again();
        self.evict();
    }

    fn evict(&self) {
        let budget = self.budget.saturating_sub((self.taken_elsewhere)());
        loop {
            let evicted = self.state.lock().entries.evict(budget);
            if evicted.is_empty() {
                return;
            }
        }
    }
}

fn typed<V: Cached>(value: Arc<dyn Cached>) -> Arc<V> {
    let value: Arc<dyn Any + Send + Sync> = value;
    value
        .downcast()
        .expect("a type of key has one type of value")
}

enum Found<'a> {
    Value(Arc<dyn Cached>),
    /// The caller computes the value. Without a claim, someone else does so too.
    Nothing(Option<Claim<'a>>),
}

/// The right to compute a value. Dropping it, even in a panic, lets those who wait go on.
struct Claim<'a> {
    cache: &'a Cache,
    key: &'a dyn Key,
    work: Arc<Progress>,
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let mut state = self.cache.state.lock();
        if state.is_running(self.key, &self.work) {
            state.running.remove(self.key);
        }
        self.cache.finished.notify_all();
    }
}
