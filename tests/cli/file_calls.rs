//! How many reads the program makes where each is a slow call, and how few descriptors it gets by with.
#![cfg(target_os = "linux")]

use std::process::Command;

use rankscope::internal::demo::hpctoolkit_xml::{self, PerThread};

use crate::program::{Outcome, Program};
use crate::support::otf2::{Event, Layout, Writer};
use crate::support::synthetic::Shape;
use crate::support::{cubex, hpctoolkit_sparse};

/// The output of a shell script that calls the program as `"$0"`.
fn in_shell(program: &Program, script: &str) -> String {
    let mut command = Command::new("bash");
    command
        .args(["-c", script, env!("CARGO_BIN_EXE_rankscope")])
        .current_dir(program.folder())
        .env_remove("BASH_ENV");
    let outcome = Outcome::of(command);
    assert_eq!(outcome.code, 0, "{script}: {}", outcome.errors);
    outcome.output
}

/// Beyond those that starting the program takes. The answer must be the one that maps give.
fn reads(program: &Program, arguments: &str) -> u64 {
    let count = |arguments: &str| -> u64 {
        // Linux adds the counts of a child that has ended to its parent's.
        let script = format!(r#""$0" {arguments} > answer && grep syscr /proc/$$/io; exit $?"#);
        let line = in_shell(program, &script);
        line.trim_start_matches("syscr:").trim().parse().unwrap()
    };
    let start = count("--version");
    let all = count(&format!("{arguments} --read positioned"));
    let answer = std::fs::read_to_string(program.folder().join("answer")).unwrap();
    assert!(
        answer == program.text(&format!("{arguments} --read mapped")),
        "{arguments}"
    );
    all.saturating_sub(start)
}

fn write_trace(program: &Program, name: &str, processes: usize) {
    let folder = program.folder().join(name);
    std::fs::create_dir(&folder).unwrap();
    let layout = Layout {
        processes,
        threads: 1,
        big_endian: false,
    };
    let mut writer = Writer::create(&folder, layout).unwrap();
    for rank in 0..processes {
        for step in 0..20 {
            writer.push(rank, 1000 * step, Event::Enter("work"));
            writer.push(rank, 1000 * step + 500 + rank as u64, Event::Leave("work"));
        }
    }
    writer.finish().unwrap();
}

#[test]
fn each_small_file_of_a_rank_is_read_once() {
    let program = Program::in_empty_folder();
    let recording = Shape {
        processes: 64,
        ..Shape::default()
    }
    .recording();
    let folder = program.folder().join("xml");
    hpctoolkit_xml::write(&recording, &folder, PerThread::Loose, PerThread::Absent).unwrap();
    write_trace(&program, "trace", 32);
    for command in [
        "info xml",
        "tree xml --stats",
        "ranks xml",
        "info trace",
        "causes trace",
    ] {
        let count = reads(&program, command);
        assert!(count <= 64 + 24, "{command} made {count} reads");
    }
}

#[test]
fn the_rows_of_many_functions_are_read_in_few_calls() {
    let program = Program::in_empty_folder();
    let report = cubex::Report::synthetic(1500, 256);
    report.write(&program.folder().join("run.cubex")).unwrap();
    let shape = Shape {
        contexts: 20_000,
        processes: 32,
        density: 0.3,
        ..Shape::default()
    };
    hpctoolkit_sparse::write(&shape.recording(), &program.folder().join("sparse")).unwrap();
    for run in ["run.cubex", "sparse"] {
        for command in ["info", "tree --view flat --stats --format csv"] {
            let count = reads(&program, &format!("{command} {run}"));
            assert!(count <= 200, "{command} {run} made {count} reads");
        }
    }
}

#[test]
fn many_traces_and_many_reports_share_a_few_descriptors() {
    let program = Program::in_empty_folder();
    for run in 0..8 {
        write_trace(&program, &format!("trace-{run}"), 128);
    }
    let report = cubex::Report::synthetic(12, 2);
    for run in 0..150 {
        report
            .write(&program.folder().join(format!("report-{run}.cubex")))
            .unwrap();
    }
    for runs in [
        "trace-* --metric late_sender",
        "trace-* --time 0..0.00001",
        "report-*",
    ] {
        let diff = format!(r#""$0" diff {runs} --format csv"#);
        let expected = in_shell(&program, &diff);
        // A limited address space rules out copies, so that every file needs a descriptor.
        for limits in ["-n 64", "-n 64 -v 4194304"] {
            for access in ["mapped", "positioned"] {
                let script = format!("ulimit {limits} && {diff} --read {access}");
                assert!(in_shell(&program, &script) == expected, "{script}");
            }
        }
    }
}
