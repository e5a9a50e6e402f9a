//! Scans all locations in parallel. A worker thread continues its master's call path, so it stops at a team that its
//! master has yet to begin, and goes on in the next round.

use super::migration;
use super::shared::{Forks, Shared};
use super::state::{Scan, State};
use crate::bytes::glance;
use crate::error::Result;
use crate::formats::common::limits::Allowance;
use crate::formats::otf2::archive::Archive;
use crate::formats::otf2::limits;
use crate::formats::otf2::stacks::{SharedPaths, StackId};
use crate::parallel;
use crate::progress::Progress;

/// A smaller share of the main threads' time outside regions is the tracer's start and end.
const LEAST_SHARE_OUTSIDE_REGIONS: f64 = 0.02;

/// The scans of the rows followed by those of the metric sources, and the call paths that they found.
pub fn scan_all(archive: &Archive, progress: &Progress) -> Result<(Vec<Scan>, SharedPaths)> {
    let mut scans = start_scans(archive, progress)?;
    let event_bytes = scans
        .iter()
        .fold(0, |sum, scan| scan.file_size.saturating_add(sum));
    let steps = limits::steps(event_bytes);
    archive.definitions.spend_on_members(&steps)?;
    let mut paths = run_rounds(archive, &mut scans, &steps, progress)?;

    // Only now is it known whether tasks moved between threads. If so, the stacks were wrong and are found again.
    let arrivals = migration::follow_tasks(archive, &scans, &steps, progress)?;
    if arrivals.iter().any(|of_row| !of_row.is_empty()) {
        drop(scans);
        scans = start_scans(archive, progress)?;
        for (scan, of_row) in scans.iter_mut().zip(arrivals) {
            scan.tasks.arrivals = of_row;
        }
        paths = run_rounds(archive, &mut scans, &steps, progress)?;
    }
    count_time_outside_regions(archive, &mut scans);
    Ok((scans, paths))
}

fn start_scans(archive: &Archive, progress: &Progress) -> Result<Vec<Scan>> {
    let count = archive.system.locations.len();
    progress.begin("Reading events", count as u64);
    // The listing tells which files there are, which spares a call for each. Without it they are asked for.
    let _ = glance::list(&archive.anchor.location_folder);
    let start = |position| {
        progress.check()?;
        Scan::new(archive, position)
    };
    parallel::try_map(0..count, start)
}

fn run_rounds(
    archive: &Archive,
    scans: &mut [Scan],
    steps: &Allowance,
    progress: &Progress,
) -> Result<SharedPaths> {
    let paths = SharedPaths::default();
    let mut forks = Forks::default();
    let mut events_before = None;
    let is_unfinished = |scan: &Scan| scan.state == State::Unfinished;
    while scans.iter().any(is_unfinished) {
        let events: u64 = scans.iter().map(|scan| scan.event_count).sum();
        // Only a damaged trace has teams that wait for each other.
        let is_stuck = events_before == Some(events);
        events_before = Some(events);
        forks.is_final = scans
            .iter()
            .map(|scan| is_stuck || !is_unfinished(scan))
            .collect();

        let shared = Shared {
            archive,
            paths: &paths,
            forks: &forks,
            steps,
            progress,
        };
        let unfinished = scans.iter_mut().filter(|scan| is_unfinished(scan));
        parallel::try_for_each(unfinished, |scan| scan.resume(&shared))?;
        steps.spend(scans.len())?;
        for (team, path) in scans
            .iter_mut()
            .flat_map(|scan| std::mem::take(&mut scan.forked))
        {
            forks.paths.entry(team).or_default().push(path);
        }
    }
    Ok(paths)
}

/// Where `main` is filtered out or only MPI's calls are recorded, the program works outside all regions. That time
/// becomes the root's own on the main threads. Other threads and streams are idle there.
fn count_time_outside_regions(archive: &Archive, scans: &mut [Scan]) {
    let rows = &mut scans[..archive.system.processes.len()];
    let mut is_main: Vec<bool> = rows.iter().map(|scan| scan.program.is_some()).collect();
    for master in archive.system.world().iter().flatten() {
        is_main[master.index()] = true;
    }
    let mut main_threads: Vec<&mut Scan> = rows
        .iter_mut()
        .filter(|scan| is_main[scan.location.row.index()])
        .collect();
    let outside: f64 = main_threads
        .iter()
        .map(|scan| scan.tally.ticks(StackId::EMPTY) as f64)
        .sum();
    let spans = main_threads
        .iter()
        .filter_map(|scan| scan.location.span.as_ref());
    let elapsed: f64 = spans.map(|span| (span.end - span.start) as f64).sum();
    if outside > LEAST_SHARE_OUTSIDE_REGIONS * elapsed {
        for scan in &mut main_threads {
            scan.location.stacks.is_root_working = true;
        }
    }
}
