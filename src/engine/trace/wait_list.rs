//! All waits of a trace, the longest first, in blocks.

use std::sync::Arc;

use super::Traced;
use super::waits::{culprit, path};
use crate::analysis::table::Runs;
use crate::analysis::waits::totals::Focus;
use crate::analysis::waits::{Wait, Waits};
use crate::cache::size::vec_bytes;
use crate::engine::study::ResolvedStudy;
use crate::engine::{Engine, Keep, Query};
use crate::error::Result;
use crate::model::communication::Communication;
use crate::parallel;
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::waits::{ListedWait, WaitBlock, WaitBlockOf};

const BLOCK_WAITS: usize = 1 << 16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct LongestWaitsOf {
    study: Study,
    focus: Focus,
    count: usize,
}

struct LongestWaits {
    runs: Arc<Runs>,
    waits: Vec<Wait>,
    /// Every block needs these, and the cache does not evict what is held.
    _held: (Arc<Communication>, Arc<Waits>),
}

impl Query for LongestWaitsOf {
    type Answer = LongestWaits;

    const KEEP: Keep = Keep::WhileCurrent;
    const HOLDS_INPUTS: bool = true;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<LongestWaits> {
        let runs = engine.get(&ResolvedStudy(self.study.clone()), progress)?;
        let traced = Traced::new(&self.study, &runs, 0, progress)?;
        let extract = traced.waits(progress)?;
        Ok(LongestWaits {
            runs: runs.clone(),
            waits: extract.worst(&self.focus, self.count),
            _held: (traced.communication.clone(), extract.waits),
        })
    }

    fn weight(longest: &LongestWaits) -> usize {
        vec_bytes(&longest.waits)
    }
}

impl Query for WaitBlockOf {
    type Answer = WaitBlock;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<WaitBlock> {
        let longest = LongestWaitsOf {
            study: self.study.clone(),
            focus: self.focus.clone(),
            count: self.count,
        };
        let longest = engine.get(&longest, progress)?;
        let traced = Traced::new(&self.study, &longest.runs, 0, progress)?;
        let count = longest.waits.len();
        let start = self.first.min(count);
        let end = count.min(start + BLOCK_WAITS);
        progress.begin("Listing waits", count as u64);
        progress.advance(start as u64)?;

        let list = |wait: &Wait| {
            progress.check()?;
            Ok(ListedWait {
                pattern: wait.pattern,
                seconds: traced.seconds(wait.length() as f64),
                start: traced.seconds(wait.start as f64),
                rank: wait.row,
                context: wait.context,
                cause: wait.cause(),
                cause_context: culprit(&traced, wait, progress)?.map(|(context, _)| context),
            })
        };
        let waits: Vec<ListedWait> = parallel::try_map(&longest.waits[start..end], list)?;

        let mut block = WaitBlock::default();
        let tree = &traced.run.whole.tree;
        for wait in &waits {
            for row in wait.cause.into_iter().chain([wait.rank]) {
                block.ranks.entry(row).or_insert_with(|| traced.label(row));
            }
            for context in wait.cause_context.into_iter().chain([wait.context]) {
                let entry = block.paths.entry(context);
                entry.or_insert_with(|| path(tree, context));
            }
        }
        block.waits = waits;
        if end < count {
            block.next = Some(end);
        }
        Ok(block)
    }
}
