//! The critical path, delay costs and predictions, on traces that can be worked out on paper.
//! Times are written and compared in milliseconds.

use serde_json::json;

use crate::event_traces::{Row, Trace, call, milliseconds};
use crate::program::{Program, assert_close};
use crate::support::otf2::Event::*;
use crate::support::otf2::Operation;

pub fn send(to: usize, enter: u64, leave: u64) -> Row {
    call(
        "MPI_Send",
        enter,
        leave,
        &[(
            enter,
            Send {
                to,
                tag: 0,
                bytes: 8,
            },
        )],
    )
}

pub fn receive(from: usize, enter: u64, leave: u64) -> Row {
    call(
        "MPI_Recv",
        enter,
        leave,
        &[(
            leave,
            Recv {
                from,
                tag: 0,
                bytes: 8,
            },
        )],
    )
}

pub fn barrier(enter: u64, leave: u64) -> Row {
    let end = CollectiveEnd {
        operation: Operation::Barrier,
        root: None,
        sent: 0,
        received: 0,
    };
    call(
        "MPI_Barrier",
        enter,
        leave,
        &[(enter, CollectiveBegin), (leave, end)],
    )
}

pub fn work(name: &'static str, enter: u64, leave: u64) -> Row {
    call(name, enter, leave, &[])
}

/// Rank 0 is slow, and holds up rank 1, which holds up rank 2. The run lasts from 10 to 82.
fn relay() -> Trace {
    let process = |calls: &[Row], end| {
        [
            work("MPI_Init", 0, 10),
            calls.concat(),
            work("MPI_Finalize", end, 90),
        ]
        .concat()
    };
    Trace::of(&[
        process(&[work("solve", 10, 60), send(1, 60, 61)], 61),
        process(
            &[
                work("solve", 10, 30),
                receive(0, 30, 61),
                work("pack", 61, 71),
                send(2, 71, 72),
            ],
            72,
        ),
        process(
            &[
                work("solve", 10, 30),
                receive(1, 30, 72),
                work("pack", 72, 82),
            ],
            82,
        ),
    ])
}

/// In each step another of three ranks needs 7 in place of 1, and then all meet.
fn moving_imbalance(steps: u64) -> Trace {
    let row = |rank: u64| {
        let step = |step: u64| {
            let start = 8 * step;
            let end = start + if step % 3 == rank { 7 } else { 1 };
            [work("solve", start, end), barrier(end, start + 8)].concat()
        };
        (0..steps).flat_map(step).collect()
    };
    Trace::of(&[0, 1, 2].map(row))
}

fn predicted(trace: &Trace, options: &str) -> u64 {
    milliseconds(&trace.0.json(&format!("whatif run {options}"))["predicted"])
}

#[test]
fn the_critical_path_goes_over_to_whoever_is_waited_for() {
    let trace = relay();
    assert_eq!(
        trace.exclusive("critical_path", ""),
        ["MPI_Recv 2", "pack 20", "solve 50"]
    );
    assert_eq!(
        trace.exclusive("critical_path", "--process 1"),
        ["MPI_Recv 1", "pack 10"]
    );
    assert_eq!(
        trace.exclusive("critical_imbalance", ""),
        ["MPI_Recv 1", "pack 13", "solve 20"]
    );
    assert_eq!(
        trace.exclusive("critical_path", "--time 0.05..0.066"),
        ["MPI_Recv 1", "pack 5", "solve 10"]
    );
}

#[test]
fn all_waiting_is_charged_to_the_work_that_began_it() {
    let trace = relay();
    let found = trace.0.json("causes run");
    assert_eq!(
        [&found["run_time"], &found["waiting"]].map(milliseconds),
        [72, 102]
    );
    let causes = found["causes"].as_array().unwrap();
    assert_close(
        causes
            .iter()
            .map(|cause| cause["delay"].as_f64().unwrap())
            .sum(),
        0.102,
    );

    // Of rank 0's wait at the end, 41 parts in 52 go to rank 2's wait, and of that 30 in 41 to rank 1's.
    let solve = &causes[0];
    assert_eq!(
        [&solve["name"], &solve["processes"]],
        [&json!("solve"), &json!([0])]
    );
    assert_close(solve["delay_short"].as_f64().unwrap(), 0.030);
    assert_close(
        solve["delay_long"].as_f64().unwrap(),
        (0.041 + 0.021 * 41.0 / 52.0) * 30.0 / 41.0,
    );
    assert_eq!(milliseconds(&solve["gain"]), 20);
    assert_eq!(
        [&solve["worst"]["start"], &solve["worst"]["end"]].map(milliseconds),
        [10, 60]
    );
    assert_eq!(
        [&causes[2]["name"], &causes[2]["gain"]],
        [&json!("MPI_Recv"), &json!(null)]
    );
    assert_eq!(trace.exclusive("delay_short", "--process 0"), ["solve 30"]);
}

