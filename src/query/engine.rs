//! Answers queries, each at most once while the cache has room.

use std::hash::Hash;
use std::sync::Arc;

use super::cache::Cache;
use super::study::Opened;
use super::study::Source;
use crate::bytes::Access;
use crate::error::Result;
use crate::progress::Progress;

const CACHE_BYTES: usize = 512 << 20;

/// Even the smallest answer takes a place in the cache, which bounds their number.
const LEAST_WEIGHT: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// For what writes files, reads what may change, or is cheap and seldom asked twice.
    Never,
    WhileThereIsRoom,
    /// Until `Engine::close_all_but`.
    WhileOpen,
}

/// A question whose answer depends on nothing but the question.
pub trait Query: Clone + Eq + Hash + Send + Sync + 'static {
    type Answer: Send + Sync + 'static;

    const KEEP: Keep = Keep::WhileThereIsRoom;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Self::Answer>;

    /// About how many bytes the answer holds, where that can be many.
    fn weight(_answer: &Self::Answer) -> usize {
        0
    }
}

#[derive(Clone)]
pub struct Engine {
    pub(super) cache: Arc<Cache>,
    pub access: Access,
}

impl Engine {
    pub fn new(access: Access) -> Self {
        Self { cache: Arc::new(Cache::new(CACHE_BYTES)), access }
    }

    /// Blocks until the answer is there, so the window's thread asks `Jobs` instead.
    pub fn get<Q: Query>(&self, query: &Q, progress: &Progress) -> Result<Arc<Q::Answer>> {
        if Q::KEEP == Keep::Never {
            progress.check()?;
            return query.run(self, progress).map(Arc::new);
        }
        self.cache.get(query, progress, || {
            let answer = query.run(self, progress)?;
            let bytes = if Q::KEEP == Keep::WhileOpen { 0 } else { Q::weight(&answer).max(LEAST_WEIGHT) };
            Ok((answer, bytes))
        })
    }

    /// The answer, if it is at hand.
    pub fn peek<Q: Query>(&self, query: &Q) -> Option<Arc<Q::Answer>> {
        self.cache.peek(query)
    }

    /// Forgets every answer but these opened runs, since any other may hold on to a closed one.
    /// Dropping the result frees them, which can take a while.
    pub fn close_all_but(&self, open: &[Source]) -> Box<dyn Send> {
        Box::new(self.cache.retain(|key| key.downcast_ref().is_some_and(|Opened(source)| open.contains(source))))
    }
}

impl Default for Engine {
    fn default() -> Self {
        Self::new(Access::Auto)
    }
}
