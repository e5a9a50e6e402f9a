//! OpenMP tasks on one thread. Each task owns the calls that it entered: they leave the stack when it is suspended,
//! and come back, nested in whatever runs then, when it is resumed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::shared::Shared;
use crate::formats::otf2::fields::{Fields, UNDEFINED};
use crate::formats::otf2::local::{IdKind, LocalDefinitions};
use crate::formats::otf2::records::id;
use crate::formats::otf2::stacks::{StackId, Stacks};
use crate::model::FunctionId;

/// Unique within a process until the task completes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskId {
    team: u32,
    creator: u32,
    generation: u32,
}

impl TaskId {
    /// What a thread of the team runs when it runs no other task.
    fn implicit(team: u32) -> Self {
        Self {
            team,
            creator: 0,
            generation: 0,
        }
    }

    fn is_implicit(self) -> bool {
        self.generation == 0
    }

    /// From a record that switches to a task or completes it.
    pub fn read(kind: u8, mut fields: Fields<'_>, local: &LocalDefinitions) -> Option<Self> {
        let task = if matches!(kind, id::OLD_TASK_SWITCH | id::OLD_TASK_COMPLETE) {
            let number = fields.c64()?;
            Self {
                team: UNDEFINED,
                creator: (number >> 32) as u32,
                generation: number as u32,
            }
        } else {
            let team = local.global(IdKind::Communicator, fields.c32()?);
            Self {
                team,
                creator: fields.c32()?,
                generation: fields.c32()?,
            }
        };
        Some(if task.is_implicit() {
            Self::implicit(task.team)
        } else {
            task
        })
    }
}

/// A task on the thread's stack. It owns the calls deeper than `base_depth`, up to those of the next task.
struct Nested {
    task: TaskId,
    base_depth: u32,
}

/// The open calls of a task, outermost first.
pub type OpenCalls = Vec<FunctionId>;

/// The calls that tasks bring from other threads, by the offset at which the record of the switch ends.
pub type Arrivals = FxHashMap<u64, OpenCalls>;

/// What a switch does to the stack.
pub struct Switch {
    /// The stack without the calls of the suspended tasks.
    pub base: StackId,
    pub resumed_calls: OpenCalls,
}

#[derive(Default)]
pub struct Tasks {
    /// The running task is the last.
    nested: Vec<Nested>,
    suspended: FxHashMap<TaskId, OpenCalls>,
    /// Tasks that had run here and were not complete when their team ended.
    abandoned: FxHashSet<TaskId>,
    pub arrivals: Arrivals,
}

impl Tasks {
    fn position(&self, task: TaskId) -> Option<usize> {
        self.nested.iter().rposition(|nested| nested.task == task)
    }

    /// The tasks that this thread ran and did not complete. Another thread may have taken them over.
    pub fn incomplete(&self) -> impl Iterator<Item = TaskId> {
        let nested = self.nested.iter().map(|nested| nested.task);
        let all = nested
            .chain(self.suspended.keys().copied())
            .chain(self.abandoned.iter().copied());
        all.filter(|task| !task.is_implicit())
    }

    pub fn begin_team(&mut self, team: u32, depth: u32) {
        self.nested.push(Nested {
            task: TaskId::implicit(team),
            base_depth: depth,
        });
    }

    pub fn end_team(&mut self, shared: &Shared<'_>, team: u32) {
        if !shared.walk(self.nested.len() + self.suspended.len()) {
            return;
        }
        if let Some(position) = self.position(TaskId::implicit(team)) {
            self.abandoned.extend(
                self.nested
                    .drain(position..)
                    .skip(1)
                    .map(|nested| nested.task),
            );
        }
        if !self.suspended.is_empty() {
            self.abandoned.extend(
                self.suspended
                    .extract_if(|task, _| task.team == team)
                    .map(|(task, _)| task),
            );
            self.suspended.shrink_to_fit();
        }
    }

    pub fn complete(&mut self, shared: &Shared<'_>, task: TaskId) {
        if task.is_implicit() || !shared.walk(self.nested.len()) {
            return;
        }
        if let Some(position) = self.position(task) {
            self.nested.remove(position);
        } else {
            self.suspended.remove(&task);
        }
    }

    /// `end_offset` is where the record of the switch ends.
    pub fn switch(
        &mut self,
        shared: &Shared<'_>,
        stacks: &Stacks,
        top: StackId,
        task: TaskId,
        end_offset: u64,
    ) -> Switch {
        if !shared.walk(self.nested.len()) {
            return Switch {
                base: top,
                resumed_calls: OpenCalls::new(),
            };
        }
        let brought = self.arrivals.remove(&end_offset);
        let position = self.position(task);
        let kept = match position {
            // It has run elsewhere since, so its calls here are out of date.
            Some(position) if brought.is_some() => position,
            Some(position) => position + 1,
            // The team's beginning has no record.
            None if task.is_implicit() => self
                .nested
                .iter()
                .take_while(|other| other.task.team != task.team)
                .count(),
            None => self.nested.len(),
        };
        let base = self.suspend_above(shared, stacks, top, kept);

        let is_on_stack = position.is_some_and(|position| position < kept);
        if is_on_stack || task.is_implicit() {
            return Switch {
                base,
                resumed_calls: OpenCalls::new(),
            };
        }
        self.nested.push(Nested {
            task,
            base_depth: stacks.get(base).depth,
        });
        let left_here = self.suspended.remove(&task);
        Switch {
            base,
            resumed_calls: brought.or(left_here).unwrap_or_default(),
        }
    }

    /// Suspends all but the lowest `kept` tasks, and returns the stack without their calls.
    fn suspend_above(
        &mut self,
        shared: &Shared<'_>,
        stacks: &Stacks,
        top: StackId,
        kept: usize,
    ) -> StackId {
        let mut stack = top;
        for Nested { task, base_depth } in self.nested.drain(kept..).rev() {
            let mut calls = OpenCalls::new();
            while stacks.get(stack).is_call() && stacks.get(stack).depth > base_depth {
                calls.push(stacks.get(stack).function);
                stack = stacks.caller(stack);
            }
            shared.walk(calls.len());
            calls.reverse();
            self.suspended.insert(task, calls);
        }
        stack
    }
}
