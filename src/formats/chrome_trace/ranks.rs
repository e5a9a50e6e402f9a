//! The processes of a run, and their threads and streams. What PyTorch calls a rank is a process here.

use std::collections::BTreeMap;

use super::files::worker_name;
use super::recording::{Owner, Recording, Row};
use super::slices::{Id, MOST_THREADS, Thread};
use crate::error::Result;
use crate::formats::common::limits::at_most;
use crate::formats::common::nodes::Nodes;
use crate::formats::common::paths::file_name;
use crate::model::{Coordinates, RankId, RankKind, RankTable, TraceRowId, natural_order};
use crate::order::OrderBy;

/// It sorts as processes are numbered.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Process {
    Numbered(u32),
    /// By the position of its worker's or its file's name among all of them, and by its pid.
    Named(usize, Option<Id>),
}

/// It sorts as ranks are listed.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct RankKey {
    process: Process,
    is_stream: bool,
    thread: Thread,
}

pub struct Ranks {
    pub table: RankTable,
    /// For each row of each recording, its rank.
    pub of_rows: Vec<Vec<TraceRowId>>,
}

impl Ranks {
    pub fn of(recordings: &[Recording]) -> Result<Self> {
        let keys = keys_of_rows(recordings);
        // Each rank with the first row that it has.
        let mut ranks: BTreeMap<&RankKey, (&Recording, &Row)> = BTreeMap::new();
        for (recording, keys) in recordings.iter().zip(&keys) {
            for (row, key) in recording.rows.iter().zip(keys) {
                ranks.entry(key).or_insert((recording, row));
            }
        }
        at_most(MOST_THREADS, ranks.len(), "threads and streams")?;

        let mut nodes = Nodes::default();
        let mut coordinates: Vec<Coordinates> = Vec::new();
        let mut labels = Vec::new();
        let mut devices = Vec::new();
        let mut previous = None;
        for (&key, &(recording, row)) in &ranks {
            let mut own = next_coordinates(previous, key);
            if let Some(host) = &recording.header.host {
                own.node = Some(nodes.number(host.as_str(), || host.clone()));
            }
            labels.push(label(own.process, row));
            devices.push(row.is_stream.then(|| device(recording, &row.thread.pid)));
            coordinates.push(own);
            previous = Some((key, own));
        }

        let sorted: Vec<&RankKey> = ranks.into_keys().collect();
        let rank_of = |key: &RankKey| TraceRowId::new(sorted.partition_point(|&other| other < key));
        let of_rows: Vec<Vec<TraceRowId>> = keys
            .iter()
            .map(|keys| keys.iter().map(rank_of).collect())
            .collect();
        let claims = claims_to_be_master(recordings, &of_rows, sorted.len());
        let strongest = |_: &RankTable, threads: &[RankId]| {
            let last_first = threads.iter().rev().copied();
            last_first.max_by_key(|thread| claims[thread.index()])
        };
        let table = RankTable::new(coordinates, nodes.names)
            .with_masters(strongest)
            .with_devices(|stream| devices[stream.index()].clone())
            .labelled(move |rank| labels[rank.index()].clone());
        Ok(Self { table, of_rows })
    }
}

fn keys_of_rows(recordings: &[Recording]) -> Vec<Vec<RankKey>> {
    let name_of = |recording: &Recording| {
        let name = file_name(&recording.path);
        if recording.header.is_kineto {
            worker_name(&name).to_owned()
        } else {
            name
        }
    };
    let names: Vec<String> = recordings.iter().map(name_of).collect();
    let mut sorted_names: Vec<&String> = names.iter().collect();
    sorted_names.order_by(|a, b| natural_order(a, b));

    let mut keys = Vec::new();
    for (recording, name) in recordings.iter().zip(&names) {
        let name = sorted_names.partition_point(|other| natural_order(other, name).is_lt());
        let key_of = |row: &Row| RankKey {
            process: match (&row.owner, recording.header.rank) {
                (&Owner::Rank(rank), _) | (Owner::File, Some(rank)) => Process::Numbered(rank),
                (Owner::File, None) => Process::Named(name, None),
                (Owner::Pid(pid), _) => Process::Named(name, Some(pid.clone())),
            },
            is_stream: row.is_stream,
            thread: row.thread.clone(),
        };
        keys.push(recording.rows.iter().map(key_of).collect());
    }
    keys
}

/// Threads and streams are numbered by their order within the process.
fn next_coordinates(previous: Option<(&RankKey, Coordinates)>, key: &RankKey) -> Coordinates {
    let process = match (&key.process, previous) {
        (&Process::Numbered(number), _) => number,
        (_, Some((before, its))) => its.process + u32::from(before.process != key.process),
        (_, None) => 0,
    };
    let kind = if key.is_stream {
        RankKind::Gpu
    } else {
        RankKind::Cpu
    };
    let thread = match previous {
        Some((_, its)) if its.process == process && its.kind == kind => its.thread + 1,
        _ => 0,
    };
    Coordinates {
        node: None,
        process,
        thread,
        kind,
    }
}

/// The strongest wins: to mark the steps, to have the id of the process as on Linux, or else to make the most calls.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    marks_steps: bool,
    has_id_of_process: bool,
    call_count: usize,
}

fn claims_to_be_master(
    recordings: &[Recording],
    of_rows: &[Vec<TraceRowId>],
    rank_count: usize,
) -> Vec<Claim> {
    let mut claims = vec![Claim::default(); rank_count];
    for (recording, ranks) in recordings.iter().zip(of_rows) {
        for step in &recording.steps {
            claims[ranks[step.row.index()].index()].marks_steps = true;
        }
        for (row, rank) in recording.rows.iter().zip(ranks) {
            let claim = &mut claims[rank.index()];
            // Kineto gives the ids 0 to a Python thread that it does not know.
            claim.has_id_of_process =
                row.thread.pid == row.thread.tid && row.thread.pid != Id::Number(0);
            claim.call_count += row.calls.len();
        }
    }
    claims
}

/// `process 3 / thread 410:415 (pt_autograd_0)` or `process 3 / stream 0:7`.
fn label(process: u32, row: &Row) -> String {
    let Thread { pid, tid } = &row.thread;
    if row.is_stream {
        return format!("process {process} / stream {pid}:{tid}");
    }
    let in_brackets = |name: Option<&str>| match name {
        None | Some("") => String::new(),
        Some(name) => format!(" ({name})"),
    };
    // All of Kineto's processes are called `python`, and its threads `thread 415 (pt_autograd_0)`.
    let process_name = match row.owner {
        Owner::Pid(_) => row.process_name.as_deref(),
        Owner::File | Owner::Rank(_) => None,
    };
    let thread_name = row.thread_name.as_deref().map(|name| {
        let own_part = name
            .strip_prefix("thread ")
            .and_then(|rest| rest.split_once(" ("))
            .and_then(|(_, rest)| rest.strip_suffix(')'));
        own_part.unwrap_or(name)
    });
    format!(
        "process {process}{} / thread {pid}:{tid}{}",
        in_brackets(process_name),
        in_brackets(thread_name)
    )
}

fn device(recording: &Recording, pid: &Id) -> String {
    match recording.header.model_of(pid.number()) {
        Some(model) => format!("GPU {pid} ({model})"),
        None => format!("GPU {pid}"),
    }
}
