//! Starts the program's threads, and makes do with fewer where the system limits them, as login nodes do.
//!
//! `ulimit -v` is known beforehand, so the number of workers is fitted to it. A cap on processes is shared with the
//! user's other programs and shows only when a thread fails to start, so every pool is built from threads that run
//! already.

use std::io;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{OnceLock, mpsc};
use std::thread::{self, JoinHandle};

use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

use crate::bytes::limits;
use crate::error::{Error, Result};

/// Under `ulimit -v`, there is one worker for each such share. Its stack is small, but the data that it works on is not.
const ADDRESS_SPACE_PER_WORKER: u64 = 256 << 20;
/// A system that refused a thread gives the workers only one in so many of those it granted. The rest are for
/// nested pools, the window's jobs and the user's shell.
const SHARE_OF_SCARCE_THREADS: usize = 4;

/// So many calls wait for a file server at once, however few the cores are.
const CALLS_IN_FLIGHT: usize = 16;

/// The user or the system has capped the threads.
static IS_CAPPED: AtomicBool = AtomicBool::new(true);
static SUPPLY: OnceLock<Supply> = OnceLock::new();

/// What the system granted when the workers were started.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Supply {
    Enough,
    Scarce,
    /// The thread that asked is the only worker.
    None,
}

/// Starts the shared pool with at most `most` workers, unless it runs already. Call it before any parallel work.
///
/// `spare` is how many other threads the caller expects to need.
pub fn start_workers(most: Option<NonZeroUsize>, spare: usize) {
    // A library's user may have called from a pool of their own.
    if rayon::current_thread_index().is_some() {
        return;
    }
    SUPPLY.get_or_init(|| {
        let wanted = worker_count(most, limits::address_space());
        let mut threads = Idle::start(wanted + spare);
        let mut supply = Supply::Enough;
        let mut count = wanted;
        if threads.len() < wanted + spare {
            supply = if threads.is_empty() {
                Supply::None
            } else {
                Supply::Scarce
            };
            count = threads.len().div_ceil(SHARE_OF_SCARCE_THREADS).min(wanted);
        }
        Idle::end(threads.split_off(count));
        let is_limited = supply != Supply::Enough || limits::address_space().is_some();
        IS_CAPPED.store(
            is_limited || most.or_else(from_environment).is_some(),
            Relaxed,
        );
        // An error means that a library's user has started the pool, which serves as well.
        let _ = match supply {
            Supply::None => ThreadPoolBuilder::new()
                .num_threads(1)
                .use_current_thread()
                .build_global(),
            _ => {
                let builder = ThreadPoolBuilder::new().num_threads(threads.len());
                builder
                    .spawn_handler(|worker| threads[worker.index()].employ(worker))
                    .build_global()
            }
        };
        supply
    });
}

fn from_environment() -> Option<NonZeroUsize> {
    std::env::var("RAYON_NUM_THREADS").ok()?.parse().ok()
}

fn worker_count(most: Option<NonZeroUsize>, address_space: Option<u64>) -> usize {
    let asked = most
        .or_else(from_environment)
        .or_else(|| thread::available_parallelism().ok());
    let asked = asked
        .map_or(1, NonZeroUsize::get)
        .min(rayon::max_num_threads());
    match address_space {
        Some(bytes) => asked
            .min((bytes / ADDRESS_SPACE_PER_WORKER) as usize)
            .max(1),
        None => asked,
    }
}

/// Whether the system refused a thread when the workers were started.
pub fn are_scarce() -> bool {
    SUPPLY.get().is_some_and(|&supply| supply != Supply::Enough)
}

