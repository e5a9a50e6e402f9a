//! The part of its time that a run's timeline opens on, and how the times of several runs lie level.

use std::ops::Range;

use super::parts::{RowsOf, TraceSummaryOf, region_of};
use crate::analysis::names::{demangle, shorten};
use crate::analysis::timeline::TraceSummary;
use crate::analysis::timeline::presence::{Opening, Presence, hull};
use crate::cache::size::vec_bytes;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::figure::timeline::Clock;
use crate::model::Ticks;
use crate::progress::Progress;
use crate::protocol::study::TimeRange;
use crate::protocol::timeline::{TimelineChoice, TimelineSource, Times, fitted};

fn home(summary: &TraceSummary, time: Option<TimeRange>) -> Range<Ticks> {
    let span = summary.span();
    let Some(time) = time else {
        return span;
    };
    let clock = Clock::of(&*summary.trace);
    fitted(
        clock.ticks(time.from)..clock.ticks(time.to).min(span.end),
        &span,
    )
}

/// Of each row of a trace, within a stretch of time.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PresencesOf(pub TimelineSource, pub Range<Ticks>);

impl Query for PresencesOf {
    type Answer = Vec<Presence>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Vec<Presence>> {
        let summary = engine.get(&TraceSummaryOf(self.0.clone()), progress)?;
        summary.presences(self.1.clone(), progress)
    }

    fn weight(presences: &Vec<Presence>) -> usize {
        vec_bytes(presences)
    }
}

/// Of one run by itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TimesOf {
    pub rows: RowsOf,
    pub is_shifted: bool,
    /// Another run opens on its work, so this one skips even a short start.
    pub must_start_at_work: bool,
}

impl Query for TimesOf {
    type Answer = Times;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Times> {
        let study = &self.rows.study;
        let source = self.rows.trace(self.is_shifted)?;
        let summary = engine.get(&TraceSummaryOf(source.clone()), progress)?;
        let rows = engine.get(&self.rows, progress)?;
        let home = home(&summary, study.time);
        let mut opening = None;
        if let Some(name) = &study.region
            && let Some(region) = region_of(&self.rows, engine, progress)?
        {
            let reason = format!("Only the time of {}", shorten(&demangle(name)));
            let extent = summary.extent(&rows, &region, &home, progress)?;
            opening = extent.map(|extent| Opening::around(extent, &home, reason));
        } else if study.time.is_none() {
            let presences = engine.get(&PresencesOf(source, home.clone()), progress)?;
            let chosen: Vec<&Presence> = rows.iter().map(|row| &presences[row.index()]).collect();
            opening = Opening::of_work(&chosen, &home, self.must_start_at_work);
        }
        if !self.must_start_at_work {
            opening.take_if(|opening| opening.window == home);
        }
        Ok(Times {
            clock: Clock::of(&*summary.trace),
            span: summary.span(),
            origin: home.start,
            home,
            opening,
        })
    }
}

/// For each choice. The runs start level at their openings, so that a longer `MPI_Init` shifts nothing.
pub fn linked_times(
    choices: &[TimelineChoice],
    engine: &Engine,
    progress: &Progress,
) -> Result<Vec<Times>> {
    let each_alone = |must_start_at_work| -> Result<Vec<Times>> {
        let mut all = Vec::new();
        for choice in choices {
            let query = TimesOf {
                rows: choice.rows(),
                is_shifted: choice.is_shifted,
                must_start_at_work,
            };
            let mut times = Times::clone(&*engine.get(&query, progress)?);
            if let Some(opening) = &times.opening
                && !choice.arrangement.whole_run
            {
                times.origin = opening.start_of_work;
            }
            all.push(times);
        }
        Ok(all)
    };
    let mut alone = each_alone(false)?;
    if alone.len() == 1 {
        return Ok(alone);
    }
    if alone.iter().any(|times| times.opening.is_some()) {
        alone = each_alone(true)?;
    }
    Ok(alone.iter().map(|own| widened(own, &alone)).collect())
}

fn widened(own: &Times, all: &[Times]) -> Times {
    let holding_all = |stretch: fn(&Times) -> &Range<Ticks>| {
        let level = all
            .iter()
            .map(|other| own.level_with(other, stretch(other)));
        hull(level).unwrap_or(stretch(own).clone())
    };
    let borrowed = all
        .iter()
        .find_map(|times| times.opening.as_ref())
        .map(|other| Opening {
            reason: format!("{} of another run", other.reason),
            start_of_work: own.home.start,
            window: own.home.clone(),
        });
    let opening = own.opening.clone().or(borrowed).map(|opening| Opening {
        window: holding_all(|times| times.opening.as_ref().map_or(&times.home, |it| &it.window)),
        ..opening
    });
    Times {
        span: holding_all(|times| &times.span),
        home: holding_all(|times| &times.home),
        opening,
        ..own.clone()
    }
}
