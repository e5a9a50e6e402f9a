//! How the program behaves in pipes, terminals and folders that are not its own.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use rankscope::internal::demo::hpctoolkit_xml;
use rankscope::internal::demo::hpctoolkit_xml::PerThread;

use crate::program::Program;
use crate::support::synthetic::Shape;

fn write_synthetic(program: &Program, shape: Shape) {
    hpctoolkit_xml::write(
        &shape.recording(),
        &program.folder().join("run"),
        PerThread::Merged,
        PerThread::Absent,
    )
    .unwrap();
}

fn contents(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let mut paths: Vec<PathBuf> = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    paths
        .into_iter()
        .flat_map(|path| {
            if path.is_dir() {
                contents(&path)
            } else {
                vec![(path.clone(), std::fs::read(path).unwrap())]
            }
        })
        .collect()
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let program = Program::with_demo();
    write_synthetic(
        &program,
        Shape {
            contexts: 3000,
            ..Shape::default()
        },
    );
    for format in ["text --min-share 0", "csv", "json"] {
        let mut command = program.command(&format!("tree run --format {format}"));
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        drop(child.stdout.take());
        let ended = child.wait_with_output().unwrap();
        assert_eq!(
            (ended.status.code(), &*ended.stderr),
            (Some(0), &b""[..]),
            "{format}"
        );
    }
}

#[test]
fn threads_and_positioned_reads_change_no_byte_of_the_output() {
    let program = Program::with_demo();
    let outputs = ["--jobs 1", "--jobs 5", "--read positioned"]
        .map(|how| program.text(&format!("tree after --stats --format csv {how}")));
    assert!(outputs[0] == outputs[1] && outputs[0] == outputs[2]);
}

#[test]
fn the_users_data_is_left_as_it_was() {
    let program = Program::with_demo();
    let before = contents(program.folder());
    for arguments in ["info before", "tree before --stats", "ranks after"] {
        program.text(arguments);
    }
    assert!(contents(program.folder()) == before);
}

#[test]
fn control_characters_in_names_never_reach_the_terminal() {
    let program = Program::with_demo();
    let path = program.folder().join("before/experiment.xml");
    let xml = std::fs::read_to_string(&path)
        .unwrap()
        .replace("apply_laplacian", "apply\u{1b}[2J\u{9b}laplacian");
    std::fs::write(path, xml).unwrap();
    for arguments in [
        "info before",
        "tree before",
        "tree before --format csv",
        "ranks before --function laplacian",
    ] {
        let outcome = program.run(arguments);
        let text = outcome.output + &outcome.errors;
        assert!(
            text.contains("[2J") && !text.contains(['\u{1b}', '\u{9b}']),
            "{arguments}"
        );
    }
}

#[test]
fn a_deep_recursion_works_in_every_view_and_its_output_stays_bounded() {
    let program = Program::with_demo();
    write_synthetic(
        &program,
        Shape {
            contexts: 9000,
            chain: 4000,
            ..Shape::default()
        },
    );
    for options in [
        "",
        "--view flat --format json",
        "--view bottom-up --stats",
        "--format csv",
    ] {
        let text = program.text(&format!("tree run --min-share 0 {options}"));
        assert!(
            text.lines().count() > 10 && text.lines().all(|line| line.len() < 3000),
            "{options}"
        );
    }
}

#[test]
fn without_a_display_the_window_gives_way_to_text() {
    let program = Program::with_demo();
    let outcome = program.run("before");
    assert_eq!(
        (outcome.code, outcome.output),
        (0, program.text("info before"))
    );
    assert!(outcome.errors.contains("window"), "{}", outcome.errors);
    assert!(program.refusal("").contains("--help"));
}
