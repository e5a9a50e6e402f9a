//! Chrome traces: nesting, processes, files that are cut or foreign, and launches.

use std::fs;

use serde_json::{Value, json};

use crate::program::{Program, assert_close};
use crate::support::chrome_trace::{Kineto, gzipped, training, write_training};

fn with_files(files: &[(&str, &[u8])]) -> Program {
    let program = Program::in_empty_folder();
    fs::create_dir(program.folder().join("run")).unwrap();
    for (name, content) in files {
        fs::write(program.folder().join("run").join(name), content).unwrap();
    }
    program
}

/// Each row below the root as its depth, its name and its own nanoseconds.
fn own_times(program: &Program, options: &str) -> Vec<String> {
    let tree = program.json(&format!("tree run --metric time {options}"));
    let describe = |row: &Value| {
        let seconds = row["exclusive"]["time"].as_f64().unwrap_or(0.0);
        let name = row["name"].as_str().unwrap();
        format!("{} {name} {:.0}", row["depth"], seconds * 1e9)
    };
    let mut rows: Vec<String> = tree["rows"].as_array().unwrap()[1..]
        .iter()
        .map(describe)
        .collect();
    rows.sort();
    rows
}

fn total(program: &Program, options: &str, metric: &str) -> f64 {
    let tree = program.json(&format!("tree run --depth 0 --metric {metric} {options}"));
    tree["rows"][0]["inclusive"][metric].as_f64().unwrap()
}

#[test]
fn slices_nest_by_time_in_whatever_order_and_spelling() {
    let events = r#"[{},
        {"ph": "X", "name": "first", "pid": 1, "tid": "2", "ts": 1700000000000000.001, "dur": 4},
        {"dur": "1e1", "ts": "1700000000000000.001", "tid": 2, "pid": "1", "name": "outer", "ph": "X"},
        {"ph": "X", "name": "cut", "pid": 1, "tid": 2, "ts": 1700000000000008.001, "dur": 2.5, "args": {"x": N/A}},
        {"ph": "X", "name": "early", "pid": 1, "tid": 2, "ts": 1700000000000020, "dur": 5},
        {"ph": "X", "name": "late \u00b5\ud83d\ude00", "pid": 1, "tid": 2, "ts": 1700000000000024, "dur": 3},
        {"ph": "E", "pid": 1, "tid": 3, "ts": 1700000000000002},
        {"ph": "B", "name": "paired", "pid": 1, "tid": 3, "ts": 1700000000000001},
        {"ph": "X", "name": "Total parsing", "pid": 1, "tid": 4, "ts": 0, "dur": 9, "args": {"avg ms": 0}},
    "#;
    let program = with_files(&[("trace.json", events.as_bytes())]);
    assert_eq!(
        own_times(&program, ""),
        [
            "1 early 4000",
            "1 late µ😀 3000",
            "1 outer 4000",
            "1 paired 1000",
            "2 cut 2000",
            "2 first 4000"
        ]
    );
    assert_eq!(program.run("info run").errors, "");
}

#[test]
fn a_kernel_hangs_under_its_launch_and_counts_on_its_stream() {
    let program = with_files(&[("rank0.json", training(0, 400).text().as_bytes())]);
    let rows = own_times(&program, "");
    for row in [
        "2 aten::mm 28000",
        "3 cudaLaunchKernel 2000",
        "4 gemm 400000",
    ] {
        assert!(rows.iter().any(|found| found == row), "{row} in {rows:?}");
    }
    assert_close(total(&program, "", "gpu_time"), 1280e-6);
    assert_close(total(&program, "", "time"), 3280e-6);
    // The gemm runs from 430 to 630 µs, and the collective from 530.
    assert_close(total(&program, "--time 0.0005..0.0006", "gpu_time"), 170e-6);
    assert_close(total(&program, "--time 0.0005..0.0006", "time"), 270e-6);
    assert_eq!(total(&program, "--time 0.0005..0.0006", "visits"), 1.0);
}

