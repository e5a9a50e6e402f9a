//! `rankscope demo`

use std::fs;

use crate::program::Program;

#[test]
fn the_demo_is_labelled_and_every_command_that_it_suggests_works() {
    let program = Program::with_demo();
    let advice = program.text("demo 'my runs'");
    let commands: Vec<_> = advice
        .lines()
        .filter_map(|line| line.trim().strip_prefix("rankscope "))
        .collect();
    assert_eq!(commands.len(), 7);
    for command in commands {
        program.text(command);
    }
    let info = program.json("info 'my runs/after'");
    assert_eq!(info["title"], "plume, after (simulated)");
    assert_eq!(info["warnings"], serde_json::json!([]));
    assert!(
        program
            .folder()
            .join("my runs/after/src/plume/pressure.f90")
            .is_file()
    );
}

#[test]
fn writing_it_again_is_harmless_and_replaces_nothing() {
    let program = Program::with_demo();
    program.text("demo .");
    let edited = program.folder().join("after/src/plume/main.cpp");
    fs::write(&edited, "mine").unwrap();
    fs::remove_dir_all(program.folder().join("before")).unwrap();
    assert!(program.refusal("demo .").contains("exists already"));
    assert_eq!(fs::read_to_string(edited).unwrap(), "mine");
    assert_eq!(
        program.folder().read_dir().unwrap().count(),
        4,
        "all but `before`"
    );
}

#[test]
fn without_a_display_the_demo_is_printed_as_a_comparison() {
    assert!(
        Program::with_demo()
            .text("--demo")
            .contains("smooth_limiter")
    );
}