#[test]
fn a_time_range_chooses_the_waiting_and_ranks_choose_the_causes() {
    let trace = relay();
    let early = trace.0.json("causes run --time ..0.04");
    assert_eq!(milliseconds(&early["waiting"]), 20);
    let of_last = trace.0.json("causes run --process 2");
    assert_eq!(of_last["causes"][0]["name"], "pack");
    assert_eq!(of_last["causes"][0]["processes"], json!([2]));
}

#[test]
fn gains_come_from_the_chosen_region_or_time_alone() {
    let trace = Trace::of(&[[10, 37], [30, 51]].map(|[first, second]| {
        let phase = |name, start, solved, end| {
            call(
                name,
                start,
                end,
                &[work("solve", start, solved), barrier(solved, end)].concat(),
            )
        };
        [phase("setup", 0, first, 31), phase("step", 31, second, 52)].concat()
    }));
    for (options, expected) in [
        ("", [52, 34, 17]),
        ("--region step", [21, 14, 7]),
        ("--time ..0.031", [31, 20, 10]),
    ] {
        let found = trace.0.json(&format!("causes run {options}"));
        let numbers = [
            &found["run_time"],
            &found["waiting"],
            &found["causes"][0]["gain"],
        ];
        assert_eq!(numbers.map(milliseconds), expected, "{options}");
    }
}

#[test]
fn a_region_counts_the_communication_that_begins_in_it() {
    let isend = Isend {
        to: 1,
        tag: 0,
        bytes: 100,
        request: 1,
    };
    let put = |enter, bytes| {
        let access = RmaPut {
            target: 1,
            bytes,
            id: enter,
        };
        call("MPI_Put", enter, enter + 1, &[(enter, access)])
    };
    let sender = [
        call(
            "setup",
            0,
            10,
            &[send(1, 1, 2), put(3, 7), barrier(5, 9)].concat(),
        ),
        call(
            "step",
            10,
            20,
            &[
                call("MPI_Isend", 11, 12, &[(11, isend)]),
                put(13, 30),
                barrier(15, 19),
            ]
            .concat(),
        ),
        call("MPI_Wait", 21, 22, &[(22, IsendComplete { request: 1 })]),
    ];
    let receiver = [
        call("setup", 0, 10, &[receive(0, 1, 3), barrier(5, 9)].concat()),
        call("step", 10, 20, &barrier(15, 19)),
        receive(0, 21, 23),
    ];
    let program = Trace::of(&[sender.concat(), receiver.concat()]).0;
    for (options, expected) in [
        ("", ["message 2 108", "rma 2 37", "collective 2 0"]),
        (
            "--region step",
            ["message 1 100", "rma 1 30", "collective 1 0"],
        ),
    ] {
        let table = program.text(&format!("comms run --format csv {options}"));
        let summary = |line: &str| {
            let fields: Vec<&str> = line.split(',').collect();
            format!("{} {} {}", fields[0], fields[6], fields[7])
        };
        assert_eq!(Vec::from_iter(table.lines().skip(1).map(summary)), expected);
    }
    program.text("plot matrix run --region step -o matrix.csv");
    let matrix = std::fs::read_to_string(program.folder().join("matrix.csv")).unwrap();
    assert!(matrix.ends_with("\n0,1,1,100\n"), "{matrix}");
}

