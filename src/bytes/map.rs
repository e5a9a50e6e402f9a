//! Read-only memory maps, within the address space that the process can spare.

use std::fs::File;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use memmap2::{Mmap, MmapOptions};

use super::handles::Ticket;
use super::{limits, lost_pages};

/// The bytes of all maps together.
static MAPPED: AtomicU64 = AtomicU64::new(0);

#[derive(Debug)]
pub struct Map {
    pages: Mmap,
    _ticket: Ticket,
}

impl Map {
    /// Maps the first `len` bytes. `None` leaves the file to positioned reads, which give the same bytes.
    #[allow(unsafe_code)]
    pub fn new(file: &File, len: u64) -> Option<Self> {
        // Under `ulimit -v`, maps must leave room for the heap: an allocation that fails ends the process.
        let room = limits::address_space().map_or(u64::MAX, |limit| limit / 4);
        let size = usize::try_from(len).ok()?;
        let ticket = Ticket::for_map()?;
        let add = |mapped: u64| mapped.checked_add(len).filter(|&sum| sum <= room);
        MAPPED.fetch_update(Relaxed, Relaxed, add).ok()?;
        // SAFETY: the map is read-only and every access is bounds-checked. Another process can still change the bytes.
        // They are treated as untrusted numbers, and `RunFiles` discards whatever was computed from them then.
        let Ok(map) = (unsafe { MmapOptions::new().len(size).map(file) }) else {
            MAPPED.fetch_sub(len, Relaxed);
            return None;
        };
        lost_pages::watch(&map);
        Some(Self {
            pages: map,
            _ticket: ticket,
        })
    }

    /// Whether it reads as zeros, because the system could not deliver one of its pages.
    pub fn has_lost_pages(&self) -> bool {
        lost_pages::has_any(&self.pages)
    }

    #[cfg(unix)]
    pub fn expect_strides(&self, strided: bool) {
        // Only a hint: the bytes are the same if the system ignores it.
        let _ = self.pages.advise(if strided {
            memmap2::Advice::Random
        } else {
            memmap2::Advice::Normal
        });
    }

    #[cfg(not(unix))]
    pub fn expect_strides(&self, _strided: bool) {}
}

impl Deref for Map {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.pages
    }
}

impl Drop for Map {
    fn drop(&mut self) {
        lost_pages::forget(&self.pages);
        MAPPED.fetch_sub(self.pages.len() as u64, Relaxed);
    }
}
