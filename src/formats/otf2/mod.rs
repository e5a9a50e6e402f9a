//! Open Trace Format 2, as Score-P, EZTrace and others write it.
//!
//! Opening makes one parallel pass over the events (`scan`), which yields the profile and a sparse
//! index. All else is replayed from that index when it is asked for (`location`).

mod anchor;
mod archive;
mod call_table;
mod communication;
mod definitions;
mod fields;
mod leaf_calls;
mod limits;
mod local;
mod location;
mod records;
mod region_table;
mod regions;
mod scan;
mod stacks;
mod steps;
mod system;
mod tally;
#[cfg(test)]
mod tests;
mod trace;
mod unfinished;
mod usual;
mod warnings;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::anchor::Anchor;
use self::archive::Archive;
use self::definitions::Definitions;
use self::regions::Regions;
use self::scan::{Scan, State};
use self::system::System;
use self::tally::ProfileCounters;
use self::trace::EventTrace;
use super::common::paths::{file_name, folder_of};
use super::format::{Format, Request};
use crate::error::{Error, Result};
use crate::model::{Experiment, Metric, Origin, RankTable, Ticks, TracePreview, base_name};
use crate::parallel;

pub(super) use self::unfinished::explain as explain_unfinished;

pub(super) const FORMAT: Format = Format {
    what: "an OTF2 trace",
    standard_stems: &["traces"],
    recognises,
    open,
};

fn recognises(path: &Path) -> bool {
    !anchor::find(path).is_empty()
}

fn open(request: &Request<'_>) -> Result<Experiment> {
    let anchors = anchor::find(request.path);
    let run = request.run_among(anchors.len());
    let anchor = Anchor::read(
        anchors
            .get(run)
            .ok_or_else(|| Error::new("the trace's anchor is gone"))?,
        request.files,
    )?;
    let mut losses = Vec::new();
    let definitions = Definitions::read(&anchor, request.files, &mut losses)?;
    let mut archive = Archive {
        anchor,
        files: request.files.clone(),
        cache: request.cache.clone(),
        system: System::new(&definitions),
        regions: Regions::new(&definitions),
        counters: ProfileCounters::new(&definitions),
        preview: None,
        definitions,
    };
    limits::check_counters(
        archive.counters.metrics.len(),
        archive.system.locations.len(),
    )?;
    let ranks = Arc::new(archive.system.rank_table(&archive.definitions));
    archive.preview = publish_preview(request, &archive, &ranks);
    let (mut scans, paths) = scan::scan_all(&archive, request.progress)?;
    archive.preview = None;
    if scans.iter().all(|scan| scan.state == State::Missing) {
        return Err(Error::in_file(
            &archive.anchor.location_folder,
            "none of the trace's event files is there",
        )
        .advise("Copy this folder too; it holds a .evt file for each thread."));
    }
    let (tree, contexts) = paths.finish(&archive.regions);
    let (of_locations, harmless) = warnings::of_locations(&archive, &scans, &tree);
    losses.extend(of_locations);
    parallel::for_each(&mut scans, |scan| scan.location.stacks.renumber(&contexts));

    let mut origin = origin(&archive, &scans, &anchors, run);
    let metrics = metrics(&archive, &scans);
    let warnings = [losses.clone(), harmless].concat();
    origin.losses.of_sums = losses;
    let tree = Arc::new(tree);

    let costs = parallel::map(&scans[..ranks.len()], |scan| {
        scan.tally.finish(&scan.location.stacks)
    });
    let spans = scans.iter().filter_map(|scan| scan.location.span.clone());
    let trace = EventTrace {
        span: spans
            .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
            .unwrap_or(0..0),
        callees: Default::default(),
        has_samples: scans.iter().any(|scan| scan.has_samples),
        locations: scans.into_iter().map(|scan| scan.location).collect(),
        tree: tree.clone(),
        ranks: ranks.clone(),
        archive,
    };
    Ok(Experiment {
        origin,
        tree,
        metrics,
        ranks,
        values: trace.values(costs),
        trace: Some(Arc::new(trace)),
        warnings,
    })
}

/// `None` where nobody wants one, or the trace does not announce its length.
fn publish_preview(
    request: &Request<'_>,
    archive: &Archive,
    ranks: &Arc<RankTable>,
) -> Option<Arc<TracePreview>> {
    let clock = archive.definitions.clock();
    let length = Ticks::try_from(clock.length).ok()?;
    if length == 0 {
        return None;
    }
    let symbols = archive.regions.symbols.clone();
    let empty = || {
        Arc::new(TracePreview::new(
            length,
            clock.ticks_per_second,
            symbols,
            ranks.clone(),
        ))
    };
    Some(request.preview?.get_or_init(empty).clone())
}

fn metrics(archive: &Archive, scans: &[Scan]) -> Vec<Metric> {
    let (time, visits) = if scans.iter().any(|scan| scan.has_samples) {
        (
            "Time, where each sample lasts until the next event.",
            "Calls that the samples show to be new.",
        )
    } else {
        ("Time between entering and leaving.", "Number of calls.")
    };
    let metric = |name: &str, title: &str, unit: &str, description: &str| Metric {
        name: name.into(),
        title: Some(title.into()),
        unit: unit.into(),
        description: description.into(),
        ..Metric::default()
    };
    let own = [
        metric("time", "Time", "s", time),
        metric("visits", "Visits", "", visits),
    ];
    own.into_iter()
        .chain(archive.counters.metrics.iter().cloned())
        .collect()
}

fn origin(archive: &Archive, scans: &[Scan], anchors: &[PathBuf], run: usize) -> Origin {
    let anchor = &archive.anchor;
    let folder = folder_of(&anchors[run]);
    let program = scans
        .iter()
        .find_map(|scan| scan.program)
        .map_or("", |name| archive.definitions.text(name));
    let facts = [
        ("Creator", anchor.creator.clone()),
        ("OTF2 version", anchor.version.clone()),
        ("Machine", anchor.machine.clone()),
        ("Description", anchor.description.clone()),
        (
            "Reports beside it",
            super::cubex::reports(folder)
                .iter()
                .map(|path| file_name(path))
                .collect::<Vec<_>>()
                .join(", "),
        ),
    ];
    Origin {
        format: "otf2",
        tool: if anchor.creator.starts_with("Score-P") {
            "Score-P trace"
        } else {
            "OTF2 trace"
        },
        title: match base_name(program) {
            "" => file_name(&folder.canonicalize().unwrap_or_else(|_| folder.to_owned())),
            program => program.to_owned(),
        },
        folder: folder.to_owned(),
        runs: if anchors.len() > 1 {
            anchors.iter().map(|path| file_name(path)).collect()
        } else {
            Vec::new()
        },
        run,
        facts: facts
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(key, text)| (key.into(), text))
            .collect(),
        events: Some(scans.iter().map(|scan| scan.event_count).sum()),
        ..Origin::default()
    }
}
