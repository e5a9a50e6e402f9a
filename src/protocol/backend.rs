//! Whatever answers requests.

use std::sync::Arc;

use super::blocks::{CsvBlockOf, RowBlockOf};
use super::tables::{TableBlock, TableBlockOf};
use super::waits::WaitBlockOf;
use super::{Question, Reply, Request, Source};
use crate::error::{Error, Result};
use crate::progress::Progress;

pub trait Backend: Send + Sync {
    /// Blocks until the reply is there, or until `progress` is cancelled.
    fn answer(&self, request: Request, progress: &Progress) -> Result<Reply>;

    /// The reply, if it is at hand without any work. The window draws such a reply in the frame that asks for it.
    fn peek(&self, _request: Request) -> Option<Reply> {
        None
    }

    /// Releases the files and the memory of every other run. It does not wait for that.
    fn close_all_but(&self, open: &[Source]);
}

/// A request whose answer is too long for one reply.
pub trait InBlocks: Question {
    /// The request for what follows this block, if anything does.
    fn after(&self, block: &Self::Answer) -> Option<Self>;
}

macro_rules! in_blocks {
    ($($request:ty),*) => {
        $(impl InBlocks for $request {
            fn after(&self, block: &Self::Answer) -> Option<Self> {
                Some(Self {
                    first: block.next?,
                    ..self.clone()
                })
            }
        })*
    };
}
in_blocks!(CsvBlockOf, RowBlockOf, WaitBlockOf);

impl InBlocks for TableBlockOf {
    fn after(&self, block: &TableBlock) -> Option<Self> {
        Some(Self {
            cursor: block.next.clone()?,
            ..self.clone()
        })
    }
}

impl dyn Backend + '_ {
    pub fn ask<Q: Question>(&self, question: Q, progress: &Progress) -> Result<Arc<Q::Answer>> {
        let reply = self.answer(question.into_request(), progress)?;
        Q::answer_in(reply)
            .ok_or_else(|| Error::new("internal error: the reply is to another request"))
    }
}
