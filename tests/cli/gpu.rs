//! `gpu` on runs whose right values can be worked out from the sketch in `support::chrome_trace`.

use std::fs;

use serde_json::{Value, json};

use crate::program::{Program, assert_close};
use crate::support::chrome_trace::{Kineto, training, write_training};
use crate::support::otf2::{Event, Layout, Writer};

fn with_training() -> Program {
    let program = Program::in_empty_folder();
    write_training(&program.folder().join("run"), 400).unwrap();
    program
}

fn with_file(file: &Kineto) -> Program {
    let program = Program::in_empty_folder();
    fs::write(program.folder().join("run"), file.text()).unwrap();
    program
}

fn microseconds(seconds: &Value) -> i64 {
    (seconds.as_f64().unwrap() * 1e6).round() as i64
}

/// The names and microseconds of a table's rows.
fn rows(table: &Value) -> Vec<(&str, i64)> {
    let rows = table.as_array().unwrap().iter();
    rows.map(|row| (row["name"].as_str().unwrap(), microseconds(&row["seconds"])))
        .collect()
}

fn kinds(report: &Value) -> Vec<&str> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .map(|finding| finding["kind"].as_str().unwrap())
        .collect()
}

#[test]
fn a_gpus_time_divides_into_computing_collectives_copies_and_idling() {
    let report = with_training().json("gpu run");
    let gpu = &report["gpu"][0];
    let keys = [
        "span",
        "compute",
        "communication",
        "memory",
        "idle",
        "non_compute",
        "exposed_communication",
    ];
    assert_eq!(
        keys.map(|key| microseconds(&gpu[key])),
        [1540, 500, 740, 40, 460, 580, 540]
    );
    assert_close(gpu["overlap"].as_f64().unwrap(), 200.0 / 740.0);
    assert_eq!(gpu["activities"], 8);
    assert_eq!(gpu["launch_delay"]["count"], 8);
    assert_eq!(
        ["total", "max"].map(|key| microseconds(&gpu["launch_delay"][key])),
        [1224, 473]
    );
    assert_eq!(gpu["devices"][0]["name"], "GPU 0 (Test GPU)");
}

#[test]
fn kernels_have_their_counts_occupancy_and_callers() {
    let report = with_training().json("gpu run");
    assert_eq!(
        rows(&report["kernels"]),
        [
            ("gemm", 1200),
            ("ncclDevKernel_AllReduce", 940),
            ("update", 200),
            ("Memcpy HtoD", 80)
        ]
    );
    let gemm = &report["kernels"][0];
    assert_eq!(
        [&gemm["class"], &gemm["count"], &gemm["occupancy"]],
        [&json!("compute"), &json!(4), &json!(0.5)]
    );
    assert_eq!(microseconds(&gemm["mean"]), 300);
    assert_eq!(report["kernels"][1]["occupancy"], Value::Null);
    assert_eq!(report["kernels"][3]["bytes"], 4 * 4096);
    assert_eq!(
        rows(&report["callers"])[..2],
        [("aten::mm", 1200), ("all_reduce", 940)]
    );
}

#[test]
fn the_straggler_is_the_process_that_waits_least() {
    let program = with_training();
    let report = program.json("gpu run");
    let step = &report["steps"][1];
    assert_eq!([&step["step"], &step["straggler"]], [2, 1]);
    assert_eq!(
        [0, 1].map(|process| microseconds(&step["communication"][process])),
        [370, 100]
    );
    assert_eq!(microseconds(&step["wait"]), 270);
    assert_eq!(kinds(&report), ["gpu_idle", "straggler"]);
    assert_eq!(
        program.json("gpu run --process 0")["steps"][0]["straggler"],
        Value::Null
    );
    let text = program.text("gpu run");
    assert!(
        text.contains("Process 1 is the straggler in 2 of 2 steps"),
        "{text}"
    );
}

#[test]
fn idle_time_is_charged_to_the_host_code_that_ran_meanwhile() {
    let program = with_training();
    assert_eq!(
        rows(&program.json("gpu run")["idle"]),
        [
            ("load_batch", 800),
            ("cudaDeviceSynchronize", 100),
            ("(launched, but not yet started)", 16),
            ("aten::to", 2),
            ("cudaLaunchKernel", 2)
        ]
    );
    let in_tree = |options: &str| {
        let tree = program.json(&format!("tree run --metric gpu_idle --depth 2 {options}"));
        assert_eq!(tree["rows"][2]["name"], "load_batch");
        [0, 2].map(|row| microseconds(&tree["rows"][row]["inclusive"]["gpu_idle"]))
    };
    assert_eq!(in_tree(""), [904, 800]);
    assert_eq!(in_tree("--process 1 --time 0.00098..0.0011"), [120, 100]);
}

