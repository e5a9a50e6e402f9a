//! How each end notices that the other has gone: a dropped link often closes no pipe.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

/// Each end sends something at least this often.
pub const BEAT: Duration = Duration::from_secs(1);

/// After so many beats of silence the client takes the link for lost.
pub const CLIENT_PATIENCE: u32 = 15;

/// And the server exits. It waits longer, so that the client is the one to tell the user.
pub const SERVER_PATIENCE: u32 = 25;

/// Counts the beats since the last byte arrived. It reads no clock, so a process that was itself stopped for a while
/// does not blame the other end.
#[derive(Clone, Default)]
pub struct Silence(Arc<AtomicU32>);

impl Silence {
    /// Call it once a beat.
    pub fn count_beat(&self) -> u32 {
        self.0.fetch_add(1, Relaxed) + 1
    }

    pub fn listen_to<R: Read>(&self, input: R) -> Heard<R> {
        Heard {
            input,
            silence: self.clone(),
        }
    }
}

/// Any byte ends the silence, since one large message can take many beats on a slow link.
pub struct Heard<R> {
    input: R,
    silence: Silence,
}

impl<R: Read> Read for Heard<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.silence.0.store(0, Relaxed);
        Ok(count)
    }
}
