//! Clock repair. Times are written and compared in milliseconds.

use serde_json::json;

use crate::causes::{barrier, receive, send, work};
use crate::event_traces::{Row, Trace, milliseconds};

/// Rank 0 is slow. The clock of rank 1 is behind by `lag`, so that it seems to leave the barriers before rank 0 comes.
fn lagging(lag: u64) -> Trace {
    let row = |start: u64, length: u64| -> Row {
        let step = |at: u64| {
            [
                work("solve", at, at + length),
                barrier(at + length, at + 12),
            ]
            .concat()
        };
        [start, start + 12, start + 24]
            .into_iter()
            .flat_map(step)
            .collect()
    };
    Trace::of(&[row(100, 10), row(100 - lag, 4)])
}

#[test]
fn an_offset_is_taken_from_the_moments_at_which_ranks_leave_barriers() {
    let trace = lagging(40);
    assert_eq!(trace.exclusive("wait_at_barrier", ""), ["MPI_Barrier 18"]);
    let found = trace.0.json("causes run");
    assert_eq!(
        [&found["largest_clock_shift"], &found["run_time"]].map(milliseconds),
        [40, 36]
    );
    assert_eq!(found["causes"][0]["processes"], json!([0]));
    assert!(
        trace
            .0
            .run("waits run")
            .errors
            .contains("Clocks repaired by up to 40.0 ms")
    );
    assert_eq!(
        trace.0.json("waits run")["clock_violations"]["collectives"],
        3
    );
    assert_eq!(
        trace.0.json("waits run")["waits"][0]["cause_path"],
        json!(["solve"])
    );
}

#[test]
fn raw_clocks_are_left_as_recorded() {
    let trace = lagging(40);
    assert_eq!(
        trace.exclusive("wait_at_barrier", "--raw-clocks"),
        ["MPI_Barrier 24"]
    );
    assert!(
        trace
            .0
            .run("waits run --raw-clocks")
            .errors
            .contains("Clock violations: 3")
    );
    let unchanged = trace.0.json("whatif run --raw-clocks");
    assert_eq!(
        [&unchanged["run_time"], &unchanged["predicted"]].map(milliseconds),
        [76, 76]
    );
}

#[test]
fn clocks_without_a_violation_stay() {
    let trace = lagging(1);
    assert_eq!(trace.0.json("causes run")["largest_clock_shift"], 0.0);
    assert_eq!(trace.0.run("waits run").errors, "");
}

#[test]
fn time_is_not_repaired() {
    let trace = lagging(40);
    assert_eq!(
        trace.exclusive("time", "--time 0.06..0.07"),
        ["MPI_Barrier 6", "solve 4"]
    );
}

/// Each message arrives before it is sent, in both directions, so no offset can mend them all.
#[test]
fn what_offsets_cannot_mend_is_delayed_until_its_cause() {
    let trace = Trace::of(&[
        [
            work("solve", 0, 20),
            send(1, 20, 21),
            receive(1, 21, 50),
            work("pack", 50, 60),
        ]
        .concat(),
        [receive(0, 0, 15), work("solve", 15, 56), send(0, 56, 57)].concat(),
    ]);
    let found = trace.0.json("causes run");
    assert!(found["largest_clock_shift"].as_f64().unwrap() > 0.0);
    let unchanged = trace.0.json("whatif run");
    assert_eq!(unchanged["predicted"], unchanged["run_time"]);
    let path = trace.0.json("tree run --metric critical_path --depth 0");
    assert_eq!(
        path["rows"][0]["inclusive"]["critical_path"],
        found["run_time"]
    );

    // No wait is cut short by the end of its call: each lasts until its send starts.
    let waits = trace.0.json("waits run");
    let of_rank = |rank: &str| {
        let mut all = waits["waits"].as_array().unwrap().iter();
        let wait = all
            .find(|wait| wait["rank"].as_str().unwrap().contains(rank))
            .unwrap();
        wait["start"].as_f64().unwrap() + wait["seconds"].as_f64().unwrap()
    };
    assert!((of_rank("Rank 1") - 0.020).abs() < 1e-9, "{waits}");
    assert!(of_rank("Rank 0") > 0.050, "{waits}");
}
