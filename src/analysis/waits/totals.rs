//! Waiting summed by kind, call path and rank, and the longest single waits.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::model::communication::{Pattern, Wait, Waits};
use crate::model::{ContextId, Ticks, TraceRowId};
use crate::order::OrderBy;

/// Narrows the waits. What is left out admits all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Focus {
    /// Without any, the patterns that are no part of another.
    pub patterns: Vec<Pattern>,
    pub context: Option<ContextId>,
    pub row: Option<TraceRowId>,
    pub cause: Option<TraceRowId>,
}

impl Focus {
    /// Whether the wait has the pattern, the context, the row and the cause.
    fn tests(&self, wait: &Wait) -> [bool; 4] {
        [
            if self.patterns.is_empty() {
                wait.pattern.parent().is_none()
            } else {
                self.patterns.contains(&wait.pattern)
            },
            self.context
                .is_none_or(|context| context == { wait.context }),
            self.row.is_none_or(|row| row == { wait.row }),
            self.cause.is_none_or(|cause| Some(cause) == wait.cause()),
        ]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Total {
    pub ticks: f64,
    pub count: usize,
}

/// Each breakdown heeds the focus on the other three, so that it shows what else could be chosen.
#[derive(Default)]
pub struct Totals {
    pub by_pattern: FxHashMap<Pattern, Total>,
    pub by_context: FxHashMap<ContextId, Total>,
    pub by_row: FxHashMap<TraceRowId, Total>,
    pub by_cause: FxHashMap<TraceRowId, Total>,
    pub in_focus: Total,
}

/// The waits of some rows, cut to a range of time.
pub struct Extract {
    pub waits: Arc<Waits>,
    pub rows: Vec<TraceRowId>,
    pub range: Range<Ticks>,
    /// By context, whether it lies in the region of interest. `None` without one.
    pub is_in_region: Option<Vec<bool>>,
}

impl Extract {
    fn iter(&self) -> impl Iterator<Item = Wait> {
        self.rows
            .iter()
            .flat_map(|row| &self.waits.rows[row.index()])
            .filter_map(|wait| wait.clipped(&self.range))
            .filter(|wait| {
                let region = self.is_in_region.as_ref();
                region.is_none_or(|is_inside| is_inside[{ wait.context }.index()])
            })
    }

    pub fn totals(&self, focus: &Focus) -> Totals {
        let mut totals = Totals::default();
        for wait in self.iter() {
            let add = |total: &mut Total| {
                *total = Total {
                    ticks: total.ticks + wait.length() as f64,
                    count: total.count + 1,
                }
            };
            let [pattern, context, row, cause] = focus.tests(&wait);
            if context && row && cause {
                add(totals.by_pattern.entry(wait.pattern).or_default());
            }
            if pattern && row && cause {
                add(totals.by_context.entry(wait.context).or_default());
            }
            if pattern && context && cause {
                add(totals.by_row.entry(wait.row).or_default());
            }
            if pattern && context && row {
                if let Some(late) = wait.cause() {
                    add(totals.by_cause.entry(late).or_default());
                }
                if cause {
                    add(&mut totals.in_focus);
                }
            }
        }
        totals
    }

    /// Longest first.
    pub fn worst(&self, focus: &Focus, count: usize) -> Vec<Wait> {
        let order = |wait: &Wait| {
            (
                Reverse(wait.length()),
                wait.start,
                wait.row,
                wait.pattern,
                wait.context,
                wait.late,
            )
        };
        let mut worst = Vec::new();
        let mut shortest = 0;
        for wait in self.iter().filter(|wait| focus.tests(wait) == [true; 4]) {
            if wait.length() >= shortest {
                worst.push(wait);
            }
            if worst.len() / 2 > count {
                shortest = worst.select_nth_unstable_by_key(count, order).1.length();
                worst.truncate(count);
            }
        }
        worst.order_by_key(order);
        worst.truncate(count);
        worst
    }
}
