//! From OTF2 events to the waits: which messages match, and who waits for whom.
//! Times are written and compared in milliseconds.

use serde_json::json;

use crate::causes::barrier;
use crate::event_traces::{Row, Trace, call, in_team};
use crate::support::otf2::Event::*;
use crate::support::otf2::Operation;

/// Two barriers. Rank 0 flushes before the first, and computes longer before the second.
fn flushing_ranks(flush_of_other: u64) -> Trace {
    let rank = |flush, second_arrival| {
        let first_arrival = 100 + flush;
        let first_step = call(
            "step",
            0,
            first_arrival,
            &[(5, BufferFlush { stop: 5 + flush })],
        );
        let second_step = call("step", 140, second_arrival, &[]);
        [
            first_step,
            barrier(first_arrival, 140),
            second_step,
            barrier(second_arrival, 200),
        ]
        .concat()
    };
    Trace::of(&[rank(40, 200), rank(flush_of_other, 190)])
}

#[test]
fn a_wait_that_an_earlier_flush_causes_is_blamed_on_the_tracer() {
    let trace = flushing_ranks(0);
    let waits = &trace.0.json("waits run")["waits"];
    assert_eq!(
        waits[0]["cause_path"],
        json!(["step", "TRACE BUFFER FLUSH"])
    );
    assert_eq!(waits[1]["cause_path"], json!(["step"]));
    for command in ["waits", "tree --metric wait_at_barrier"] {
        assert!(
            trace
                .warnings(command)
                .contains("Waits for the tracer: 1. About 0.040000 s")
        );
    }
    assert!(
        flushing_ranks(25)
            .warnings("waits")
            .contains("Waits for the tracer: 1. About 0.015000 s")
    );
    assert!(
        !flushing_ranks(40)
            .warnings("waits")
            .contains("Waits for the tracer")
    );
}

#[test]
fn a_thread_does_not_wait_at_a_barrier_while_it_runs_a_task() {
    let worker = in_team(&call(
        "!$omp barrier",
        10,
        90,
        &call("!$omp task", 30, 80, &[]),
    ));
    let trace = Trace::with_threads(2, &[worker, in_team(&call("!$omp barrier", 85, 90, &[]))]);
    assert_eq!(trace.by_rank("omp_explicit_barrier_wait"), [25, 0]);
    assert_eq!(
        trace.exclusive("omp_explicit_barrier_wait", "--time 0.025..0.08"),
        ["p/!$omp barrier 5"]
    );
}

#[test]
fn a_task_group_on_one_thread_does_not_shift_the_teams_barriers() {
    let barrier = |enter| call("!$omp implicit barrier", enter, 90, &[]);
    let grouping = in_team(&[call("!$omp taskgroup", 5, 70, &[]), barrier(75)].concat());
    let trace = Trace::with_threads(2, &[grouping, in_team(&barrier(20))]);
    assert_eq!(trace.by_rank("omp_implicit_barrier_wait"), [0, 55]);
    assert_eq!(trace.by_rank("omp_explicit_barrier_wait"), [0, 0]);
}

fn send(time: u64, tag: u64) -> Row {
    call(
        "MPI_Send",
        time,
        time + 1,
        &[(
            time,
            Send {
                to: 0,
                tag,
                bytes: 8,
            },
        )],
    )
}

fn receive(enter: u64, leave: u64, tag: u64) -> Row {
    call(
        "MPI_Recv",
        enter,
        leave,
        &[(
            leave,
            Recv {
                from: 1,
                tag,
                bytes: 8,
            },
        )],
    )
}

fn wait(enter: u64, leave: u64, request: u64) -> Row {
    call(
        "MPI_Wait",
        enter,
        leave,
        &[(
            leave,
            Irecv {
                from: 1,
                tag: 0,
                bytes: 8,
                request,
            },
        )],
    )
}

#[test]
fn receives_match_in_the_order_of_posting_even_within_one_call() {
    let posts = call(
        "MPI_Startall",
        1,
        2,
        &[
            (1, IrecvRequest { request: 8 }),
            (1, IrecvRequest { request: 3 }),
        ],
    );
    let receiver = [posts, wait(10, 61, 3), wait(62, 63, 8)].concat();
    let trace = Trace::of(&[receiver, [send(5, 0), send(60, 0)].concat()]);
    assert_eq!(trace.by_rank("late_sender"), [50, 0]);
}

#[test]
fn calls_from_fortran_block_as_those_from_c_do() {
    let sender = call(
        "mpi_ssend_",
        10,
        45,
        &[(
            10,
            Send {
                to: 0,
                tag: 0,
                bytes: 8,
            },
        )],
    );
    assert_eq!(
        Trace::of(&[receive(40, 46, 0), sender]).by_rank("late_receiver"),
        [0, 30]
    );
}

