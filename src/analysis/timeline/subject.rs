//! The things in a timeline that can be pointed at.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::model::communication::{EpochKind, Message, RmaAccess, Wait};
use crate::model::{ContextId, Ticks, TraceRowId};

/// One uninterrupted stay of a row in a frame. In a sampled trace it may hide several calls.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Visit {
    pub row: TraceRowId,
    pub frame: ContextId,
    pub span: Range<Ticks>,
    /// The innermost context at the moment that was asked for.
    pub leaf: ContextId,
}

/// A collective or an epoch can list every rank of the run, so those two are named by their positions.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Subject {
    Visit(Visit),
    Message(Message),
    Access(RmaAccess),
    Collective {
        /// Among the trace's collectives.
        position: usize,
        span: Range<Ticks>,
    },
    Epoch {
        row: TraceRowId,
        /// Among the row's epochs.
        position: usize,
        kind: EpochKind,
        span: Range<Ticks>,
    },
    Wait(Wait),
    /// The tracer wrote its buffer.
    Flush(TraceRowId, Range<Ticks>),
}

impl Subject {
    pub fn span(&self) -> Range<Ticks> {
        match self {
            Self::Visit(visit) => visit.span.clone(),
            Self::Collective { span, .. } | Self::Epoch { span, .. } | Self::Flush(_, span) => {
                span.clone()
            }
            Self::Message(message) => message.span(),
            Self::Access(access) => access.span(),
            Self::Wait(wait) => wait.start..wait.end,
        }
    }

    /// The span with room on both sides, to zoom to.
    pub fn surroundings(&self) -> Range<Ticks> {
        let Range { start, end } = self.span();
        let margin = ((end - start) / 3).max(8);
        start - margin..end + margin
    }
}
