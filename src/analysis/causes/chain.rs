//! Leads from one wait back to the work that began it.

use std::ops::Range;

use super::blame::{Batch, Case, StallId};
use super::graph::{Graph, Stall};
use super::hints::Hints;
use super::work::read_work;
use crate::error::Result;
use crate::model::communication::Wait;
use crate::model::{ContextId, Ticks, TraceRowId};
use crate::progress::Progress;

/// A longer chain is followed no further.
const MOST_LINKS: usize = 1000;

pub struct Chain {
    /// From the wait that was asked about. Each but the last was late mostly for the next. Never empty.
    pub links: Vec<(TraceRowId, Stall)>,
    /// `None` where the chain is too long to follow.
    pub origin: Option<Origin>,
}

/// The work that made the cause of the last link late.
pub struct Origin {
    pub row: TraceRowId,
    pub context: ContextId,
    /// How much longer it took there than on the row that waited, since the two last met.
    pub excess: Ticks,
    /// Its longest stretch in that time.
    pub span: Range<Ticks>,
}

/// `None` for a wait that no other thread is to blame for.
pub fn chain(graph: &Graph, wait: &Wait, progress: &Progress) -> Result<Option<Chain>> {
    let Some(mut case) = first_case(graph, wait) else {
        return Ok(None);
    };
    let mut links = Vec::new();
    while links.len() < MOST_LINKS {
        let cause = case.stall.cause;
        links.push((case.id.row, case.stall));
        let mut blames = Vec::new();
        let batch = Batch::read(graph, vec![case], progress)?;
        batch.blame(graph, progress, &mut |_, blame| blames.push(blame))?;
        let Some(parts) = blames.iter().flat_map(|blame| blame.cases()).next() else {
            break;
        };
        let in_stalls: Ticks = parts.stalls.iter().map(|&(_, ticks)| ticks).sum();
        if 2 * in_stalls > parts.total
            && let Some(&(position, _)) = parts.stalls.iter().max_by_key(|&&(_, ticks)| ticks)
        {
            case = Case::new(
                graph,
                StallId {
                    row: cause,
                    position,
                },
                &mut Hints::default(),
            );
            continue;
        }
        let longer = parts
            .contexts
            .iter()
            .zip(parts.excess)
            .filter(|&(_, &ticks)| ticks > 0);
        let Some((&context, &excess)) = longer.max_by_key(|&(_, &ticks)| ticks) else {
            break;
        };
        let origin = Origin {
            row: cause,
            context,
            excess,
            span: longest_stretch(graph, &case, context, progress)?,
        };
        return Ok(Some(Chain {
            links,
            origin: Some(origin),
        }));
    }
    Ok(Some(Chain {
        links,
        origin: None,
    }))
}

fn first_case(graph: &Graph, wait: &Wait) -> Option<Case> {
    let row = wait.row;
    let cause = wait.cause()?;
    let during = graph.clip(&(wait.start..wait.end));
    let is_thread = |row: TraceRowId| {
        graph
            .threads
            .get(row.index())
            .is_some_and(|thread| thread.exists())
    };
    if during.is_empty() || !is_thread(row) || !is_thread(cause) {
        return None;
    }
    let stalls = graph.thread(row).stalls_in(&during);
    if let Some(position) =
        stalls.max_by_key(|&position| graph.stalls(row)[position].overlap(&during))
    {
        let position = position as u32;
        return Some(Case::new(
            graph,
            StallId { row, position },
            &mut Hints::default(),
        ));
    }
    // One-sided communication has no points. All that the late row did meanwhile is taken to have made it late.
    Some(Case {
        id: StallId { row, position: 0 },
        met: during.start,
        stall: Stall {
            start: during.start,
            end: during.end,
            cause,
            context: wait.context,
            pattern: Some(wait.pattern),
        },
    })
}

/// The longest time for which the cause of the case worked in the context without a break.
pub(super) fn longest_stretch(
    graph: &Graph,
    case: &Case,
    context: ContextId,
    progress: &Progress,
) -> Result<Range<Ticks>> {
    let interval = case.of_cause();
    let mut longest = interval.clone();
    let mut most = 0;
    read_work(
        graph,
        case.stall.cause,
        &[interval.start, interval.end],
        progress,
        |work| {
            if work.context == context && work.ticks > most {
                most = work.ticks;
                longest = work.start..work.start + work.ticks;
            }
        },
    )?;
    Ok(longest)
}
