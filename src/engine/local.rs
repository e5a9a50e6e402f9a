//! Answers queries, each at most once while the cache has room.

use std::any::Any;
use std::hash::Hash;
use std::sync::Arc;

use parking_lot::Mutex;

use super::previews::Previews;
use crate::bytes::{Access, Reads, RunFiles, copied_bytes};
use crate::cache::{Cache, Cached, Key, Retention};
use crate::error::Result;
use crate::progress::Progress;

/// For answers, and for the copies of files that are not mapped.
const CACHE_BYTES: usize = 512 << 20;

/// Every answer counts at least this much. That covers the replies of a few lines, and bounds their number.
const LEAST_WEIGHT: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// For what writes files, reads what may change, or is cheap and seldom asked twice.
    Never,
    WhileThereIsRoom,
    /// The most recently used answer stays even if there is no room; see `Retention::WhileCurrent`.
    WhileCurrent,
    /// Until `Backend::close_all_but`.
    WhileOpen,
}

/// A question whose answer depends on nothing but the question.
pub trait Query: Clone + Eq + Hash + Send + Sync + 'static {
    type Answer: Send + Sync + 'static;

    const KEEP: Keep = Keep::WhileThereIsRoom;

    /// Whether the answer keeps any part of the answers that `run` got from the engine, opened runs aside. Those
    /// then stay in the cache, and so in its count, for as long as this one does.
    const HOLDS_INPUTS: bool = false;

    /// False for a query that uses only what is in memory, and so can be answered after the files have changed.
    const READS_FILES: bool = true;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Self::Answer>;

    /// The bytes that the answer holds, without those of its inputs. It is needed where they can be many.
    fn weight(_answer: &Self::Answer) -> usize {
        0
    }

    /// The further bytes of an answer that grows as it is used. This is asked often, and must not wait for a lock.
    fn growth(_answer: &Self::Answer) -> usize {
        0
    }
}

/// The answers that one computation has got from the engine.
type Inputs = Arc<Mutex<Vec<Arc<dyn Cached>>>>;

#[derive(Clone)]
pub struct Engine {
    pub(super) cache: Arc<Cache>,
    pub(super) previews: Arc<Previews>,
    pub access: Access,
    /// Collects the runs that the answers given through this handle come from.
    reads: Option<Reads>,
    /// Collects those answers themselves, within a query that `HOLDS_INPUTS`.
    inputs: Option<Inputs>,
}

pub(super) type AnyAnswer = Arc<dyn Any + Send + Sync>;

/// A query of any type. The engine works on these, so that it is compiled once and not for each type.
trait AnyQuery: Key {
    fn rules(&self) -> Rules;
    fn answer(&self, engine: &Engine, progress: &Progress) -> Result<AnyAnswer>;
}

/// What `Query` says about its answers.
struct Rules {
    keep: Keep,
    holds_inputs: bool,
    reads_files: bool,
    weight: fn(&dyn Any) -> usize,
    growth: fn(&dyn Any) -> usize,
}

impl<Q: Query> AnyQuery for Q {
    fn rules(&self) -> Rules {
        Rules {
            keep: Q::KEEP,
            holds_inputs: Q::HOLDS_INPUTS,
            reads_files: Q::READS_FILES,
            weight: |answer| Q::weight(answer.downcast_ref().expect(ONE_TYPE)),
            growth: |answer| Q::growth(answer.downcast_ref().expect(ONE_TYPE)),
        }
    }

    fn answer(&self, engine: &Engine, progress: &Progress) -> Result<AnyAnswer> {
        Ok(Arc::new(self.run(engine, progress)?))
    }
}

const ONE_TYPE: &str = "a type of query has one type of answer";

/// An answer as it is kept. It can read on in the files of its runs, so whoever uses it must verify them too.
struct Answered {
    answer: AnyAnswer,
    rules: Rules,
    runs: Vec<RunFiles>,
    _inputs: Option<Inputs>,
}

