use super::Event::*;
use super::*;
use crate::analysis::waits::totals::{Extract, Focus};
use crate::analysis::waits::{Pattern, Violations, Waits};
use crate::analysis::{causes, time_range, waits};
use crate::model::TraceRowId;
use crate::model::communication::Operation;
use std::sync::Arc;

struct Case(Experiment, TempDir);

impl Case {
    fn of(rows: &[Row]) -> Self {
        Self::with_threads(1, rows)
    }

    fn with_threads(threads: usize, rows: &[Row]) -> Self {
        let folder = write(threads, rows);
        Self(open(folder.path()), folder)
    }

    fn wait(&self, pattern: &str) -> Vec<u64> {
        inclusive(&self.0, pattern, &[])
    }

    fn wait_in(&self, pattern: &str, call: &str) -> Vec<u64> {
        assert_eq!(
            self.wait(pattern),
            inclusive(&self.0, pattern, &[call]),
            "another call is charged too"
        );
        self.wait(pattern)
    }

    fn waits(&self) -> Arc<Waits> {
        waits::find(
            self.0.trace.as_deref().unwrap(),
            &self.0.tree,
            &Progress::default(),
        )
        .unwrap()
        .unwrap()
    }
}

fn send(name: &'static str, enter: u64, leave: u64, to: usize, tag: u64) -> Row {
    call(name, enter, leave, &[(enter, Send { to, tag, bytes: 8 })])
}

fn receive(enter: u64, leave: u64, from: usize, tag: u64) -> Row {
    call(
        "MPI_Recv",
        enter,
        leave,
        &[(
            leave,
            Recv {
                from,
                tag,
                bytes: 8,
            },
        )],
    )
}

fn isend(enter: u64, to: usize) -> Row {
    call(
        "MPI_Isend",
        enter,
        enter + 1,
        &[(
            enter,
            Isend {
                to,
                tag: 0,
                bytes: 8,
                request: 9,
            },
        )],
    )
}

fn irecv(enter: u64, request: u64) -> Row {
    call(
        "MPI_Irecv",
        enter,
        enter + 1,
        &[(enter, IrecvRequest { request })],
    )
}

fn arrival(time: u64, from: usize, request: u64) -> (u64, Event<'static>) {
    (
        time,
        Irecv {
            from,
            tag: 0,
            bytes: 8,
            request,
        },
    )
}

#[test]
fn a_receive_waits_for_a_late_sender() {
    let case = Case::of(&[receive(10, 52, 1, 0), send("MPI_Send", 50, 51, 0, 0)]);
    assert_eq!(case.wait_in("late_sender", "MPI_Recv"), [40, 0]);
    assert_eq!(case.waits().rows[0].at(0).cause(), Some(TraceRowId(1)));
    assert_eq!(case.waits().violations, Violations::default());
}

#[test]
fn a_non_blocking_receive_waits_where_it_completes_unless_that_is_a_test() {
    let case = |name| {
        Case::of(&[
            [irecv(10, 1), call(name, 30, 52, &[arrival(52, 1, 1)])].concat(),
            isend(50, 0),
        ])
    };
    assert_eq!(case("MPI_Wait").wait_in("late_sender", "MPI_Wait"), [20, 0]);
    assert_eq!(case("MPI_Test").wait("late_sender"), [0, 0]);
}

#[test]
fn waitall_is_charged_once_with_its_longest_wait() {
    let waitall = call(
        "MPI_Waitall",
        30,
        75,
        &[arrival(74, 1, 1), arrival(75, 2, 2)],
    );
    let case = Case::of(&[
        [irecv(10, 1), irecv(12, 2), waitall].concat(),
        isend(50, 0),
        isend(70, 0),
    ]);
    assert_eq!(case.wait_in("late_sender", "MPI_Waitall"), [40, 0, 0]);
}

#[test]
fn taking_the_younger_message_first_is_the_wrong_order() {
    let receiver = |first, second| [receive(10, 52, first, 2), receive(53, 54, second, 1)].concat();
    let older = send("MPI_Send", 5, 6, 0, 1);
    let younger = send("MPI_Send", 50, 51, 0, 2);
    let patterns = [
        "late_sender",
        "late_sender_wrong_order",
        "wrong_order_different_source",
        "wrong_order_same_source",
    ];
    let two_senders = Case::of(&[receiver(2, 1), older.clone(), younger.clone()]);
    assert_eq!(
        patterns.map(|pattern| two_senders.wait(pattern)[0]),
        [40, 40, 40, 0]
    );
    let one_sender = Case::of(&[receiver(1, 1), [older, younger].concat()]);
    assert_eq!(
        patterns.map(|pattern| one_sender.wait(pattern)[0]),
        [40, 40, 0, 40]
    );
}

#[test]
fn a_send_waits_for_a_late_receiver_unless_it_was_buffered() {
    let case = |name, leave| Case::of(&[send(name, 10, leave, 1, 0), receive(40, 46, 0, 0)]);
    assert_eq!(
        case("MPI_Ssend", 45).wait_in("late_receiver", "MPI_Ssend"),
        [30, 0]
    );
    assert_eq!(case("MPI_Send", 12).wait("late_receiver"), [0, 0]);
}

