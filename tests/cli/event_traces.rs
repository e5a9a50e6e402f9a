//! From OTF2 events to the call tree and the waits: pauses, tasks, calls that do not nest, and who waits for whom.
//! Times are written and compared in milliseconds.

use std::fs;

use rankscope::internal::{Engine, Progress, Step, Study, TableOf, TraceRowId, ViewKind};
use serde_json::{Value, json};

use crate::program::Program;
use crate::support::otf2::Event::*;
use crate::support::otf2::{Event, Layout, Operation, Writer};

const MILLISECOND: u64 = 1_000_000;

pub type Row = Vec<(u64, Event<'static>)>;

pub fn call(name: &'static str, enter: u64, leave: u64, inside: &[(u64, Event<'static>)]) -> Row {
    [&[(enter, Enter(name))], inside, &[(leave, Leave(name))]].concat()
}

pub fn milliseconds(seconds: &Value) -> u64 {
    (seconds.as_f64().unwrap_or(0.0) * 1e3).round() as u64
}

/// A trace in the folder `run`.
pub struct Trace(pub Program);

impl Trace {
    pub fn of(rows: &[Row]) -> Self {
        Self::with_threads(1, rows)
    }

    pub fn with_threads(threads: usize, rows: &[Row]) -> Self {
        let program = Program::in_empty_folder();
        let layout = Layout {
            processes: rows.len() / threads,
            threads,
            big_endian: false,
        };
        let mut writer = Writer::create(&program.folder().join("run"), layout).unwrap();
        for (row, events) in rows.iter().enumerate() {
            for &(time, event) in events {
                let event = match event {
                    BufferFlush { stop } => BufferFlush {
                        stop: stop * MILLISECOND,
                    },
                    other => other,
                };
                writer.push(row, time * MILLISECOND, event);
            }
        }
        writer.finish().unwrap();
        Self(program)
    }

    /// The exclusive values that are not zero, as `main/solve 12`, sorted. The root has an empty path.
    pub fn exclusive(&self, metric: &str, options: &str) -> Vec<String> {
        let tree = self
            .0
            .json(&format!("tree run --metric {metric} {options}"));
        let mut path = Vec::new();
        let mut values = Vec::new();
        for row in tree["rows"].as_array().unwrap() {
            path.truncate(row["depth"].as_u64().unwrap() as usize);
            path.push(row["name"].as_str().unwrap());
            let stored = &row["exclusive"][metric];
            let is_count = matches!(metric, "visits" | "cycles");
            let value = if is_count {
                stored.as_f64().unwrap_or(0.0) as u64
            } else {
                milliseconds(stored)
            };
            if value != 0 {
                values.push(format!("{} {value}", path[1..].join("/")));
            }
        }
        values.sort();
        values
    }

    /// The time of the whole run, which a time range that covers it and the timeline's steps must give too.
    fn times(&self) -> Vec<String> {
        let times = self.exclusive("time", "");
        assert_eq!(self.exclusive("time", "--time 0..9"), times);
        assert_eq!(
            self.exclusive("visits", "--time 0..9"),
            self.exclusive("visits", "")
        );
        assert_eq!(self.times_of_steps(), times);
        times
    }

    fn times_of_steps(&self) -> Vec<String> {
        let study = Study::of([&self.0.folder().join("run")]);
        let table = Engine::default()
            .get(&TableOf(study, ViewKind::TopDown), &Progress::default())
            .unwrap();
        let run = &table.runs()[0].whole;
        let trace = run.trace.as_ref().unwrap();
        let mut ticks = std::collections::BTreeMap::new();
        for row in 0..trace.rows().len() {
            let mut steps: Vec<Step> = Vec::new();
            let mut keep = |step| {
                steps.push(step);
                std::ops::ControlFlow::Continue(())
            };
            trace.steps(TraceRowId::new(row), -1, &mut keep).unwrap();
            for pair in steps.windows(2) {
                if let Some(context) = pair[0].context {
                    *ticks.entry(context).or_insert(0) += pair[1].time - pair[0].time;
                }
            }
        }
        ticks.retain(|_, ticks| *ticks > 0);
        let describe = |(context, ticks)| {
            let upwards = [context].into_iter().chain(run.tree.ancestors(context));
            let mut path: Vec<_> = upwards.map(|context| run.tree.name(context)).collect();
            path.reverse();
            format!("{} {}", path[1..].join("/"), ticks / MILLISECOND as i64)
        };
        let mut times: Vec<String> = ticks.into_iter().map(describe).collect();
        times.sort();
        times
    }

