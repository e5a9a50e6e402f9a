//! The readings of one location's counters.

use rustc_hash::FxHashMap;

use crate::formats::otf2::archive::Archive;
use crate::formats::otf2::definitions::Definitions;
use crate::formats::otf2::fields::Fields;
use crate::formats::otf2::local::IdKind;
use crate::formats::otf2::location::Location;
use crate::formats::otf2::records::MetricValue;
use crate::formats::otf2::{system, tally};
use crate::model::Ticks;
use crate::model::communication::{CounterTrack, Reading};
use crate::order::OrderBy;

/// How many readings of a counter that is read at every step are kept, over all locations.
const READINGS_KEPT: usize = 1 << 20;

struct TrackBuilder {
    track: CounterTrack,
    scale: f64,
    last: Option<Reading>,
    /// Every `stride`th reading is kept, and the stride doubles whenever there are `room` of them.
    stride: u64,
    room: usize,
}

#[derive(Default)]
pub struct Tracks {
    /// By the id in the event, then by value.
    by_metric: FxHashMap<u32, Vec<Option<TrackBuilder>>>,
}

impl Tracks {
    pub fn record(
        &mut self,
        archive: &Archive,
        location: &Location,
        time: Ticks,
        fields: &mut Fields<'_>,
    ) -> Option<()> {
        let metric = location.local.global(IdKind::Metric, fields.c32()?);
        // A value takes two bytes or more, so a short record starts no track that it has no value for.
        let count = fields.remaining() / 2;
        let tracks = self
            .by_metric
            .entry(metric)
            .or_insert_with(|| start_tracks(archive, location, metric, count));
        for track in tracks.iter_mut().take(fields.u8()?.into()) {
            let value = MetricValue::read(fields)?.number();
            if let Some(track) = track {
                track.add(Reading {
                    time,
                    value: value * track.scale,
                });
            }
        }
        Some(())
    }

    pub fn finish(&mut self) -> Vec<CounterTrack> {
        let mut by_metric: Vec<_> = self.by_metric.drain().collect();
        by_metric.order_by_key(|&(metric, _)| metric);
        by_metric
            .into_iter()
            .flat_map(|(_, tracks)| tracks)
            .flatten()
            .filter_map(TrackBuilder::finish)
            .collect()
    }
}

impl TrackBuilder {
    fn add(&mut self, reading: Reading) {
        let track = &mut self.track;
        // Some plug-ins declare power and temperature as accumulated.
        track.is_accumulated &= self
            .last
            .replace(reading)
            .is_none_or(|last| last.value <= reading.value);
        track.min = track.min.min(reading.value);
        track.max = track.max.max(reading.value);
        if track.count & (self.stride - 1) == 0 {
            track.readings.push(reading);
        }
        track.count += 1;
        if track.readings.len() >= self.room {
            track.readings = track.readings.iter().step_by(2).copied().collect();
            self.stride *= 2;
        }
    }

    fn finish(mut self) -> Option<CounterTrack> {
        let last = self.last?;
        if self.track.readings.last() != Some(&last) {
            self.track.readings.push(last);
        }
        self.track.is_accumulated &= self.track.max > self.track.min;
        self.track.readings.shrink_to_fit();
        Some(self.track)
    }
}

fn start_tracks(
    archive: &Archive,
    location: &Location,
    metric: u32,
    count: usize,
) -> Vec<Option<TrackBuilder>> {
    let definitions = &archive.definitions;
    let system = &archive.system;
    let Some(class) = definitions.metric_class(metric) else {
        return Vec::new();
    };
    let scope = scope_name(definitions, metric)
        .unwrap_or_else(|| system::label(definitions, system.locations[location.row.index()]));
    let start = |member: &u32| {
        let member = definitions.metric_members.get(member)?;
        let track = CounterTrack {
            name: definitions.text(member.name).to_owned(),
            unit: tally::unit(definitions, member.unit),
            scope: scope.clone(),
            row: if archive.is_row(location.row) {
                Some(location.row)
            } else {
                None
            },
            is_accumulated: member.counts_from_start,
            min: f64::NAN,
            max: f64::NAN,
            ..CounterTrack::default()
        };
        let is_dense = class.is_read_at_every_step && member.counts_from_start;
        let room = if is_dense {
            (READINGS_KEPT / system.locations.len()).max(512)
        } else {
            usize::MAX
        };
        Some(TrackBuilder {
            track,
            scale: member.scale,
            last: None,
            stride: 1,
            room,
        })
    };
    class.members.iter().take(count).map(start).collect()
}

/// What an instance of a metric describes.
fn scope_name(definitions: &Definitions, metric: u32) -> Option<String> {
    let instance = definitions.metric_instances.get(&metric)?;
    let name = match instance.scope_kind {
        0 => return Some(system::label(definitions, instance.scope)),
        1 => {
            definitions
                .location_groups
                .get(&(instance.scope as u32))?
                .name
        }
        2 => definitions.nodes.get(&(instance.scope as u32))?.name,
        _ => return None,
    };
    Some(definitions.text(name).to_owned())
}
