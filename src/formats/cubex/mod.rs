//! Cube4 reports (`.cubex`), the profiles of Score-P and the analyses of Scalasca, read in place.

mod anchor;
mod archive;
mod computed;
mod contexts;
mod cubepl;
mod hierarchy;
mod index;
mod kernels;
mod launches;
mod locations;
mod metrics;
mod opened;
mod regions;
mod rows;
mod sums;
mod tasks;
#[cfg(test)]
mod tests;
mod value_type;
mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::anchor::Anchor;
use self::archive::{Archive, COPY_AGAIN};
use self::opened::OpenedReport;
use super::common::bare_calls::{BARE_CALLS, has_bare_mpi_calls};
use super::common::gzip::{GZIP_MAGIC, gunzip, inflated_start, inflated_start_of};
use super::common::paths::file_name;
use super::format::{Format, Request};
use crate::bytes::Bytes;
use crate::bytes::glance;
use crate::error::{Error, Result};
use crate::model::{ContextId, Experiment, Origin, StandIn, Tree};
use crate::order::OrderBy;
use crate::progress::Progress;

/// From the most informative to the least.
const USUAL_NAMES: [&str; 4] = [
    "trace.cubex",
    "scout.cubex",
    "summary.cubex",
    "profile.cubex",
];

pub(super) const FORMAT: Format = Format {
    what: "a Score-P folder or .cubex file",
    standard_stems: &["profile", "summary", "trace", "scout"],
    recognises,
    open,
};

fn recognises(path: &Path) -> bool {
    if glance::is_dir(path) {
        return !reports(path).is_empty();
    }
    has_report_name(path)
        || inflated_start_of(path, 512)
            .is_some_and(|head| archive::starts_report(&head) || is_cube3(&head))
}

fn open(request: &Request<'_>) -> Result<Experiment> {
    let reports = if glance::is_dir(request.path) {
        reports(request.path)
    } else {
        vec![request.path.to_owned()]
    };
    let run = request.run_among(reports.len());
    let path = reports
        .get(run)
        .ok_or_else(|| Error::new("no .cubex file found"))?;
    let mut experiment = open_report(path, request).map_err(|error| error.about(path))?;
    if reports.len() > 1 {
        experiment.origin.runs = reports.iter().map(|report| file_name(report)).collect();
        experiment.origin.run = run;
    }
    Ok(experiment)
}

fn open_report(path: &Path, request: &Request<'_>) -> Result<Experiment> {
    request.progress.begin("Reading definitions", 0);
    let mut file = request.files.open(path)?;
    if inflated_start(&file, 512).is_some_and(|head| is_cube3(&head)) {
        return Err(Error::new(
            "this is XML, as in a Cube3 report or an unpacked anchor.xml, and not a Cube4 archive",
        )
        .advise("Open the .cubex file, or make one with cube3to4."));
    }
    let size_on_disk = file.size();
    let progress = request.progress;
    if *file.range(0, file.size().min(2), "the first bytes")? == *GZIP_MAGIC {
        file = Bytes::in_memory(
            path,
            gunzip(&file.all()?, size_on_disk, "the file", progress)?,
        );
    }
    let file = Arc::new(file);
    let archive = Archive::walk(&file, progress)?;
    let anchor = read_anchor(&file, &archive, size_on_disk, progress)?;
    let tree = Arc::new(contexts::build_tree(&anchor)?);
    let ranks = Arc::new(locations::rank_table(&anchor)?);
    let mut warnings: Vec<String> = archive
        .damage
        .iter()
        .map(|damage| format!("The report is incomplete: {damage}."))
        .collect();
    let origin = origin(path, &anchor, &tree);
    if origin.lacks_time_between_calls {
        warnings.push(BARE_CALLS.into());
    }
    let report = OpenedReport {
        file,
        archive,
        anchor,
        size_on_disk,
        late_warnings: origin.late_warnings.clone(),
    };
    let (metrics, values) = metrics::read(
        &report,
        &tree,
        &ranks,
        &request.cache,
        &mut warnings,
        progress,
    )?;
    Ok(Experiment {
        origin,
        tree,
        metrics,
        ranks,
        values: Arc::new(values),
        trace: None,
        warnings,
    })
}

fn read_anchor(
    file: &Bytes,
    archive: &Archive,
    size_on_disk: u64,
    progress: &Progress,
) -> Result<Anchor> {
    let member = archive
        .member("anchor.xml")
        .ok_or_else(|| match &archive.damage {
            Some(damage) => {
                Error::new(format!("anchor.xml is missing, and {damage}")).advise(COPY_AGAIN)
            }
            None => Error::new("the archive has no anchor.xml")
                .advise("Give a report that Score-P, Scalasca or Cube wrote."),
        })?;
    let mut text = file.range(member.offset, member.size, "anchor.xml")?;
    if text.starts_with(GZIP_MAGIC) {
        text = gunzip(&text, size_on_disk, "anchor.xml", progress)?.into();
    }
    anchor::parse(&String::from_utf8_lossy(&text), progress)
}

fn origin(path: &Path, anchor: &Anchor, tree: &Tree) -> Origin {
    let attribute = |key: &str| {
        anchor
            .attributes
            .iter()
            .find(|(found, _)| found == key)
            .map(|(_, value)| value.clone())
    };
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(&path).to_owned();
    let program = tree
        .children(ContextId::ROOT)
        .map(|root| tree.function(root))
        .find(|function| function.stand_in == Some(StandIn::Program));
    let is_analysis = anchor
        .metrics
        .iter()
        .any(|metric| metric.name == "mpi_latesender" || metric.name == "omp_ibarrier_wait");
    let mut facts = vec![("Report".to_owned(), file_name(&path))];
    facts.extend(attribute("Creator").map(|creator| ("Written by".to_owned(), creator)));
    if attribute("CLUSTERING").is_some_and(|state| state == "ON") {
        let iterations = attribute("CLUSTER ITERATION COUNT").unwrap_or_else(|| "the".into());
        facts.push((
            "Clustering".into(),
            format!("{iterations} iterations are folded into the rows named instance=N"),
        ));
    }
    Origin {
        format: "cubex",
        tool: if is_analysis { "Scalasca" } else { "Score-P" },
        title: program.map_or_else(|| file_name(&folder), |program| program.name.to_string()),
        folder,
        facts,
        lacks_time_between_calls: has_bare_mpi_calls(tree),
        ..Origin::default()
    }
}

/// The folder's reports, the most informative first.
pub fn reports(folder: &Path) -> Vec<PathBuf> {
    let mut reports = glance::paths_in(folder).unwrap_or_default();
    reports.retain(|path| has_report_name(path) && glance::is_file(path));
    reports.order_by_cached_key(|path| {
        let name = file_name(path);
        (
            USUAL_NAMES
                .iter()
                .position(|usual| *usual == name.trim_end_matches(".gz"))
                .unwrap_or(USUAL_NAMES.len()),
            name,
        )
    });
    reports
}

/// macOS leaves a `._NAME` beside each file that it copies.
fn has_report_name(path: &Path) -> bool {
    let name = file_name(path).to_lowercase();
    name.trim_end_matches(".gz").ends_with(".cubex") && !name.starts_with("._")
}

fn is_cube3(head: &[u8]) -> bool {
    head.starts_with(b"<") && memchr::memmem::find(head, b"<cube ").is_some()
}
