//! Which pane goes where. A new pane takes a field and one line here.

use eframe::egui::{Rect, Ui};

use crate::app::causes::CausesPane;
use crate::app::command::{Command, Typing};
use crate::app::communication::CommunicationPane;
use crate::app::flame::FlamePane;
use crate::app::frame::advice::Banner;
use crate::app::frame::command_button;
use crate::app::frame::split::{Axis, Split, pane};
use crate::app::gpu::GpuPane;
use crate::app::overview::OverviewPane;
use crate::app::ranks::RankPane;
use crate::app::runs::RunsPane;
use crate::app::session::Session;
use crate::app::source::SourcePane;
use crate::app::timeline::TimelinePane;
use crate::app::tree::TreePane;
use crate::app::waits::WaitsPane;
use crate::app::widgets::{at_right, bar, tabs};
use crate::view::Tab;

#[derive(Default)]
pub struct Panes {
    runs: RunsPane,
    overview: OverviewPane,
    banner: Banner,
    tree: TreePane,
    flame: FlamePane,
    timeline: TimelinePane,
    waits: WaitsPane,
    causes: CausesPane,
    communication: CommunicationPane,
    gpu: GpuPane,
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
    /// Passes the command to the panes that are shown.
    pub fn run(&mut self, command: Command, session: &Session) {
        match (session.tab(), command) {
            (tab, _) if tab.has_timeline() => return self.timeline.run(command, session),
            (Tab::Runs, Command::ExportPlot) => RunsPane::export(session),
            (Tab::Overview, Command::ExportPlot) => self.overview.export(session),
            (Tab::Flame, Command::ExportPlot) => self.flame.export(session),
            (Tab::Communication, Command::ExportPlot) => CommunicationPane::export(session),
            (_, Command::ExportPlot) => RankPane::export(session),
            _ => {}
        }
        let side_count = if session.tab().is_tree() && session.is_side_by_side() {
            2
        } else {
            1
        };
        for details in &mut self.details[..side_count] {
            if command == Command::RestrictToView {
                details.ranks.restrict_to_view(session);
            }
            details.source.run(command, session);
        }
    }

    fn show_tab(&mut self, ui: &mut Ui, session: &Session, typing: Typing) {
        match session.tab() {
            Tab::Runs => self.runs.show(ui, session),
            Tab::Overview => self.overview.show(ui, session),
            Tab::TopDown | Tab::BottomUp | Tab::Flat => {
                self.tree.show(ui, session, typing == Typing::InTree)
            }
            Tab::Flame => self.flame.show(ui, session),
            Tab::Timeline => self.timeline.show(ui, session),
            Tab::Waits => self.waits.show(ui, session, &mut self.timeline),
            Tab::Gpu => self.gpu.show(ui, session),
            Tab::Causes => self.causes.show(ui, session, &mut self.timeline),
            Tab::Communication => self.communication.show(ui, session),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session, typing: Typing) {
        let whole = ui.available_rect_before_wrap();
        let layout = &session.settings.layout;
        let tab = session.tab();
        let has_details = (session.state().panes.shows_ranks || session.shows_source())
            && (tab.is_tree() || tab == Tab::Flame);
        let is_paired = tab.is_tree() && session.is_side_by_side();
        let split = if is_paired {
            Split::new(whole, Axis::Down, layout.tree_height)
        } else {
            Split::new(whole, Axis::Across, layout.tree_width)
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
                self.details[run].show(
                    &mut pane(ui, ["A", "B"][run], half),
                    session,
                    half,
                    Some(run),
                );
            }

            halves.paint_line(ui);
        } else {
            self.details[0].show(
                &mut pane(ui, "A", split.second),
                session,
                split.second,
                None,
            );
        }
        match split.handle(ui, ui.scope_id().with("tree")) {
            Some(share) if is_paired => {
                session.change_settings(move |settings| settings.layout.tree_height = share)
            }
            Some(share) => {
                session.change_settings(move |settings| settings.layout.tree_width = share)
            }
            None => {}
        }
    }
}

impl Details {
    /// `side` is the position of the one run that they are for, where two stand side by side.
    fn show(&mut self, ui: &mut Ui, session: &Session, whole: Rect, side: Option<usize>) {
        let axis = if side.is_some() {
            Axis::Across
        } else {
            Axis::Down
        };
        let split = Split::new(whole, axis, session.settings.layout.ranks_share);
        match (session.state().panes.shows_ranks, session.shows_source()) {
            (true, false) => self.ranks.show(&mut pane(ui, "plot", whole), session, side),
            (false, _) => self
                .source
                .show(&mut pane(ui, "source", whole), session, side),
            (true, true) => {
                self.ranks
                    .show(&mut pane(ui, "plot", split.first), session, side);
                self.source
                    .show(&mut pane(ui, "source", split.second), session, side);
                if let Some(share) = split.handle(ui, ui.scope_id().with("details")) {
                    session.change_settings(move |settings| settings.layout.ranks_share = share);
                }
            }
        }
    }
}

fn tab_bar(ui: &mut Ui, session: &Session) {
    let offered = Tab::ALL
        .into_iter()
        .filter(|tab| session.open_view().offers(*tab));
    let mut choices: Vec<(Tab, &str)> = offered.map(|tab| (tab, tab.title())).collect();
    // The runs lead to all other tabs, whose keys stay the same with and without them.
    choices.sort_by_key(|&(tab, _)| tab != Tab::Runs);
    bar(ui, |ui| {
        let mut tab = session.tab();
        if tabs(ui, &mut tab, &choices) {
            session.act(Command::Show(tab));
        }
        at_right(ui, |ui| {
            if ui.available_width() > 56.0 {
                command_button(ui, session, Command::Redo, false);
                command_button(ui, session, Command::Undo, false);
            }
        });
    });
}
