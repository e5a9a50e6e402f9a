//! Completions and man pages.

use crate::program::Program;

#[test]
fn completions_and_man_pages_know_the_subcommands_and_their_options() {
    let program = Program::with_demo();
    for shell in ["bash", "zsh", "fish"] {
        let script = program.text(&format!("completions {shell}"));
        assert!(
            script.contains("scaling") && script.contains("fail-above"),
            "{shell}"
        );
    }
    let page = program.text("man");
    assert!(page.contains(".TH rankscope 1") && page.contains(r"rankscope\-diff(1)"));
    program.text("man pages/man1");
    assert_eq!(
        std::fs::read_to_string(program.folder().join("pages/man1/rankscope.1")).unwrap(),
        page
    );
    let diff =
        std::fs::read_to_string(program.folder().join("pages/man1/rankscope-diff.1")).unwrap();
    assert!(diff.contains(r"\-\-fail\-above"));
}
