//! Says what a damaged trace lacks, in one sentence per kind of damage.

use super::Archive;
use super::scan::{Scan, State};
use crate::model::Tree;

pub fn of_locations(archive: &Archive, scans: &[Scan], tree: &Tree) -> Vec<String> {
    let seconds = |ticks| ticks as f64 / archive.definitions.clock().ticks_per_second as f64;
    let file = |scan: &Scan, ending: &str| format!("{}.{ending}", archive.system.locations[scan.location.row.index()]);
    let cut = |scan: &Scan| match &scan.location.span {
        Some(span) => format!("{} after {:.6} s", file(scan, "evt"), seconds(span.end)),
        None => format!("{} at its start", file(scan, "evt")),
    };
    let mut warnings = Vec::new();
    let mut report = |what: &str, consequence: &str, names: Vec<String>| {
        if !names.is_empty() {
            let (count, total) = (names.len(), scans.len());
            let shown = names[..count.min(3)].join(", ") + if count > 3 { " and more" } else { "" };
            warnings.push(format!("{what} for {count} of {total} locations ({shown}); {consequence}"));
        }
    };
    let with = |test: fn(&Scan) -> bool| scans.iter().filter(move |scan| test(scan));
    let partial = "sums, messages and waits cover only what could be read";
    let missing = with(|scan| scan.state == State::Missing).map(|scan| file(scan, "evt"));
    report("The event file is missing", partial, missing.collect());
    report("The event file is cut or damaged", partial, with(|scan| scan.state == State::Damaged).map(cut).collect());

    let unmapped = "names, communicators and clocks may be wrong there";
    let damaged = with(|scan| scan.flaws.has_damaged_definitions).map(|scan| file(scan, "def"));
    report("The local definitions are cut or damaged", unmapped, damaged.collect());
    // Some tracers write none at all.
    if archive.anchor.creator.starts_with("Score-P") || scans.iter().any(|scan| !scan.flaws.lacks_definitions) {
        let lacking = with(|scan| scan.flaws.lacks_definitions && scan.event_count > 0).map(|scan| file(scan, "def"));
        report("The local definitions are missing", unmapped, lacking.collect());
    }

    let unclosed: u64 = scans.iter().map(|scan| scan.flaws.unclosed_calls).sum();
    if unclosed > 0 {
        warnings.push(format!(
            "Calls that are never left: {unclosed}. Each ends with its caller, or with its location's last event"
        ));
    }
    let stray: u64 = scans.iter().map(|scan| scan.flaws.stray_leaves).sum();
    if stray > 0 {
        warnings.push(format!("Calls that are left but never entered: {stray}. They are not counted"));
    }
    if tree.ids().any(|context| tree.site(context).function == archive.regions.undefined) {
        warnings
            .push("Some events name regions that the trace does not define; they show as <undefined region>".into());
    }
    warnings
}