#[test]
fn a_non_blocking_send_waits_where_it_completes_even_on_another_thread() {
    let wait = call("MPI_Wait", 20, 45, &[(45, IsendComplete { request: 9 })]);
    let receiver = [irecv(40, 1), call("MPI_Wait", 46, 47, &[arrival(47, 0, 1)])].concat();
    let case = Case::of(&[[isend(5, 1), wait.clone()].concat(), receiver.clone()]);
    assert_eq!(case.wait_in("late_receiver", "MPI_Wait"), [20, 0]);
    let threaded = Case::with_threads(2, &[isend(5, 1), wait, Vec::new(), receiver]);
    assert_eq!(threaded.wait_in("late_receiver", "MPI_Wait"), [0, 20, 0, 0]);
}

#[test]
fn a_cancelled_send_matches_nothing() {
    let cancelled = [
        isend(5, 0),
        call("MPI_Wait", 7, 8, &[(8, RequestCancelled { request: 9 })]),
    ]
    .concat();
    let case = Case::of(&[
        receive(10, 52, 1, 0),
        [cancelled, send("MPI_Send", 50, 51, 0, 0)].concat(),
    ]);
    assert_eq!(case.wait("late_sender"), [40, 0]);
}

fn collective(operation: Operation, root: Option<usize>) -> Case {
    let member = |(begin, end)| {
        let events = [
            (begin, CollectiveBegin),
            (
                end,
                CollectiveEnd {
                    operation,
                    root,
                    sent: 8,
                    received: 8,
                },
            ),
        ];
        call("MPI_Collective", begin - 1, end + 1, &events)
    };
    Case::of(&[(10, 43), (40, 42), (25, 47)].map(member))
}

#[test]
fn barriers_and_all_to_all_operations_wait_for_the_last_and_complete_after_the_first() {
    let barrier = collective(Operation::Barrier, None);
    let all_to_all = collective(Operation::AllReduce, None);
    assert_eq!(
        [
            barrier.wait("wait_at_barrier"),
            all_to_all.wait("wait_at_nxn")
        ],
        [[30, 0, 15]; 2]
    );
    assert_eq!(
        [
            barrier.wait("barrier_completion"),
            all_to_all.wait("nxn_completion")
        ],
        [[1, 0, 5]; 2]
    );
    assert_eq!(
        collective(Operation::AllToAllV, None).wait("wait_at_nxn"),
        [0; 3]
    );
}

#[test]
fn rooted_collectives_and_scans_wait_only_for_whom_they_need() {
    assert_eq!(
        collective(Operation::Broadcast, Some(2)).wait("late_broadcast"),
        [15, 0, 0]
    );
    assert_eq!(
        collective(Operation::Reduce, Some(0)).wait("early_reduce"),
        [30, 0, 0]
    );
    assert_eq!(
        collective(Operation::Scan, None).wait("early_scan"),
        [0, 0, 15]
    );
}

#[test]
fn init_and_finalize_count_only_if_every_process_calls_them() {
    let rank = |ready, done| {
        [
            call("MPI_Init", 0, ready, &[]),
            call("MPI_Finalize", done, 60, &[]),
        ]
        .concat()
    };
    let case = Case::of(&[rank(5, 20), rank(8, 50)]);
    assert_eq!(
        [case.wait("init_completion"), case.wait("wait_at_finalize")],
        [[0, 3], [30, 0]]
    );
    assert_eq!(
        Case::of(&[rank(5, 20), rank(8, 50), call("main", 0, 9, &[])]).wait("wait_at_finalize"),
        [0; 3]
    );
}

#[test]
fn tasks_that_run_inside_an_openmp_barrier_are_no_waiting() {
    let thread = |enter, inside: Row| {
        [
            vec![(0, TeamBegin)],
            call("!$omp barrier", enter, 55, &inside),
            vec![(60, TeamEnd)],
        ]
        .concat()
    };
    let rows = [
        thread(10, call("!$omp task", 12, 27, &[])),
        thread(30, Vec::new()),
        thread(50, Vec::new()),
    ];
    assert_eq!(
        Case::with_threads(3, &rows).wait_in("omp_explicit_barrier_wait", "!$omp barrier"),
        [25, 20, 0]
    );
}

#[test]
fn eztrace_marks_barriers_by_name_and_its_quirks_are_no_damage() {
    let thread = |enter| {
        let nowhere = send("MPI_Send", 1, 2, u32::MAX as usize - 1, 0);
        let barrier = [
            vec![(3, TeamBegin)],
            call("OpenMP barrier", enter, 55, &[]),
            vec![(60, TeamEnd)],
        ]
        .concat();
        let epilogue = [
            Enter("Working"),
            Enter("EZTrace finalize"),
            Leave("Working"),
            Leave("EZTrace finalize"),
        ];
        [nowhere, barrier, (70..).zip(epilogue).collect()].concat()
    };
    let case = Case::with_threads(2, &[thread(10), thread(50)]);
    assert_eq!(
        case.wait_in("omp_explicit_barrier_wait", "OpenMP barrier"),
        [40, 0]
    );
    assert_eq!(
        [
            case.0.warnings.clone(),
            case.0.origin.late_warnings.so_far()
        ]
        .concat(),
        [""; 0]
    );
}

