//! Faults that other viewers have had, each as a user would meet it.

use rankscope::internal::demo::hpctoolkit_xml;
use rankscope::internal::demo::hpctoolkit_xml::PerThread;
use rankscope::internal::demo::recording::Recording;
use serde_json::{Value, json};

use crate::program::{Program, assert_close};
use crate::support::hpctoolkit_sparse;
use crate::support::synthetic::Shape;

const TIME: &str = "CPUTIME (usec)";

/// As the folders `xml` and `sparse`.
fn write_both(program: &Program, recording: &Recording, values: PerThread) {
    hpctoolkit_xml::write(
        recording,
        &program.folder().join("xml"),
        values,
        PerThread::Absent,
    )
    .unwrap();
    hpctoolkit_sparse::write(recording, &program.folder().join("sparse")).unwrap();
}

fn total(recording: &Recording, metric: usize) -> f64 {
    recording.values(metric, 0..recording.threads.len())[0][0]
}

fn rows(document: &Value) -> &[Value] {
    document["rows"].as_array().unwrap()
}

#[test]
fn a_formula_keeps_its_inputs_when_the_other_run_orders_its_metrics_differently() {
    let program = Program::with_demo();
    let mut recording = Shape {
        metrics: 3,
        ..Shape::default()
    }
    .recording();
    let [first, second] = [1, 2].map(|metric| total(&recording, metric));
    hpctoolkit_sparse::write(&recording, &program.folder().join("a")).unwrap();
    recording.metrics.swap(1, 2);
    hpctoolkit_sparse::write(&recording, &program.folder().join("b")).unwrap();
    for formula in ["$1/$2", r#""counter-1"/"counter-2""#] {
        let compared = program.json(&format!(
            "diff a b --derive 'ratio={formula}' --metric ratio --depth 0"
        ));
        let side = |side: &str| {
            rows(&compared)[0][side]["inclusive"]["ratio"]
                .as_f64()
                .unwrap()
        };
        assert_eq!(
            [side("a"), side("b")],
            [first / second, second / first],
            "{formula}"
        );
    }
}

#[test]
fn threads_with_gaps_and_repeats_each_keep_their_value() {
    let program = Program::with_demo();
    let mut recording = Shape {
        processes: 1,
        threads: 8,
        ..Shape::default()
    }
    .recording();
    recording
        .threads
        .iter_mut()
        .zip([0, 0, 1, 2, 3, 500, 501, 502])
        .for_each(|(it, number)| it.thread = number);
    write_both(&program, &recording, PerThread::Merged);
    let mut expected: Vec<f64> = (0..8)
        .map(|thread| recording.values(0, [thread])[0][0])
        .collect();
    // The two of one number stand in the file's order.
    expected[..2].sort_by(f64::total_cmp);
    for run in ["xml", "sparse"] {
        let csv = program.text(&format!("ranks {run} --all-ranks --format csv"));
        let mut values: Vec<f64> = csv
            .lines()
            .skip(1)
            .map(|line| line.rsplit(',').next().unwrap().parse().unwrap())
            .collect();
        values[..2].sort_by(f64::total_cmp);
        assert_eq!(values, expected, "{csv}");
    }
}

#[test]
fn a_database_needs_no_thread_data_source_or_samples() {
    let program = Program::with_demo();
    let recording = Shape::default().recording();
    write_both(&program, &recording, PerThread::Absent);
    std::fs::remove_dir_all(program.folder().join("sparse/metrics")).unwrap();
    for run in ["xml", "sparse"] {
        assert_eq!(program.run(&format!("info {run}")).errors, "");
        for view in ["top-down", "bottom-up", "flat"] {
            let tree = program.json(&format!("tree {run} --view {view} --stats"));
            assert_close(
                rows(&tree)[0]["inclusive"][TIME].as_f64().unwrap(),
                total(&recording, 0),
            );
        }
        assert!(
            program
                .refusal(&format!("plot timeline {run} -o figure.svg"))
                .contains("trace")
        );
    }
    assert!(
        program
            .refusal("plot histogram xml -o figure.svg")
            .contains("rank")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn an_ordinary_user_reads_a_folder_that_cannot_be_written() {
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    const NOBODY: u32 = 65534;
    let program = Program::with_demo();
    let expected = program.text("tree before --stats --format csv");
    let set_mode = |mode| {
        assert!(
            Command::new("chmod")
                .args(["-R", mode])
                .arg(program.folder())
                .status()
                .unwrap()
                .success()
        )
    };
    // Another user may not reach the build folder.
    let binary = program.folder().join("rankscope");
    assert!(
        Command::new("cp")
            .arg(env!("CARGO_BIN_EXE_rankscope"))
            .arg(&binary)
            .status()
            .unwrap()
            .success()
    );
    set_mode("a=rX");
    let mut command = Command::new(binary);
    command
        .args("tree before --stats --format csv".split(' '))
        .current_dir(program.folder());
    if program.folder().metadata().unwrap().uid() == 0 {
        command.uid(NOBODY).gid(NOBODY);
    }
    let ended = command.env("HOME", program.folder()).output();
    set_mode("u+w");
    let ended = ended.unwrap();
    assert_eq!(String::from_utf8_lossy(&ended.stderr), "");
    assert!(ended.status.success() && ended.stdout == expected.as_bytes());
}

#[test]
fn each_of_1200_metrics_has_its_own_total() {
    let program = Program::with_demo();
    let recording = Shape {
        contexts: 12,
        processes: 1,
        metrics: 1200,
        density: 1.0,
        ..Shape::default()
    }
    .recording();
    write_both(&program, &recording, PerThread::Merged);
    for run in ["xml", "sparse"] {
        let tree = program.json(&format!("tree {run} --depth 0"));
        for (metric, (name, _)) in recording.metrics.iter().enumerate() {
            assert_eq!(
                rows(&tree)[0]["inclusive"][name],
                json!(total(&recording, metric)),
                "{run}, {name}"
            );
        }
    }
}
