use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::fixture::*;
use super::*;
use crate::model::{ContextId, Ticks, TraceRowId};
use crate::progress::Progress;

const ROW: TraceRowId = TraceRowId(0);
const HOUR: Ticks = 3_600_000_000_000;

fn draw(
    summary: &TraceSummary,
    window: Range<Ticks>,
    columns: usize,
    lanes: usize,
    depth: usize,
) -> Lanes {
    let rows: Vec<_> = (0..summary.trace.rows().len())
        .map(TraceRowId::new)
        .collect();
    let shown = |context| summary.frames.down_to(context, depth);
    summary
        .lanes(
            &rows,
            lanes,
            &Grid { window, columns },
            &shown,
            &Progress::default(),
        )
        .unwrap()
}

fn mains(lanes: &Lanes) -> Vec<ContextId> {
    lanes.cells.iter().map(|cell| cell.main).collect()
}

/// 20 000 rounds of 1 000 ticks, with one checkpoint of a single tick.
fn busy_row() -> Vec<(Ticks, ContextId)> {
    let mut steps: Vec<_> = (0..20_000)
        .flat_map(|round| [(round * 1000, DOT), (round * 1000 + 900, WAIT)])
        .collect();
    steps.extend([
        (12_345_950, CHECKPOINT),
        (12_345_951, WAIT),
        (20_000_000, IDLE),
    ]);
    steps.sort();
    steps
}

#[test]
fn only_frames_count_as_depth_and_a_short_stack_shows_its_leaf() {
    let (summary, _) = summarise(vec![vec![
        (0, MAIN),
        (10, LOOP),
        (20, DOT),
        (30, WAIT),
        (40, IDLE),
    ]]);
    assert_eq!(
        mains(&draw(&summary, 0..50, 5, 1, 0)),
        [MAIN, MAIN, MAIN, MAIN, IDLE]
    );
    assert_eq!(
        mains(&draw(&summary, 0..50, 5, 1, 1)),
        [MAIN, SOLVE, SOLVE, WAIT, IDLE]
    );
    assert_eq!(
        mains(&draw(&summary, 0..50, 5, 1, 2)),
        [MAIN, SOLVE, DOT, WAIT, IDLE]
    );
    let stack = summary
        .call_stack(
            ROW,
            &summary.frames,
            &Grid {
                window: 10..40,
                columns: 3,
            },
            &Progress::default(),
        )
        .unwrap();
    assert_eq!(
        mains(&stack),
        [MAIN, MAIN, MAIN, SOLVE, SOLVE, WAIT, IDLE, DOT, IDLE]
    );
}

#[test]
fn one_short_call_among_thousands_shows_at_every_size_and_zoom() {
    let (summary, _) = summarise(vec![busy_row()]);
    for reach in [12_000_000, 1_234_567, 50_000, 700, 20] {
        for columns in [37, 640, 1441] {
            let lanes = draw(
                &summary,
                12_345_950 - reach..12_345_950 + reach,
                columns,
                1,
                9,
            );
            let found = lanes
                .cells
                .iter()
                .position(|cell| cell.main == CHECKPOINT || cell.brief == CHECKPOINT);
            assert!(
                found.is_some_and(|column| column.abs_diff(columns / 2) <= 3),
                "{reach} {columns} {found:?}"
            );
        }
    }
}

#[test]
fn drawing_reads_a_bounded_number_of_steps_per_pixel() {
    let (summary, read) = summarise(vec![busy_row()]);
    for length in [20_000_000, 3_000_000, 800_000, 400_000, 9_000] {
        let lanes = draw(&summary, 0..length, 100, 1, 9);
        assert!(read.swap(0, Relaxed) <= 100 * 20, "{length}");
        assert!(mains(&lanes).iter().filter(|&&frame| frame == DOT).count() >= 85);
    }
}

#[test]
fn one_rank_in_a_thousand_that_differs_shows_in_its_lane() {
    let row = |rank| {
        vec![
            (0, DOT),
            (if rank == 617 { 90 } else { 50 }, WAIT),
            (100, IDLE),
        ]
    };
    let (summary, _) = summarise((0..1000).map(row).collect());
    let frames = draw(&summary, 0..100, 10, 100, 9).flattened();
    let late: Vec<usize> = (0..100)
        .filter(|lane| frames[lane * 10 + 7] == DOT)
        .collect();
    assert_eq!(late, [61]);
    assert!(Lanes::rows_of(61, 100, 1000).contains(&617));
}

#[test]
fn durations_do_not_depend_on_the_size_of_a_pixel() {
    let (summary, _) = summarise(vec![busy_row()]);
    let progress = Progress::default();
    for slack in [50, 4_000, 90_000] {
        let span = |frame| {
            summary
                .visit_near(ROW, frame, 12_345_920, slack, &progress)
                .unwrap()
                .unwrap()
                .span
        };
        assert_eq!(span(CHECKPOINT), 12_345_950..12_345_951);
        assert_eq!(span(SOLVE), 12_345_000..12_345_900);
        assert_eq!(span(MAIN), 0..20_000_000);
    }
    let running = summary.running(ROW, 12_000_000..13_000_000).unwrap();
    assert_eq!(running, [(DOT, 900_000), (WAIT, 99_999), (CHECKPOINT, 1)]);
}

#[test]
fn nanoseconds_an_hour_in_and_the_last_sample_are_kept() {
    let (summary, _) = summarise(vec![vec![
        (0, DOT),
        (HOUR + 1, WAIT),
        (HOUR + 2, DOT),
        (HOUR + 3, CHECKPOINT),
    ]]);
    assert_eq!(
        mains(&draw(&summary, HOUR..HOUR + 3, 6, 1, 9)),
        [DOT, DOT, WAIT, WAIT, DOT, DOT]
    );
    let last = draw(&summary, summary.span(), 100, 1, 9).cells[99];
    assert_eq!(
        last,
        Cell {
            main: DOT,
            brief: CHECKPOINT
        }
    );
    let visit = summary
        .visit_near(ROW, WAIT, HOUR, 1000, &Progress::default())
        .unwrap()
        .unwrap();
    assert_eq!(visit.span, HOUR + 1..HOUR + 2);
}

#[test]
fn empty_rows_and_clocks_that_run_backwards_draw_without_harm() {
    let (summary, _) = summarise(vec![
        vec![],
        vec![(0, DOT), (30, WAIT), (20, SOLVE), (40, IDLE)],
    ]);
    assert_eq!(
        mains(&draw(&summary, 0..40, 4, 2, 9)),
        [IDLE, IDLE, IDLE, IDLE, DOT, DOT, DOT, SOLVE]
    );
}

#[test]
fn computing_that_is_spread_over_functions_is_not_outvoted_by_less_communication() {
    let (summary, _) = summarise(vec![vec![
        (0, DOT),
        (30, CHECKPOINT),
        (55, WAIT),
        (100, IDLE),
    ]]);
    assert_eq!(mains(&draw(&summary, 0..100, 1, 1, 9)), [DOT]);
}
