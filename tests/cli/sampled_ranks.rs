//! Each rank's time where it comes from the samples of an HPCToolkit trace.

use rankscope::internal::demo::hpctoolkit_xml;
use rankscope::internal::demo::hpctoolkit_xml::PerThread;
use rankscope::internal::demo::recording::{Recording, Sample};
use rankscope::internal::{ContextId, Kind};
use serde_json::{Value, json};

use crate::program::Program;
use crate::support::synthetic::Shape;

const SECOND: u64 = 1_000_000_000;

/// Three processes with samples at 0, 1, 2 and 3 s on one line, and one on a second line `last_gaps` later. The
/// profile charges that one `charged` seconds. Also gives the file's id of the second line.
fn write(program: &Program, last_gaps: [u64; 3], charged: [f64; 3], values: PerThread) -> u64 {
    let shape = Shape {
        processes: 3,
        ..Shape::default()
    }
    .recording();
    let lines: Vec<ContextId> = shape
        .tree
        .ids()
        .filter(|&context| shape.tree.kind(context) == Kind::Line)
        .collect();
    let [first, second] = [lines[0], lines[1]];
    let sample = |seconds: u64, context| Sample {
        time: (100 + seconds) * SECOND,
        context: Some(context),
    };
    let samples = |gap: u64| {
        (0..4)
            .map(|time| sample(time, first))
            .chain([sample(3 + gap, second)])
            .collect()
    };
    let recording = Recording {
        samples: last_gaps.map(samples).into(),
        own_costs: Box::new(move |thread, _, own| {
            own[first.index()] = 3e6;
            own[second.index()] = charged[thread] * 1e6;
        }),
        ..shape
    };
    hpctoolkit_xml::write(
        &recording,
        &program.folder().join("run"),
        values,
        PerThread::Loose,
    )
    .unwrap();
    let tree = program.json("tree run");
    let wanted = charged.iter().sum::<f64>() * 1e6;
    let is_second =
        |row: &&Value| row["kind"] == "line" && row["inclusive"]["CPUTIME (usec)"] == wanted;
    tree["rows"]
        .as_array()
        .unwrap()
        .iter()
        .find(is_second)
        .unwrap()["id"]
        .as_u64()
        .unwrap()
}

#[test]
fn without_per_thread_values_a_sample_is_charged_the_gap_before_it() {
    let program = Program::with_demo();
    let id = write(&program, [1, 2, 7], [1.0, 2.0, 7.0], PerThread::Absent);
    assert_eq!(
        program.json(&format!("ranks run --context {id}"))["values"],
        json!([1e6, 2e6, 7e6])
    );
    assert_eq!(program.json("info run")["overview"]["processes"], 3);
    assert!(program.text("ranks run").contains("comes from its trace"));
}

#[test]
fn a_gap_in_which_a_thread_slept_is_not_its_cpu_time() {
    let program = Program::with_demo();
    write(&program, [1, 1, 500], [1.0, 1.0, 1.0], PerThread::Absent);
    assert_eq!(program.json("ranks run")["values"], json!([4e6, 4e6, 4e6]));
}

#[test]
fn in_a_time_range_a_rank_without_a_trace_is_unknown() {
    let program = Program::with_demo();
    write(&program, [1, 2, 7], [1.0, 2.0, 7.0], PerThread::Loose);
    std::fs::remove_file(
        program
            .folder()
            .join("run/app-000001-000-00000001-10001-0.hpctrace"),
    )
    .unwrap();
    assert_eq!(
        program.json("ranks run --time 1..6")["values"],
        json!([3e6, null, 5e6])
    );
    let root = &program.json("tree run --time 1..6 --stats --per-process")["rows"][0];
    assert_eq!(root["stats"]["CPUTIME (usec)"]["mean"], 4e6);
    assert_eq!(root["inclusive"]["CPUTIME (usec)"], 4e6);
}

#[test]
fn traces_of_some_ranks_do_not_stand_in_for_all() {
    let program = Program::with_demo();
    write(&program, [1, 2, 7], [1.0, 2.0, 7.0], PerThread::Absent);
    std::fs::remove_file(
        program
            .folder()
            .join("run/app-000002-000-00000001-10002-0.hpctrace"),
    )
    .unwrap();
    assert_eq!(program.json("info run")["ranks"], json!([]));
}
