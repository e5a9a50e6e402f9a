//! A location's steps: when its running context changes, and to what.

use std::ops::{ControlFlow, Range};

use rustc_hash::FxHashMap;

use super::archive::Archive;
use super::location::{Listener, Location};
use super::stacks::{StackId, Stacks};
use crate::error::Result;
use crate::model::{ContextId, FunctionId, Interest, Step, Ticks, Tree};

/// So many steps stay in the processor's first cache, and a short search reads few too many.
const BATCH: usize = 256;

/// The context of each call, by its caller's context and its function. The locations' own tables tell the same, but
/// one for all stays in the processor's cache while a pass goes from row to row.
pub struct Callees(FxHashMap<u64, ContextId>);

impl Callees {
    pub fn of(tree: &Tree) -> Self {
        let entry = |context| {
            let key = Self::key(tree.parent(context)?, tree.site(context).function);
            Some((key, context))
        };
        Self(tree.ids().filter_map(entry).collect())
    }

    #[inline(always)]
    fn key(caller: ContextId, function: FunctionId) -> u64 {
        u64::from(caller.0) << 32 | u64::from(function.0)
    }

    #[inline(always)]
    fn get(&self, caller: ContextId, function: FunctionId) -> Option<ContextId> {
        self.0.get(&Self::key(caller, function)).copied()
    }
}

pub struct StepReader<'a> {
    pub archive: &'a Archive,
    pub location: &'a Location,
    pub callees: &'a Callees,
}

impl StepReader<'_> {
    /// As `Trace::steps`.
    pub fn read(&self, from: Ticks, visit: &mut dyn FnMut(Step) -> ControlFlow<()>) -> Result<()> {
        self.emit(from, None, visit).map(|_| ())
    }

    /// As `Trace::step_batches`.
    pub fn read_batches(
        &self,
        from: Ticks,
        interest: Option<&Interest>,
        visit: &mut dyn FnMut(&[Step]) -> ControlFlow<()>,
    ) -> Result<()> {
        let none = Step {
            time: 0,
            context: None,
        };
        let batcher = Batcher {
            steps: [none; BATCH],
            count: 0,
            visit,
        };
        let Batcher {
            steps,
            count,
            visit,
        } = self.emit(from, interest, batcher)?;
        if count > 0 {
            let _ = visit(&steps[..count]);
        }
        Ok(())
    }

    fn emit<S: Sink>(&self, from: Ticks, interest: Option<&Interest>, sink: S) -> Result<S> {
        let location = self.location;
        let first = location.seek(from);
        let mut emitter = Emitter {
            stacks: &location.stacks,
            callees: self.callees,
            interest,
            from,
            held: None,
            caller: ContextId::ROOT,
            running: None,
            heeds_all_calls: true,
            sink,
        };
        if let Some((time, stack)) = location.state_at(first) {
            emitter.follow(stack);
            // An idle location's first step is its first call.
            if first > 0 || location.stacks.is_root_working {
                emitter.held = Some(Step {
                    time,
                    context: emitter.running,
                });
            }
        }
        location.replay(self.archive, first, &mut emitter)?;
        let _ = emitter.release();
        Ok(emitter.sink)
    }
}

trait Sink {
    fn take(&mut self, step: Step) -> ControlFlow<()>;
}

impl Sink for &mut dyn FnMut(Step) -> ControlFlow<()> {
    #[inline(always)]
    fn take(&mut self, step: Step) -> ControlFlow<()> {
        self(step)
    }
}

struct Batcher<'a> {
    steps: [Step; BATCH],
    count: usize,
    visit: &'a mut dyn FnMut(&[Step]) -> ControlFlow<()>,
}

impl Sink for Batcher<'_> {
    #[inline(always)]
    fn take(&mut self, step: Step) -> ControlFlow<()> {
        self.steps[self.count] = step;
        self.count += 1;
        if self.count < BATCH {
            return ControlFlow::Continue(());
        }
        self.count = 0;
        (self.visit)(&self.steps)
    }
}

struct Emitter<'a, S> {
    stacks: &'a Stacks,
    callees: &'a Callees,
    interest: Option<&'a Interest>,
    from: Ticks,
    /// Each step is held back until the next shows that it is the last one at or before `from`.
    held: Option<Step>,
    /// The context that calls are made from, and the one whose time passes. They differ while the location is idle.
    caller: ContextId,
    running: Option<ContextId>,
    /// The running context is of interest, so the time of its calls must not be taken for its own.
    heeds_all_calls: bool,
    sink: S,
}

impl<S: Sink> Emitter<'_, S> {
    #[inline(always)]
    fn follow(&mut self, stack: StackId) {
        self.caller = self.stacks.get(stack).context;
        self.running = self.stacks.running(stack);
        if let Some(interest) = self.interest {
            self.heeds_all_calls =
                interest.contexts[self.running.unwrap_or(ContextId::ROOT).index()];
        }
    }

    #[inline(always)]
    fn step(&mut self, time: Ticks, context: Option<ContextId>) -> ControlFlow<()> {
        let step = Step { time, context };
        if time <= self.from {
            self.held = Some(step);
            return ControlFlow::Continue(());
        }
        if self.held.is_some() {
            self.release()?;
        }
        self.sink.take(step)
    }

    #[cold]
    fn release(&mut self) -> ControlFlow<()> {
        match self.held.take() {
            Some(step) => self.sink.take(step),
            None => ControlFlow::Continue(()),
        }
    }
}

impl<S: Sink> Listener for Emitter<'_, S> {
    #[inline(always)]
    fn moved(&mut self, time: Ticks, stack: StackId, _: u32) -> ControlFlow<()> {
        self.follow(stack);
        self.step(time, self.running)
    }

    #[inline(always)]
    fn called(
        &mut self,
        span: Range<Ticks>,
        _: StackId,
        function: FunctionId,
        _: &Stacks,
    ) -> ControlFlow<()> {
        let is_heeded = self.heeds_all_calls
            || self
                .interest
                .is_some_and(|interest| interest.functions[function.index()]);
        if is_heeded && let Some(callee) = self.callees.get(self.caller, function) {
            self.step(span.start, Some(callee))?;
            self.step(span.end, self.running)?;
        }
        ControlFlow::Continue(())
    }
}