#[test]
fn a_folder_is_one_run_whose_files_may_be_gzipped_or_saved_on_windows() {
    let windows = format!("\u{feff}{}", training(1, 400).text().replace('\n', "\r\n"));
    let program = with_files(&[
        ("b.json", &gzipped(&training(0, 400).text()).unwrap()),
        ("a.json", windows.as_bytes()),
        ("config.json", br#"{"root": {"epochs": 3}}"#),
        ("notes.json", b"not JSON at all"),
    ]);
    let info = program.json("info run");
    assert_eq!(info["format"], "chrome-trace");
    assert_eq!(program.run("info run").errors, "");
    assert_close(total(&program, "--process 0", "gpu_time"), 1280e-6);
    assert_close(total(&program, "--process 1", "gpu_time"), 1140e-6);
}

#[test]
fn events_are_read_across_the_edges_of_the_buffer() {
    let mut file = Kineto::new(0, 1);
    file.header["stackFrames"] = json!({"long": "]\"}".repeat(300_000)});
    for number in 0..6000 {
        let name = format!("a \"quoted\" \\ name {}", number % 3);
        file.call("cpu_op", &name, [10 * number, 10 * number + 7]);
    }
    let program = with_files(&[("trace.json", file.text().as_bytes())]);
    let expected = [0, 1, 2].map(|number| format!("1 a \"quoted\" \\ name {number} 14000000"));
    assert_eq!(own_times(&program, ""), expected);
}

#[test]
fn a_cut_file_keeps_its_whole_events_and_its_place_in_time_with_a_warning() {
    let text = training(1, 400).text();
    let first_step = &text[..text.find("ProfilerStep#2").unwrap()];
    let packed = gzipped(first_step).unwrap();
    for cut in [first_step.as_bytes(), &packed[..packed.len() - 8]] {
        let whole = training(0, 400).text();
        let program = with_files(&[
            ("0.json", whole.as_bytes()),
            ("1.json", cut),
            ("2.json", b""),
        ]);
        let errors = program.run("info run").errors;
        assert!(
            errors.contains("before the cut are counted: 1.json"),
            "{errors}"
        );
        assert!(errors.contains("left out: 2.json"), "{errors}");
        assert_close(
            total(&program, "--process 1 --time ..0.001", "gpu_time"),
            570e-6,
        );
        assert_eq!(program.run("diff run run --fail-above 5%").code, 2);
    }
}

#[test]
fn damage_and_emptiness_are_named() {
    let text = training(0, 400).text();
    let mut bad_checksum = gzipped(&text).unwrap();
    let at = bad_checksum.len() - 6;
    bad_checksum[at] ^= 1;
    let bomb = gzipped(&format!("{{\"traceEvents\": [{}", " ".repeat(70 << 20))).unwrap();
    let cases: [(&[u8], &str); 7] = [
        (
            b"{\"traceEvents\": [\n{\"name\": \"a\"b\"}]}",
            "damaged in line 2",
        ),
        (
            b"{\"traceEvents\": []}{\"traceEvents\": []}",
            "the end of the file should come",
        ),
        (b"{\"traceEvents\": []}", "holds no slices"),
        (
            b"{\"deviceProperties\": [{\"id\"",
            "cut before its first slice",
        ),
        (br#"[{"ph": "X", "ts": 1e30}]"#, "usable time"),
        (&bad_checksum, "gzip packing is damaged"),
        (&bomb, "limit of 200 times its size"),
    ];
    for (content, cause) in cases {
        let message = with_files(&[("trace.json", content)]).refusal("info run");
        assert!(
            message.contains("trace.json") && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn the_files_of_one_worker_are_one_process_and_copies_are_warned_of() {
    let window = |start: u64| {
        let mut file = Kineto::new(0, 1);
        file.header = json!({"schemaVersion": 1});
        file.call("cpu_op", "work", [start, start + 10]);
        file.text().into_bytes()
    };
    let program = with_files(&[
        ("host10.5.pt.trace.json", &window(0)),
        ("host9.5.pt.trace.json", &window(0)),
        ("host9.6.pt.trace.json", &window(500)),
    ]);
    assert_close(total(&program, "--process 0", "time"), 20e-6);
    assert_close(total(&program, "--process 1", "time"), 10e-6);
    assert_eq!(program.run("info run").errors, "");

    fs::write(
        program.folder().join("run/host9.7.pt.trace.json"),
        window(505),
    )
    .unwrap();
    let errors = program.run("info run").errors;
    assert!(
        errors.contains("both hold process 0 at the same time"),
        "{errors}"
    );
}

#[test]
fn timers_stay_timers_and_a_trace_that_mentions_a_root_stays_a_trace() {
    let timers =
        br#"{"data": {"root": {"statistics": {}, "sort": {"statistics": {"max": [1.5]}}}}}"#;
    let mut file = Kineto::new(0, 1);
    let root = json!({"root": {"statistics": {}}});
    file.call("cpu_op", "root.sort:max=[1.0]", [0, 5])["args"] = root;
    let program = with_files(&[
        ("timer.json", timers),
        ("trace.json", file.text().as_bytes()),
    ]);
    assert_eq!(program.json("info run/timer.json")["format"], "kamping");
    assert_eq!(
        program.json("info run/trace.json")["format"],
        "chrome-trace"
    );
}

#[test]
fn python_calls_and_runtime_calls_pair_across_versions_and_vendors() {
    let program = Program::in_empty_folder();
    for (path, line, runtime) in [("a.json", 12, "cudaMalloc"), ("b.json", 31, "hipMalloc")] {
        let mut file = Kineto::new(0, 1);
        file.call(
            "python_function",
            &format!("net/model.py({line}): forward"),
            [0, 50],
        );
        file.call(
            "python_function",
            &format!("<built-in method of T at 0x{line}f>"),
            [1, 9],
        );
        file.call("cuda_runtime", runtime, [10, 20]);
        fs::write(program.folder().join(path), file.text()).unwrap();
    }
    let diff = program.json("diff a.json b.json --view flat --depth 1");
    let rows = diff["rows"].as_array().unwrap();
    assert_eq!(rows.len(), 4, "{rows:?}");
    assert!(rows.iter().all(|row| row["status"] == "both"), "{rows:?}");
}

#[test]
fn the_timeline_draws_launches_unless_it_is_told_not_to() {
    let program = Program::in_empty_folder();
    write_training(&program.folder().join("run"), 400).unwrap();
    let drawn = |options: &str| {
        program.text(&format!("plot timeline run -o timeline.svg {options}"));
        fs::read_to_string(program.folder().join("timeline.svg")).unwrap()
    };
    assert!(drawn("").contains("Launches"));
    assert!(!drawn("--without launches").contains("Launches"));
}

#[test]
fn threads_and_pids_with_jobs_of_their_own_show_no_imbalance() {
    let mut pytorch = Kineto::new(0, 1);
    pytorch.call("cpu_op", "work", [0, 100]);
    pytorch.call("cpu_op", "work", [0, 900])["tid"] = 101.into();
    let other = r#"[{"ph": "X", "name": "work", "pid": 1, "ts": 0, "dur": 100},
                    {"ph": "X", "name": "work", "pid": 2, "ts": 0, "dur": 900}]"#;
    for text in [&pytorch.text(), other] {
        let info = with_files(&[("trace.json", text.as_bytes())]).json("info run");
        assert_eq!(info["overview"]["findings"], json!([]));
    }
}

#[test]
fn counter_events_and_pytorchs_memory_become_tracks() {
    let trace = r#"[{"ph": "X", "name": "work", "pid": 1, "ts": 100, "dur": 100},
        {"args": {"depth": 3}, "ph": "C", "name": "queue", "pid": 1, "ts": 150},
        {"ph": "C", "name": "queue", "pid": 1, "ts": 50, "args": {"depth": 7}},
        {"ph": "C", "name": "heap", "pid": 1, "ts": 120, "args": {"used": 1, "free": "2", "note": "x"}},
        {"ph": "C", "name": "broken", "pid": 1, "args": 5},
        {"ph": "i", "name": "[memory]", "pid": 1, "ts": 130,
         "args": {"Device Type": 1, "Device Id": 2, "Total Allocated": 5000}}]"#;
    let program = with_files(&[("trace.json", trace.as_bytes())]);
    let message = program.refusal("plot timeline run --counter none -o a.svg");
    assert!(
        message.contains("It has: GPU memory allocated, heap free, heap used, queue."),
        "{message}"
    );
    program.text("plot timeline run --counter queue --size wide -o a.svg");
    let figure = fs::read_to_string(program.folder().join("a.svg")).unwrap();
    assert!(
        figure.contains("queue: 3 to 7 · process 0")
            || figure.contains("queue: 3.00 to 7.00 · process 0")
    );
}