#[test]
fn the_thread_that_launches_next_is_charged_while_it_is_in_a_call() {
    let mut file = Kineto::new(0, 1);
    file.call("cpu_op", "main", [0, 100]);
    file.launch(0, "first", [5, 10]);
    let on_other_thread = file.events.len();
    file.call("cpu_op", "backward", [30, 60]);
    file.launch(50, "second", [51, 70]);
    for event in &mut file.events[on_other_thread..][..2] {
        event["tid"] = 101.into();
    }
    assert_eq!(
        rows(&with_file(&file).json("gpu run")["idle"]),
        [("backward", 20), ("main", 20), ("cudaLaunchKernel", 1)]
    );
}

#[test]
fn a_time_range_cuts_operations_and_gaps_and_keeps_whole_steps() {
    let program = with_training();
    let report = program.json("gpu run --process 0 --time 0.0006..0.0012");
    let parts = ["span", "compute", "idle"].map(|key| microseconds(&report["gpu"][0][key]));
    assert_eq!(parts, [600, 80, 250]);
    assert_eq!(report["steps"], json!([]));
    assert_eq!(
        program.json("gpu run --time 0.001..")["steps"][0]["step"],
        2
    );
}

#[test]
fn two_gpus_of_one_process_are_told_apart() {
    let mut file = Kineto::new(0, 1);
    file.launch(0, "first", [10, 20]);
    file.launch(1, "first", [30, 40]);
    file.device = 1;
    file.launch(2, "second", [10, 40]);
    let report = with_file(&file).json("gpu run");
    let process = &report["gpu"][0];
    assert_eq!(microseconds(&process["idle"]), 0);
    assert_eq!(
        [0, 1].map(|device| microseconds(&process["devices"][device]["idle"])),
        [10, 0]
    );
}

#[test]
fn the_time_between_two_recordings_is_not_idle() {
    let program = Program::in_empty_folder();
    for start in [0, 5000] {
        let mut file = Kineto::new(0, 1);
        file.launch(start, "kernel", [start + 10, start + 30]);
        fs::write(program.folder().join(format!("{start}.json")), file.text()).unwrap();
    }
    let gpu = program.json("gpu .")["gpu"][0].take();
    assert_eq!(["span", "idle"].map(|key| microseconds(&gpu[key])), [40, 0]);
}

#[test]
fn runs_stand_side_by_side_and_unequal_ones_per_gpu() {
    let program = with_training();
    write_training(&program.folder().join("quick"), 100).unwrap();
    let report = program.json("gpu run quick");
    assert_eq!(
        [0, 1].map(|run| microseconds(&report["runs"][run]["gpu"][0]["idle"])),
        [460, 160]
    );
    assert_eq!(report["idle"][0]["name"], "load_batch");
    assert_eq!(
        [0, 1].map(|run| microseconds(&report["idle"][0]["runs"][run]["seconds"])),
        [800, 200]
    );

    fs::write(program.folder().join("one.json"), training(0, 400).text()).unwrap();
    let text = program.text("gpu run one.json --table idle");
    assert!(text.contains("Idle time by host code, per GPU"), "{text}");
    assert!(text.contains("400.0   400.0    0.0%  load_batch"), "{text}");
}

#[test]
fn every_table_is_printed_as_csv_and_in_markdown() {
    let program = with_training();
    for (table, record) in [
        ("gpu", "run,1,GPU 0 (Test GPU),0.00154,0.0009,0.0002,"),
        ("steps", "run,2,0,0.001,0.00037,1"),
        ("idle", "run,load_batch,,,0.0008,,,"),
        ("kernels", "run,gemm,compute,4,0.0012,0.0003,0.5,"),
        ("callers", "run,aten::mm,,4,0.0012,"),
    ] {
        let csv = program.text(&format!("gpu run --format csv --table {table}"));
        assert!(csv.lines().any(|line| line.starts_with(record)), "{csv}");
    }
    let markdown = program.text("gpu run --format markdown --top 1");
    assert!(
        markdown.starts_with("**2 GPUs over 1.54 ms: 45.5% computing"),
        "{markdown}"
    );
    assert!(
        markdown.contains("| gemm |") && !markdown.contains("update"),
        "{markdown}"
    );
}

#[test]
fn a_profile_gives_kernels_alone() {
    let program = Program::in_empty_folder();
    crate::support::gpu::write(program.folder()).unwrap();
    let report = program.json("gpu .");
    assert_eq!(
        rows(&report["kernels"]),
        [
            ("stencil", 4_000_000),
            ("<gpu copyin>", 400_000),
            ("<gpu copyout>", 200_000),
            ("residual", 200_000)
        ]
    );
    assert_eq!(
        [
            &report["kernels"][0]["count"],
            &report["kernels"][0]["occupancy"]
        ],
        [800.0, 0.75]
    );
    assert_eq!(report["kernels"][1]["class"], "memory");
    assert_eq!(report["kernels"][1]["bytes"], 6_000_000_000_u64);
    assert!(
        ["gpu", "steps", "idle"]
            .iter()
            .all(|key| report.get(key).is_none())
    );
}

