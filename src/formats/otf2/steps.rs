//! A location's steps: when its running context changes, and to what.

use std::ops::ControlFlow;

use super::archive::Archive;
use super::location::{Listener, Location};
use super::stacks::{StackId, Stacks};
use super::usual::EmptyCall;
use crate::error::Result;
use crate::model::{ContextId, FunctionId, Interest, Step, Ticks, Tree};

/// So many steps stay in the processor's first cache, and a short search reads few too many.
const BATCH: usize = 256;
/// A reader can only break off when it is given steps, so it gets a few that it has no interest in.
const NEEDLESS_MOVES_PER_STEP: u64 = 256;

/// The context of each call, by its caller's context and its function. The locations' own tables tell the same, but
/// one for all stays in the processor's cache while a pass goes from row to row.
pub struct Callees {
    /// By context, where its table starts in `slots`, and the table's size less one, which is a mask.
    tables: Vec<(usize, u32)>,
    /// A hash table for each caller, with linear probing. The root, which nobody calls, marks a free slot.
    slots: Vec<(FunctionId, ContextId)>,
}

impl Callees {
    const FREE: (FunctionId, ContextId) = (FunctionId(0), ContextId::ROOT);

    pub fn of(tree: &Tree) -> Self {
        let calls = || {
            tree.ids()
                .filter_map(|callee| Some((tree.parent(callee)?, callee)))
        };
        let mut counts = vec![0_usize; tree.count()];
        for (caller, _) in calls() {
            counts[caller.index()] += 1;
        }
        // The first slot stays free, and serves all that call nothing.
        let mut slot_count = 1;
        let table = |count: usize| {
            if count == 0 {
                return (0, 0);
            }
            let size = (count + count / 4 + 1).next_power_of_two();
            slot_count += size;
            (slot_count - size, (size - 1) as u32)
        };
        let tables = counts.into_iter().map(table).collect();
        let mut callees = Self {
            tables,
            slots: vec![Self::FREE; slot_count],
        };
        for (caller, callee) in calls() {
            let function = tree.site(callee).function;
            let slot = callees.slot(caller, function);
            callees.slots[slot] = (function, callee);
        }
        callees
    }

    /// That of the call, or else the free one that it would take.
    #[inline(always)]
    fn slot(&self, caller: ContextId, function: FunctionId) -> usize {
        let (start, mask) = self.tables[caller.index()];
        // Functions are numbered in a row, and so seldom share their low bits. The others move those that do apart.
        let mut position = function.0.wrapping_add(
            (function.0 & !mask)
                .wrapping_mul(0x9E37_79B1)
                .rotate_left(16),
        );
        loop {
            let slot = start + (position & mask) as usize;
            let (known, callee) = self.slots[slot];
            if known == function || callee == ContextId::ROOT {
                return slot;
            }
            position = position.wrapping_add(1);
        }
    }

    #[inline(always)]
    fn get(&self, caller: ContextId, function: FunctionId) -> Option<ContextId> {
        let (_, callee) = self.slots[self.slot(caller, function)];
        if callee == ContextId::ROOT {
            None
        } else {
            Some(callee)
        }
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
            steps: [none; BATCH + 1],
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
            needless_moves: 0,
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

    #[inline(always)]
    fn take_pair(&mut self, [first, second]: [Step; 2]) -> ControlFlow<()> {
        self.take(first)?;
        self.take(second)
    }
}

impl Sink for &mut dyn FnMut(Step) -> ControlFlow<()> {
    #[inline(always)]
    fn take(&mut self, step: Step) -> ControlFlow<()> {
        self(step)
    }
}

struct Batcher<'a> {
    /// A pair may end one past a full batch.
    steps: [Step; BATCH + 1],
    count: usize,
    visit: &'a mut dyn FnMut(&[Step]) -> ControlFlow<()>,
}

impl Batcher<'_> {
    #[inline(always)]
    fn add<const N: usize>(&mut self, steps: [Step; N]) -> ControlFlow<()> {
        let count = self.count + N;
        self.steps[self.count..count].copy_from_slice(&steps);
        if count < BATCH {
            self.count = count;
            return ControlFlow::Continue(());
        }
        self.count = 0;
        (self.visit)(&self.steps[..count])
    }
}

impl Sink for Batcher<'_> {
    #[inline(always)]
    fn take(&mut self, step: Step) -> ControlFlow<()> {
        self.add([step])
    }

    #[inline(always)]
    fn take_pair(&mut self, steps: [Step; 2]) -> ControlFlow<()> {
        self.add(steps)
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
    needless_moves: u64,
    sink: S,
}

impl<S: Sink> Emitter<'_, S> {
    #[inline(always)]
    fn follow(&mut self, stack: StackId) {
        self.caller = self.stacks.get(stack).context;
        self.running = self.stacks.running(stack);
        if let Some(interest) = self.interest {
            self.running = self.running.map(|context| interest.stand_in(context));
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
    const NEEDS_COMMUNICATION: bool = false;

    #[inline(always)]
    fn moved(&mut self, time: Ticks, stack: StackId, _: u32) -> ControlFlow<()> {
        let before = self.running;
        self.follow(stack);
        // With an interest, most moves are between contexts that stand in for each other.
        if self.interest.is_some() && before.is_some() && self.running == before {
            self.needless_moves += 1;
            if !self.needless_moves.is_multiple_of(NEEDLESS_MOVES_PER_STEP) {
                return ControlFlow::Continue(());
            }
        }
        self.step(time, self.running)
    }

    #[inline(always)]
    fn called(
        &mut self,
        call: &EmptyCall,
        function: FunctionId,
        _: StackId,
        location: &Location,
    ) -> ControlFlow<()> {
        let is_heeded = self.running.is_none()
            || self
                .interest
                .is_none_or(|interest| interest.includes(function));
        if is_heeded && let Some(callee) = self.callees.get(self.caller, function) {
            let enter = Step {
                time: location.local.corrected(call.enter),
                context: Some(callee),
            };
            let leave = Step {
                time: location.local.corrected(call.leave),
                context: self.running,
            };
            if enter.time > self.from && self.held.is_none() {
                return self.sink.take_pair([enter, leave]);
            }
            self.step(enter.time, enter.context)?;
            self.step(leave.time, leave.context)?;
        }
        ControlFlow::Continue(())
    }
}
