//! From OTF2 events to the call tree: pauses, tasks, and calls that do not nest.
//! Times are written and compared in milliseconds.

use std::fs;

use crate::causes::send;
use crate::event_traces::{Trace, call, in_team};
use crate::support::otf2::Event::*;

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
    let trace = Trace::of(&[call("main", 0, 70, &phases), send(0, 50, 51)]);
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
