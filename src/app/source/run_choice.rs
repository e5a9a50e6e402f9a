//! Whose source a comparison shows.

use eframe::egui::Ui;

use crate::app::frame::run_letter;
use crate::app::session::Session;
use crate::app::widgets::segmented;
use crate::view::Action;

/// One run's source, or the diff. Side by side, the choice is between two panes and the diff.
pub fn choose_run(ui: &mut Ui, session: &Session, run: usize, has_no_diff: bool) {
    let letters: Vec<String> = (0..session.study().runs.len()).map(run_letter).collect();
    let mut choices: Vec<(Option<usize>, &str)> = Vec::new();
    if session.is_side_by_side() && session.tab().is_tree() {
        choices.push((Some(run), "Apart"));
    } else {
        choices.extend((0..).map(Some).zip(letters.iter().map(String::as_str)));
    }
    choices.push((None, "Diff"));
    let shows_one = session.state().hides_source_diff || has_no_diff;
    let mut chosen = shows_one.then_some(run);
    if segmented(ui, &mut chosen, &choices) {
        session.act(chosen.map_or(Action::SourceDiff, Action::SourceRun));
    }
}
