//! Options that a command accepts and does not use.

use crate::program::Program;

#[test]
fn options_without_effect_get_one_warning_and_change_nothing() {
    let program = Program::with_demo();
    // Removing it keeps one command's figure from passing for the next one's.
    let take_figure = || {
        let path = program.folder().join("a.svg");
        let figure = std::fs::read(&path).ok()?;
        std::fs::remove_file(path).unwrap();
        Some(figure)
    };
    for (command, options, warning) in [
        (
            "comms trace --process 0-7",
            "--metric time",
            "--metric has no effect on this `comms`",
        ),
        (
            "comms trace",
            "--hide a --hide b --per-process",
            "--hide and --per-process have no effect on this `comms`",
        ),
        (
            "waits trace --metric late_sender",
            "--hide-frame 'MPI_*'",
            "--hide-frame has no effect on this `waits`",
        ),
        (
            "ranks before",
            "--per-process --exclusive",
            "--per-process and --exclusive have no effect on this `ranks`",
        ),
        (
            "diff before after",
            "--all-ranks",
            "--all-ranks has no effect on this `diff`",
        ),
        (
            "plot flame before --inverted -o a.svg",
            "--bins 3",
            "--bins has no effect on this `plot flame`",
        ),
        (
            "plot timeline trace -o a.svg",
            "--all-ranks",
            "--all-ranks has no effect on this `plot timeline`",
        ),
    ] {
        let plain = program.run(command);
        let plain_figure = take_figure();
        assert_eq!(plain_figure.is_some(), command.starts_with("plot"));
        assert_eq!((plain.code, &*plain.errors), (0, ""), "{command}");
        let warned = program.run(&format!("{command} {options}"));
        assert_eq!(
            (warned.code, warned.errors),
            (0, format!("warning: {warning}\n"))
        );
        assert!(
            warned.output == plain.output && take_figure() == plain_figure,
            "{command} {options}"
        );
    }
}

#[test]
fn thread_and_threads_each_say_what_they_do() {
    let program = Program::with_demo();
    for (typed, plain, other) in [
        ("--thread 1", "--only-thread 1", "--jobs 1"),
        ("--threads=1", "--jobs 1", "--only-thread 1"),
    ] {
        let told = program.run(&format!("tree before {typed}"));
        assert!(
            told.errors.starts_with("note: ") && told.errors.contains(&format!("use {other}")),
            "{}",
            told.errors
        );
        let silent = program.run(&format!("tree before {plain}"));
        assert_eq!((silent.code, &*silent.errors), (0, ""));
        assert_eq!(told.output, silent.output);
    }
    for set in ["0", "0-1"] {
        assert!(
            program
                .run(&format!("tree before --threads {set}"))
                .errors
                .contains("use --thread")
        );
    }
}
