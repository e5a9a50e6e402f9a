//! What the own time of OpenMP's implicit tasks is.
//!
//! Some runtimes tell TAU of a region's closing barrier only on the master. A worker's wait there is then part of its
//! implicit task, like any work outside a worksharing construct. Only samples tell the two apart.

use super::names::Names;
use super::profile::{Profile, Thread};
use crate::formats::common::runtime_names::{symbol, without_libc_prefix};
use crate::model::{Category, FunctionId};

const IMPLICIT_TASK: &str = "OpenMP_Implicit_Task";
/// With at least this share of their samples in one of the two, the tasks count as that alone.
const NEARLY_ALL: f64 = 0.9;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OwnTime {
    Work,
    Waiting,
    Unknown,
}

pub fn is_implicit_task(name: &str) -> bool {
    name.starts_with(IMPLICIT_TASK)
}

pub fn own_time(profile: &Profile, main_metric: usize) -> OwnTime {
    let names = &profile.names;
    let mut workers = profile.threads.iter().filter(|(id, _)| id.thread != 0);
    if !workers.any(|(_, worker)| lacks_barriers(worker, names)) {
        return OwnTime::Work;
    }
    let mut sampled = 0.0;
    let mut waiting = 0.0;
    for line in profile.threads.values().flat_map(|thread| &thread.lines) {
        let path = names.path(line.name);
        if usize::from(line.metric) == main_metric
            && let (Some(&timer), Some(&leaf)) = (path.timers.last(), path.sampled.last())
            && is_implicit_task(&names.symbols.function(timer).name)
        {
            sampled += line.exclusive;
            if waits(leaf, names) {
                waiting += line.exclusive;
            }
        }
    }
    if sampled <= 0.0 {
        OwnTime::Unknown
    } else if waiting >= NEARLY_ALL * sampled {
        OwnTime::Waiting
    } else if sampled - waiting >= NEARLY_ALL * sampled {
        OwnTime::Work
    } else {
        OwnTime::Unknown
    }
}

/// Whether the thread ran implicit tasks, and recorded no barrier.
fn lacks_barriers(thread: &Thread, names: &Names) -> bool {
    let has_timer = |is_wanted: fn(&str) -> bool| {
        let timers = thread
            .lines
            .iter()
            .filter_map(|line| names.path(line.name).timers.last());
        timers
            .map(|&timer| &*names.symbols.function(timer).name)
            .any(is_wanted)
    };
    has_timer(is_implicit_task) && !has_timer(|name| name.starts_with("OpenMP_Sync_Region_Barrier"))
}

fn waits(sampled: FunctionId, names: &Names) -> bool {
    let function = names.symbols.function(sampled);
    let (_tag, name) = function.name.split_once(' ').unwrap_or_default();
    matches!(function.category, Category::OpenMp | Category::Threads)
        || matches!(
            without_libc_prefix(symbol(name)),
            "sched_yield" | "nanosleep"
        )
}
