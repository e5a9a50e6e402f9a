//! Waits in one-sided communication: at a window's collectives, in active-target epochs and for locks.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::collectives::latest;
use super::dependence::is_analysed;
use crate::model::communication::{
    Call, Collective, Communication, Epoch, EpochKind, Member, Operation, Pattern, RmaAccess,
    Series, Wait, Waits, WindowId,
};
use crate::model::{Ticks, TraceRowId, Tree};
use crate::order::OrderBy;

/// A moment, and the row that made it so late.
type Arrival = (Ticks, TraceRowId);

pub fn find(communication: &Communication, tree: &Tree, waits: &mut Waits) {
    let mut finder = Finder {
        communication,
        waits,
    };
    let collectives = &communication.collectives;
    for position in 0..collectives.len() {
        if let Series::Rma(window) = collectives.series(position) {
            let collective = collectives.at(position);
            if is_analysed(&collective) {
                finder.in_collective(&collective, window, position as u32);
            }
        }
    }
    finder.in_active_epochs(tree);
    finder.for_locks();
}

struct Finder<'a> {
    communication: &'a Communication,
    waits: &'a mut Waits,
}

/// What an exposure epoch waited for.
#[derive(Default)]
struct Origins {
    completed: Option<Arrival>,
    last_access: Option<Ticks>,
}

impl<'a> Finder<'a> {
    fn process(&self, row: TraceRowId) -> u32 {
        self.communication.row(row).process
    }

    fn call(&self, row: TraceRowId, position: u32) -> Call {
        self.communication.row(row).calls.at(position as usize)
    }

    fn epochs(&self) -> impl Iterator<Item = &'a Epoch> + use<'a> {
        self.communication.rows.iter().flat_map(|log| &log.epochs)
    }

    fn accesses(&self, epoch: &'a Epoch) -> impl Iterator<Item = &'a RmaAccess> + use<'a> {
        let accesses = &self.communication.row(epoch.row).accesses;
        let during =
            accesses[accesses.partition_point(|access| access.start < epoch.span.start)..].iter();
        during
            .take_while(|access| access.start <= epoch.span.end)
            .filter(|access| access.window == epoch.window && epoch.peers.contains(&access.target))
    }

    fn in_collective(&mut self, collective: &Collective, window: WindowId, subject: u32) {
        let pattern = match collective.operation {
            Operation::Create | Operation::CreateAndAllocate => Pattern::WindowCreate,
            Operation::Destroy | Operation::DestroyAndDeallocate => Pattern::WindowFree,
            Operation::Barrier => Pattern::Fence,
            _ => return,
        };
        let members = &collective.members;
        let Some(last) = latest(members.iter()) else {
            return;
        };
        // MPI lets these calls return without synchronising.
        if members.iter().any(|member| member.end <= last.start) {
            return;
        }
        let accessed = if pattern == Pattern::Fence {
            self.last_accesses(collective, window)
        } else {
            Default::default()
        };
        for &Member {
            row,
            context,
            start,
            ..
        } in members
        {
            let wait = Wait {
                pattern,
                row,
                context,
                start,
                end: last.start,
                late: last.row,
                subject,
            };
            self.waits.charge(wait);
            if let Some(&(end, late)) = accessed.get(&self.process(row)) {
                self.waits.charge(Wait {
                    pattern: Pattern::EarlyFence,
                    end,
                    late,
                    ..wait
                });
            }
        }
    }

    /// For each process, the last access to it that an origin finished before entering the fence.
    fn last_accesses(&self, fence: &Collective, window: WindowId) -> FxHashMap<u32, Arrival> {
        let mut last = FxHashMap::default();
        let first_start = fence.span().start;
        for origin in &fence.members {
            let accesses = &self.communication.row(origin.row).accesses;
            let before = accesses
                [..accesses.partition_point(|access| access.start <= origin.start)]
                .iter()
                .rev();
            let finished = before.map(|access| (access, self.call(origin.row, access.call).leave));
            for (access, leave) in finished.take_while(|&(_, leave)| leave > first_start) {
                if access.window == window && leave <= origin.start {
                    let known = last
                        .entry(self.process(access.target))
                        .or_insert((leave, origin.row));
                    *known = (*known).max((leave, origin.row));
                }
            }
        }
        last
    }

