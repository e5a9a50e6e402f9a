//! The counters of a file: its events of the kind `C`, and the totals in PyTorch's `[memory]` events.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::event::Event;
use super::json::{Cursor, Scalar};
use super::number::{integer, nanoseconds};
use super::slices::{Id, MOST_SLICES};
use crate::error::Result;
use crate::formats::common::limits::at_most;
use crate::model::Ticks;
use crate::model::communication::Reading;
use crate::order::OrderBy;

const MOST_SERIES: usize = 1 << 20;

#[derive(PartialEq, Eq, Hash)]
struct Key {
    pid: Id,
    name: String,
    /// The key of the value among the event's arguments.
    part: String,
    /// What it describes within its process.
    place: Option<String>,
    unit: &'static str,
}

/// Times are nanoseconds on the file's own clock.
#[derive(Default)]
pub struct Counters {
    series: IndexMap<Key, Vec<Reading>, FxBuildHasher>,
    reading_count: usize,
}

/// The values of one quantity in one place.
pub struct Series {
    pub pid: Id,
    pub name: String,
    pub place: Option<String>,
    pub unit: &'static str,
    pub readings: Vec<Reading>,
}

/// The keys and values of the event's arguments.
fn arguments<'a>(event: &Event<'a>) -> Vec<(&'a [u8], Scalar<'a>)> {
    let mut members = Vec::new();
    // The text has been parsed before, so it fails only where it is no object.
    let _ = Cursor::new(event.arguments.text, 0).members(|cursor, key| {
        members.push((key, cursor.scalar()?));
        Ok(())
    });
    members
}

impl Counters {
    /// Each argument that is a number belongs to a series.
    pub fn add(&mut self, event: &Event<'_>) -> Result<()> {
        let mut name = event.name.label().unwrap_or_default();
        if let Some(id) = event.id.label() {
            name += &format!(" {id}");
        }
        for (part, value) in arguments(event) {
            let key = Key {
                pid: Id::of(event.pid),
                name: name.clone(),
                part: Scalar::Quoted(part).label().unwrap_or_default(),
                place: None,
                unit: "",
            };
            self.push(key, event, value)?;
        }
        Ok(())
    }

    pub fn add_memory(&mut self, event: &Event<'_>) -> Result<()> {
        let arguments = arguments(event);
        let value_of = |wanted: &[u8]| {
            let found = arguments.iter().find(|(key, _)| *key == wanted);
            found.map(|&(_, value)| value).unwrap_or_default()
        };
        let whole = |key| value_of(key).raw().and_then(integer);
        let is_on_gpu = whole(b"Device Type").is_some_and(|kind| kind != 0);
        let mut totals = vec![("CPU memory allocated", &b"Total Allocated"[..])];
        let mut place = None;
        if is_on_gpu {
            totals = vec![
                ("GPU memory allocated", b"Total Allocated"),
                ("GPU memory reserved", b"Total Reserved"),
            ];
            place = whole(b"Device Id").map(|id| format!("GPU {id}"));
        }
        for (name, total) in totals {
            let key = Key {
                pid: Id::of(event.pid),
                name: name.to_owned(),
                part: String::new(),
                place: place.clone(),
                unit: "B",
            };
            self.push(key, event, value_of(total))?;
        }
        Ok(())
    }

    fn push(&mut self, key: Key, event: &Event<'_>, value: Scalar<'_>) -> Result<()> {
        let time = event.time.raw().and_then(nanoseconds);
        let value = value
            .raw()
            .and_then(|raw| fast_float2::parse::<f64, _>(raw).ok());
        if let (Some(time), Some(value)) = (time, value)
            && value.is_finite()
        {
            self.series
                .entry(key)
                .or_default()
                .push(Reading { time, value });
            self.reading_count += 1;
        }
        at_most(MOST_SERIES, self.series.len(), "counters")?;
        at_most(MOST_SLICES, self.reading_count, "readings of counters")
    }

    /// With times that count from the span's start, and cut to it. Each value holds until the span ends.
    pub fn finish(self, start: i64, length: Ticks) -> Vec<Series> {
        let mut parts: IndexMap<String, Vec<String>, FxBuildHasher> = IndexMap::default();
        for key in self.series.keys() {
            let known = parts.entry(key.name.clone()).or_default();
            if known.len() < 2 && !known.contains(&key.part) {
                known.push(key.part.clone());
            }
        }
        let finish = |(key, mut readings): (Key, Vec<Reading>)| {
            readings.order_by_key(|reading| reading.time);
            for reading in &mut readings {
                reading.time = reading.time.saturating_sub(start).clamp(0, length);
            }
            let last = readings.last().copied();
            readings.extend(last.map(|last| Reading {
                time: length,
                ..last
            }));
            let has_parts = parts[&key.name].len() > 1;
            Series {
                pid: key.pid,
                name: if has_parts {
                    format!("{} {}", key.name, key.part)
                } else {
                    key.name
                },
                place: key.place,
                unit: key.unit,
                readings,
            }
        };
        self.series.into_iter().map(finish).collect()
    }
}
