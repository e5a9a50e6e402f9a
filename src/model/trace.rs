//! What each rank was doing at each moment. The events stay in the file.

use std::any::Any;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use super::communication::{Communication, CounterTrack};
use super::{ContextId, FunctionId, GpuLog, RankId, RankTable, Ticks, TraceRowId, Tree, Values};
use crate::error::Result;
use crate::progress::Progress;

/// From `time` until the row's next step, it is in `context`; `None` is no activity.
/// A row's last step has no length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub time: Ticks,
    pub context: Option<ContextId>,
}

/// The calls that a reader of a trace must tell from their callers.
pub struct Interest {
    /// By function: some of its calls differ from their callers.
    functions: Vec<bool>,
    /// By context, the nearest one that differs from its caller, on the way from itself to the root.
    stand_ins: Vec<ContextId>,
}

impl Interest {
    /// `differs` is asked of each context and its parent.
    pub fn new(tree: &Tree, differs: impl Fn(ContextId, ContextId) -> bool) -> Self {
        let mut functions = vec![false; tree.symbols().functions().len()];
        let mut stand_ins: Vec<ContextId> = tree.ids().collect();
        for context in tree.ids() {
            let Some(parent) = tree.parent(context) else {
                continue;
            };
            if differs(context, parent) {
                functions[tree.site(context).function.index()] = true;
            } else {
                stand_ins[context.index()] = stand_ins[parent.index()];
            }
        }
        Self {
            functions,
            stand_ins,
        }
    }

    /// The context that can be given this one's time.
    #[inline(always)]
    pub fn stand_in(&self, context: ContextId) -> ContextId {
        self.stand_ins[context.index()]
    }

    #[inline(always)]
    pub fn includes(&self, function: FunctionId) -> bool {
        self.functions[function.index()]
    }
}

pub trait Trace: Any + Send + Sync {
    /// The coordinates and labels of the rows: row `n` is entry `n`.
    fn rows(&self) -> &RankTable;

    /// The rank of the experiment that has the row's coordinates.
    fn rank_of(&self, row: TraceRowId) -> Option<RankId>;

    fn ticks_per_second(&self) -> u64;

    /// The clock's own reading at time 0.
    fn epoch(&self) -> u64;

    /// From the earliest to the latest moment of the run.
    fn span(&self) -> Range<Ticks>;

    /// Whether the steps are samples of the call stack, which give no exact durations or counts.
    fn is_sampled(&self) -> bool;

    /// About how many steps the row has in `range`, found without reading them.
    fn estimate_steps(&self, row: TraceRowId, range: Range<Ticks>) -> Result<u64>;

    /// Visits the row's steps in order until `visit` breaks, starting with the last one at or before
    /// `from`, or else the first. Reaching that step costs a search and not a pass over the row.
    fn steps(
        &self,
        row: TraceRowId,
        from: Ticks,
        visit: &mut dyn FnMut(Step) -> ControlFlow<()>,
    ) -> Result<()>;

    /// The same for a long pass, several steps at a time. To save time it may give the time of a call that is of no
    /// interest to its caller.
    fn step_batches(
        &self,
        row: TraceRowId,
        from: Ticks,
        _interest: Option<&Interest>,
        visit: &mut dyn FnMut(&[Step]) -> ControlFlow<()>,
    ) -> Result<()> {
        self.steps(row, from, &mut |step| visit(&[step]))
    }

    /// Whether the trace is of a kind that records communication.
    fn has_communication(&self) -> bool {
        false
    }

    /// Messages, collectives, one-sided accesses and counters, as recorded. It reads every event.
    fn read_communication(&self, _progress: &Progress) -> Result<Option<Communication>> {
        Ok(None)
    }

    /// The counters of a trace that records no communication. Any other has them in that.
    fn counters(&self) -> &[CounterTrack] {
        &[]
    }

    /// What its GPUs did, where it records more of that than the steps of its streams tell.
    fn gpu_log(&self) -> Option<Arc<GpuLog>> {
        None
    }

    /// The same for those who use it. The trace of an opened run repairs its clocks and keeps it.
    fn communication(&self, progress: &Progress) -> Result<Option<Arc<Communication>>> {
        Ok(self.read_communication(progress)?.map(Arc::new))
    }

    /// The experiment's own metrics over a part of the run, where the events give them.
    fn values_in(
        &self,
        _range: Range<Ticks>,
        _progress: &Progress,
    ) -> Result<Option<Arc<dyn Values>>> {
        Ok(None)
    }
}

/// The methods of `Trace` that tell of its rows and its clock, for a type that wraps the trace in this field.
macro_rules! describe_trace_as {
    ($field:ident) => {
        fn rows(&self) -> &$crate::model::RankTable {
            self.$field.rows()
        }

        fn rank_of(&self, row: $crate::model::TraceRowId) -> Option<$crate::model::RankId> {
            self.$field.rank_of(row)
        }

        fn ticks_per_second(&self) -> u64 {
            self.$field.ticks_per_second()
        }

        fn epoch(&self) -> u64 {
            self.$field.epoch()
        }

        fn is_sampled(&self) -> bool {
            self.$field.is_sampled()
        }

        fn has_communication(&self) -> bool {
            self.$field.has_communication()
        }
    };
}
pub(crate) use describe_trace_as;
