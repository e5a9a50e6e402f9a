//! Saving the view and opening it again, the window's options, and reading a changed run again.

use std::fs;
use std::path::{Path, PathBuf};

use eframe::egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use rankscope::internal::{Settings, demo};
use tempfile::TempDir;

use crate::driver::{Row, Window, after, before};

/// With runs that a test may change.
fn folder_with_demo() -> (TempDir, [PathBuf; 2]) {
    let folder = tempfile::tempdir().unwrap();
    let runs = demo::write(folder.path()).unwrap();
    (folder, runs)
}

fn replace(run: &Path, by: &Path) {
    fs::remove_dir_all(run).unwrap();
    fs::rename(by, run).unwrap();
}

fn quoted(path: &Path) -> String {
    shlex::try_quote(path.to_str().unwrap())
        .unwrap()
        .into_owned()
}

pub fn open_view(path: &Path) -> Window {
    Window::from_command(&format!("rankscope {}", quoted(path)))
}

fn screen(window: &Window) -> (Vec<String>, Vec<Row>) {
    (window.headers(), window.rows())
}

pub fn save(window: &mut Window, path: &Path, note: &str) {
    window
        .control(Key::S)
        .click("Note")
        .type_text(note)
        .click("File")
        .enter(path.to_str().unwrap());
    assert!(window.has("Saved the view"));
}

#[test]
fn a_saved_view_comes_back_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("v.rankscope");
    let mut window = Window::open_whole(&[before(), after()]);
    window
        .click("Columns…")
        .click("flops, exclusive")
        .click("Done")
        .command("Values per process");
    window
        .find("conjugate_gradient")
        .type_text("f")
        .find("global_dot")
        .key(Key::ArrowRight);
    window
        .click("Filter…")
        .enter("MPI_*")
        .command("Plot ranks as a histogram");
    save(&mut window, &path, "The second dot product");

    let again = open_view(&path);
    assert_eq!(screen(&again), screen(&window));
    assert_eq!(again.text_with("Rank plot"), window.text_with("Rank plot"));
    assert!(
        again.has("The second dot product")
            && again.has("Callees hidden")
            && !again.has("could not be restored")
    );
}

#[test]
fn a_saved_timeline_keeps_its_zoom() {
    let (folder, _) = folder_with_demo();
    let path = folder.path().join("v.rankscope");
    let mut window = Window::open(&[&folder.path().join(demo::TRACE)]);
    window
        .click("Timeline")
        .click("Zoom in")
        .click("Zoom in")
        .click("Shallower");
    let command = window.copied_by("Copy as command");
    assert!(
        command.contains("--tab timeline") && command.contains("--span "),
        "{command}"
    );
    save(&mut window, &path, "");
    let mut again = open_view(&path);
    assert_eq!(again.text_with(" of "), window.text_with(" of "));
    assert_eq!(again.copied_by("Copy as command"), command);
}

#[test]
fn after_a_new_measurement_it_says_what_is_gone() {
    let (folder, [run, next]) = folder_with_demo();
    let path = folder.path().join("v.rankscope");
    let mut window = Window::open(&[&run]);
    save(window.find("minmod"), &path, "");
    drop(window);
    replace(&run, &next);
    let again = open_view(&path);
    assert!(
        again
            .text_with("The selected row plume::minmod")
            .contains("it is gone")
    );
    assert!(again.selected().name.starts_with("loop at advection.cpp"));
}

#[test]
fn a_damaged_view_leaves_the_open_one_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("v.rankscope");
    fs::write(&path, r#"{"version": 1, "runs": ["#).unwrap();
    let mut window = Window::open(&[before()]);
    let names = window.names();
    window.control(Key::O).enter(path.to_str().unwrap());
    assert!(window.has("cut short"));
    assert_eq!(window.click("Dismiss").names(), names);
}

/// The sample stands for the files that users have stored, and must never be edited.
#[test]
fn a_view_of_version_1_opens_whole() {
    let (folder, _) = folder_with_demo();
    let path = folder.path().join("v.rankscope");
    let sample = include_str!("../fixtures/view-1.rankscope");
    fs::write(&path, sample).unwrap();
    let mut window = open_view(&path);
    assert!(window.has("Why did the Laplacian change?") && !window.has("could not be restored"));
    assert_eq!(window.selected().name, "pressure::apply_laplacian");

    let copy = folder.path().join("copy.rankscope");
    window.control(Key::S).enter(copy.to_str().unwrap());
    let parse = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    assert_eq!(parse(&fs::read_to_string(copy).unwrap()), parse(sample));
}