fn put(leave: u64) -> Row {
    call(
        "MPI_Put",
        leave - 2,
        leave,
        &[(
            leave - 1,
            RmaPut {
                target: 0,
                bytes: 8,
                id: 1,
            },
        )],
    )
}

fn group_sync(name: &'static str, enter: u64, leave: u64, peer: usize) -> Row {
    call(name, enter, leave, &[(enter, RmaGroupSync { peer })])
}

#[test]
fn a_fence_waits_only_if_it_synchronises() {
    let fence = |begin, end| {
        let events = [
            (begin, RmaCollectiveBegin),
            (
                end,
                RmaCollectiveEnd {
                    operation: Operation::Barrier,
                },
            ),
        ];
        call("MPI_Win_fence", begin, end, &events)
    };
    let case = |target_end| Case::of(&[fence(10, target_end), [put(30), fence(40, 42)].concat()]);
    assert_eq!(
        [case(42).wait("wait_at_fence"), case(42).wait("early_fence")],
        [[30, 0], [20, 0]]
    );
    assert_eq!(case(35).wait("wait_at_fence"), [0, 0]);
}

#[test]
fn origin_and_target_of_an_active_epoch_wait_for_each_other() {
    let target = [
        group_sync("MPI_Win_post", 20, 21, 1),
        group_sync("MPI_Win_wait", 25, 62, 1),
    ]
    .concat();
    let origin = [
        group_sync("MPI_Win_start", 5, 21, 0),
        put(35),
        group_sync("MPI_Win_complete", 60, 61, 0),
    ]
    .concat();
    let case = Case::of(&[target, origin]);
    assert_eq!(case.wait_in("late_post", "MPI_Win_start"), [0, 15]);
    assert_eq!(case.wait_in("early_wait", "MPI_Win_wait"), [35, 0]);
    assert_eq!(case.wait("late_complete"), [25, 0]);
}

#[test]
fn locks_contend_unless_both_are_shared() {
    let epoch = |shared, requested, granted, released| {
        let lock = call(
            "MPI_Win_lock",
            requested,
            granted,
            &[(requested, RmaRequestLock { target: 0, shared })],
        );
        [
            lock,
            call(
                "MPI_Win_unlock",
                released - 1,
                released,
                &[(released, RmaReleaseLock { target: 0 })],
            ),
        ]
        .concat()
    };
    let case = |shared| Case::of(&[epoch(true, 1, 2, 50), epoch(shared, 20, 51, 60)]);
    assert_eq!(
        case(false).wait_in("lock_contention", "MPI_Win_lock"),
        [0, 30]
    );
    assert_eq!(case(true).wait("lock_contention"), [0, 0]);
}

#[test]
fn a_message_from_the_future_is_a_violation_and_its_wait_stays_inside_the_call() {
    let mut case = Case::of(&[receive(10, 30, 1, 0), send("MPI_Send", 35, 36, 0, 0)]);
    assert_eq!(
        case.wait("late_sender"),
        [25, 0],
        "repaired clocks make the call last until the send"
    );
    case.0 = causes::with_raw_clocks(&case.0);
    assert_eq!(case.wait("late_sender"), [20, 0]);
    assert_eq!(
        case.waits().violations,
        Violations {
            messages: 1,
            collectives: 0
        }
    );
    assert!(case.0.origin.late_warnings.so_far()[0].starts_with("Clock violations: 1."));
}

#[test]
fn a_time_range_takes_the_part_of_a_wait_that_lies_in_it() {
    let Case(whole, _folder) = Case::of(&[receive(10, 52, 1, 0), send("MPI_Send", 50, 51, 0, 0)]);
    let part = time_range::cut(&whole, 20e-9..45e-9, &Progress::default()).unwrap();
    assert_eq!(inclusive(&part, "late_sender", &[]), [25, 0]);
}

#[test]
fn the_worst_waits_come_first_and_each_breakdown_ignores_its_own_focus() {
    let case = collective(Operation::Barrier, None);
    let extract = Extract {
        is_in_region: None,
        waits: case.waits(),
        rows: (0..3).map(TraceRowId).collect(),
        range: 0..100,
    };
    assert_eq!(
        extract
            .worst(&Focus::default(), 1)
            .iter()
            .map(|wait| wait.length())
            .collect::<Vec<_>>(),
        [30]
    );
    let totals = extract.totals(&Focus {
        patterns: vec![Pattern::Barrier],
        row: Some(TraceRowId(2)),
        ..Focus::default()
    });
    assert_eq!(
        (totals.in_focus.ticks, totals.by_cause[&TraceRowId(1)].ticks),
        (15.0, 15.0)
    );
    assert_eq!(
        (
            totals.by_row[&TraceRowId(0)].ticks,
            totals.by_pattern[&Pattern::BarrierCompletion].ticks
        ),
        (30.0, 5.0)
    );
}
