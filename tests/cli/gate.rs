//! What the gate judges: repetitions, runs of unequal size, runs that stopped early, and rates.

use serde_json::{Value, json};

use crate::compare::write_timers;
use crate::program::Program;

/// Writes one timer document for each measurement: a setting `n`, and the seconds of `sort`.
fn write_measurements(program: &Program, file: &str, measurements: &[(u32, f64)]) {
    let document = |(iteration, &(size, seconds)): (usize, &(u32, f64))| {
        let root = json!({"statistics": {}, "sort": {"statistics": {"gather": [[seconds, 0.5]]}}});
        json!({"data": {"root": root}, "config": {"n": size.to_string(), "iteration": iteration.to_string()}})
    };
    let documents: Vec<Value> = measurements.iter().enumerate().map(document).collect();
    std::fs::write(program.folder().join(file), json!(documents).to_string()).unwrap();
}

#[test]
fn all_repetitions_are_judged_by_their_median() {
    let program = Program::with_demo();
    write_measurements(&program, "base", &[(9, 2.0); 4]);
    write_measurements(&program, "slow", &[(9, 2.0), (9, 3.0), (9, 3.0)]);
    write_measurements(&program, "disturbed", &[(9, 8.0), (9, 2.0), (9, 2.0)]);
    let failed = program.run("diff base slow --fail-above 10%");
    assert!(
        failed.code == 1 && failed.output.contains("medians of 4 and 3 repetitions"),
        "{}",
        failed.output
    );
    assert_eq!(
        program.run("diff base slow --fail-above 10% --run 0").code,
        0
    );
    assert_eq!(program.run("diff base disturbed --fail-above 10%").code, 0);

    let text = program.text("diff base slow");
    assert!(text.contains("time, A to B: 2.50 s -> 3.17 s"), "{text}");
}

#[test]
fn each_configuration_is_judged_against_its_like() {
    let program = Program::with_demo();
    write_measurements(&program, "base", &[(1, 1.0), (2, 10.0), (3, 100.0)]);
    write_measurements(&program, "reordered", &[(3, 100.0), (1, 1.0), (2, 10.0)]);
    write_measurements(&program, "slow", &[(1, 1.0), (2, 10.0), (3, 150.0)]);
    write_measurements(&program, "killed", &[(1, 1.0), (2, 10.0)]);
    assert_eq!(program.run("diff base reordered --fail-above 10%").code, 0);
    let failed = program.run("diff base slow --fail-above 10% --format json");
    let document: Value = serde_json::from_str(&failed.output).unwrap();
    assert_eq!(
        (failed.code, &document["regressions"][0]["configuration"]),
        (1, &json!("n=3"))
    );
    assert!(
        program
            .refusal("diff base killed --fail-above 10%")
            .contains("n=3")
    );
}

#[test]
fn runs_of_unequal_size_are_judged_per_process() {
    let program = Program::with_demo();
    write_timers(&program, "p2", 2, &[("solve", 5.0)]);
    write_timers(&program, "p8", 8, &[("solve", 5.0)]);
    write_timers(&program, "p2-slow", 2, &[("solve", 7.0)]);
    let passed = program.run("diff p2 p8 --fail-above 5%");
    assert!(
        passed.code == 0 && passed.errors.contains("per process"),
        "{}",
        passed.errors
    );
    assert_eq!(program.run("diff p8 p2-slow --fail-above 5%").code, 1);
    assert!(
        program
            .text("diff p2 p8")
            .contains("Per process, the total stays at 5.00 s.")
    );
}

#[test]
fn a_run_that_lacks_most_of_the_work_is_not_passed() {
    let program = Program::with_demo();
    write_timers(
        &program,
        "whole",
        2,
        &[("read", 1.0), ("iterate", 8.0), ("write", 2.0)],
    );
    write_timers(&program, "stopped", 2, &[("read", 1.0)]);
    write_timers(&program, "no-output", 2, &[("read", 1.0), ("iterate", 8.0)]);
    write_timers(&program, "stopped-slow", 2, &[("read", 3.0)]);
    assert!(
        program
            .refusal("diff whole stopped --fail-above 5%")
            .contains("above all iterate, write")
    );
    assert_eq!(program.run("diff whole no-output --fail-above 5%").code, 0);
    assert_eq!(
        program.run("diff whole stopped-slow --fail-above 5%").code,
        1
    );
    assert!(
        program
            .text("diff whole stopped")
            .contains("Check that it ran to its end.")
    );
}

#[test]
fn a_rate_that_falls_is_a_warning_until_its_direction_is_stated() {
    let program = Program::with_demo();
    write_timers(&program, "a", 1, &[("solve", 4.0)]);
    write_timers(&program, "b", 1, &[("solve", 5.0)]);
    let gate = |rest: &str| {
        program.run(&format!(
            "diff --derive 'speed=100/time' --metric speed --fail-above 5% {rest}"
        ))
    };
    let unstated = gate("a b");
    assert!(
        unstated.code == 0 && unstated.errors.contains("speed fell"),
        "{}",
        unstated.errors
    );
    assert_eq!(gate("a b --better higher").code, 1);
    assert_eq!(gate("b a --better higher").code, 0);
    assert_eq!(gate("a b --better lower").errors, "");
}
