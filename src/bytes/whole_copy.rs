//! A copy in memory of a file that is not mapped, made once scattered reads have cost more than reading it all.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Of all copies in the process.
const MOST_BYTES: u64 = 256 << 20;
/// A call costs more than reading this much, on any parallel file system.
const BYTES_PER_CALL: u64 = 256 << 10;
const FEWEST_CALLS: u64 = 16;

static BYTES: AtomicU64 = AtomicU64::new(0);

/// What all copies of files take now. The cache leaves that much of its budget to them.
pub fn copied_bytes() -> usize {
    BYTES.load(Relaxed) as usize
}

/// A part of `MOST_BYTES`, for as long as it lives.
#[derive(Debug)]
pub struct Room(u64);

impl Room {
    pub fn take(bytes: u64) -> Option<Self> {
        let more = |taken: u64| taken.checked_add(bytes).filter(|&sum| sum <= MOST_BYTES);
        // Under `ulimit -v`, the memory is needed for the answers.
        if super::limits::address_space().is_some() {
            return None;
        }
        BYTES.fetch_update(Relaxed, Relaxed, more).ok()?;
        Some(Self(bytes))
    }

    /// Grows to at least so many bytes, if there is room.
    pub fn grow_to(&mut self, bytes: u64) -> bool {
        if bytes <= self.0 {
            return true;
        }
        let Some(mut more) = Self::take(bytes - self.0) else {
            return false;
        };
        self.0 += std::mem::take(&mut more.0);
        true
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        BYTES.fetch_sub(self.0, Relaxed);
    }
}

#[derive(Debug, Default)]
pub struct WholeCopy {
    small_calls: AtomicU64,
    content: OnceLock<(Vec<u8>, Room)>,
}

impl WholeCopy {
    pub fn bytes(&self) -> Option<&[u8]> {
        self.content.get().map(|(bytes, _)| &bytes[..])
    }

    /// Notes a call that read `len` bytes of a file of `size`. One such call makes the copy, if there is room for it.
    pub fn note_call(&self, len: u64, size: u64, read_all: impl FnOnce() -> Option<Vec<u8>>) {
        if len >= BYTES_PER_CALL {
            return;
        }
        let calls = self.small_calls.fetch_add(1, Relaxed);
        if calls == FEWEST_CALLS + size / BYTES_PER_CALL
            && let Some(room) = Room::take(size)
            && let Some(bytes) = read_all()
        {
            self.content.get_or_init(|| (bytes, room));
        }
    }
}