    /// For each window, origin and target, the k-th access epoch goes with the k-th exposure.
    fn paired_epochs(&self) -> Vec<(&'a Epoch, &'a Epoch)> {
        let mut sides: BTreeMap<(WindowId, u32, u32), [Vec<&Epoch>; 2]> = BTreeMap::new();
        for epoch in self.epochs() {
            for (own, peer) in epoch
                .peers
                .iter()
                .map(|&peer| (self.process(epoch.row), self.process(peer)))
            {
                match epoch.kind {
                    EpochKind::Access => {
                        sides.entry((epoch.window, own, peer)).or_default()[0].push(epoch)
                    }
                    EpochKind::Exposure => {
                        sides.entry((epoch.window, peer, own)).or_default()[1].push(epoch)
                    }
                    _ => {}
                }
            }
        }
        sides
            .values_mut()
            .flatten()
            .for_each(|epochs| epochs.order_by_key(|epoch| epoch.span.start));
        sides
            .into_values()
            .flat_map(|[accesses, exposures]| accesses.into_iter().zip(exposures))
            .collect()
    }

    fn in_active_epochs(&mut self, tree: &Tree) {
        let key = |epoch: &Epoch| (epoch.row, epoch.opening_call, epoch.window);
        let mut posts = BTreeMap::new();
        let mut exposures = BTreeMap::new();
        for (access, exposure) in self.paired_epochs() {
            let posted = (
                self.call(exposure.row, exposure.opening_call).enter,
                exposure.row,
            );
            let (_, latest_post) = posts.entry(key(access)).or_insert((access, posted));
            *latest_post = posted.max(*latest_post);

            let (_, origins) = exposures
                .entry(key(exposure))
                .or_insert((exposure, Origins::default()));
            let completed = (self.call(access.row, access.closing_call).enter, access.row);
            let to_target = self
                .accesses(access)
                .filter(|it| self.process(it.target) == self.process(exposure.row));
            origins.completed = origins.completed.max(Some(completed));
            origins.last_access = origins.last_access.max(
                to_target
                    .map(|it| self.call(it.origin, it.call).leave)
                    .max(),
            );
        }
        for (epoch, posted) in posts.into_values() {
            self.blocked_until(Pattern::LatePost, epoch, posted);
        }
        for (
            epoch,
            Origins {
                completed,
                last_access,
            },
        ) in exposures.into_values()
        {
            let Call {
                enter,
                leave,
                context,
            } = self.call(epoch.row, epoch.closing_call);
            if tree.name(context) == "MPI_Win_test" {
                continue;
            }
            let Some((completed, late)) = completed else {
                continue;
            };
            let end = completed.min(leave);
            let wait = Wait {
                pattern: Pattern::EarlyWait,
                row: epoch.row,
                context,
                start: enter,
                end,
                late,
                subject: Wait::NO_SUBJECT,
            };
            self.waits.charge(wait);
            let start = last_access.map_or(enter, |left| left.max(enter));
            self.waits.charge(Wait {
                pattern: Pattern::LateComplete,
                start,
                ..wait
            });
        }
    }

    fn for_locks(&mut self) {
        let is_lock =
            |epoch: &&Epoch| matches!(epoch.kind, EpochKind::SharedLock | EpochKind::ExclusiveLock);
        let mut locks: Vec<&Epoch> = self
            .epochs()
            .filter(is_lock)
            .filter(|epoch| !epoch.peers.is_empty())
            .collect();
        locks.order_by_key(|lock| (lock.window, lock.peers[0], lock.span.end));
        for rivals in locks.chunk_by(|a, b| (a.window, a.peers[0]) == (b.window, b.peers[0])) {
            let mut last = None;
            let mut last_exclusive = None;
            for &lock in rivals {
                let is_exclusive = lock.kind == EpochKind::ExclusiveLock;
                let conflicting = if is_exclusive { last } else { last_exclusive };
                if let Some(released) = conflicting {
                    self.blocked_until(Pattern::LockContention, lock, released);
                }
                last = Some((self.call(lock.row, lock.closing_call).leave, lock.row));
                if is_exclusive {
                    last_exclusive = last;
                }
            }
        }
    }

    /// MPI may block in any call of an epoch, so the one that was running at that moment is charged.
    fn blocked_until(&mut self, pattern: Pattern, epoch: &'a Epoch, (end, late): Arrival) {
        let calls = [epoch.opening_call, epoch.closing_call]
            .into_iter()
            .chain(self.accesses(epoch).map(|it| it.call));
        let blocked = calls
            .map(|position| self.call(epoch.row, position))
            .find(|call| call.enter < end && end < call.leave);
        if let Some(Call {
            enter: start,
            context,
            ..
        }) = blocked
        {
            self.waits.charge(Wait {
                pattern,
                row: epoch.row,
                context,
                start,
                end,
                late,
                subject: Wait::NO_SUBJECT,
            });
        }
    }
}
