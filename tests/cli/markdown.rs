//! `--format markdown`, and output that takes several blocks.

use serde_json::json;

use crate::program::Program;
use crate::support::studies::{timers, write_json, write_profile};

#[test]
fn every_command_begins_with_its_verdict_and_has_a_table() {
    let program = Program::with_demo();
    for (command, verdict) in [
        ("info before", "**The hottest function is "),
        ("tree before --stats", "**In before, the total of time is "),
        ("ranks before", "**Whole program, inclusive: min "),
        ("diff before after", "**Run time, A to B: "),
        (
            "scaling --weak before after --workers 1,2",
            "**Weak scaling from 1 to 2 ",
        ),
        ("waits trace", "**"),
        ("comms trace", "**Messages: "),
    ] {
        let text = program.text(&format!("{command} --format markdown"));
        assert!(
            text.starts_with(verdict) && text.contains("|--:|"),
            "{command}: {text}"
        );
    }
}

#[test]
fn a_failed_gate_has_a_report_in_which_names_stay_text() {
    let program = Program::in_empty_folder();
    for (file, seconds) in [("a.json", 1.5), ("b.json", 2.5)] {
        let functions = [("<b>|*x*[y](z)", seconds), ("@team", seconds)];
        write_json(&program.folder().join(file), &timers(&functions, json!({})));
    }
    let failed = program.run("diff a.json b.json --fail-above 5% --format markdown");
    assert!(
        failed.code == 1
            && failed
                .output
                .starts_with("**FAILED, time in B: 3 costs grew")
    );
    assert!(
        failed.output.contains(r"| \<b>\|\*x\*\[y\](z) |") && failed.output.contains("| `@team` |")
    );
}

#[test]
fn rows_and_their_paths_go_on_from_one_block_to_the_next() {
    let program = Program::in_empty_folder();
    let names: Vec<String> = (0..3000)
        .map(|number| format!("f{number:04}{}", "x".repeat(2000)))
        .collect();
    let functions: Vec<_> = names.iter().map(|name| (name.as_str(), 1.0, 1.0)).collect();
    write_profile(&program.folder().join("wide"), 1, &functions);

    let csv = program.text("tree wide --sort name --format csv");
    assert_eq!(csv.lines().count(), 3 + names.len());
    for (line, name) in csv.lines().skip(3).zip(&names) {
        assert!(line.ends_with(&format!(",main > {name}")));
    }
    let document = program.json("tree wide --sort name");
    let rows = &document["rows"].as_array().unwrap()[2..];
    assert!(
        rows.iter()
            .map(|row| row["name"].as_str().unwrap())
            .eq(&names)
    );
}
