//! The curves of the counters that a timeline shows beneath its rows.

use rustc_hash::FxHashSet;

use super::parts::counter_names;
use crate::error::{Error, Result};
use crate::figure::Look;
use crate::figure::timeline::{Timeline, Timelines, Track};
use crate::model::TraceRowId;
use crate::model::communication::CounterTrack;
use crate::order::OrderBy;
use crate::progress::Progress;
use crate::protocol::timeline::TimelineChoice;

const MOST_CURVES: usize = 12;

fn with_counters<T>(
    timeline: &Timeline,
    progress: &Progress,
    read: impl FnOnce(&[CounterTrack]) -> T,
) -> Result<T> {
    let trace = &timeline.summary.trace;
    Ok(match trace.communication(progress)? {
        Some(communication) => read(&communication.counters),
        None => read(trace.counters()),
    })
}

/// Of the chosen counters, those that the trace has.
pub fn tracks(
    choice: &TimelineChoice,
    timeline: &Timeline,
    look: &Look,
    progress: &Progress,
) -> Result<Vec<Track>> {
    if choice.counters.is_empty() {
        return Ok(Vec::new());
    }
    let points = look.pixels(look.width);
    let unfolded = choice.viewpoint.unfolded;
    with_counters(timeline, progress, |recorded| {
        let of_name = |name: &String| track(timeline, recorded, name, unfolded, points);
        choice.counters.iter().filter_map(of_name).collect()
    })
}

/// Refuses a counter that none of the traces has.
pub fn check_counters(
    choice: &TimelineChoice,
    figure: &Timelines,
    progress: &Progress,
) -> Result<()> {
    let has_all = |timeline: &Timeline| timeline.tracks.len() == choice.counters.len();
    if figure.0.iter().any(has_all) {
        return Ok(());
    }
    let mut names = Vec::new();
    for timeline in &figure.0 {
        names.extend(with_counters(timeline, progress, counter_names)?);
    }
    names.order();
    names.dedup();
    let Some(name) = choice.counters.iter().find(|name| !names.contains(name)) else {
        return Ok(());
    };
    let advice = if names.is_empty() {
        "It has none.".to_owned()
    } else {
        format!("It has: {}.", names.join(", "))
    };
    let cause = format!("the trace has no counter {name:?}");
    Err(Error::in_file(&choice.source().path, cause).advise(advice))
}

fn track(
    timeline: &Timeline,
    recorded: &[CounterTrack],
    name: &str,
    unfolded: Option<TraceRowId>,
    points: usize,
) -> Option<Track> {
    let mut named: Vec<&CounterTrack> = recorded
        .iter()
        .filter(|counter| counter.name == name)
        .collect();
    let any = *named.first()?;
    let in_view: FxHashSet<&TraceRowId> = timeline.lines.rows().iter().collect();
    named.retain(|counter| counter.row.is_none_or(|row| in_view.contains(&row)));
    // The curve of the unfolded row comes first.
    named.order_by_key(|counter| counter.row.is_none() || counter.row != unfolded);
    let rate = timeline.summary.trace.ticks_per_second();
    let curve = |counter: &&CounterTrack| {
        (
            counter.scope.clone(),
            counter.curve(timeline.window.clone(), points, rate),
        )
    };
    let stride = named.len().div_ceil(MOST_CURVES).max(1);
    Some(Track {
        name: if any.is_accumulated {
            format!("{name} per second")
        } else {
            name.to_owned()
        },
        unit: any.unit.clone(),
        curves: named.iter().step_by(stride).map(curve).collect(),
        places: named.len(),
    })
}
