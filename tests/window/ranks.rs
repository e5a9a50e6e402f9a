//! The machine's tree, the kinds of rank, the axis of values and the sizes of messages.

use crate::driver::{Window, before};
use crate::saved_views::{open_view, save};

#[test]
fn the_machine_unfolds_comes_back_so_and_restricts_to_a_part() {
    let mut window = Window::open_whole(&[before()]);
    window.find("burn_cell").click("Machine");
    assert!(window.has("Node 0a000102: ") && !window.has("Process 12: "));
    assert!(window.click("Unfold Node 0a000102").has("Process 12: "));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("v.rankscope");
    save(&mut window, &path, "The slow node");
    let mut again = open_view(&path);
    let process = again.text_with("Process 12: ");
    assert_eq!(process, window.text_with("Process 12: "));

    let command = again.click(&process).copied_by("Copy as command");
    assert!(
        command.contains("--plot=machine") || command.contains("--plot machine"),
        "{command}"
    );
    assert!(again.has("4 of 128 ranks") && !again.has("Process 13: "));
}

#[test]
fn a_click_on_a_kind_restricts_to_its_ranks() {
    let mut window = Window::open_whole(&[before()]);
    let kind = window.click("Kinds").text_with("Kind 2, ");
    let count = kind["Kind 2, ".len()..].split(' ').next().unwrap();
    assert!(window.click(&kind).has(&format!("{count} of 128 ranks")));
}

#[test]
fn the_span_of_the_axis_and_the_sizes_go_into_the_command() {
    let mut window = Window::open_whole(&[before()]);
    let command = window.click("Min–max").copied_by("Copy as command");
    assert!(
        command.contains("--y-axis") && command.contains("spread"),
        "{command}"
    );
    assert!(
        !window
            .click("From 0")
            .copied_by("Copy as command")
            .contains("--y-axis")
    );

    let mut window = Window::open(&[&before().with_file_name("trace")]);
    assert!(
        window
            .command("Histogram of message sizes")
            .has("Figure: Message sizes")
    );
    let again = Window::from_command(&window.copied_by("Copy as command"));
    assert!(again.has("Figure: Message sizes"));
}
