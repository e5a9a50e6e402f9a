use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak, mpsc};

use rayon::prelude::*;

use super::{Cache, Cached, Memo, Retention};
use crate::error::Error;
use crate::progress::Progress;

/// Sizes are in these units, beside which the bytes of a key are negligible.
const UNIT: usize = 10_000;
const BUDGET: usize = 100 * UNIT;

struct Value {
    units: usize,
    grown_units: AtomicUsize,
    retention: Retention,
    part: Option<Arc<Value>>,
}

impl Cached for Value {
    fn bytes(&self) -> usize {
        self.units * UNIT
    }

    fn growth(&self) -> usize {
        self.grown_units.load(Relaxed) * UNIT
    }

    fn retention(&self) -> Retention {
        self.retention
    }

    fn holds_others(&self) -> bool {
        self.part.is_some()
    }
}

fn value(units: usize) -> Value {
    Value {
        units,
        grown_units: 0.into(),
        retention: Retention::WhileThereIsRoom,
        part: None,
    }
}

fn add(cache: &Cache, key: i32, value: Value) -> Weak<Value> {
    Arc::downgrade(&cache.get(&key, &Progress::default(), || Ok(value)).unwrap())
}

fn is_alive(value: &Weak<Value>) -> bool {
    value.strong_count() > 0
}

#[test]
fn the_least_recently_used_value_goes_first_and_an_opened_run_never() {
    let cache = Cache::new(BUDGET);
    let run = add(
        &cache,
        0,
        Value {
            retention: Retention::UntilRemoved,
            ..value(500)
        },
    );
    let values = [1, 2, 3, 1, 4].map(|key| add(&cache, key, value(30)));
    assert!(is_alive(&run));
    assert_eq!(
        values.each_ref().map(is_alive),
        [true, false, true, true, true]
    );
}

#[test]
fn a_value_inside_another_stays_counted_and_goes_with_it() {
    let cache = Cache::new(BUDGET);
    let part = add(&cache, 0, value(80));
    let holder = add(
        &cache,
        1,
        Value {
            part: part.upgrade(),
            ..value(1)
        },
    );
    let newer = [2, 3].map(|key| add(&cache, key, value(30)));
    assert!(!is_alive(&part) && !is_alive(&holder));
    assert!(newer.iter().all(is_alive));
    assert_eq!(cache.bytes() / UNIT, 60);
}

#[test]
fn a_value_in_use_exceeds_the_budget_until_it_is_let_go() {
    let cache = Cache::new(BUDGET);
    let in_use = cache.insert(0, value(300));
    let others = [1, 2, 3].map(|key| add(&cache, key, value(10)));
    cache.enforce_budget();
    // A quarter of the budget is left to the others.
    assert_eq!(others.each_ref().map(is_alive), [false, true, true]);
    assert_eq!(cache.bytes() / UNIT, 320);
    drop(in_use);
    cache.enforce_budget();
    assert_eq!(cache.bytes() / UNIT, 20);
}

#[test]
fn a_value_that_grows_counts_at_its_present_size() {
    let cache = Cache::new(BUDGET);
    let growing = add(&cache, 0, value(1));
    for (units, counted) in [(90, 91), (40, 41), (110, 0)] {
        growing.upgrade().unwrap().grown_units.store(units, Relaxed);
        cache.enforce_budget();
        assert_eq!(cache.bytes() / UNIT, counted);
    }
    assert!(!is_alive(&growing));
}

fn huge_and_current() -> Value {
    Value {
        retention: Retention::WhileCurrent,
        ..value(300)
    }
}

#[test]
fn each_type_of_key_has_its_own_current_value() {
    let cache = Cache::new(BUDGET);
    let by_number = add(&cache, 0, huge_and_current());
    let by_name = Arc::downgrade(&cache.insert("name", huge_and_current()));
    cache.enforce_budget();
    assert!(is_alive(&by_number) && is_alive(&by_name));
}

#[test]
fn a_current_value_stays_until_it_is_replaced_or_long_unused() {
    let cache = Cache::new(BUDGET);
    let first = add(&cache, 0, huge_and_current());
    for key in 10..30 {
        add(&cache, key, value(30));
        assert!(cache.peek::<Value>(&0).is_some());
    }
    let second = add(&cache, 1, huge_and_current());
    assert!(!is_alive(&first));
    let is_kept = [30, 31, 32, 33].map(|key| {
        add(&cache, key, value(30));
        is_alive(&second)
    });
    assert_eq!(is_kept, [true, true, true, false]);
}

#[test]
fn an_error_is_not_kept() {
    let cache = Cache::new(BUDGET);
    let progress = Progress::default();
    assert!(
        cache
            .get::<Vec<f64>>(&0, &progress, || Err(Error::new("no")))
            .is_err()
    );
    assert_eq!(*cache.get(&0, &progress, || Ok(vec![7.0])).unwrap(), [7.0]);
}

#[test]
fn cancelled_work_goes_on_for_whoever_waits_for_it() {
    let cache = Cache::new(BUDGET);
    let leader = Progress::default();
    let (started, has_started) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            cache.get(&0, &leader, || {
                leader.cancel();
                started.send(()).unwrap();
                while leader.check().is_err() {
                    std::thread::yield_now();
                }
                Ok(vec![1.0])
            })
        });
        has_started.recv().unwrap();
        assert_eq!(
            *cache
                .get(&0, &Progress::default(), || Ok(vec![2.0]))
                .unwrap(),
            [1.0]
        );
    });
}

#[test]
fn parallel_callers_of_a_memo_share_one_parallel_computation() {
    let cache = Arc::new(Cache::new(BUDGET));
    for memo in [Memo::default(), Memo::new(&Arc::downgrade(&cache))] {
        let runs = AtomicUsize::new(0);
        let compute = || {
            Ok(vec![
                (runs.fetch_add(1, Relaxed) + (0..1000usize).into_par_iter().sum::<usize>()) as f64,
            ])
        };
        assert!(
            (0..64)
                .into_par_iter()
                .all(|_| *memo.get(&Progress::default(), compute).unwrap() == [499_500.0])
        );
        assert_eq!(runs.into_inner(), 1);
    }
}

#[test]
fn a_memo_is_evicted_like_any_value_and_takes_its_value_with_it() {
    let cache = Arc::new(Cache::new(BUDGET));
    let memo = Memo::new(&Arc::downgrade(&cache));
    let get = || Arc::downgrade(&memo.get(&Progress::default(), || Ok(value(60))).unwrap());
    let first = get();
    add(&cache, 0, value(60));
    assert!(!is_alive(&first));
    let second = get();
    assert!(is_alive(&second));
    drop(memo);
    assert!(!is_alive(&second));
    assert_eq!(cache.bytes(), 0);
}