#[test]
fn the_window_takes_the_commands_options() {
    let options = "--metric flops --view flat --process 0-3 --function burn_cell";
    let window = Window::from_command(&format!("rankscope {} {options}", quoted(before())));
    assert!(window.selected().name.contains("burn_cell") && window.selected().depth == 1);
    assert!(window.headers()[0].starts_with("flops") && window.has("process 0-3"));
}

#[test]
fn the_copied_command_opens_what_is_on_the_screen() {
    let mut window = Window::open_whole(&[before(), after()]);
    window
        .command("Weak scaling")
        .click("Flat")
        .click("Files")
        .find("apply_laplacian")
        .command("Group by process");
    let command = window.copied_by("Copy as command");
    let mut again = Window::from_command(&command);
    assert_eq!(
        (again.headers(), again.selected()),
        (window.headers(), window.selected()),
        "{command}"
    );
    assert_eq!(again.copied_by("Copy as command"), command);
    assert!(
        window
            .copied_by("Copy the command that prints it")
            .starts_with("rankscope scaling ")
    );
}

#[test]
fn the_next_start_offers_to_go_on() {
    let folder = tempfile::tempdir().unwrap();
    let settings = || Settings::load_from(&folder.path().join("settings"));
    assert!(!Window::with_settings(&[], settings()).has("Go on"));
    let mut window = Window::with_settings(&[before()], settings());
    let left = screen(window.click("Bottom-up").find("global_dot"));
    drop(window);
    assert_eq!(
        screen(Window::with_settings(&[], settings()).click("Go on")),
        left
    );
}

#[test]
fn a_run_that_changes_on_disk_is_noticed_and_read_again_in_place() {
    let (folder, [run, next]) = folder_with_demo();
    let other = folder.path().join("other");
    fs::rename(
        &demo::write(&folder.path().join("second")).unwrap()[0],
        &other,
    )
    .unwrap();
    let options = "--strong --workers 7,13 --function pressure::global_dot --view top-down";
    let mut window = Window::from_command(&format!(
        "rankscope {} {} {options}",
        quoted(&run),
        quoted(&other)
    ));
    let selected = window.selected();
    replace(&run, &next);
    window.wait_for("changed on disk").click("Read again");

    assert!(!window.has("changed on disk") && !window.has("could not be restored"));
    let again = window.selected();
    assert_eq!((&again.name, again.depth), (&selected.name, selected.depth));
    assert_ne!(again.cells, selected.cells);
    assert!(
        window
            .copied_by("Copy as command")
            .contains("--workers 7 --workers 13")
    );
}

#[test]
fn undo_takes_back_every_kind_of_change() {
    let mut window = Window::open_whole(&[before(), after()]);
    let changes: [&dyn Fn(&mut Window); 9] = [
        &|window| _ = window.click("main"),
        &|window| _ = window.key(Key::ArrowLeft),
        &|window| _ = window.command("Plot ranks sorted"),
        &|window| _ = window.command("Logarithmic scale"),
        &|window| _ = window.command("Source pane"),
        &|window| _ = window.click("Bottom-up"),
        &|window| {
            _ = window
                .click("Columns…")
                .click("flops, exclusive")
                .click("Done")
        },
        &|window| _ = window.command("Inclusive cost"),
        &|window| _ = window.command("Close run B"),
    ];
    let state = |window: &mut Window| {
        let has_source = window
            .harness
            .query_by_label("Close the source pane")
            .is_some();
        (
            screen(window),
            has_source,
            window.copied_by("Copy as command"),
        )
    };
    let mut states = vec![state(&mut window)];
    for change in changes {
        change(&mut window);
        states.push(state(&mut window));
        assert_ne!(states[states.len() - 1], states[states.len() - 2]);
    }
    // Undo scrolls to the selection, so only what is selected is sure to be on the screen.
    let essence =
        |((headers, rows), has_source, command): &((Vec<String>, Vec<Row>), bool, String)| {
            (
                headers.clone(),
                rows.iter().find(|row| row.is_selected).cloned(),
                *has_source,
                command.clone(),
            )
        };
    for expected in states.iter().rev().skip(1) {
        assert_eq!(essence(&state(window.control(Key::Z))), essence(expected));
    }
    for expected in &states[1..] {
        assert_eq!(
            essence(&state(
                window.chord(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z)
            )),
            essence(expected)
        );
    }
}
