//! The rank plot, the flame graph and the export dialog.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use eframe::egui::{Key, MissingGlyphPolicy, OutputCommand, Rect, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use rankscope::internal::Settings;

use crate::driver::{Window, after, before};
use crate::reference::total;

fn with_ranks(paths: &[&Path]) -> Window {
    let mut settings = Settings::default();
    settings.layout.panes.shows_source = false;
    Window::with_settings(paths, settings)
}

fn rank_plots(window: &Window) -> Vec<Rect> {
    window
        .harness
        .query_all_by_label_contains("Rank plot: ")
        .map(|node| node.rect())
        .collect()
}

#[test]
fn the_rank_plot_follows_the_selection_in_every_shape() {
    let mut window = with_ranks(&[before()]);
    window.click("Flat").click("pressure::apply_laplacian");
    for shape in ["Sorted", "Histogram", "Ranks"] {
        assert!(
            window
                .click(shape)
                .has("Rank plot: pressure::apply_laplacian"),
            "{shape}"
        );
    }
    assert!(window.click("Map").has("Figure: pressure::apply_laplacian"));
}

#[test]
fn a_drag_over_ranks_restricts_the_tree_and_can_be_undone() {
    let mut window = with_ranks(&[before()]);
    window
        .click("Flat")
        .click("Plot options")
        .click("Group by process");
    let plot = rank_plots(&window)[0];
    window.drag(plot.left_center() + vec2(2.0, 0.0), plot.center());
    window
        .row("Whole program")
        .assert_shows(0, total(before(), &["--process", "0-15"]));
    window
        .control(Key::Z)
        .row("Whole program")
        .assert_shows(0, total(before(), &[]));
}

#[test]
fn side_by_side_each_run_has_a_plot_of_the_same_size() {
    let mut window = with_ranks(&[before(), after()]);
    assert_eq!(rank_plots(&window).len(), 1);
    let plots = rank_plots(window.command("Side by side"));
    assert!(
        plots.len() == 2 && (plots[0].size() - plots[1].size()).length() < 2.0,
        "{plots:?}"
    );
}

#[test]
fn the_flame_graph_shares_its_selection_and_zoom_with_the_tree() {
    let mut window = with_ranks(&[before()]);
    let hot = window.selected();
    window
        .click("Flame")
        .key(Key::ArrowUp)
        .key(Key::Enter)
        .click("Top-down");
    let parent = window.selected();
    let rows = window.rows();
    assert_eq!(rows[0], parent);
    // The hot row is a line, which has no bar, so the step up was from its loop.
    assert!(
        rows.iter()
            .any(|row| row.name == hot.name && row.depth == parent.depth + 2),
        "{rows:?}"
    );
    assert!(
        window
            .click("Flame")
            .click("Inverted")
            .has("Figure: Whole program, inverted")
    );
}

#[test]
fn an_export_equals_what_its_command_writes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my figure.svg");
    let mut window = with_ranks(&[before(), after()]);
    window
        .click("Histogram")
        .control(Key::E)
        .click("Two columns")
        .click("Title text")
        .type_text("It's <slow>");
    window
        .click("File to write")
        .control(Key::A)
        .type_text(path.to_str().unwrap());
    let shown = window
        .harness
        .get_by_label_contains("rankscope plot histogram")
        .accesskit_node()
        .value()
        .unwrap();
    window.key(Key::Enter);
    let exported = std::fs::read_to_string(&path).unwrap();
    assert!(exported.contains("width=\"180mm\"") && exported.contains("It&apos;s &lt;slow&gt;"));
    assert!(!window.has("Export figure"));

    std::fs::remove_file(&path).unwrap();
    let words = shlex::split(&shown).unwrap();
    assert!(
        Command::new(env!("CARGO_BIN_EXE_rankscope"))
            .args(&words[1..])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(std::fs::read_to_string(&path).unwrap(), exported);
}

#[test]
fn a_failed_export_keeps_the_dialog_and_the_image_can_still_be_copied() {
    let mut window = with_ranks(&[before()]);
    window
        .click("Export…")
        .click("File to write")
        .enter("figure.jpg");
    assert!(window.has("End it in .svg"));
    window.node("Copy image").click();
    let start = Instant::now();
    let copied = loop {
        window.harness.step();
        let commands = &window.harness.output().platform_output.commands;
        let image = |command: &OutputCommand| {
            if let OutputCommand::CopyImage(image) = command {
                Some(image.resolution())
            } else {
                None
            }
        };
        if let Some(size) = commands.iter().find_map(image) {
            break size;
        }
        assert!(
            start.elapsed() < Duration::from_secs(120),
            "no image was copied"
        );
    };
    assert_eq!(copied, [1004, 709]);
}

#[test]
fn letters_that_the_font_lacks_are_pointed_out() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ranks.pdf");
    let mut window = with_ranks(&[before()]);
    // As the real window does. The harness would panic.
    window
        .harness
        .ctx
        .set_missing_glyph_policy(MissingGlyphPolicy::Tofu);
    window
        .control(Key::E)
        .click("Title text")
        .type_text("時間")
        .click("File to write")
        .enter(path.to_str().unwrap());
    assert!(path.is_file() && window.has("The file is written, but"));
}