    fn warnings(&self, command: &str) -> String {
        self.0.run(&format!("{command} run")).errors
    }

    fn by_rank(&self, metric: &str) -> Vec<u64> {
        let ranks = self.0.json(&format!("ranks run --metric {metric}"));
        ranks["values"]
            .as_array()
            .unwrap()
            .iter()
            .map(milliseconds)
            .collect()
    }
}

#[test]
fn a_flush_goes_below_the_frame_that_its_causing_event_leaves_on_top() {
    let trace = Trace::of(&[vec![
        (0, Enter("main")),
        (10, BufferFlush { stop: 30 }),
        (10, Enter("pack")),
        (35, BufferFlush { stop: 42 }),
        (35, Leave("pack")),
        (50, Leave("main")),
    ]]);
    assert_eq!(
        trace.times(),
        [
            "main 18",
            "main/TRACE BUFFER FLUSH 7",
            "main/pack 5",
            "main/pack/TRACE BUFFER FLUSH 20"
        ]
    );
    assert_eq!(
        trace.exclusive("time", "--time 0.025..0.033"),
        ["main/pack 3", "main/pack/TRACE BUFFER FLUSH 5"]
    );
    assert_eq!(
        trace.exclusive("visits", "--time 0.025..0.04"),
        ["main/TRACE BUFFER FLUSH 1"]
    );
    for command in ["waits", "tree --metric late_sender"] {
        let warnings = trace.warnings(command);
        assert_eq!(
            warnings
                .matches("Buffer flushes: 2. The tracer paused for 0.027000 s")
                .count(),
            1,
            "{warnings}"
        );
    }
}

