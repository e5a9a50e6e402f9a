//! The function that a location's events mean by each number of a region, in one small array.
//!
//! The long way leads through the location's mapping and the global regions.

use crate::model::FunctionId;

/// Beyond its first entries it has one for each so many bytes of events at most, and so takes a small part of their size.
const BYTES_PER_ENTRY: u64 = 128;
const FIRST_ENTRIES: u64 = 64;

#[derive(Default)]
pub struct RegionTable(Vec<FunctionId>);

impl RegionTable {
    /// For the least of so many numbers.
    pub fn new(regions: usize, file_size: u64, function: impl Fn(u32) -> FunctionId) -> Self {
        let count = (FIRST_ENTRIES + file_size / BYTES_PER_ENTRY).min(regions as u64) as u32;
        Self((0..count).map(function).collect())
    }

    /// By region.
    #[inline(always)]
    pub fn functions(&self) -> &[FunctionId] {
        &self.0
    }

    #[inline(always)]
    pub fn function(&self, region: u32) -> Option<FunctionId> {
        self.0.get(region as usize).copied()
    }
}
