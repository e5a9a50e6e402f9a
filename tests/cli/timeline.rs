//! `plot timeline`

use crate::program::Program;

fn written(program: &Program, arguments: &str, name: &str) -> String {
    program.text(&format!("plot timeline {arguments} -o {name}"));
    std::fs::read_to_string(program.folder().join(name)).unwrap()
}

#[test]
fn a_sampled_timeline_says_so_and_follows_the_depth_the_ranks_and_the_unfolded_rank() {
    let program = Program::with_demo();
    let figure = written(
        &program,
        "before --process 12 --unfold 12.0 --size wide",
        "a.svg",
    );
    for text in [
        "Timeline of 4 ranks",
        "Sampled",
        "Call stack of rank p12.t0",
        "burn_cell",
        "p12.t3",
    ] {
        assert!(figure.contains(text), "{text}");
    }
    assert_eq!(
        figure,
        written(
            &program,
            "before --process 12 --unfold 12.0 --size wide --jobs 1",
            "b.svg"
        )
    );
    assert!(!written(&program, "before --process 12 --depth 0", "c.csv").contains("burn_cell"));
}

#[test]
fn what_the_trace_lacks_is_refused_and_nothing_is_written() {
    let program = Program::with_demo();
    for (arguments, cause) in [
        ("before --unfold 99", "no rank \"99\""),
        ("before --counter power", "no counter \"power\""),
        ("before after", "one run"),
    ] {
        let message = program.refusal(&format!("plot timeline {arguments} -o a.svg"));
        assert!(message.contains(cause), "{message}");
    }
    assert!(!program.folder().join("a.svg").exists());
}