/// Two barriers. Rank 0 flushes before the first, and computes longer before the second.
fn flushing_ranks(flush_of_other: u64) -> Trace {
    let barrier = |begin, end| {
        let ending = CollectiveEnd {
            operation: Operation::Barrier,
            root: None,
            sent: 0,
            received: 0,
        };
        call(
            "MPI_Barrier",
            begin,
            end,
            &[(begin, CollectiveBegin), (end, ending)],
        )
    };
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
fn recording_that_is_off_is_one_visit_and_lasts_at_most_to_the_last_event() {
    let events = [
        (5, MeasurementOff),
        (9, Memory(1)),
        (25, MeasurementOn),
        (30, MeasurementOff),
    ];
    let trace = Trace::of(&[call("main", 0, 34, &events)]);
    assert_eq!(trace.times(), ["main 10", "main/MEASUREMENT OFF 24"]);
    assert_eq!(
        trace.exclusive("visits", ""),
        ["main 1", "main/MEASUREMENT OFF 2"]
    );
}

#[test]
fn a_range_after_a_pause_still_has_the_counters_gain() {
    let read = |time| (time, Cycles(100 * time));
    let trace = Trace::of(&[vec![
        read(0),
        (0, Enter("main")),
        (2, MeasurementOff),
        (4, MeasurementOn),
        (6, MeasurementOff),
        (8, MeasurementOn),
        (10, MeasurementOff),
        (12, MeasurementOn),
        read(20),
        (20, Leave("main")),
    ]]);
    assert_eq!(trace.exclusive("cycles", "--time 0.015.."), ["main 2000"]);
}

#[test]
fn time_outside_regions_is_the_roots_on_main_threads_but_for_pauses() {
    let pause = vec![(40, MeasurementOff), (60, MeasurementOn)];
    let main = [
        vec![(0, ProgramBegin)],
        call("solve", 10, 30, &[]),
        pause,
        vec![(100, ProgramEnd)],
    ]
    .concat();
    let helper = [call("poll", 0, 5, &[]), call("poll", 90, 95, &[])].concat();
    let trace = Trace::with_threads(2, &[main, helper]);
    assert_eq!(trace.times(), [" 60", "poll 10", "solve 20"]);
    assert_eq!(trace.by_rank("time"), [80, 10]);
    assert_eq!(
        trace.exclusive("time", "--time 0.025..0.07"),
        [" 20", "solve 5"]
    );
}

#[test]
fn little_time_outside_regions_is_dropped_in_every_range() {
    let trace = Trace::of(&[[vec![(0, ProgramBegin)], call("main", 2, 100, &[])].concat()]);
    assert_eq!(trace.times(), ["main 98"]);
    assert_eq!(trace.exclusive("time", "--time ..0.003"), ["main 1"]);
}

#[test]
fn overlapping_calls_go_on_below_the_caller_and_wait_there() {
    let receive = call(
        "MPI_Recv",
        30,
        60,
        &[(
            60,
            Recv {
                from: 1,
                tag: 0,
                bytes: 8,
            },
        )],
    );
    let phases = [
        vec![(5, Enter("a")), (10, Enter("b")), (20, Leave("a"))],
        receive,
        vec![(70, Leave("b"))],
    ]
    .concat();
    let trace = Trace::of(&[call("main", 0, 70, &phases), send(50, 0)]);
    assert_eq!(
        trace.times(),
        [
            "MPI_Send 1",
            "main 5",
            "main/a 5",
            "main/a/b 10",
            "main/b 20",
            "main/b/MPI_Recv 30"
        ]
    );
    assert!(
        !trace
            .exclusive("visits", "")
            .contains(&"main/b 1".to_owned())
    );
    assert_eq!(trace.exclusive("late_sender", ""), ["main/b/MPI_Recv 20"]);
    assert_eq!(trace.warnings("waits"), "");
}

#[test]
fn a_leave_under_another_name_ends_the_top_call_only_where_no_leave_is_missing() {
    let renamed = [
        (1, Enter("first")),
        (4, Leave("task")),
        (6, Enter("second")),
        (8, Leave("task")),
    ];
    assert_eq!(
        Trace::of(&[call("main", 0, 10, &renamed)]).times(),
        ["main 5", "main/first 3", "main/second 2"]
    );
    let lossy = Trace::of(&[call("main", 0, 10, &renamed[..3])]);
    assert_eq!(
        lossy.times(),
        ["main 1", "main/first 5", "main/first/second 4"]
    );
    assert!(lossy.warnings("tree").contains("never entered: 1"));
}

fn in_team(inside: &[(u64, Event<'static>)]) -> Row {
    [
        vec![(0, TeamBegin)],
        call("p", 0, 100, inside),
        vec![(100, TeamEnd)],
    ]
    .concat()
}

#[test]
fn a_suspended_task_takes_its_calls_off_the_stack_and_brings_them_back() {
    let trace = Trace::of(&[in_team(&[
        (10, TaskSwitch(1)),
        (10, Enter("a")),
        (20, TaskSwitch(2)),
        (20, Enter("b")),
        (25, TaskSwitch(1)),
        (40, Leave("a")),
        (40, TaskComplete(1)),
        (40, TaskSwitch(0)),
        (50, TaskSwitch(2)),
        (57, Leave("b")),
        (57, TaskComplete(2)),
        (57, TaskSwitch(0)),
    ])]);
    assert_eq!(trace.times(), ["p 63", "p/a 25", "p/a/b 5", "p/b 7"]);
    assert_eq!(trace.exclusive("visits", ""), ["p 1", "p/a 1", "p/a/b 1"]);
}

#[test]
fn an_untied_task_that_comes_back_has_the_calls_that_it_opened_elsewhere() {
    let home = in_team(&[
        (10, TaskSwitch(1)),
        (10, Enter("task")),
        (10, Enter("old")),
        (20, TaskSwitch(0)),
        (60, TaskSwitch(1)),
        (67, Leave("new")),
        (70, Leave("task")),
        (70, TaskComplete(1)),
        (70, TaskSwitch(0)),
    ]);
    let away = in_team(&[
        (30, TaskSwitch(1)),
        (35, Leave("old")),
        (36, Enter("new")),
        (40, TaskSwitch(0)),
    ]);
    for rows in [[home.clone(), away.clone()], [away, home]] {
        let trace = Trace::with_threads(2, &rows);
        assert_eq!(
            trace.times(),
            ["p 170", "p/task 4", "p/task/new 11", "p/task/old 15"]
        );
        assert_eq!(trace.warnings("tree"), "");
    }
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
fn a_trace_that_is_still_being_written_is_called_unfinished() {
    let Trace(program) = Trace::of(&[call("main", 0, 1, &[])]);
    let folder = program.folder().join("run");
    assert!(
        program
            .refusal("info run/traces")
            .contains("no experiment found")
    );
    fs::rename(folder.join("traces.def"), folder.join("aside")).unwrap();
    assert!(program.refusal("info run").contains("unfinished"));
    fs::rename(folder.join("aside"), folder.join("traces.def")).unwrap();
    fs::remove_file(folder.join("traces.otf2")).unwrap();
    fs::create_dir_all(program.folder().join("job/scorep-measurement-tmp")).unwrap();
    for path in [
        "run",
        "run/traces",
        "run/traces.def",
        "run/traces/0.evt",
        "job",
        "job/scorep-measurement-tmp",
    ] {
        assert!(
            program
                .refusal(&format!("info {path}"))
                .contains("unfinished"),
            "{path}"
        );
    }
}