#[test]
fn an_otf2_trace_gives_kernels_copies_and_idle_time_but_no_launch_delay() {
    use Event::{Enter, Leave, RmaComplete, RmaPut};
    let program = Program::in_empty_folder();
    let layout = Layout {
        processes: 1,
        threads: 2,
        big_endian: false,
    };
    let mut writer = Writer::create(&program.folder().join("run"), layout).unwrap();
    writer.mark_as_stream(1);
    let copy = RmaPut {
        target: 0,
        bytes: 64,
        id: 1,
    };
    let host = [
        (0, Enter("main")),
        (35, Enter("refine")),
        (55, Leave("refine")),
        (90, Leave("main")),
    ];
    let stream = [
        (10, Enter("smooth")),
        (30, Leave("smooth")),
        (30, Enter("COMPUTE IDLE")),
        (60, Leave("COMPUTE IDLE")),
        (60, Enter("smooth")),
        (70, Leave("smooth")),
        (70, copy),
        (75, RmaComplete { id: 1 }),
    ];
    for (row, events) in [&host[..], &stream[..]].into_iter().enumerate() {
        for &(time, event) in events {
            writer.push(row, time * 1000, event);
        }
    }
    writer.finish().unwrap();

    let report = program.json("gpu run");
    let gpu = &report["gpu"][0];
    assert_eq!(
        ["span", "compute", "memory", "idle"].map(|key| microseconds(&gpu[key])),
        [65, 30, 5, 30]
    );
    assert_eq!(gpu["launch_delay"], Value::Null);
    assert_eq!(rows(&report["kernels"]), [("smooth", 30), ("(copy)", 5)]);
    assert_eq!(report["kernels"][0]["count"], 2);
    assert_eq!(rows(&report["idle"]), [("refine", 20), ("main", 10)]);
}

#[test]
fn a_run_without_a_gpu_says_so() {
    let program = Program::with_demo();
    assert_eq!(
        program.text("gpu before"),
        "No work on a GPU was recorded.\n"
    );
}

#[test]
fn the_overview_lists_the_gpus_losses_and_blames_no_process_for_waiting() {
    let program = with_training();
    let info = program.json("info run");
    let findings = info["overview"]["findings"].as_array().unwrap();
    assert_eq!(
        [&findings[0]["kind"], &findings[1]["kind"]],
        ["gpu_idle", "straggler"]
    );
    let text = program.text("info run");
    assert!(
        text.contains("87.0% of the idle time falls in load_batch"),
        "{text}"
    );
    assert!(
        text.contains("could take about 1.55 ms instead of 2.00 ms"),
        "{text}"
    );
    let uneven = info["overview"]["imbalance"].as_array().unwrap();
    let names: Vec<&Value> = uneven.iter().map(|function| &function["name"]).collect();
    assert_eq!(names, ["gemm"]);
}

#[test]
fn the_figure_has_the_times_of_the_report() {
    let program = with_training();
    program.text("plot gpu run -o gpus.csv -o gpus.svg");
    let data = fs::read_to_string(program.folder().join("gpus.csv")).unwrap();
    let report = program.json("gpu run");
    assert_eq!(data.lines().count(), 3);
    for (line, gpu) in data.lines().skip(1).zip(report["gpu"].as_array().unwrap()) {
        let seconds: Vec<f64> = line
            .split(',')
            .skip(1)
            .map(|it| it.parse().unwrap())
            .collect();
        assert_close(seconds[0], gpu["compute"].as_f64().unwrap());
        assert_close(seconds[3], gpu["idle"].as_f64().unwrap());
        assert_close(seconds.iter().sum(), gpu["span"].as_f64().unwrap());
    }
    let message = Program::with_demo().refusal("plot gpu before -o gpus.svg");
    assert!(message.contains("no GPU is traced"), "{message}");
}

#[test]
fn one_thread_with_a_busy_gpu_is_not_said_to_lack_measurements() {
    let program = Program::in_empty_folder();
    let layout = Layout {
        processes: 1,
        threads: 2,
        big_endian: false,
    };
    let mut trace = Writer::create(&program.folder().join("run"), layout).unwrap();
    trace.mark_as_stream(1);
    for (row, name) in [(0, "main"), (1, "kernel")] {
        trace.push(row, 0, Event::Enter(name));
        trace.push(row, 1000, Event::Leave(name));
    }
    trace.finish().unwrap();
    let text = program.text("info run");
    assert!(text.contains("Only one CPU thread was measured"), "{text}");
}