impl Cached for Answered {
    fn bytes(&self) -> usize {
        (self.rules.weight)(&*self.answer).max(LEAST_WEIGHT)
    }

    fn growth(&self) -> usize {
        (self.rules.growth)(&*self.answer)
    }

    fn retention(&self) -> Retention {
        match self.rules.keep {
            Keep::Never | Keep::WhileThereIsRoom => Retention::WhileThereIsRoom,
            Keep::WhileCurrent => Retention::WhileCurrent,
            Keep::WhileOpen => Retention::UntilRemoved,
        }
    }

    fn holds_others(&self) -> bool {
        self.rules.holds_inputs
    }

    fn is_shared(&self) -> bool {
        Arc::strong_count(&self.answer) > 1
    }
}

impl Engine {
    pub fn new(access: Access) -> Self {
        Self::with_cache(access, Cache::sharing(CACHE_BYTES, copied_bytes))
    }

    pub fn with_budget(access: Access, bytes: usize) -> Self {
        Self::with_cache(access, Cache::new(bytes))
    }

    fn with_cache(access: Access, cache: Cache) -> Self {
        Self {
            cache: Arc::new(cache),
            previews: Arc::default(),
            access,
            reads: None,
            inputs: None,
        }
    }

    /// What the cache holds beside the opened runs, once it has evicted all that it should.
    pub fn cached_bytes(&self) -> usize {
        self.cache.enforce_budget();
        self.cache.bytes()
    }

    /// The same engine, for a caller that reads on in its answers and verifies `reads` before it shows anything.
    pub fn with_reads(&self, reads: &Reads) -> Self {
        Self {
            reads: Some(reads.clone()),
            ..self.clone()
        }
    }

    /// Within a query, the runs that it has used so far.
    pub fn reads(&self) -> Reads {
        self.reads.clone().unwrap_or_default()
    }

    /// Blocks until the answer is there, so the window's thread asks `Jobs` instead.
    pub fn get<Q: Query>(&self, query: &Q, progress: &Progress) -> Result<Arc<Q::Answer>> {
        Ok(self.get_any(query, progress)?.downcast().expect(ONE_TYPE))
    }

    /// The answer, if it is at hand.
    pub fn peek<Q: Query>(&self, query: &Q) -> Option<Arc<Q::Answer>> {
        Some(self.peek_any(query)?.downcast().expect(ONE_TYPE))
    }

    fn get_any(&self, query: &dyn AnyQuery, progress: &Progress) -> Result<AnyAnswer> {
        let compute = || self.compute(query, progress);
        let answered = if query.rules().keep == Keep::Never {
            progress.check()?;
            Arc::new(compute()?)
        } else {
            self.cache.get(query, progress, compute)?
        };
        Ok(self.hand_out(answered))
    }

    fn peek_any(&self, query: &dyn Key) -> Option<AnyAnswer> {
        Some(self.hand_out(self.cache.peek(query)?))
    }

    /// An answer is neither kept nor shown if a file changed while it was computed.
    fn compute(&self, query: &dyn AnyQuery, progress: &Progress) -> Result<Answered> {
        let rules = query.rules();
        let reads = Reads::default();
        let engine = Self {
            inputs: rules.holds_inputs.then(Inputs::default),
            ..self.with_reads(&reads)
        };
        let run = || query.answer(&engine, progress);
        let answer = if rules.reads_files {
            reads.verified(run)
        } else {
            run()
        };
        self.cache.enforce_budget();
        Ok(Answered {
            answer: answer?,
            rules,
            runs: reads.runs(),
            _inputs: engine.inputs,
        })
    }

    fn hand_out(&self, answered: Arc<Answered>) -> AnyAnswer {
        if let Some(reads) = &self.reads {
            for run in &answered.runs {
                reads.add(run);
            }
        }
        let answer = answered.answer.clone();
        if let Some(inputs) = &self.inputs {
            inputs.lock().push(answered);
        }
        answer
    }
}

impl Default for Engine {
    fn default() -> Self {
        Self::new(Access::Auto)
    }
}