#[test]
fn a_run_opens_on_its_causes() {
    let overview = &relay().0.json("info run")["overview"];
    assert_eq!(overview["causes"][0]["name"], "solve");
    let first = &overview["findings"][0];
    assert_eq!([&first["kind"], &first["name"]], ["cause", "solve"]);
    assert_eq!(
        [&first["processes"], &first["estimated"]],
        [&json!([0]), &json!(false)]
    );
    assert_eq!(milliseconds(&first["gain"]), 20);
}

#[test]
fn slow_transfers_that_make_nobody_late_are_a_finding() {
    let row = || [work("solve", 0, 5), barrier(5, 20)].concat();
    let trace = Trace::of(&[row(), row()]);
    let findings = &trace.0.json("info run")["overview"]["findings"];
    assert_eq!(findings.as_array().unwrap().len(), 1, "{findings}");
    assert_eq!(findings[0]["kind"], "network");
    assert_eq!(milliseconds(&findings[0]["gain"]), 15);
}

#[test]
fn changes_are_predicted_alone_and_together() {
    let trace = relay();
    assert_eq!(predicted(&trace, ""), 72);
    assert_eq!(predicted(&trace, "--balance solve"), 52);
    assert_eq!(predicted(&trace, "--faster pack=2"), 62);
    assert_eq!(predicted(&trace, "--faster-row top-down:pack=0.5"), 92);
    assert_eq!(predicted(&trace, "--ideal-network"), 70);
    assert_eq!(
        predicted(
            &trace,
            "--balance solve --faster solve=3 --faster pack=2 --ideal-network"
        ),
        20
    );
}

#[test]
fn a_change_that_cannot_be_made_is_refused_or_explained() {
    let trace = relay();
    assert!(
        trace
            .0
            .refusal("whatif run --balance solver")
            .contains("Near it are: solve")
    );
    for factor in ["solve", "solve=0", "solve=-1", "solve=nan", "solve=inf"] {
        assert!(
            trace
                .0
                .refusal(&format!("whatif run --faster {factor}"))
                .contains("factor")
        );
    }
    let outcome = trace.0.run("whatif run --faster MPI_Recv=2");
    assert!(
        outcome.output.contains("as it does now"),
        "{}",
        outcome.output
    );
    assert!(
        outcome.errors.contains("An ideal network"),
        "{}",
        outcome.errors
    );
    assert!(
        Program::with_demo()
            .refusal("causes before")
            .contains("need an OTF2 trace")
    );
}

#[test]
fn every_format_gives_the_first_cause() {
    let trace = relay();
    let text = trace.0.text("causes run");
    assert!(
        text.starts_with("solve takes longer on process 0, which causes 72."),
        "{text}"
    );
    assert!(
        text.contains("If balanced, the run would take 52") && text.contains("cannot foresee"),
        "{text}"
    );
    assert!(
        trace
            .0
            .text("causes run --format markdown")
            .starts_with("**solve takes longer")
    );
    let csv = trace.0.text("causes run --format csv");
    assert!(
        csv.lines()
            .nth(1)
            .unwrap()
            .starts_with("solve,solve,0,imbalance,balance,0.072"),
        "{csv}"
    );
    let csv = trace.0.text("whatif run --balance solve --format csv");
    assert!(
        csv.lines().nth(1).unwrap().starts_with("0.072,0.052,"),
        "{csv}"
    );
    assert!(
        trace
            .0
            .text("whatif run --balance solve --format markdown")
            .starts_with("**With solve balanced")
    );
}

/// It has more waits than one batch takes.
#[test]
fn an_imbalance_that_moves_is_found_although_all_ranks_have_the_same_total() {
    let trace = moving_imbalance(12_000);
    let found = trace.0.json("causes run");
    let solve = &found["causes"][0];
    assert_eq!(solve["processes"].as_array().unwrap().len(), 3);
    assert_eq!(milliseconds(&solve["delay_short"]), 12_000 * 2 * 6);
    assert_eq!(milliseconds(&solve["gain"]), 12_000 * 4);
}

#[test]
fn calls_that_differ_in_number_are_balanced_by_their_totals() {
    let trace = Trace::of(&[
        [work("solve", 0, 10), work("solve", 10, 30), barrier(30, 31)].concat(),
        [work("solve", 0, 10), barrier(10, 31)].concat(),
        [work("other", 0, 5), barrier(5, 31)].concat(),
    ]);
    assert_eq!(predicted(&trace, "--balance solve"), 21);
}

