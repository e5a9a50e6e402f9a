//! Leaves that do not name the innermost call.
//!
//! On a location with as many leaves as enters no call is missing, so each leave ends exactly one. Elsewhere events
//! were lost, and a leave ends the calls above its own too, or none. The two are counted only when the first such
//! leave turns up, which spares an ordinary trace that pass.

use std::ops::ControlFlow::{self, Break, Continue};

use super::shared::Shared;
use super::state::Scan;
use crate::bytes::Bytes;
use crate::error::Result;
use crate::formats::otf2::location::Change;
use crate::formats::otf2::records::{self, Record};
use crate::formats::otf2::regions::Role;
use crate::model::FunctionId;

impl Scan {
    /// Breaks if the enters and leaves have yet to be counted.
    #[cold]
    pub(super) fn leave_out_of_order(
        &mut self,
        shared: &Shared<'_>,
        region: u32,
        end_offset: u64,
    ) -> ControlFlow<()> {
        if shared.steps.is_spent() {
            return Continue(());
        }
        let is_epilogue = |function| shared.archive.regions.role(function) == Role::Epilogue;
        let function = self.location.function(shared.archive, region);
        let stacks = &self.location.stacks;
        let top = self.cursor.stack;
        let ended = stacks
            .calls_from(top)
            .map(|id| *stacks.get(id))
            .find(|call| call.function == function);
        let above_count = (stacks.get(top).depth - ended.map_or(0, |call| call.depth)) as usize;
        shared.walk(above_count);

        let Some(ended) = ended else {
            if is_epilogue(function) {
                // It ended with its caller.
            } else if stacks.get(top).is_call() && self.balance()? {
                // APEX enters a task under one name and leaves it under another.
                self.jump(end_offset, self.location.stacks.caller(top), Change::PLAIN);
            } else {
                self.flaws.stray_leaves += 1;
            }
            return Continue(());
        };
        let mut still_open: Vec<FunctionId> = stacks
            .calls_from(top)
            .take(above_count)
            .map(|id| stacks.get(id).function)
            .collect();
        still_open.retain(|&function| !is_epilogue(function));
        if !still_open.is_empty() && self.balance()? {
            // The calls overlap. Those that go on move up to the caller of the one that ends.
            still_open.reverse();
            let stack = self.enter_all(shared, ended.below, &still_open);
            self.jump(
                end_offset,
                stack,
                Change::Overlap {
                    ended_depth: ended.depth,
                },
            );
        } else {
            self.flaws.unclosed_calls += still_open.len() as u64;
            self.jump(end_offset, ended.below, Change::PLAIN);
        }
        Continue(())
    }

    /// Whether there are as many leaves as enters.
    fn balance(&mut self) -> ControlFlow<(), bool> {
        if let Some(is_balanced) = self.is_balanced {
            return Continue(is_balanced);
        }
        self.needs_balance = true;
        Break(())
    }

    pub(super) fn find_balance(&mut self, shared: &Shared<'_>, file: &Bytes) -> Result<()> {
        let mut open_calls = 0_i64;
        records::for_each(
            file,
            shared.archive.anchor.event_chunk_size,
            shared.progress,
            |record, _| match record {
                Record::Enter(_) => open_calls += 1,
                Record::Leave(_) => open_calls -= 1,
                _ => {}
            },
        )?;
        self.is_balanced = Some(open_calls == 0);
        self.needs_balance = false;
        Ok(())
    }
}
