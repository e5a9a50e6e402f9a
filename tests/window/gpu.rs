//! The GPU tab, and the GPU's metrics with those that explain them.

use eframe::egui::Key;

use tempfile::TempDir;

use crate::driver::{Window, before};
use crate::support::chrome_trace::write_training;

fn open() -> (Window, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    crate::support::gpu::write(folder.path()).unwrap();
    (Window::open(&[folder.path()]), folder)
}

#[test]
fn read_gpu_metrics() {
    let (mut window, _folder) = open();
    assert_eq!(
        window.number("Whole program", "Kernels, inclusive: Time"),
        4.2
    );

    assert_eq!(
        window.control(Key::M).enter("GKER").selected().name,
        "stencil"
    );
    let kernels = |title| {
        ["stencil", "main"].map(|row| window.number(row, &format!("Kernels, inclusive: {title}")))
    };
    assert_eq!(kernels("Launches"), [800.0, 1000.0]);
    assert_eq!(kernels("Per launch"), [5.0, 4.2]);
    assert_eq!(kernels("Occupancy (%)"), [75.0, 62.5]);
    let copies = ["Time", "To GPU", "From GPU"]
        .map(|title| window.number("main", &format!("Copies, inclusive: {title}")));
    assert_eq!(copies, [600.0, 6.0, 2.0]);
    assert!(!window.has("GPU to GPU"), "an empty metric has no column");

    window.control(Key::M).type_text("THR_REG");
    assert!(!window.has("ACUMU"), "a total of registers is not offered");
    assert_eq!(
        window
            .key(Key::Enter)
            .number("stencil", "GKER:THR_REG: Inclusive"),
        40.0
    );

    let line = window.control(Key::M).enter("GINS").selected().name;
    assert_eq!(line, "heat.cu: 12");
    let stalls = ["All", "Memory", "Dependency"]
        .map(|title| window.number(&line, &format!("Stalls, inclusive: {title}")));
    assert_eq!(stalls, [14_000.0, 12_000.0, 2_000.0]);
}

#[test]
fn a_column_that_came_unasked_sorts_and_can_be_hidden() {
    let (mut window, _folder) = open();
    window.click("Flat").control(Key::M).enter("GKER");
    let headers = window.headers();
    window.click("Kernels, exclusive: Launches");
    assert_eq!(window.names()[1..3], ["stencil", "residual"]);
    assert_eq!(window.headers()[..5], headers[..5]);
    assert!(
        !window
            .right_click("Kernels, exclusive: Launches")
            .click("Hide this column")
            .has(": Launches")
    );
    assert_eq!(window.command("Reset the columns").headers(), headers);
}

#[test]
fn from_a_row_that_launches_nothing_the_hot_path_starts_at_the_top() {
    let (mut window, _folder) = open();
    assert_eq!(
        window
            .click("cudaMemcpy")
            .control(Key::M)
            .enter("GKER")
            .selected()
            .name,
        "cudaMemcpy"
    );
    assert_eq!(window.click("Hot path").selected().name, "stencil");
}

fn open_training(loading_times: &[u64]) -> (Window, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let mut runs = Vec::new();
    for &loading in loading_times {
        let run = folder.path().join(format!("loading-{loading}"));
        write_training(&run, loading).unwrap();
        runs.push(run);
    }
    let paths: Vec<_> = runs.iter().map(|run| &**run).collect();
    (Window::open_whole(&paths), folder)
}

#[test]
fn the_gpu_tab_leads_from_idle_time_to_the_host_code_and_from_a_step_to_the_timeline() {
    let (mut window, _folder) = open_training(&[400]);
    window.click("GPU");
    assert!(window.has("Process 1 is the straggler in 2 of 2 steps"));
    assert!(window.has("gemm, 1.200, 49.6"));
    assert!(window.copied_by("Copy as command").contains("--tab gpu"));

    let row = window.text_with("load_batch, 800.0");
    assert_eq!(window.click(&row).selected().name, "load_batch");
    assert!(
        window
            .headers()
            .iter()
            .any(|header| header.contains("GPU idle"))
    );

    let step = window.click("GPU").text_with("2, 1.000, 0.235");
    window.right_click(&step).click("Restrict to this step");
    assert!(window.has("gemm, 600.0"));
    let step = window.text_with("2, 1.000, 0.235");
    assert!(window.click(&step).has("Time in view"));
}

#[test]
fn the_gpu_tab_compares_runs() {
    let (mut window, _folder) = open_training(&[400, 100]);
    window.click("GPU");
    assert!(window.has("load_batch, 800.0, 200.0, −75.0"));
    assert!(window.has("Idle, 460 µs, 160 µs"));
}

#[test]
fn the_gpu_tab_is_offered_only_where_there_is_a_gpu() {
    let (mut profile, _folder) = open();
    assert!(profile.control(Key::Num9).has("Kernels and copies"));
    assert!(!profile.has("Each GPU"));
    assert!(!Window::open(&[before()]).control(Key::Num9).has("GPU"));
}

#[test]
fn a_finding_about_gpus_leads_to_its_function() {
    let (mut window, _folder) = open_training(&[400]);
    assert!(window.click("Overview").has("GPUs wait for the host"));
    assert_eq!(
        window.click("Show load_batch").selected().name,
        "load_batch"
    );
}
