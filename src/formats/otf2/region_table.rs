//! What a location's events mean by each number of a region, in one small array.
//!
//! The long way leads through the location's mapping, the global regions and a hash table of all its calls.

use super::stacks::StackId;
use crate::model::FunctionId;

/// It has an entry for each so many bytes of events at most, and so takes a small part of their size.
const BYTES_PER_ENTRY: u64 = 256;

#[derive(Default)]
pub struct RegionTable(Vec<Entry>);

struct Entry {
    function: FunctionId,
    /// One of its calls. Most functions have a single caller.
    caller: StackId,
    callee: StackId,
}

impl RegionTable {
    /// For the least of so many numbers.
    pub fn new(regions: usize, file_size: u64, function: impl Fn(u32) -> FunctionId) -> Self {
        let count = (file_size / BYTES_PER_ENTRY).min(regions as u64) as u32;
        let entry = |region| Entry {
            function: function(region),
            caller: StackId(u32::MAX),
            callee: StackId::NOWHERE,
        };
        Self((0..count).map(entry).collect())
    }

    #[inline(always)]
    pub fn function(&self, region: u32) -> Option<FunctionId> {
        Some(self.0.get(region as usize)?.function)
    }

    /// The stack after an enter, if this is the call that was noted last.
    #[inline(always)]
    pub fn callee(&self, caller: StackId, region: u32) -> Option<StackId> {
        let entry = self.0.get(region as usize)?;
        if entry.caller == caller {
            Some(entry.callee)
        } else {
            None
        }
    }

    #[inline(always)]
    pub fn note_call(&mut self, caller: StackId, region: u32, callee: StackId) {
        if let Some(entry) = self.0.get_mut(region as usize) {
            entry.caller = caller;
            entry.callee = callee;
        }
    }
}
