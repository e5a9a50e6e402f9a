//! Fills a location's lane of the preview. The loop over the records tests each time against a limit anyway, so
//! noticing that a sample is due costs it nothing.

use std::sync::Arc;

use crate::formats::otf2::location::Location;
use crate::formats::otf2::stacks::StackId;
use crate::model::{FunctionId, PreviewLane, RankId, Ticks, TracePreview};

/// Times beyond this are damage. Differences of the others cannot overflow.
pub const LATEST_TIME: Ticks = 1 << 61;

pub struct Sampler {
    /// A later time is damage, or has passed the next sample's moment.
    pub due: Ticks,
    lane: Option<Arc<PreviewLane>>,
    length: Ticks,
}

impl Sampler {
    /// It starts the lane anew.
    pub fn new(preview: Option<&TracePreview>, position: usize) -> Self {
        let lane = preview.and_then(|preview| preview.lane_of(RankId::new(position)));
        let mut sampler = Self {
            due: LATEST_TIME,
            lane: lane.cloned(),
            length: preview.map_or(0, |preview| preview.length),
        };
        if let Some(lane) = lane {
            lane.samples.lock().clear();
            sampler.due = sampler.due_after(0);
        }
        sampler
    }

    fn due_after(&self, samples: usize) -> Ticks {
        TracePreview::moment(self.length, samples).map_or(LATEST_TIME, |time| time.min(LATEST_TIME))
    }

    /// Takes the samples before `now`, until when the location has had this stack.
    #[cold]
    pub fn catch_up(&mut self, location: &Location, stack: StackId, now: Ticks) {
        let Some(lane) = &self.lane else { return };
        let mut samples = lane.samples.lock();
        while self.due < now {
            let pauses = &location.paused_spans;
            let next_pause = pauses.partition_point(|pause| pause.span.end <= self.due);
            let running = match pauses.get(next_pause) {
                Some(pause) if pause.span.start <= self.due => pause.stack,
                _ => stack,
            };
            samples.push(location.stacks.get(running).function);
            self.due = self.due_after(samples.len());
        }
    }

    /// For a location whose events are complete, and which therefore does nothing after them.
    pub fn finish(&self) {
        if let Some(lane) = &self.lane {
            lane.samples
                .lock()
                .resize(TracePreview::MOMENTS, FunctionId::default());
        }
    }
}
