//! What the two ends say to each other after their greetings.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::frame::{self, Message};
use crate::error::ErrorData;
use crate::progress::ProgressReport;
use crate::protocol::{Reply, Request, Source};

/// The client numbers its requests, since several are under way at once and are answered in any order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RequestId(pub u64);

#[derive(Serialize, Deserialize)]
pub enum ToServer {
    Heartbeat,
    Ask(RequestId, Request),
    Cancel(RequestId),
    CloseAllBut(Vec<Source>),
}

#[derive(Serialize, Deserialize)]
pub enum ToClient {
    /// The first message.
    Welcome(Account),
    /// How far each running request is.
    Heartbeat(Vec<(RequestId, ProgressReport)>),
    Answer {
        id: RequestId,
        reply: Reply,
        /// The same request would get the same reply, for as long as its runs are open.
        is_lasting: bool,
    },
    Failure(RequestId, ErrorData),
}

/// Where paths on the server start.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Account {
    pub home: Option<PathBuf>,
}

impl Message for ToServer {
    const LIMIT: usize = 16 << 20;
}

impl Message for ToClient {
    const LIMIT: usize = 256 << 20;
}

/// For the fuzzer: takes the bytes for frames and for the content of one, in both directions. Gives the number of
/// messages that they made.
pub fn decode_as_either_end(bytes: &[u8]) -> usize {
    fn count<M: Message>(mut bytes: &[u8]) -> usize {
        let mut messages = usize::from(frame::decode::<M>(bytes).is_ok());
        while let Ok(Some(_)) = frame::read::<M>(&mut bytes) {
            messages += 1;
        }
        messages
    }
    count::<ToServer>(bytes) + count::<ToClient>(bytes)
}
