//! The events other than enter and leave that bear on the profile: counters, thread teams and calling contexts.

use std::ops::ControlFlow::{self, Break, Continue};

use super::{Scan, Shared};
use crate::formats::otf2::fields::{Fields, UNDEFINED};
use crate::formats::otf2::local::IdKind;
use crate::formats::otf2::location::{Location, new_calls};
use crate::formats::otf2::records::id;
use crate::formats::otf2::stacks::StackId;

const NEW_STACK_STEPS: usize = 16;

impl Scan {
    /// Breaks where the event must wait for another location.
    #[inline(never)]
    pub(super) fn read_event(
        &mut self,
        shared: &Shared<'_>,
        kind: u8,
        mut event: Fields<'_>,
        end: u64,
    ) -> Option<ControlFlow<()>> {
        let (archive, stack, local) = (shared.archive, self.cursor.stack, &self.location.local);
        match kind {
            id::METRIC => self.tally.read_counters(event, stack, &archive.counters, local)?,
            id::PROGRAM_BEGIN => self.program = Some(local.global(IdKind::String, event.c32()?)),
            id::RMA_GROUP_SYNC => {
                // Its epoch will list the group.
                let group = event.c32().and(event.c32()).and(event.c32()).map(|id| local.global(IdKind::Group, id));
                shared.walk(group.and_then(|id| archive.definitions.groups.get(&id)).map_or(0, |it| it.members.len()));
            }
            id::TEAM_BEGIN => {
                return Some(self.begin_team(shared, local.global(IdKind::Communicator, event.c32()?), end));
            }
            id::TEAM_END if self.location.is_worker_in(archive, event.c32()?) => {
                self.cursor.move_to(self.location.stacks.left_team(stack), &mut self.tally);
            }
            id::CONTEXT_ENTER | id::CONTEXT_SAMPLE => {
                let (stack, new_calls) = (self.unwind(shared, event.c32()?)?, new_calls(&mut event)?);
                shared.walk(new_calls.min(self.location.stacks.get(stack).depth) as usize).then_some(())?;
                self.cursor.move_to(stack, &mut self.tally);
                self.location.stacks.calls_from(stack).take(new_calls as usize).for_each(|call| self.tally.visit(call));
                self.has_samples |= kind == id::CONTEXT_SAMPLE;
            }
            id::CONTEXT_LEAVE => {
                let left = self.unwind(shared, event.c32()?)?;
                self.cursor.move_to(self.location.stacks.caller(left), &mut self.tally);
            }
            _ => {}
        }
        Some(Continue(()))
    }

    fn begin_team(&mut self, shared: &Shared<'_>, team: u32, end_offset: u64) -> ControlFlow<()> {
        let (archive, location) = (shared.archive, &mut self.location);
        let own_path = location.stacks.get(self.cursor.stack).context;
        let Some(master) = archive.system.team_master(&archive.definitions, team, location.row) else {
            self.forked.push((team, own_path));
            return Continue(());
        };
        let ordinal = self.teams_joined.entry(team).or_default();
        let path = match shared.forks.paths.get(&team).and_then(|paths| paths.get(*ordinal)) {
            Some(&path) => path,
            None if shared.forks.is_final[master.index()] => own_path,
            None => return Break(()),
        };
        *ordinal += 1;
        let stack = location.stacks.join_team(self.cursor.stack, path);
        location.team_joins.push((end_offset, stack));
        self.cursor.move_to(stack, &mut self.tally);
        Continue(())
    }

    /// The stack that a calling context stands for. `None` if its chain of parents is a circle.
    fn unwind(&mut self, shared: &Shared<'_>, local_id: u32) -> Option<StackId> {
        let archive = shared.archive;
        let Location { stacks, local, is_stream, .. } = &mut self.location;
        let floor = stacks.get(self.cursor.stack).floor;
        if let Some(known) = stacks.unwound(floor, local_id) {
            let jump = stacks.get(known).depth.abs_diff(stacks.get(self.cursor.stack).depth);
            return shared.walk(jump as usize).then_some(known);
        }
        let definitions = &archive.definitions.calling_contexts;
        let (mut next, mut functions) = (local.global(IdKind::CallingContext, local_id), Vec::new());
        while next != UNDEFINED {
            let definition = definitions.get(&next);
            functions.push(
                definition.map_or(archive.regions.undefined, |it| archive.regions.function(it.region, *is_stream)),
            );
            next = definition.map_or(UNDEFINED, |it| it.parent);
            if functions.len() > definitions.len() + 1 {
                shared.walk(functions.len());
                return None;
            }
        }
        let known_before = stacks.all().len();
        let stack = functions.iter().rfold(floor, |caller, &function| stacks.enter(caller, function, shared.paths));
        stacks.set_unwound(floor, local_id, stack);
        // A new stack costs memory too.
        shared.walk(functions.len() + (stacks.all().len() - known_before) * NEW_STACK_STEPS).then_some(stack)
    }
}
