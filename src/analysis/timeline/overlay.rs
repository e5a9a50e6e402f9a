//! What is drawn over the rows: communication and waits, thinned to what the eye can follow.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::grid::Grid;
use super::subject::Subject;
use crate::cache::size::nested_bytes;
use crate::model::communication::{
    Collective, Communication, Epoch, Member, Thinned, Wait, Waits, positions_in, thin,
};
use crate::model::{Ticks, TraceRowId};
use crate::order::OrderBy;
use crate::parallel;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layer {
    /// The epochs in which windows are open for one-sided access
    Epochs,
    /// The waits for other ranks
    Waits,
    /// A line through the members of each collective operation
    Collectives,
    /// Arrows for puts, gets and atomics
    Rma,
    /// Arrows for messages
    Messages,
    /// Arrows from the calls that launch kernels and copies to their starts on the GPU
    Launches,
}

impl Layer {
    /// In the order of drawing.
    pub const ALL: [Self; 6] = [
        Self::Epochs,
        Self::Waits,
        Self::Collectives,
        Self::Rma,
        Self::Messages,
        Self::Launches,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Epochs => "RMA epochs",
            Self::Waits => "Waits",
            Self::Collectives => "Collectives",
            Self::Rma => "RMA accesses",
            Self::Messages => "Messages",
            Self::Launches => "Launches",
        }
    }
}

/// An even sample of many waits would miss the few long ones, so those of each row are kept apart, by start.
pub struct LongestWaits(Vec<Vec<Wait>>);

impl LongestWaits {
    pub fn of(waits: &Waits, rows: usize, span: &Range<Ticks>) -> Self {
        const KEPT: usize = 2048;
        let of_row = |row| {
            let mut all = waits
                .within(span.clone(), &[TraceRowId::new(row)], usize::MAX)
                .items;
            if all.len() > KEPT {
                all.select_nth_unstable_by_key(KEPT, |wait| {
                    (-wait.length(), wait.start, wait.pattern)
                });
            }
            let mut longest = all[..all.len().min(KEPT)].to_vec();
            longest.sort_by_key(|wait| (wait.start, wait.pattern));
            longest
        };
        Self(parallel::map(0..rows, of_row))
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Vec::is_empty)
    }

    pub fn heap_bytes(&self) -> usize {
        nested_bytes(&self.0)
    }
}

/// The part of a trace that is in view, and where to look things up.
pub struct Overlay<'a> {
    pub communication: &'a Communication,
    pub waits: Option<(&'a Waits, &'a LongestWaits)>,
    pub grid: &'a Grid,
    pub rows: &'a [TraceRowId],
    /// How many arrows the picture has room for.
    pub room: usize,
}

impl Overlay<'_> {
    pub fn layer(&self, layer: Layer) -> Thinned<Subject> {
        let Self {
            communication,
            rows,
            room,
            ..
        } = *self;
        let window = || self.grid.window.clone();
        match layer {
            Layer::Messages => sparse(
                room,
                |limit| communication.messages(window(), rows, limit),
                Subject::Message,
            ),
            Layer::Rma => sparse(
                room,
                |limit| communication.accesses(window(), rows, limit),
                Subject::Access,
            ),
            Layer::Epochs => {
                let subject = |(position, epoch): (usize, &Epoch)| Subject::Epoch {
                    row: epoch.row,
                    position,
                    kind: epoch.kind,
                    span: epoch.span.clone(),
                };
                sparse(
                    room,
                    |limit| communication.epochs(window(), rows, limit),
                    subject,
                )
            }
            Layer::Collectives => {
                let subject = |position: usize| Subject::Collective {
                    position,
                    span: communication.collectives.span(position),
                };
                sparse(
                    room / 6 + 1,
                    |limit| communication.collectives_in(window(), rows, limit),
                    subject,
                )
            }
            Layer::Waits => self.waits(),
            Layer::Launches => Thinned {
                items: Vec::new(),
                total: 0,
                is_estimate: false,
            },
        }
    }

    pub fn flushes(&self) -> Vec<Subject> {
        let of_row = |row| &self.communication.row(row).flushes;
        let in_window =
            |&row: &TraceRowId| positions_in(of_row(row), &self.grid.window, Range::clone);
        let lists: Vec<Range<usize>> = self.rows.iter().map(in_window).collect();
        let flush = |list: usize, position: usize| {
            let row = self.rows[list];
            Some(Subject::Flush(row, of_row(row)[position].clone()))
        };
        thin(&lists, self.room, flush).items
    }

    /// Where there are too many to mark, the longest.
    fn waits(&self) -> Thinned<Subject> {
        let Some((waits, longest)) = self.waits else {
            return Thinned {
                items: Vec::new(),
                total: 0,
                is_estimate: false,
            };
        };
        let window = &self.grid.window;
        let limit = self.room * 8;
        let Thinned {
            mut items,
            total,
            is_estimate,
        } = waits.within(window.clone(), self.rows, limit * 4);
        if total > limit {
            let is_wide = |wait: &Wait| wait.length() >= self.grid.grain();
            let is_candidate =
                |wait: &&Wait| wait.end >= window.start && (is_wide(wait) || self.rows.len() <= 64);
            for long in self.rows.iter().map(|row| &longest.0[row.index()]) {
                items.extend(
                    long[positions_in(long, window, |wait| wait.start..wait.end)]
                        .iter()
                        .filter(is_candidate),
                );
            }
            let order = |wait: &Wait| (-wait.length(), wait.row, wait.start, wait.pattern);
            if items.len() > 2 * limit {
                items.select_nth_unstable_by_key(2 * limit, order);
                items.truncate(2 * limit);
            }
            items.sort_unstable_by_key(order);
            items.dedup();
            // Widened to a pixel each, more of the narrow ones would paint the rows over.
            items.truncate(items.partition_point(is_wide).max(self.room / 4));
        }
        Thinned {
            total: total.max(items.len()),
            items: items.into_iter().map(Subject::Wait).collect(),
            is_estimate,
        }
    }
}

/// Everything if it fits. Otherwise a sample well below the room, since it could only hint at the pattern.
fn sparse<T>(
    room: usize,
    find: impl Fn(usize) -> Thinned<T>,
    subject: impl Fn(T) -> Subject,
) -> Thinned<Subject> {
    let mut found = find(room);
    if found.items.len() < found.total {
        found = find(room / 4 + 1);
    }
    let Thinned {
        items,
        total,
        is_estimate,
    } = found;
    Thinned {
        items: items.into_iter().map(subject).collect(),
        total,
        is_estimate,
    }
}

/// An even sample of the collective's members among the rows, from top to bottom.
pub fn members_in_view(collective: &Collective, rows: &[TraceRowId]) -> Vec<Member> {
    const MOST_MEMBERS: usize = 128;
    let is_in_view = |member: &&Member| rows.binary_search(&member.row).is_ok();
    let mut members: Vec<&Member> = collective.members.iter().filter(is_in_view).collect();
    members.order_by_key(|member| member.row);
    let stride = members.len() / MOST_MEMBERS + 1;
    members.into_iter().step_by(stride).copied().collect()
}