#[test]
fn serial_code_is_charged_for_the_workers_that_it_leaves_idle() {
    let team = || {
        [
            vec![(12, TeamBegin)],
            work("!$omp parallel", 12, 20),
            vec![(20, TeamEnd)],
        ]
        .concat()
    };
    let master = call("main", 0, 20, &[work("read", 0, 12), team()].concat());
    let trace = Trace::with_threads(3, &[master, team(), team()]);
    let read = &trace.0.json("causes run")["causes"][0];
    assert_eq!(
        [&read["name"], &read["kind"], &read["remedy"]],
        ["read", "serial", "parallelise"]
    );
    assert_eq!(
        [&read["delay"], &read["gain"], &read["remedy_gain"]].map(milliseconds),
        [24, 0, 8]
    );
}

#[test]
fn a_run_in_which_nobody_waits_has_no_causes() {
    let row = || [work("solve", 0, 5), barrier(5, 6)].concat();
    let trace = Trace::of(&[row(), row()]);
    assert_eq!(trace.0.json("causes run")["causes"], json!([]));
    assert_eq!(trace.0.text("causes run"), "No rank waits for another.\n");
}

#[test]
fn the_timeline_draws_the_critical_path_only_when_asked() {
    let trace = relay();
    let has_path = |options: &str| {
        trace
            .0
            .text(&format!("plot timeline run -o timeline.svg {options}"));
        std::fs::read_to_string(trace.0.folder().join("timeline.svg"))
            .unwrap()
            .contains("Critical path")
    };
    assert_eq!([has_path(""), has_path("--critical-path")], [false, true]);
}

#[test]
fn the_one_cause_of_waiting_is_named_even_where_balancing_it_would_not_help() {
    let trace = Trace::of(&[
        [work("ocean", 0, 50), barrier(50, 50)].concat(),
        [work("air", 0, 40), barrier(40, 50)].concat(),
    ]);
    let first = &trace.0.json("info run")["overview"]["findings"][0];
    assert_eq!([&first["kind"], &first["name"]], ["cause", "ocean"]);
    let text = first["text"].as_str().unwrap();
    assert!(text.ends_with("the run would be no shorter."), "{text}");
}

#[test]
fn a_sender_that_never_waits_can_be_far_ahead_in_a_replay() {
    const STEPS: u64 = 1000;
    let produce = |step: u64| {
        [
            work("produce", 9 * step, 9 * step + 8),
            send(1, 9 * step + 8, 9 * step + 9),
        ]
        .concat()
    };
    let consume = |step: u64| {
        let arrival = 9 * step + 9;
        let ready = if step == 0 { 0 } else { arrival - 6 };
        [
            receive(0, ready, arrival),
            work("consume", arrival, arrival + 3),
        ]
        .concat()
    };
    let trace = Trace::of(&[
        (0..STEPS).flat_map(produce).collect(),
        (0..STEPS).flat_map(consume).collect(),
    ]);
    assert_eq!(predicted(&trace, "--faster produce=2"), 5 * STEPS + 3);
    // Now the receiver sets the pace, and needs each send long after it was made.
    assert_eq!(predicted(&trace, "--faster produce=8"), 1 + 4 * STEPS);
}

#[test]
fn each_of_many_causes_has_its_own_gain() {
    const NAMES: [&str; 20] = [
        "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m", "n", "o", "p", "q", "r",
        "s", "t",
    ];
    // The n-th function takes 2n longer on one of the two ranks, so balancing it gains n.
    let row = |rank: u64| {
        let mut row = Row::new();
        let mut start = 0;
        for (n, name) in (1..).zip(NAMES) {
            let end = start + if n % 2 == rank { 1 + 2 * n } else { 1 };
            let release = start + 2 + 2 * n;
            row.extend([work(name, start, end), barrier(end, release)].concat());
            start = release;
        }
        row
    };
    let report = Trace::of(&[row(0), row(1)]).0.json("causes run");
    let causes = report["causes"].as_array().unwrap();
    let gains: Vec<u64> = causes
        .iter()
        .map(|cause| milliseconds(&cause["gain"]))
        .collect();
    assert_eq!(gains, (1..=20).rev().collect::<Vec<u64>>());
}
