//! One-sided accesses and the epochs around them.

use std::collections::hash_map::Entry;

use super::pending::Slot;
use super::recorder::Recorder;
use crate::formats::otf2::fields::{Fields, UNDEFINED};
use crate::formats::otf2::local::IdKind;
use crate::formats::otf2::records::id;
use crate::formats::otf2::regions::Role;
use crate::model::communication::{Epoch, EpochKind, RmaAccess, RmaKind, WindowId};
use crate::model::{Ticks, TraceRowId};

impl Recorder<'_> {
    pub fn record_rma(&mut self, now: Ticks, kind: u8, fields: &mut Fields<'_>) -> Option<()> {
        if kind == id::RMA_GROUP_SYNC {
            let _sync_level = fields.c32()?;
        }
        let window = WindowId(self.global(IdKind::Window, fields)?);
        match kind {
            id::RMA_PUT | id::RMA_GET | id::RMA_ATOMIC => self.access(now, kind, window, fields)?,
            id::RMA_COMPLETE_BLOCKING | id::RMA_COMPLETE_NON_BLOCKING | id::RMA_COMPLETE_REMOTE => {
                if let Some(&position) = self.rma.accesses.get(&(window, fields.c64()?)) {
                    self.log.accesses[position].completion = Some(now);
                }
            }
            id::RMA_GROUP_SYNC => {
                self.group_sync(now, window, self.global(IdKind::Group, fields)?)?
            }
            id::RMA_REQUEST_LOCK | id::RMA_ACQUIRE_LOCK => {
                let remote = fields.c32()?;
                let _lock = fields.c64()?;
                let is_shared = fields.u8()? == 1;
                let peers = if remote == UNDEFINED {
                    [].into()
                } else {
                    [self.target(window, remote)?].into()
                };
                let kind = if is_shared {
                    EpochKind::SharedLock
                } else {
                    EpochKind::ExclusiveLock
                };
                self.open_epoch(now, window, Slot::Lock { remote }, kind, peers);
            }
            id::RMA_RELEASE_LOCK => self.close_epoch(
                now,
                window,
                Slot::Lock {
                    remote: fields.c32()?,
                },
            ),
            _ => {}
        }
        Some(())
    }

    pub fn fence(&mut self, window: WindowId, now: Ticks) {
        self.close_epoch(now, window, Slot::Fence);
        self.open_epoch(now, window, Slot::Fence, EpochKind::Fence, [].into());
    }

    fn target(&self, window: WindowId, remote: u32) -> Option<TraceRowId> {
        self.peer(
            self.archive
                .definitions
                .windows
                .get(&window.0)?
                .communicator,
            remote,
        )
    }

    fn access(
        &mut self,
        start: Ticks,
        kind: u8,
        window: WindowId,
        fields: &mut Fields<'_>,
    ) -> Option<()> {
        let target = self.target(window, fields.c32()?)?;
        let (kind, bytes_put, bytes_got) = match kind {
            id::RMA_PUT => (RmaKind::Put, fields.c64()?, 0),
            id::RMA_GET => (RmaKind::Get, 0, fields.c64()?),
            _ => (
                fields.u8().map(|_| RmaKind::Atomic)?,
                fields.c64()?,
                fields.c64()?,
            ),
        };
        let id = fields.c64()?;
        let origin = self.row();
        let call = self.call(start);
        self.rma
            .accesses
            .insert((window, id), self.log.accesses.len());
        let access = RmaAccess {
            kind,
            origin,
            target,
            window,
            id,
            bytes_put,
            bytes_got,
            start,
            completion: None,
            call,
        };
        self.log.accesses.push(access);
        Some(())
    }

    /// Only the call's name tells the four steps of an active-target synchronisation apart.
    fn group_sync(&mut self, now: Ticks, window: WindowId, group: u32) -> Option<()> {
        let archive = self.archive;
        let peers = || {
            Some(
                archive
                    .system
                    .members(archive.definitions.groups.get(&group)?)
                    .flatten()
                    .collect(),
            )
        };
        match self.role() {
            Role::WindowPost => {
                self.open_epoch(now, window, Slot::Exposure, EpochKind::Exposure, peers()?)
            }
            Role::WindowStart => {
                self.open_epoch(now, window, Slot::Access, EpochKind::Access, peers()?)
            }
            Role::WindowWait => self.close_epoch(now, window, Slot::Exposure),
            Role::WindowComplete => self.close_epoch(now, window, Slot::Access),
            _ => {}
        }
        Some(())
    }

    fn open_epoch(
        &mut self,
        now: Ticks,
        window: WindowId,
        slot: Slot,
        kind: EpochKind,
        peers: Box<[TraceRowId]>,
    ) {
        let row = self.row();
        let call = self.call(now);
        // A lock is requested and then acquired; its epoch starts with the first.
        if let Entry::Vacant(free) = self.rma.epochs.entry((window, slot)) {
            free.insert(Epoch {
                kind,
                row,
                window,
                peers,
                opening_call: call,
                closing_call: call,
                span: now..now,
            });
        }
    }

    fn close_epoch(&mut self, now: Ticks, window: WindowId, slot: Slot) {
        if let Some(mut epoch) = self.rma.epochs.remove(&(window, slot)) {
            epoch.closing_call = self.call(now);
            epoch.span.end = now;
            self.log.epochs.push(epoch);
        }
    }
}
