//! Which pane goes where. A new pane takes a field and one line here.

use eframe::egui::{Rect, Ui};

use crate::app::causes::CausesPane;
use crate::app::command::{Command, Typing};
use crate::app::communication::CommunicationPane;
use crate::app::details_place::DetailsPlace;
use crate::app::flame::FlamePane;
use crate::app::frame::advice::Banner;
use crate::app::frame::split::{Axis, Split, pane};
use crate::app::frame::tab_bar;
use crate::app::gpu::GpuPane;
use crate::app::overview::OverviewPane;
use crate::app::ranks::RankPane;
use crate::app::runs::RunsPane;
use crate::app::session::Session;
use crate::app::source::SourcePane;
use crate::app::theme::BAR;
use crate::app::timeline::TimelinePane;
use crate::app::tree::TreePane;
use crate::app::waits::WaitsPane;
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
            (Tab::Gpu, Command::ExportPlot) => GpuPane::export(session),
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

    /// Side by side, each run has its plot, and the two share one diff of their sources.
    fn show_plots_and_diff(&mut self, ui: &mut Ui, session: &Session, whole: Rect) {
        let mut source = whole;
        if session.shows_ranks() {
            let split = if self.details[0].source.room.is_line() {
                Split::above_strip(whole, BAR)
            } else {
                Split::new(whole, Axis::Across, 0.5)
            };
            let halves = Split::new(split.first, Axis::Across, 0.5);
            for (run, half) in [halves.first, halves.second].into_iter().enumerate() {
                self.details[run].ranks.show(
                    &mut pane(ui, ["A", "B"][run], half),
                    session,
                    Some(run),
                );
            }
            halves.paint_line(ui);
            split.paint_line(ui);
            source = split.second;
        }
        self.details[0]
            .source
            .show(&mut pane(ui, "diff", source), session, None);
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session, typing: Typing) {
        let mut whole = ui.available_rect_before_wrap();
        let tab = session.tab();
        let is_paired = tab.is_tree() && session.is_side_by_side();
        let shares_source =
            is_paired && session.shows_source() && self.details[0].source.serves_both_runs(session);
        let sides = &self.details[..1 + usize::from(is_paired && !shares_source)];
        let place = DetailsPlace::choose(
            session,
            sides.iter().map(|side| side.source.room),
            is_paired,
        );

        // Tabs that the main pane would cut off go above the details too.
        let mut tabs_area = place
            .split(whole, session)
            .map_or(whole, |split| split.first);
        if tabs_area.width() < tab_bar::width(session) {
            tabs_area = whole;
            whole.min.y += BAR;
        }
        tab_bar::show(&mut pane(ui, "tabs", tabs_area), session);

        let split = place.split(whole, session);
        let main_area = split.as_ref().map_or(whole, |split| split.first);
        let main = &mut pane(ui, "main", main_area.with_min_y(tabs_area.top() + BAR));
        self.banner.show(main, session);
        let content = main.available_rect_before_wrap();
        self.show_tab(&mut pane(main, tab.title(), content), session, typing);
        let Some(split) = split else { return };
        if shares_source {
            self.show_plots_and_diff(ui, session, split.second);
        } else if is_paired {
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
        place.follow_handle(ui, session, &split);
    }
}

impl Details {
    /// `side` is the position of the one run that they are for, where two stand side by side.
    fn show(&mut self, ui: &mut Ui, session: &Session, whole: Rect, side: Option<usize>) {
        let layout = &session.settings.layout;
        let axis = if side.is_some() || layout.details_below {
            Axis::Across
        } else {
            Axis::Down
        };
        let is_line = self.source.room.is_line();
        let split = if is_line {
            Split::above_strip(whole, BAR)
        } else {
            Split::new(whole, axis, layout.ranks_share)
        };
        match (session.shows_ranks(), session.shows_source()) {
            (true, false) => self.ranks.show(&mut pane(ui, "plot", whole), session, side),
            (false, _) => self
                .source
                .show(&mut pane(ui, "source", whole), session, side),
            (true, true) => {
                self.ranks
                    .show(&mut pane(ui, "plot", split.first), session, side);
                self.source
                    .show(&mut pane(ui, "source", split.second), session, side);
                if is_line {
                    split.paint_line(ui);
                } else if let Some(share) = split.handle(ui, ui.scope_id().with("details")) {
                    session.change_settings(move |settings| settings.layout.ranks_share = share);
                }
            }
        }
    }
}
