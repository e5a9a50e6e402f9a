//! `--save-view`, and a saved view in place of a command's paths.

use std::fs;

use serde_json::{Value, json};

use crate::program::Program;

const DOT: &str = "__pressure_MOD_global_dot";

fn read(program: &Program, name: &str) -> Value {
    serde_json::from_slice(&fs::read(program.folder().join(name)).unwrap()).unwrap()
}

/// The id of the last row of that name.
fn id_of(program: &Program, run: &str, name: &str) -> u64 {
    let tree = program.json(&format!("tree {run}"));
    let calls = tree["rows"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|row| row["name"] == name);
    calls.max_by_key(|row| row["call_line"].as_u64()).unwrap()["id"]
        .as_u64()
        .unwrap()
}

fn measure_anew(program: &Program) {
    fs::remove_dir_all(program.folder().join("before")).unwrap();
    fs::rename(
        program.folder().join("after"),
        program.folder().join("before"),
    )
    .unwrap();
}

#[test]
fn every_command_repeats_itself_from_the_view_that_it_saved() {
    let program = Program::with_demo();
    let commands = [
        ("info", "before --metric flops --process 0-3"),
        (
            "tree",
            "before --view flat --by file --sort exclusive --top 3 --hide 'MPI_*' --derive 'r=flops/cycles' --stats",
        ),
        (
            "ranks",
            "before --function burn_cell --exclusive --thread 0",
        ),
        (
            "diff",
            "before after --per-process --depth 4 --metric cycles",
        ),
        ("scaling", "before after --weak --workers 4,8"),
        ("waits", "trace --top 3 --metric late_sender"),
        ("causes", "trace --top 3 --raw-clocks"),
        ("whatif", "trace --faster burn_cells=1.5 --ideal-network"),
        ("comms", "trace --time 0.01.."),
    ];
    for (command, arguments) in commands {
        let direct = program.json(&format!("{command} {arguments} --save-view v.rankscope"));
        assert_eq!(
            program.json(&format!("{command} v.rankscope")),
            direct,
            "{command}"
        );
    }
    program.text("plot histogram before --function burn_cell --bins 7 --title=-x -o a.svg --save-view v.rankscope");
    program.text("plot histogram v.rankscope -o b.svg");
    assert_eq!(
        fs::read(program.folder().join("a.svg")).unwrap(),
        fs::read(program.folder().join("b.svg")).unwrap()
    );
}

#[test]
fn a_saved_gate_still_fails() {
    let program = Program::with_demo();
    assert_eq!(
        program
            .run("diff before after --fail-above 5% --save-view v.rankscope")
            .code,
        1
    );
    assert_eq!(program.run("diff v.rankscope").code, 1);
}

#[test]
fn options_beside_the_view_win_and_the_others_hold() {
    let program = Program::with_demo();
    program.text("tree before --by file --metric r --derive 'r=2*flops' --process 0-3 --save-view v.rankscope");
    assert_eq!(
        program.json("tree v.rankscope --view bottom-up --process 5 --derive s=r+1 --metric s"),
        program.json("tree before --view bottom-up --process 5 --derive 'r=2*flops' --derive s=r+1 --metric s"),
    );
    program.text("ranks before --function burn_cell --save-view w.rankscope");
    let id = id_of(&program, "before", DOT);
    assert_eq!(
        program.json(&format!("ranks w.rankscope --context {id}")),
        program.json(&format!("ranks before --context {id}"))
    );
}

#[test]
fn another_command_takes_the_options_that_mean_the_same_to_it() {
    let program = Program::with_demo();
    program.text(
        "tree trace --sort lost --top 1 --process 0-2 --hide 'MPI_*' --save-view v.rankscope",
    );
    let outcome = program.run("waits v.rankscope");
    assert_eq!(outcome.output, program.text("waits trace --process 0-2"));
    assert!(!outcome.errors.contains("no effect"), "{}", outcome.errors);
    assert!(program.refusal("diff v.rankscope").contains("needs two"));

    program.text("diff before after --metric flops --save-view v.rankscope");
    let outcome = program.run("tree v.rankscope");
    assert_eq!(outcome.output, program.text("tree before --metric flops"));
    assert!(
        outcome.errors.contains("takes one run"),
        "{}",
        outcome.errors
    );
}

#[test]
fn the_file_has_a_version_and_relative_paths_and_moves_with_its_runs() {
    let program = Program::with_demo();
    fs::create_dir(program.folder().join("views")).unwrap();
    let expected = program.json(
        "tree before --metric flops --jobs 1 --save-view views/v.rankscope --note 'see \u{1b}[31m'",
    );
    assert_eq!(
        read(&program, "views/v.rankscope"),
        json!({"version": 1, "note": "see \u{1b}[31m", "command": "tree", "runs": ["../before"], "options": {"metric": "flops"}})
    );
    fs::create_dir(program.folder().join("moved")).unwrap();
    for name in ["views", "before"] {
        fs::rename(
            program.folder().join(name),
            program.folder().join("moved").join(name),
        )
        .unwrap();
    }
    assert_eq!(program.json("tree moved/views/v.rankscope"), expected);
    assert_eq!(
        program.run("tree moved/views/v.rankscope").errors,
        "note: see \\u{1b}[31m\n"
    );
}