/// Runs parallel work that opens many files. Where `are_calls_slow`, its workers mostly wait, so it gets more of them
/// than there are cores.
pub fn with_calls_in_flight<T: Send>(
    are_calls_slow: impl FnOnce() -> bool,
    work: impl FnOnce() -> T + Send,
) -> T {
    static POOL: OnceLock<Option<ThreadPool>> = OnceLock::new();
    // On a worker, the work is one of many that run side by side already.
    let may_have_more = rayon::current_thread_index().is_none()
        && !IS_CAPPED.load(Relaxed)
        && rayon::current_num_threads() < CALLS_IN_FLIGHT;
    if may_have_more
        && are_calls_slow()
        && let Some(pool) = POOL.get_or_init(|| own_pool(CALLS_IN_FLIGHT))
    {
        let mut outcome = None;
        let task: Box<dyn FnOnce() + Send> = Box::new(|| outcome = Some(work()));
        pool.install(task);
        return outcome.expect("the task has run");
    }
    work()
}

/// A pool beside the shared one, with as many of `most` threads as the system grants. `None` if it grants none.
pub fn own_pool(most: usize) -> Option<ThreadPool> {
    let threads = Idle::start(most);
    if threads.is_empty() {
        return None;
    }
    let builder = ThreadPoolBuilder::new().num_threads(threads.len());
    builder
        .spawn_handler(|worker| threads[worker.index()].employ(worker))
        .build()
        .ok()
}

/// Runs the task on a thread of its own, or else on a worker. Only where there is neither does the caller wait for it.
pub fn in_background(name: &str, task: impl FnOnce() + Send + 'static) {
    start_in_background(name, Box::new(task));
}

/// It is not generic, so that the start of a thread is compiled once, and not for each kind of task.
fn start_in_background(name: &str, task: Box<dyn FnOnce() + Send>) {
    if SUPPLY.get() == Some(&Supply::None) {
        return task();
    }
    // A thread that fails to start drops its closure, so the task is handed over afterwards.
    let (sender, receiver) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
    let _ = thread::Builder::new()
        .name(name.into())
        .spawn(move || receiver.recv().map(|task| task()));
    if let Err(mpsc::SendError(task)) = sender.send(task) {
        rayon::spawn(task);
    }
}

/// For a task that blocks for long, and so cannot share a worker.
pub fn spawn(name: &str, task: impl FnOnce() + Send + 'static) -> Result<()> {
    let task: Box<dyn FnOnce() + Send> = Box::new(task);
    match thread::Builder::new().name(name.into()).spawn(task) {
        Ok(_) => Ok(()),
        Err(cause) => Err(Error::new(format!("cannot start a thread: {cause}"))
            .advise("End some of your other programs, or raise `ulimit -u`.")),
    }
}

/// A thread that has started and waits to become a pool's worker. It ends if this is dropped first.
struct Idle {
    sender: mpsc::Sender<ThreadBuilder>,
    handle: JoinHandle<()>,
}

impl Idle {
    /// As many of `count` as the system grants.
    fn start(count: usize) -> Vec<Self> {
        let start_one = |_| {
            let (sender, receiver) = mpsc::channel::<ThreadBuilder>();
            let wait = move || {
                if let Ok(worker) = receiver.recv() {
                    worker.run();
                }
            };
            let handle = thread::Builder::new().spawn(wait).ok()?;
            Some(Self { sender, handle })
        };
        (0..count).map_while(start_one).collect()
    }

    fn employ(&self, worker: ThreadBuilder) -> io::Result<()> {
        self.sender
            .send(worker)
            .map_err(|_| io::Error::other("the thread has ended"))
    }

    /// Waits for them, so that others can be started in their place.
    fn end(threads: Vec<Self>) {
        let handles: Vec<_> = threads.into_iter().map(|idle| idle.handle).collect();
        for handle in handles {
            // They ran nothing that could panic.
            let _ = handle.join();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_workers_are_fitted_to_the_address_space() {
        let many = NonZeroUsize::new(64);
        assert_eq!(worker_count(many, None), 64);
        assert_eq!(worker_count(many, Some(2 << 30)), 8);
        assert_eq!(worker_count(many, Some(100 << 20)), 1);
        assert_eq!(worker_count(NonZeroUsize::new(3), Some(2 << 30)), 3);
    }
}
