//! The cache's budget, held against the bytes that the allocator has really given out.

mod support;

use std::alloc::{GlobalAlloc, Layout, System};
use std::hash::BuildHasher;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rankscope::internal::protocol::listing::{Listing, PageOf};
use rankscope::internal::protocol::study::TimeRange;
use rankscope::internal::protocol::summary::SummaryOf;
use rankscope::internal::protocol::timeline::{ExtrasOf, TimelineSource};
use rankscope::internal::protocol::{Backend, Question, Request, Source};
use rankscope::internal::{
    Access, Column, Engine, Filter, FlatLevel, Hide, Progress, Quantity, Scope, Study, ViewKind,
};
use rustc_hash::FxBuildHasher;

use crate::support::cubex::Report;
use crate::support::otf2::{self, Event, Operation, Writer};
use crate::support::{hpctoolkit_sparse, synthetic};

const BUDGET: usize = 1 << 20;
/// For what the cache does not count: its own table, and the queues and thread-local data of the workers.
const UNCOUNTED: usize = 200 << 10;

struct CountingAllocator;

static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.fetch_add(layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// The tests share the allocator, so they take turns.
static TURN: Mutex<()> = Mutex::new(());

/// What an engine answered, and the most that it held after any request beside its opened runs.
struct Outcome {
    reply_hashes: Vec<u64>,
    most_bytes: usize,
}

/// Asks an engine everything, and checks after each request that nothing is alive that its cache does not count.
fn ask_all(budget: usize, runs: &Study, requests: &[Request]) -> Outcome {
    let engine = Engine::with_budget(Access::Auto, budget);
    let ask = |request: Request| {
        let reply = engine.answer(request, &Progress::default()).unwrap();
        FxBuildHasher.hash_one(serde_json::to_string(&reply).unwrap())
    };
    ask(SummaryOf(runs.clone()).into_request());
    let opened = LIVE_BYTES.load(Relaxed);
    let check_count = || {
        let counted = engine.cached_bytes();
        let alive = LIVE_BYTES.load(Relaxed).saturating_sub(opened);
        assert!(
            alive <= counted + UNCOUNTED,
            "{alive} bytes are alive, and {counted} are counted"
        );
        alive
    };
    let mut outcome = Outcome {
        reply_hashes: Vec::new(),
        most_bytes: 0,
    };
    for request in requests {
        outcome.reply_hashes.push(ask(request.clone()));
        outcome.most_bytes = outcome.most_bytes.max(check_count());
    }
    // The user turns to other things, so the last table and the trace's messages are no longer in use.
    for last in 0..20 {
        let mut study = runs.clone();
        study.ranks.positions = Some([0, last % 4].into_iter().collect());
        study.ranks.threads = Some((0..=last).collect());
        ask(SummaryOf(study).into_request());
    }
    check_count();
    assert!(
        engine.cached_bytes() <= budget,
        "{} bytes stay",
        engine.cached_bytes()
    );
    outcome
}

/// The requests are asked twice over, so that a small cache has to compute again what it has evicted.
fn check_budget(runs: &Study, requests: &[Request]) {
    let requests = [requests, requests].concat();
    let unbounded = ask_all(usize::MAX, runs, &requests);
    let bounded = ask_all(BUDGET, runs, &requests);
    assert_eq!(bounded.reply_hashes, unbounded.reply_hashes);
    assert!(
        unbounded.most_bytes > 4 * BUDGET,
        "the requests need only {} bytes",
        unbounded.most_bytes
    );
    assert!(
        bounded.most_bytes < unbounded.most_bytes / 3 * 2,
        "{} of {}",
        bounded.most_bytes,
        unbounded.most_bytes
    );
}

/// The first rows of a fully opened view, sorted by a quantity of a metric.
fn page(study: &Study, view: ViewKind, metric: &str, quantity: Quantity) -> Request {
    let column = Column::new(metric, Scope::Inclusive, quantity);
    let mut listing = Listing {
        study: study.clone(),
        view,
        ..Listing::default()
    }
    .fully_open();
    listing.sort.column = Some(column.clone());
    PageOf {
        listing,
        rows: 0..40,
        columns: vec![column],
        selected: None,
        search: String::new(),
    }
    .into_request()
}

#[test]
fn views_filters_and_comparisons_stay_within_the_budget() {
    let _turn = TURN.lock();
    let folder = tempfile::tempdir().unwrap();
    let paths = ["before", "after"].map(|name| folder.path().join(name));
    for (path, variant) in paths.iter().zip([false, true]) {
        let shape = synthetic::Shape {
            contexts: 8000,
            variant,
            ..synthetic::Shape::default()
        };
        hpctoolkit_sparse::write(&shape.recording(), path).unwrap();
    }
    let both = Study::of(&paths);
    let metric = main_metric(&both);
    let mut requests = Vec::new();
    for pattern in ["function_1*", "function_2*"] {
        let filter = Filter {
            pattern: pattern.into(),
            hide: Hide::Row,
            literal: false,
        };
        let study = Study {
            filters: vec![filter],
            ..both.clone()
        };
        for view in [
            ViewKind::TopDown,
            ViewKind::BottomUp,
            ViewKind::Flat(FlatLevel::Function),
        ] {
            requests.push(page(&study, view, &metric, Quantity::Slowest(1)));
        }
    }
    check_budget(&both, &requests);
}

fn main_metric(study: &Study) -> String {
    let summary = Engine::default()
        .get(&SummaryOf(study.clone()), &Progress::default())
        .unwrap();
    summary.metrics.0[0].metric.name.clone()
}

#[test]
fn the_sums_of_a_cube_report_stay_within_the_budget() {
    let _turn = TURN.lock();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("profile.cubex");
    Report::synthetic(300, 8192).write(&path).unwrap();
    let study = Study::of([&path]);
    let summary = Engine::default()
        .get(&SummaryOf(study.clone()), &Progress::default())
        .unwrap();
    let names = summary.metrics.0.iter().map(|shared| &shared.metric.name);
    let requests: Vec<Request> = names
        .map(|name| page(&study, ViewKind::TopDown, name, Quantity::Slowest(0)))
        .collect();
    assert_eq!(
        ask_all(BUDGET, &study, &requests).reply_hashes,
        ask_all(usize::MAX, &study, &requests).reply_hashes
    );
}

#[test]
fn messages_waits_and_time_ranges_stay_within_the_budget() {
    let _turn = TURN.lock();
    let folder = tempfile::tempdir().unwrap();
    let paths = ["a", "b", "c"].map(|name| folder.path().join(name));
    let mut requests = Vec::new();
    for path in &paths {
        write_ring(path);
        requests.push(ExtrasOf(TimelineSource::new(Source::new(path), false)).into_request());
        for time in [
            None,
            Some(TimeRange {
                from: 1e-4,
                to: 9e-4,
            }),
        ] {
            let study = Study {
                time,
                ..Study::of([path])
            };
            requests.push(page(
                &study,
                ViewKind::TopDown,
                "late_sender",
                Quantity::Value(0),
            ));
        }
    }
    check_budget(&Study::of(&paths), &requests);
}

/// In each step a rank computes for an uneven time, sends to the right, receives from the left and reduces.
fn write_ring(folder: &Path) {
    const RANKS: usize = 4;
    let mut writer = Writer::create(
        folder,
        otf2::Layout {
            processes: RANKS,
            threads: 1,
            big_endian: false,
        },
    )
    .unwrap();
    for rank in 0..RANKS {
        for step in 0..6000 {
            let start = step * 1000;
            let send = start + 100 * (1 + rank as u64);
            let reduced = Event::CollectiveEnd {
                operation: Operation::AllReduce,
                root: None,
                sent: 8,
                received: 8,
            };
            let events = [
                (start, Event::Enter("compute")),
                (send, Event::Leave("compute")),
                (send, Event::Enter("MPI_Send")),
                (
                    send,
                    Event::Send {
                        to: (rank + 1) % RANKS,
                        tag: 0,
                        bytes: 8,
                    },
                ),
                (send + 10, Event::Leave("MPI_Send")),
                (send + 10, Event::Enter("MPI_Recv")),
                (
                    start + 600,
                    Event::Recv {
                        from: (rank + RANKS - 1) % RANKS,
                        tag: 0,
                        bytes: 8,
                    },
                ),
                (start + 600, Event::Leave("MPI_Recv")),
                (send + 550, Event::Enter("MPI_Allreduce")),
                (send + 550, Event::CollectiveBegin),
                (start + 1000, reduced),
                (start + 1000, Event::Leave("MPI_Allreduce")),
            ];
            for (time, event) in events {
                writer.push(rank, time, event);
            }
        }
    }
    writer.finish().unwrap();
}
