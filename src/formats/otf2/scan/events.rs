//! The events other than enter and leave that bear on the profile: counters, pauses, thread teams, tasks and calling
//! contexts.

use std::ops::ControlFlow::{self, Break, Continue};

use super::sampling::LATEST_TIME;
use super::shared::Shared;
use super::state::Scan;
use super::tasks::TaskId;
use crate::formats::otf2::fields::{Fields, UNDEFINED};
use crate::formats::otf2::local::IdKind;
use crate::formats::otf2::location::{Change, new_calls};
use crate::formats::otf2::records::id;
use crate::formats::otf2::stacks::StackId;

impl Scan {
    /// Breaks where the event must wait for another location. `None` if it is damaged.
    #[inline(never)]
    pub(super) fn read_event(
        &mut self,
        shared: &Shared<'_>,
        kind: u8,
        mut event: Fields<'_>,
        end_offset: u64,
    ) -> Option<ControlFlow<()>> {
        let archive = shared.archive;
        let local = &self.location.local;
        match kind {
            id::METRIC => {
                let is_of_profile =
                    self.tally
                        .read_counters(event, self.cursor.stack, &archive.counters, local)?;
                if is_of_profile {
                    self.location.note_reading();
                }
            }
            id::BUFFER_FLUSH => {
                let stop = local
                    .corrected(event.u64()?)
                    .clamp(self.cursor.now, LATEST_TIME);
                self.location.flushes.push(self.cursor.now..stop);
                self.pauses.begin_flush(stop);
            }
            id::MEASUREMENT_ON_OFF => self.pauses.switch_measurement(event.u8()?),
            id::PROGRAM_BEGIN => self.program = Some(local.global(IdKind::String, event.c32()?)),
            id::RMA_GROUP_SYNC => {
                // Its epoch will list the group's members, which counts against the limit.
                shared.walk(self.synchronised_group_size(shared, event).unwrap_or(0));
            }
            id::TEAM_BEGIN => {
                let team = local.global(IdKind::Communicator, event.c32()?);
                return Some(self.begin_team(shared, team, end_offset));
            }
            id::TEAM_END => {
                let local_team = event.c32()?;
                self.tasks
                    .end_team(shared, local.global(IdKind::Communicator, local_team));
                if self.location.is_worker_in(archive, local_team) {
                    self.cursor.move_to(
                        self.location.stacks.left_team(self.cursor.stack),
                        &mut self.tally,
                    );
                }
            }
            id::TASK_SWITCH | id::OLD_TASK_SWITCH => {
                let task = TaskId::read(kind, event, local)?;
                self.switch_task(shared, task, end_offset);
            }
            id::TASK_COMPLETE | id::OLD_TASK_COMPLETE => self
                .tasks
                .complete(shared, TaskId::read(kind, event, local)?),
            id::CONTEXT_ENTER | id::CONTEXT_SAMPLE => {
                let stack = self.unwind(shared, event.c32()?)?;
                let new_calls =
                    new_calls(&mut event)?.min(self.location.stacks.get(stack).depth) as usize;
                if !shared.walk(new_calls) {
                    return None;
                }
                self.cursor.move_to(stack, &mut self.tally);
                for call in self.location.stacks.calls_from(stack).take(new_calls) {
                    self.tally.visit(call);
                }
                self.has_samples |= kind == id::CONTEXT_SAMPLE;
            }
            id::CONTEXT_LEAVE => {
                let left = self.unwind(shared, event.c32()?)?;
                self.cursor
                    .move_to(self.location.stacks.caller(left), &mut self.tally);
            }
            _ => {}
        }
        Some(Continue(()))
    }

    fn synchronised_group_size(&self, shared: &Shared<'_>, mut event: Fields<'_>) -> Option<usize> {
        let _sync_level = event.c32()?;
        let _window = event.c32()?;
        let group = self.location.local.global(IdKind::Group, event.c32()?);
        Some(shared.archive.definitions.groups.get(&group)?.members.len())
    }

    fn begin_team(&mut self, shared: &Shared<'_>, team: u32, end_offset: u64) -> ControlFlow<()> {
        let archive = shared.archive;
        let own_path = self.location.stacks.get(self.cursor.stack).context;
        if let Some(master) =
            archive
                .system
                .team_master(&archive.definitions, team, self.location.row)
        {
            let ordinal = self.teams_joined.entry(team).or_default();
            let path = match shared
                .forks
                .paths
                .get(&team)
                .and_then(|paths| paths.get(*ordinal))
            {
                Some(&path) => path,
                None if shared.forks.is_final[master.index()] => own_path,
                None => return Break(()),
            };
            *ordinal += 1;
            let stack = self.location.stacks.join_team(self.cursor.stack, path);
            self.jump(end_offset, stack, Change::PLAIN);
        } else {
            self.forked.push((team, own_path));
        }
        self.tasks
            .begin_team(team, self.location.stacks.get(self.cursor.stack).depth);
        Continue(())
    }

    fn switch_task(&mut self, shared: &Shared<'_>, task: TaskId, end_offset: u64) {
        // A calling context gives the whole stack, whichever task runs.
        if self.location.stacks.has_calling_contexts() {
            return;
        }
        let switch = self.tasks.switch(
            shared,
            &self.location.stacks,
            self.cursor.stack,
            task,
            end_offset,
        );
        if switch.base != self.cursor.stack || !switch.resumed_calls.is_empty() {
            let stack = self.enter_all(shared, switch.base, &switch.resumed_calls);
            self.jump(
                end_offset,
                stack,
                Change::Top {
                    resumed_calls: switch.resumed_calls.len() as u32,
                },
            );
        }
    }

    /// The stack that a calling context stands for. `None` if its chain of parents is a circle, or too long.
    fn unwind(&mut self, shared: &Shared<'_>, local_id: u32) -> Option<StackId> {
        let archive = shared.archive;
        let stacks = &self.location.stacks;
        let floor = stacks.get(self.cursor.stack).floor;
        if let Some(known) = stacks.unwound(floor, local_id) {
            let distance = stacks
                .get(known)
                .depth
                .abs_diff(stacks.get(self.cursor.stack).depth);
            return if shared.walk(distance as usize) {
                Some(known)
            } else {
                None
            };
        }
        let definitions = &archive.definitions.calling_contexts;
        let mut next = self.location.local.global(IdKind::CallingContext, local_id);
        let mut functions = Vec::new();
        while next != UNDEFINED {
            let Some(definition) = definitions.get(&next) else {
                functions.push(archive.regions.undefined);
                break;
            };
            functions.push(
                archive
                    .regions
                    .function(definition.region, self.location.is_stream),
            );
            next = definition.parent;
            if functions.len() > definitions.len() {
                shared.walk(functions.len());
                return None;
            }
        }
        functions.reverse();
        let stack = self.enter_all(shared, floor, &functions);
        self.location.stacks.set_unwound(floor, local_id, stack);
        if shared.steps.is_spent() {
            None
        } else {
            Some(stack)
        }
    }
}
