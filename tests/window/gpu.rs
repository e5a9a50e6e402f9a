//! The GPU's metrics come with those that explain them.

use eframe::egui::Key;

use tempfile::TempDir;

use crate::driver::Window;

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
