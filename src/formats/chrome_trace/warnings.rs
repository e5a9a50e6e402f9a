//! What is missing from a run's files, or odd about them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::merge::spans;
use super::ranks::Ranks;
use super::recording::Recording;
use crate::formats::common::paths::file_name;
use crate::model::RankId;

/// The warnings that mean that sums are wrong. `unread` are the files that should be traces and are none.
pub fn losses(recordings: &[Recording], ranks: &Ranks, unread: &[PathBuf]) -> Vec<String> {
    let mut losses = Vec::new();
    let cut = recordings.iter().filter(|recording| recording.is_cut);
    let cut: Vec<PathBuf> = cut.map(|recording| recording.path.clone()).collect();
    if let Some(files) = listed(&cut) {
        losses.push(format!(
            "Cut short, so that only the events before the cut are counted: {files}"
        ));
    }
    if let Some(files) = listed(unread) {
        losses.push(format!("Empty or no trace, and so left out: {files}"));
    }
    if let Some((process, [first, second])) = overlap(recordings, ranks) {
        losses.push(format!(
            "{} and {} both hold process {process} at the same time, and their values are added up. If they are \
             copies or different runs, put each into a folder of its own",
            file_name(&first.path),
            file_name(&second.path)
        ));
    }
    losses
}

pub fn remarks(recordings: &[Recording], ranks: &Ranks) -> Vec<String> {
    let mut remarks = Vec::new();
    let table = &ranks.table;
    let processes: BTreeSet<u32> = table
        .ids()
        .map(|rank| table.coordinates(rank).process)
        .collect();
    let sizes = recordings
        .iter()
        .filter_map(|recording| recording.header.world_size);
    if let Some(world_size) = sizes.max()
        && processes.len() < world_size as usize
    {
        remarks.push(format!(
            "The files hold {} of the run's {world_size} processes",
            processes.len()
        ));
    }
    let sum = |count: fn(&Recording) -> u64| recordings.iter().map(count).sum::<u64>();
    let untimed = sum(|recording| recording.untimed_count);
    if untimed > 0 {
        remarks.push(format!(
            "Events that are left out for a missing or unreadable time, or a negative duration: {untimed}"
        ));
    }
    let unclosed = sum(|recording| recording.unclosed_count);
    if unclosed > 0 {
        remarks.push(format!(
            "Slices that begin and never end, and are counted up to their thread's last event: {unclosed}"
        ));
    }
    remarks
}

fn listed(files: &[PathBuf]) -> Option<String> {
    const MOST_NAMED: usize = 5;
    if files.is_empty() {
        return None;
    }
    let names: Vec<String> = files
        .iter()
        .take(MOST_NAMED)
        .map(|file| file_name(file))
        .collect();
    Some(match files.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    })
}

/// A process of which two files cover the same time.
fn overlap<'a>(recordings: &'a [Recording], ranks: &Ranks) -> Option<(u32, [&'a Recording; 2])> {
    let spans = spans(recordings);
    let mut by_start: Vec<usize> = (0..recordings.len()).collect();
    by_start.sort_by_key(|&number| spans[number].start);
    // For each process, its latest recording so far.
    let mut latest: BTreeMap<u32, usize> = BTreeMap::new();
    for number in by_start {
        for row in &ranks.of_rows[number] {
            let process = ranks.table.coordinates(RankId(row.0)).process;
            if let Some(earlier) = latest.insert(process, number)
                && earlier != number
                && spans[earlier].end > spans[number].start
            {
                return Some((process, [&recordings[earlier], &recordings[number]]));
            }
        }
    }
    None
}
