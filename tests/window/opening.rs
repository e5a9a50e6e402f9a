use std::path::Path;
use std::sync::Arc;

use eframe::egui::{DroppedFile, Key};

use crate::driver::{Window, after, before};
use crate::reference::total;

#[test]
fn a_run_opens_sorted_with_its_hot_path_selected() {
    let window = Window::open(&[before()]);
    window
        .row("Whole program")
        .assert_shows(0, total(before(), &[]));
    let rows = window.rows();
    let end = rows.iter().position(|row| row.is_selected).unwrap();
    assert!(
        rows[..=end]
            .iter()
            .any(|row| row.name == "pressure::apply_laplacian")
    );
    assert!(
        rows[..=end]
            .windows(2)
            .all(|step| step[1].depth == step[0].depth + 1
                && step[1].number(0) >= step[0].number(0) / 2.0)
    );
}

#[test]
fn the_start_screen_opens_a_typed_path_and_then_remembers_it() {
    let mut window = Window::open(&[]);
    window
        .enter(after().to_str().unwrap())
        .click("Top-down")
        .row("Whole program")
        .assert_shows(0, total(after(), &[]));
    assert!(window.command("Close all runs").rows().is_empty());
    window
        .click("after")
        .click("Top-down")
        .row("Whole program")
        .assert_shows(0, total(after(), &[]));
}

#[derive(Debug)]
struct Dropped(&'static Path);

impl DroppedFile for Dropped {
    fn path(&self) -> &Path {
        self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        Err("a folder has no bytes".into())
    }
}

#[test]
fn two_dropped_folders_open_compared() {
    let mut window = Window::open(&[]);
    window.harness.input_mut().dropped_files =
        vec![Arc::new(Dropped(before())), Arc::new(Dropped(after()))];
    window
        .settle()
        .row("Whole program")
        .assert_shows(2, total(after(), &[]) - total(before(), &[]));
}

#[test]
fn the_demo_opens_compared_and_says_that_it_is_simulated() {
    let mut window = Window::open(&[]);
    window
        .click("Open the demo")
        .row("Whole program")
        .assert_shows(1, total(after(), &[]));
    assert!(window.has("simulated"));
    assert!(window.app().settings_mut().recent.is_empty());
}

#[test]
fn a_bad_path_is_explained_and_leaves_the_open_run_as_it_was() {
    let mut window = Window::open(&[before()]);
    let selected = window.selected();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("experiment.xml"),
        "<HPCToolkitExperiment version=\"2.2\"><SecCallPathProfile",
    )
    .unwrap();
    for command in ["Open…", "Compare with"] {
        window
            .command(command)
            .enter(folder.path().to_str().unwrap());
        assert!(window.has("experiment.xml"));
        assert_eq!(window.selected(), selected);
        assert!(!window.key(Key::Escape).has("experiment.xml"));
    }
    assert!(Window::open(&[Path::new("/no/such/run")]).has("/no/such/run"));
}

#[test]
fn settings_that_could_not_be_used_are_mentioned_until_dismissed() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("settings.json"),
        r#"{"version": 1, "formu"#,
    )
    .unwrap();
    let settings = rankscope::internal::Settings::load_from(folder.path());
    assert!(Window::with_settings(&[], settings.clone()).has("settings are damaged"));
    let mut window = Window::with_settings(&[before()], settings);
    assert!(window.has("settings are damaged"));
    assert!(!window.click("Dismiss").has("settings are damaged"));
}
