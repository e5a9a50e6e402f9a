//! The things in a timeline that can be pointed at.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::model::communication::{EpochKind, Message, RmaAccess, Wait};
use crate::model::{ContextId, GpuLog, Ticks, TraceRowId};

/// One uninterrupted stay of a row in a frame. In a sampled trace it may hide several calls.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Visit {
    pub row: TraceRowId,
    pub frame: ContextId,
    pub span: Range<Ticks>,
    /// The innermost context at the moment that was asked for.
    pub leaf: ContextId,
}

/// From a call of a GPU's runtime to the start of the operation that it queued.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LaunchArrow {
    pub thread: TraceRowId,
    pub stream: TraceRowId,
    /// Among the stream's operations.
    pub position: usize,
    pub launched: Ticks,
    pub started: Ticks,
}

impl LaunchArrow {
    /// `None` where the stream has no such operation, or its launch is not known.
    pub fn of(log: &GpuLog, stream: TraceRowId, position: usize) -> Option<Self> {
        let operation = log.operations(stream).get(position)?;
        let launch = operation.launch?;
        Some(Self {
            thread: launch.row,
            stream,
            position,
            launched: launch.start,
            started: operation.start,
        })
    }

    /// That of the operation with which a visit on a stream begins.
    pub fn to(log: &GpuLog, visit: &Visit) -> Option<Self> {
        let operations = log.operations(visit.row);
        let first = operations.partition_point(|operation| operation.start < visit.span.start);
        let offset = operations[first..]
            .iter()
            .take_while(|operation| operation.start == visit.span.start)
            .position(|operation| operation.context == visit.frame)?;
        Self::of(log, visit.row, first + offset)
    }
}

/// A collective or an epoch can list every rank of the run, so those two are named by their positions.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Subject {
    Visit(Visit),
    Message(Message),
    Access(RmaAccess),
    Launch(LaunchArrow),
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
    /// A part of a chain of waits: the row waits, or is idle, until the cause lets it go on.
    Link {
        row: TraceRowId,
        cause: TraceRowId,
        span: Range<Ticks>,
    },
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
            // A GPU's clock can be a little behind.
            Self::Launch(arrow) => {
                arrow.launched.min(arrow.started)..arrow.launched.max(arrow.started)
            }
            Self::Link { span, .. } => span.clone(),
            Self::Wait(wait) => wait.start..wait.end,
        }
    }

    /// The rows that it is about. A collective names none.
    pub fn rows(&self) -> Vec<TraceRowId> {
        match self {
            Self::Visit(visit) => vec![visit.row],
            Self::Message(message) => vec![message.sender, message.receiver],
            Self::Access(access) => vec![access.origin, access.target],
            Self::Launch(arrow) => vec![arrow.thread, arrow.stream],
            Self::Wait(wait) => [wait.row].into_iter().chain(wait.cause()).collect(),
            Self::Link { row, cause, .. } => vec![*row, *cause],
            Self::Epoch { row, .. } | Self::Flush(row, _) => vec![*row],
            Self::Collective { .. } => Vec::new(),
        }
    }

    /// The span with room on both sides, to zoom to.
    pub fn surroundings(&self) -> Range<Ticks> {
        with_room(self.span())
    }
}

pub fn with_room(span: Range<Ticks>) -> Range<Ticks> {
    let margin = ((span.end - span.start) / 3).max(8);
    span.start - margin..span.end + margin
}