#[test]
fn a_probe_posts_the_receive_of_its_message() {
    let probe = call(
        "MPI_Mprobe",
        6,
        7,
        &[(
            7,
            Probe {
                from: 1,
                tag: 0,
                message: 4,
            },
        )],
    );
    let late_take = call(
        "MPI_Mrecv",
        70,
        71,
        &[(
            71,
            Mrecv {
                message: 4,
                bytes: 8,
            },
        )],
    );
    let trace = Trace::of(&[
        [probe, receive(10, 61, 0), late_take].concat(),
        [send(5, 0), send(60, 0)].concat(),
    ]);
    assert_eq!(trace.exclusive("late_sender", ""), ["MPI_Recv 50"]);
    assert_eq!(trace.warnings("waits"), "");
}

#[test]
fn a_receive_without_a_record_ends_the_matching_of_envelopes_that_lack_one() {
    let unrecorded = call("MPI_Mrecv", 11, 21, &[]);
    let receiver = [
        receive(0, 11, 0),
        unrecorded,
        receive(22, 41, 0),
        receive(42, 51, 1),
    ]
    .concat();
    let trace = Trace::of(&[
        receiver,
        [send(10, 0), send(20, 0), send(40, 0), send(50, 1)].concat(),
    ]);
    assert_eq!(trace.by_rank("late_sender"), [10 + 8, 0]);
    assert_eq!(trace.0.json("comms run")["messages"]["matched"], 2);
    assert!(
        trace
            .warnings("waits")
            .contains("Calls of MPI_Mrecv without a record: 1.")
    );
}

#[test]
fn receives_that_no_thread_completes_or_cancels_are_counted() {
    let posts = call(
        "MPI_Startall",
        1,
        2,
        &[1, 2, 3].map(|request| (1, IrecvRequest { request })),
    );
    let poster = [
        posts,
        call("MPI_Wait", 3, 4, &[(4, RequestCancelled { request: 1 })]),
    ]
    .concat();
    let trace = Trace::with_threads(2, &[poster, wait(10, 12, 2), send(5, 0), Vec::new()]);
    for command in ["waits", "comms"] {
        assert!(
            trace
                .warnings(command)
                .contains("Receives without a recorded end: 1.")
        );
    }
}

/// Each member has its begin, its end and the bytes that it sends.
fn collective(name: &'static str, operation: Operation, members: [(u64, u64, u64); 3]) -> Trace {
    Trace::of(&members.map(|(begin, end, sent)| {
        let records = [
            (begin, CollectiveBegin),
            (
                end,
                CollectiveEnd {
                    operation,
                    root: Some(0),
                    sent,
                    received: 8,
                },
            ),
        ];
        call(name, begin, end, &records)
    }))
}

#[test]
fn the_root_of_a_reduction_waits_for_the_last_sender() {
    let trace = collective(
        "MPI_Reduce",
        Operation::Reduce,
        [(5, 80, 8), (70, 71, 8), (20, 21, 8)],
    );
    assert_eq!(trace.by_rank("early_reduce"), [65, 0, 0]);
    assert_eq!(
        trace.0.json("waits run")["waits"][0]["cause"],
        "MPI Rank 1 / Master thread"
    );
}

#[test]
fn a_member_that_sends_nothing_is_awaited_only_if_nobody_leaves_without_it() {
    let gather = |end| {
        collective(
            "MPI_Allgatherv",
            Operation::AllGatherV,
            [(3, end, 8), (9, end, 8), (50, 55, 0)],
        )
    };
    assert_eq!(gather(52).by_rank("wait_at_nxn"), [47, 41, 0]);
    assert_eq!(gather(52).by_rank("nxn_completion"), [0, 0, 3]);
    assert_eq!(gather(12).by_rank("wait_at_nxn"), [6, 0, 0]);
}

#[test]
fn a_neighbourhood_collective_has_no_waits_and_no_clock_violations() {
    let trace = collective(
        "MPI_Neighbor_allgather",
        Operation::AllGather,
        [(40, 42, 8), (5, 42, 8), (5, 7, 8)],
    );
    assert_eq!(trace.by_rank("wait_at_nxn"), [0; 3]);
    assert_eq!(trace.warnings("waits"), "");
}

#[test]
fn thousands_of_open_requests_can_complete_in_any_order() {
    const COUNT: u64 = 3000;
    let post = |request| {
        call(
            "MPI_Irecv",
            request,
            request + 1,
            &[(request, IrecvRequest { request })],
        )
    };
    let mut receiver: Row = (0..COUNT).flat_map(post).collect();
    // The last request goes with the last send, and is waited for first.
    receiver.extend(wait(COUNT, 4 * COUNT, COUNT - 1));
    for request in (0..COUNT - 1).rev() {
        let enter = 5 * COUNT - request;
        receiver.extend(wait(enter, enter + 1, request));
    }
    let sender: Row = (0..COUNT).flat_map(|nth| send(3 * nth, 0)).collect();
    let trace = Trace::of(&[receiver, sender]);
    assert_eq!(trace.by_rank("late_sender"), [3 * (COUNT - 1) - COUNT, 0]);
    assert_eq!(trace.warnings("waits"), "");
}
