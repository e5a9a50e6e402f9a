//! The tracer's pauses on one location: it writes its buffer, or recording is off.
//!
//! A pause is no part of the stack, since events can occur in it: the one that caused a flush follows its record.
//! Instead, whenever the clock advances during a pause, that time goes to a child of whichever frame is on top.

use std::ops::Range;

use crate::formats::otf2::regions::Regions;
use crate::model::{FunctionId, Ticks};

struct Pause {
    end: Ticks,
    /// Its one visit has been counted.
    is_visited: bool,
}

/// The part of a pause that lies between two timestamps.
pub struct PausePart {
    pub function: FunctionId,
    pub span: Range<Ticks>,
    pub is_visit: bool,
}

#[derive(Default)]
pub struct Pauses {
    flush: Option<Pause>,
    measurement_off: Option<Pause>,
}

impl Pauses {
    pub fn is_any_open(&self) -> bool {
        self.flush.is_some() || self.measurement_off.is_some()
    }

    pub fn begin_flush(&mut self, stop: Ticks) {
        let end = self
            .flush
            .as_ref()
            .map_or(stop, |earlier| earlier.end.max(stop));
        self.flush = Some(Pause {
            end,
            is_visited: false,
        });
    }

    pub fn switch_measurement(&mut self, mode: u8) {
        const ON: u8 = 1;
        const OFF: u8 = 2;
        if mode == ON {
            self.measurement_off = None;
        } else if mode == OFF && self.measurement_off.is_none() {
            self.measurement_off = Some(Pause {
                end: Ticks::MAX,
                is_visited: false,
            });
        }
    }

    /// The paused parts of the time between two timestamps, in order. A pause outside any call earns no visit.
    pub fn advance(
        &mut self,
        mut gap: Range<Ticks>,
        is_in_call: bool,
        regions: &Regions,
    ) -> Vec<PausePart> {
        let mut parts = Vec::new();
        let kinds = [
            (&mut self.flush, regions.buffer_flush),
            (&mut self.measurement_off, regions.measurement_off),
        ];
        for (open, function) in kinds {
            let Some(pause) = open else { continue };
            let end = pause.end.min(gap.end);
            if gap.start < end {
                parts.push(PausePart {
                    function,
                    span: gap.start..end,
                    is_visit: is_in_call && !pause.is_visited,
                });
                pause.is_visited |= is_in_call;
                gap.start = end;
            }
            if pause.end <= gap.end {
                *open = None;
            }
        }
        parts
    }
}
