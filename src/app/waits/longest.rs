//! The longest single waits. Choosing one zooms the timeline to it.

use crate::view::Gesture;
use eframe::egui::{Align, Ui};

use crate::analysis::run::RunId;
use crate::analysis::waits::Wait;
use crate::app::session::Session;
use crate::app::widgets;
use crate::app::widgets::{Column, TableRow, boxed, section_title, subdued};
use crate::figure::number::NumberFormat;
use crate::figure::number::Style::Typeset;
use crate::protocol::waits::Explained;
use crate::view::Action;

/// A narrower list leaves out when each wait starts.
const WIDE_LIST: f32 = 760.0;

pub fn show(
    ui: &mut Ui,
    session: &Session,
    run: RunId,
    waits: &[Explained],
    visited: &mut Option<Wait>,
) {
    let chosen = session.chosen_wait();
    let longest = waits.first().map_or(0.0, |wait| wait.seconds);
    let format = NumberFormat::new("s", longest);
    let length = format.header("Waited");
    let columns = [
        Column::Number(&length, 84.0),
        Column::Text("Kind", 1.4),
        Column::Number("Rank", 54.0),
        Column::Text("Waits in", 1.7),
        Column::Number("Late rank", 56.0),
        Column::Text("It was running", 1.7),
        Column::Number("Start (s)", 68.0),
    ];
    let row = |position: usize| {
        let Explained {
            wait,
            start,
            seconds,
            rank,
            call,
            cause,
            running,
            ..
        } = &waits[position];
        let running = running
            .as_ref()
            .map(|(_, call, _)| call.clone())
            .unwrap_or_default();
        let who = [
            wait.pattern.title().to_owned(),
            rank.clone(),
            call.clone(),
            cause.clone().unwrap_or("none".into()),
            running,
        ];
        let cells = [format.value(*seconds)]
            .into_iter()
            .chain(who)
            .chain([Typeset.fixed(*start, 6)])
            .collect();
        TableRow {
            cells,
            share: seconds / longest,
            depth: 0,
            is_selected: chosen == Some(*wait),
        }
    };
    let shown = columns.len() - usize::from(ui.available_width() < WIDE_LIST);
    // One that was chosen from elsewhere may lie out of sight.
    let unseen = waits
        .iter()
        .position(|listed| Some(listed.wait) == chosen && chosen != *visited);
    if unseen.is_some() {
        *visited = chosen;
    }
    widgets::table_showing(
        ui,
        &columns[..shown],
        (waits.len(), unseen),
        row,
        |position, response| {
            let wait = waits[position].wait;
            if response.clicked() {
                *visited = Some(wait);
                response.request_focus();
                session.act(Action::ChooseWait { run, wait });
            } else if response.has_focus() && visited.replace(wait) != Some(wait) {
                // The arrow keys move the keyboard's focus, and the timeline follows.
                response.scroll_to_me(Some(Align::Center));
                session.act_within(Some(Gesture::Moving), Action::ChooseWait { run, wait });
            }
            response.on_hover_ui(boxed(|ui| tooltip(ui, &waits[position])));
        },
    );
}

fn tooltip(
    ui: &mut Ui,
    Explained {
        wait,
        rank,
        call,
        cause,
        running,
        subject,
        ..
    }: &Explained,
) {
    section_title(ui, wait.pattern.title());
    subdued(ui, wait.pattern.description());
    ui.label(format!("Rank {rank} waits in {call}"));
    if let Some(subject) = subject {
        ui.label(widgets::capitalised(subject));
    }
    if let (Some(cause), Some((_, call, share))) = (cause, running) {
        ui.label(format!(
            "On rank {cause}, {call} accounts for {} of the wait",
            Typeset.percent(*share)
        ));
    }
}
