//! From the state of the view to the picture that the pane asks for.

use crate::app::session::Session;
use crate::engine::jobs::Asked;
use crate::order::OrderBy;
use crate::protocol::timeline::{
    Companion, Extras, ExtrasOf, MOST_RUNS, TimelineChoice, TimelineSource, Viewpoint,
};
use crate::view::{SearchResult, Tab};

/// So many counters have a track until the user chooses.
const USUAL_COUNTERS: usize = 2;

pub fn extras_of(session: &Session, run: usize) -> Asked<Extras> {
    let study = session.study();
    let trace = TimelineSource::new(study.runs[run].clone(), study.raw_clocks);
    session.jobs.ask(("timeline", run), ExtrasOf(trace))
}

/// The positions of the runs that have a trace, if there are several and not too many to draw together.
pub fn stackable_runs(session: &Session) -> Vec<usize> {
    let runs = &session.summary().runs;
    let mut traced: Vec<usize> = (0..runs.len())
        .filter(|&run| runs[run].trace.is_some())
        .collect();
    if !(2..=MOST_RUNS).contains(&traced.len()) {
        traced.clear();
    }
    traced
}

pub fn choice(
    session: &Session,
    run: usize,
    viewpoint: Viewpoint,
    extras: &Asked<Extras>,
) -> TimelineChoice {
    let known = |asked: &Asked<Extras>| match asked {
        Asked::Ready(extras) => Extras::clone(extras),
        _ => Extras::default(),
    };
    let mut extras = known(extras);
    let marks = &session.state().timeline.marks;
    // Beneath a list of waits or causes, one run's rows need all the room.
    let is_alone = session.tab() == Tab::Timeline;
    let mut companions = Vec::new();
    if is_alone && !marks.shows_one_run {
        for other in stackable_runs(session)
            .into_iter()
            .filter(|&other| other != run)
        {
            let theirs = known(&extras_of(session, other));
            companions.push(Companion {
                run: other,
                is_shifted: theirs.has_shifts,
            });
            extras.layers.extend(theirs.layers);
            extras.counters.extend(theirs.counters);
        }
    }
    extras
        .layers
        .retain(|layer| !marks.hidden_layers.contains(layer));
    extras.counters.order();
    extras.counters.dedup();
    match &marks.counters {
        Some(chosen) => extras.counters.retain(|name| chosen.contains(name)),
        None if is_alone && companions.is_empty() => extras.counters.truncate(USUAL_COUNTERS),
        None => extras.counters.clear(),
    }
    let selection = session.selection();
    let is_found = matches!(session.search_result(), Some(SearchResult::Match(_)));
    let highlights = (marks.highlights_selection || is_found) && !selection.row.is_root();
    TimelineChoice {
        study: session.study().clone(),
        run,
        viewpoint,
        layers: extras.layers,
        counters: extras.counters,
        highlight: highlights.then_some((selection.view, selection.row)),
        shows_critical_path: extras.has_critical_path && session.shows_critical_path(),
        is_shifted: extras.has_shifts,
        arrangement: marks.arrangement.clone(),
        metric: session.metric().to_owned(),
        companions,
        is_interactive: true,
    }
}
