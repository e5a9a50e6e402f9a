//! Says what a damaged trace lacks, in one sentence per kind of damage.

use super::archive::Archive;
use super::scan::{Scan, State};
use crate::model::Tree;
use crate::model::communication::Caveat;

/// The warnings that make sums wrong, and the others.
pub fn of_locations(archive: &Archive, scans: &[Scan], tree: &Tree) -> (Vec<String>, Vec<String>) {
    let seconds = |ticks| ticks as f64 / archive.definitions.clock().ticks_per_second as f64;
    let file = |scan: &Scan, ending: &str| {
        format!(
            "{}.{ending}",
            archive.system.locations[scan.location.row.index()]
        )
    };
    let cut = |scan: &Scan| match &scan.location.span {
        Some(span) => format!("{} after {:.6} s", file(scan, "evt"), seconds(span.end)),
        None => format!("{} at its start", file(scan, "evt")),
    };
    let mut losses = Vec::new();
    let mut warnings = Vec::new();
    let report = |what: &str, consequence: &str, names: Vec<String>| {
        if names.is_empty() {
            return None;
        }
        let count = names.len();
        let shown = names[..count.min(3)].join(", ") + if count > 3 { " and more" } else { "" };
        Some(format!(
            "{what} for {count} of {} locations ({shown}); {consequence}",
            scans.len()
        ))
    };
    let with = |test: fn(&Scan) -> bool| scans.iter().filter(move |scan| test(scan));
    let partial = "sums, messages and waits cover only what could be read";
    let missing = with(|scan| scan.state == State::Missing).map(|scan| file(scan, "evt"));
    losses.extend(report(
        "The event file is missing",
        partial,
        missing.collect(),
    ));
    let damaged = with(|scan| scan.state == State::Damaged).map(cut);
    losses.extend(report(
        "The event file is cut or damaged",
        partial,
        damaged.collect(),
    ));

    let unmapped = "names, communicators and clocks may be wrong there";
    let damaged = with(|scan| scan.flaws.has_damaged_definitions).map(|scan| file(scan, "def"));
    losses.extend(report(
        "The local definitions are cut or damaged",
        unmapped,
        damaged.collect(),
    ));
    // Score-P needs them to name its regions. Other tracers write them for some locations, or for none.
    let are_needed = archive.anchor.creator.starts_with("Score-P");
    if are_needed || scans.iter().any(|scan| !scan.flaws.lacks_definitions) {
        let lacking = with(|scan| scan.flaws.lacks_definitions && scan.event_count > 0)
            .map(|scan| file(scan, "def"));
        let list = if are_needed {
            &mut losses
        } else {
            &mut warnings
        };
        list.extend(report(
            "The local definitions are missing",
            unmapped,
            lacking.collect(),
        ));
    }

    let rows = &scans[..archive.system.processes.len()];
    let flushes = rows.iter().flat_map(|scan| &scan.location.flushes);
    let flushes = Caveat::of_flushes(flushes, archive.definitions.clock().ticks_per_second);
    if flushes.count() > 0 {
        warnings.push(flushes.to_string());
    }
    let unclosed: u64 = scans.iter().map(|scan| scan.flaws.unclosed_calls).sum();
    if unclosed > 0 {
        warnings.push(format!(
            "Calls that are never left: {unclosed}. Each ends with its caller, or with its location's last event"
        ));
    }
    let stray: u64 = scans.iter().map(|scan| scan.flaws.stray_leaves).sum();
    if stray > 0 {
        warnings.push(format!(
            "Calls that are left but never entered: {stray}. They are not counted"
        ));
    }
    if tree
        .ids()
        .any(|context| tree.site(context).function == archive.regions.undefined)
    {
        warnings
            .push("Some events name regions that the trace does not define; they show as <undefined region>".into());
    }
    (losses, warnings)
}
