//! Short names that tell the runs of a study apart.

use std::collections::BTreeMap;
use std::path::Path;

use crate::formats::is_standard_name;
use crate::model::Origin;
use crate::protocol::Source;

/// The names of the runs' folders or files, with the nearest folders above that tell them apart.
pub fn labels(sources: &[Source], origins: &[&Origin]) -> Vec<String> {
    let paths: Vec<Vec<String>> = sources
        .iter()
        .map(|source| names_upwards(&source.path))
        .collect();
    let mut counts: BTreeMap<&Vec<String>, usize> = BTreeMap::new();
    for names in &paths {
        *counts.entry(names).or_default() += 1;
    }
    let label = |(names, origin): (&Vec<String>, &&Origin)| {
        let shared =
            |other: &Vec<String>| names.iter().zip(other).take_while(|(a, b)| a == b).count();
        // Of sorted paths, a neighbour shares the most names.
        let earlier = counts.range::<&Vec<String>, _>(..names).next_back();
        let later = counts.range::<&Vec<String>, _>(names..).nth(1);
        let neighbours = earlier.into_iter().chain(later);
        let level = neighbours
            .map(|(other, _)| shared(other))
            .max()
            .unwrap_or(0);
        let name = match (names.first(), names.get(level).filter(|_| level > 0)) {
            (Some(folder), Some(file))
                if file.contains('.') && is_standard_name(Path::new(file)) =>
            {
                format!("{folder}/{file}")
            }
            (Some(own), Some(above)) => format!("{above}/{own}"),
            (own, _) => own.cloned().unwrap_or_default(),
        };
        let repetitions = origin.repetitions.0.len();
        if repetitions > 0 {
            return format!("{name} (mean of {repetitions})");
        }
        let is_repeated = counts[names] > 1;
        origin
            .runs
            .get(origin.run)
            .filter(|_| is_repeated)
            .map_or(name.clone(), |run| format!("{name}: {run}"))
    };
    paths.iter().zip(origins).map(label).collect()
}

/// A file that every experiment of its kind has says nothing, so its folder stands for it.
fn names_upwards(path: &Path) -> Vec<String> {
    let absolute = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let is_standard = absolute.is_file() && is_standard_name(&absolute);
    let mut names: Vec<String> = absolute
        .iter()
        .rev()
        .map(|name| name.to_string_lossy().into_owned())
        .collect();
    if is_standard && names.len() > 2 {
        names.swap(0, 1);
    }
    names
}
