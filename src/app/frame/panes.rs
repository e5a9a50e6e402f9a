//! Which pane goes where. A new pane takes a field and one line here.

use eframe::egui::{Rect, Ui};

use super::advice::Banner;
use super::command_button;
use super::split::{Axis, Split, pane};
use crate::app::command::{Command, Typing};
use crate::app::communication::CommunicationPane;
use crate::app::flame::FlamePane;
use crate::app::overview::OverviewPane;
use crate::app::ranks::RankPane;
use crate::app::session::{Action, Session, Tab};
use crate::app::source::SourcePane;
use crate::app::timeline::TimelinePane;
use crate::app::tree::TreePane;
use crate::app::waits::WaitsPane;
use crate::app::widgets::{at_right, bar, tabs};

#[derive(Default)]
pub struct Panes {
    overview: OverviewPane,
    banner: Banner,
    tree: TreePane,
    flame: FlamePane,
    timeline: TimelinePane,
    waits: WaitsPane,
    communication: CommunicationPane,
    /// The second is for run B, side by side.
    details: [Details; 2],
}

/// The panes that follow the selection.
#[derive(Default)]
struct Details {
    ranks: RankPane,
    source: SourcePane,
}

impl Panes {
    fn show_tab(&mut self, ui: &mut Ui, session: &mut Session, typing: Typing) {
        match session.tab() {
            Tab::Overview => self.overview.show(ui, session),
            Tab::TopDown | Tab::BottomUp | Tab::Flat => self.tree.show(ui, session, typing == Typing::InTree),
            Tab::Flame => self.flame.show(ui, session),
            Tab::Timeline => self.timeline.show(ui, session),
            Tab::Waits => self.waits.show(ui, session, &mut self.timeline),
            Tab::Communication => self.communication.show(ui, session),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, typing: Typing) {
        let (whole, layout, tab) = (ui.available_rect_before_wrap(), session.settings.layout.clone(), session.tab());
        let has_details = (layout.shows_ranks || session.shows_source()) && (tab.is_tree() || tab == Tab::Flame);
        let is_paired = tab.is_tree() && session.is_side_by_side();
        let split = match is_paired {
            true => Split::new(whole, Axis::Down, layout.tree_height),
            false => Split::new(whole, Axis::Across, layout.tree_width),
        };
        let main = &mut pane(ui, "main", if has_details { split.first } else { whole });
        tab_bar(main, session);
        self.banner.show(main, session);
        let content = main.available_rect_before_wrap();
        self.show_tab(&mut pane(main, tab.title(), content), session, typing);
        if !has_details {
            return;
        }
        if is_paired {
            let halves = Split::new(split.second, Axis::Across, 0.5);
            for (run, half) in [halves.first, halves.second].into_iter().enumerate() {
                session.side = Some(run);
                self.details[run].show(&mut pane(ui, ["A", "B"][run], half), session, half, Axis::Across);
            }
            session.side = None;
            halves.paint_line(ui);
        } else {
            self.details[0].show(&mut pane(ui, "A", split.second), session, split.second, Axis::Down);
        }
        let layout = &mut session.settings.layout;
        split.handle(
            ui,
            ui.scope_id().with("tree"),
            if is_paired { &mut layout.tree_height } else { &mut layout.tree_width },
        );
    }
}

impl Details {
    fn show(&mut self, ui: &mut Ui, session: &mut Session, whole: Rect, axis: Axis) {
        let layout = &session.settings.layout;
        let split = Split::new(whole, axis, layout.ranks_share);
        match (layout.shows_ranks, session.shows_source()) {
            (true, false) => self.ranks.show(&mut pane(ui, "plot", whole), session),
            (false, _) => self.source.show(&mut pane(ui, "source", whole), session),
            (true, true) => {
                self.ranks.show(&mut pane(ui, "plot", split.first), session);
                self.source.show(&mut pane(ui, "source", split.second), session);
                split.handle(ui, ui.scope_id().with("details"), &mut session.settings.layout.ranks_share);
            }
        }
    }
}

fn tab_bar(ui: &mut Ui, session: &Session) {
    let offered = Tab::ALL.into_iter().filter(|tab| tab.is_offered(session.summary()));
    let choices: Vec<(Tab, &str)> = offered.map(|tab| (tab, tab.title())).collect();
    bar(ui, |ui| {
        let mut tab = session.tab();
        if tabs(ui, &mut tab, &choices) {
            session.act(Action::Run(Command::Show(tab)));
        }
        at_right(ui, |ui| {
            if ui.available_width() > 56.0 {
                command_button(ui, session, Command::Redo, false);
                command_button(ui, session, Command::Undo, false);
            }
        });
    });
}
