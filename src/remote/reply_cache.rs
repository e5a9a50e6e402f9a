//! The replies that a connection has got, so that going back to a row or a tab costs no round trip.

use super::encoding;
use crate::cache::{Cache, Cached};
use crate::protocol::{Reply, Request};

const BUDGET: usize = 128 << 20;

/// A reply takes about so many times its encoded size in memory.
const SIZE_FACTOR: usize = 4;

const LEAST_WEIGHT: usize = 16 << 10;

/// The encoded request.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RequestKey(Vec<u8>);

impl RequestKey {
    /// `None` for a request that cannot be sent either.
    pub fn of(request: &Request) -> Option<Self> {
        encoding::to_bytes(request).ok().map(Self)
    }
}

struct Kept {
    reply: Reply,
    encoded_size: usize,
}

impl Cached for Kept {
    fn bytes(&self) -> usize {
        (self.encoded_size * SIZE_FACTOR).max(LEAST_WEIGHT)
    }
}

pub struct ReplyCache(Cache);

impl Default for ReplyCache {
    fn default() -> Self {
        Self(Cache::new(BUDGET))
    }
}

impl ReplyCache {
    pub fn get(&self, key: &RequestKey) -> Option<Reply> {
        Some(self.0.peek::<Kept>(key)?.reply.clone())
    }

    pub fn keep(&self, key: RequestKey, reply: Reply, encoded_size: usize) {
        self.0.insert(
            key,
            Kept {
                reply,
                encoded_size,
            },
        );
    }

    pub fn clear(&self) {
        drop(self.0.retain(|_| false));
    }
}
