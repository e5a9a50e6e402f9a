//! Answers queries, each at most once while the cache has room.

use std::hash::Hash;
use std::sync::Arc;

use super::cache::Cache;
use crate::bytes::{Access, Reads, RunFiles};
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

    /// False for a query that uses only what is in memory, and so can be answered after the files have changed.
    const READS_FILES: bool = true;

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
    /// Collects the runs that the answers given through this handle come from.
    reads: Option<Reads>,
}

/// An answer as it is kept. It can read on in the files of its runs, so whoever uses it must verify them too.
struct Answered<A> {
    answer: Arc<A>,
    runs: Vec<RunFiles>,
}

impl Engine {
    pub fn new(access: Access) -> Self {
        Self { cache: Arc::new(Cache::new(CACHE_BYTES)), access, reads: None }
    }

    /// The same engine, for a caller that reads on in its answers and verifies `reads` before it shows anything.
    pub fn with_reads(&self, reads: &Reads) -> Self {
        Self { cache: self.cache.clone(), access: self.access, reads: Some(reads.clone()) }
    }

    /// Within a query, the runs that it has used so far.
    pub fn reads(&self) -> Reads {
        self.reads.clone().unwrap_or_default()
    }

    /// Blocks until the answer is there, so the window's thread asks `Jobs` instead.
    pub fn get<Q: Query>(&self, query: &Q, progress: &Progress) -> Result<Arc<Q::Answer>> {
        if Q::KEEP == Keep::Never {
            progress.check()?;
            return Ok(self.hand_out(&self.compute(query, progress)?));
        }
        let answered = self.cache.get(query, progress, || {
            let answered = self.compute(query, progress)?;
            let bytes = if Q::KEEP == Keep::WhileOpen { 0 } else { Q::weight(&answered.answer).max(LEAST_WEIGHT) };
            Ok((answered, bytes))
        })?;
        Ok(self.hand_out(&answered))
    }

    /// An answer is neither kept nor shown if a file changed while it was computed.
    fn compute<Q: Query>(&self, query: &Q, progress: &Progress) -> Result<Answered<Q::Answer>> {
        let reads = Reads::default();
        let run = || query.run(&self.with_reads(&reads), progress);
        let answer = if Q::READS_FILES { reads.verified(run)? } else { run()? };
        Ok(Answered { answer: Arc::new(answer), runs: reads.runs() })
    }

    fn hand_out<A>(&self, answered: &Answered<A>) -> Arc<A> {
        if let Some(reads) = &self.reads {
            answered.runs.iter().for_each(|run| reads.add(run));
        }
        answered.answer.clone()
    }

    /// The answer, if it is at hand.
    pub fn peek<Q: Query>(&self, query: &Q) -> Option<Arc<Q::Answer>> {
        let answered = self.cache.peek::<Answered<Q::Answer>>(query)?;
        Some(self.hand_out(&answered))
    }
}

impl Default for Engine {
    fn default() -> Self {
        Self::new(Access::Auto)
    }
}
