//! Finding out why ranks wait, in the demo's trace.

use eframe::egui::{Key, Role};
use egui_kittest::kittest::{NodeT, Queryable};
use rankscope::internal::demo::TRACE;

use crate::driver::{Window, before};

fn open_at(tab: &str) -> Window {
    let mut window = Window::open(&[&before().with_file_name(TRACE)]);
    window.click(tab);
    window
}

/// The rows of the plain tables that contain the text, each with whether it is selected.
pub fn lines(window: &Window, text: &str) -> Vec<(String, bool)> {
    let rows = window.harness.query_all_by_role(Role::Row).map(|row| {
        let row = row.accesskit_node();
        (
            row.label().unwrap(),
            row.toggled().is_some_and(|toggled| toggled == true.into()),
        )
    });
    rows.filter(|(label, _)| label.contains(text)).collect()
}

#[test]
fn choosing_a_kind_of_waiting_leads_to_its_worst_instance_and_the_late_rank() {
    let mut window = open_at("Waits");
    let kind = lines(&window, "Late sender")[0].0.clone();
    window.click(&kind);
    let waits = lines(&window, "MPI_Waitall in ");
    let instances: Vec<_> = waits
        .iter()
        .filter(|(label, _)| label.contains("burn_cells in step"))
        .collect();
    assert!(instances[0].1 && !instances[1].1, "{instances:?}");
    assert!(lines(&window, "MPI_Allreduce").is_empty());
    assert!(window.has("It was running"));

    let second = instances[1].0.clone();
    let third = instances[2].0.clone();
    window.click(&second).key(Key::ArrowDown);
    assert_eq!(
        [lines(&window, &second)[0].1, lines(&window, &third)[0].1],
        [false, true]
    );
}

#[test]
fn the_communication_tab_counts_messages_and_leads_from_a_collective_to_its_call() {
    let mut window = open_at("Communication");
    assert!(window.has("all matched") && window.has("Figure: Messages between ranks"));
    assert!(
        window
            .click("One-sided")
            .has("Figure: One-sided accesses between ranks")
    );
    let collective = lines(&window, "MPI_Allreduce")[0].0.clone();
    assert_eq!(window.click(&collective).selected().name, "MPI_Allreduce");
}