#[test]
fn a_row_that_was_named_by_its_id_is_found_in_a_new_measurement() {
    let program = Program::with_demo();
    let old_id = id_of(&program, "before", DOT);
    program.text(&format!(
        "ranks before --context {old_id} --save-view v.rankscope"
    ));
    measure_anew(&program);
    let new_id = id_of(&program, "before", DOT);
    assert_ne!(new_id, old_id);
    assert_eq!(
        program.json("ranks v.rankscope"),
        program.json(&format!("ranks before --context {new_id}"))
    );
}

#[test]
fn a_row_that_is_gone_is_named_and_no_other_is_taken() {
    let program = Program::with_demo();
    let id = id_of(&program, "before", "plume::minmod(double, double)");
    program.text(&format!(
        "ranks before --context {id} --save-view v.rankscope"
    ));
    measure_anew(&program);
    for command in ["ranks v.rankscope", "plot ranks v.rankscope -o f.svg"] {
        assert!(
            program
                .refusal(command)
                .contains("there is no row plume::minmod(double, double) below")
        );
    }
    assert!(
        program
            .refusal("plot ranks before --row bottom-up:0:17:caller:1 -o f.svg")
            .contains("there is no row")
    );
}

#[test]
fn a_cut_edited_or_newer_file_is_refused_and_left_as_it_is() {
    let program = Program::with_demo();
    program.text("tree before --metric flops --save-view good.rankscope");
    let good = fs::read_to_string(program.folder().join("good.rankscope")).unwrap();
    let with_option = |option: &str| good.replace(r#""metric": "flops""#, option);
    let cases = [
        (good[..good.len() / 2].to_owned(), "cut short"),
        (String::new(), "cut short"),
        ("[1]".to_owned(), "no saved view"),
        (
            good.replace(r#""version": 1"#, r#""version": 2"#),
            "newer rankscope",
        ),
        (good.replace(r#""runs""#, r#""rnus""#), "rnus"),
        (good.replace(r#""before""#, ""), "names no run"),
        (with_option(r#""metrik": "flops""#), "metrik"),
        (with_option(r#""metric": true"#), "needs a value"),
        (with_option(r#""metric": 5"#), "an option's value"),
        (with_option(r#""view": "sideways""#), "sideways"),
        (with_option(r#""process": "9-1x""#), "9-1x"),
        (
            with_option(r#""save-view": "elsewhere.rankscope""#),
            "save-view",
        ),
        (with_option(r#""output": "elsewhere.svg""#), "output"),
    ];
    let path = program.folder().join("bad.rankscope");
    for (text, cause) in cases {
        fs::write(&path, &text).unwrap();
        for command in [
            "tree bad.rankscope --save-view bad.rankscope",
            "bad.rankscope",
        ] {
            let message = program.refusal(command);
            assert!(
                message.contains("bad.rankscope: ") && message.contains(cause),
                "{text}\n{message}"
            );
            assert_eq!(fs::read_to_string(&path).unwrap(), text);
        }
    }
    fs::write(&path, r#"{"version": 2}"#).unwrap();
    assert!(
        program
            .refusal("tree before --save-view bad.rankscope")
            .contains("newer rankscope")
    );
}

#[test]
fn a_file_from_a_windows_editor_opens() {
    let program = Program::with_demo();
    let expected = program.json("tree before --metric flops --save-view v.rankscope");
    let path = program.folder().join("v.rankscope");
    fs::write(
        &path,
        format!(
            "\u{feff}{}",
            fs::read_to_string(&path).unwrap().replace('\n', "\r\n")
        ),
    )
    .unwrap();
    assert_eq!(program.json("tree v.rankscope"), expected);
}

#[test]
fn nothing_is_saved_under_a_wrong_name_or_from_a_command_that_fails() {
    let program = Program::with_demo();
    assert!(
        program
            .refusal("tree before --save-view before/experiment.xml")
            .contains(".rankscope")
    );
    program.refusal("tree before --metric nothing --save-view v.rankscope");
    program.refusal("before --metric nothing --save-view v.rankscope");
    program.refusal("man --save-view v.rankscope");
    assert!(!program.folder().join("v.rankscope").exists());
}

#[test]
fn the_window_saves_its_options_even_without_a_display() {
    let program = Program::with_demo();
    let printed =
        program.text("before --metric flops --view flat --process 0-3 --function burn_cell --save-view v.rankscope");
    assert_eq!(
        printed,
        program.text("tree before --metric flops --view flat --process 0-3")
    );
    assert_eq!(
        program.json("ranks v.rankscope"),
        program.json("ranks before --metric flops --process 0-3 --function burn_cell")
    );
}

/// The sample stands for the files that users have stored, and must never be edited.
#[test]
fn a_view_of_version_1_opens_in_the_commands() {
    let program = Program::with_demo();
    fs::write(
        program.folder().join("v.rankscope"),
        include_str!("../fixtures/view-1.rankscope"),
    )
    .unwrap();
    let options = "--process 0-15 --hide-callees 'MPI_*' --derive 'intensity=flops/cycles' --metric flops --metric intensity";
    assert_eq!(
        program.json("diff v.rankscope"),
        program.json(&format!(
            "diff before after --view bottom-up --sort exclusive {options}"
        )),
    );
    assert_eq!(
        program.json("ranks v.rankscope"),
        program.json(&format!(
            "ranks before --function pressure::apply_laplacian --exclusive {options}"
        )),
    );
}
