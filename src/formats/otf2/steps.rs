//! A location's steps: when its running context changes, and to what.

use std::ops::ControlFlow;

use super::archive::Archive;
use super::call_table::{CallTable, Calls};
use super::leaf_calls::{LeafCall, MOST_LEAF_CALLS};
use super::local::LocalDefinitions;
use super::location::{Listener, Location};
use super::stacks::{StackId, Stacks};
use crate::error::Result;
use crate::model::{ContextId, Interest, Step, Ticks, Tree};

/// So many steps stay in the processor's first cache, and a short search reads few too many.
const BATCH: usize = 256;
/// A reader can only break off when it is given steps, so it gets a few that it has no interest in.
const NEEDLESS_MOVES_PER_STEP: u64 = 256;

/// The context of each call, by its caller's context and its function. The locations' own tables tell the same, but
/// one for all stays in the processor's cache while a pass goes from row to row.
pub struct Callees(CallTable);

impl Callees {
    pub fn of(tree: &Tree) -> Self {
        let mut calls = CallTable::default();
        for callee in tree.ids() {
            if let Some(caller) = tree.parent(callee) {
                calls.insert(caller.index(), tree.site(callee).function, callee.0);
            }
        }
        calls.shrink_to_fit();
        Self(calls)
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
            steps: [none; _],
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
            has_passed_start: false,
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

/// Makes the steps of one caller's leaf calls.
struct CallStepper<'a> {
    callees: Calls<'a>,
    /// `None` while the location is idle between them.
    caller: Option<ContextId>,
    local: &'a LocalDefinitions,
}

impl CallStepper<'_> {
    /// Into the call and out of it. One that the scan has not seen leaves its time to the caller.
    #[inline(always)]
    fn steps(&self, call: &LeafCall) -> [Step; 2] {
        let enter = Step {
            time: self.local.corrected(call.enter),
            context: self
                .callees
                .get(call.function)
                .map(ContextId)
                .or(self.caller),
        };
        let leave = Step {
            time: self.local.corrected(call.leave),
            context: self.caller,
        };
        [enter, leave]
    }
}

trait Sink {
    fn take(&mut self, step: Step) -> ControlFlow<()>;

    #[inline(always)]
    fn take_calls(&mut self, calls: &[LeafCall], stepper: &CallStepper<'_>) -> ControlFlow<()> {
        for call in calls {
            let [enter, leave] = stepper.steps(call);
            self.take(enter)?;
            self.take(leave)?;
        }
        ControlFlow::Continue(())
    }
}

impl Sink for &mut dyn FnMut(Step) -> ControlFlow<()> {
    #[inline(always)]
    fn take(&mut self, step: Step) -> ControlFlow<()> {
        self(step)
    }
}

struct Batcher<'a> {
    /// Leaf calls may reach past a full batch.
    steps: [Step; BATCH + 2 * MOST_LEAF_CALLS],
    count: usize,
    visit: &'a mut dyn FnMut(&[Step]) -> ControlFlow<()>,
}

impl Batcher<'_> {
    #[inline(always)]
    fn hand_on_if_full(&mut self) -> ControlFlow<()> {
        if self.count < BATCH {
            return ControlFlow::Continue(());
        }
        let count = std::mem::take(&mut self.count);
        (self.visit)(&self.steps[..count])
    }
}

impl Sink for Batcher<'_> {
    #[inline(always)]
    fn take(&mut self, step: Step) -> ControlFlow<()> {
        self.steps[self.count] = step;
        self.count += 1;
        self.hand_on_if_full()
    }

    #[inline(always)]
    fn take_calls(&mut self, calls: &[LeafCall], stepper: &CallStepper<'_>) -> ControlFlow<()> {
        let (pairs, _) = self.steps[self.count..].as_chunks_mut();
        for (pair, call) in pairs[..calls.len()].iter_mut().zip(calls) {
            *pair = stepper.steps(call);
        }
        self.count += 2 * calls.len();
        self.hand_on_if_full()
    }
}

struct Emitter<'a, S> {
    stacks: &'a Stacks,
    callees: &'a Callees,
    interest: Option<&'a Interest>,
    from: Ticks,
    /// Each step is held back until the next shows that it is the last one at or before `from`.
    held: Option<Step>,
    has_passed_start: bool,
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
        if !self.has_passed_start {
            if time <= self.from {
                self.held = Some(step);
                return ControlFlow::Continue(());
            }
            self.has_passed_start = true;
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

    #[inline(never)]
    fn called(&mut self, calls: &[LeafCall], _: StackId, location: &Location) -> ControlFlow<()> {
        let stepper = CallStepper {
            callees: self.callees.0.of(self.caller.index()),
            caller: self.running,
            local: &location.local,
        };
        let interest = self.interest.filter(|_| self.running.is_some());
        if interest.is_none() && self.has_passed_start {
            return self.sink.take_calls(calls, &stepper);
        }
        let is_heeded = |call: &LeafCall| interest.is_none_or(|it| it.includes(call.function));
        let mut later = calls;
        while let Some(position) = later.iter().position(is_heeded) {
            let [enter, leave] = stepper.steps(&later[position]);
            self.step(enter.time, enter.context)?;
            self.step(leave.time, leave.context)?;
            later = &later[position + 1..];
        }
        ControlFlow::Continue(())
    }
}
