//! When a named command applies, and what it does to the shared state.

use super::errand::Errand;
use super::place::TreeState;
use super::{Session, Tab};
use crate::analysis::filter::Hide;
use crate::analysis::ranks::choice::RankChoice;
use crate::analysis::ranks::groups::Grouping;
use crate::analysis::run::Counting;
use crate::analysis::statistics::Statistic;
use crate::analysis::table::{Column, Quantity, ScalingKind};
use crate::analysis::view::{Aspect, FlatLevel, ViewKind};
use crate::app::command::Command;
use crate::engine::plot::PlotKind;
use crate::protocol::Study;
use crate::protocol::listing::{CopyRows, Direction, Expansion};
use crate::protocol::study::ScalingChoice;
use crate::protocol::summary::RunSummary;
use crate::settings::ColumnPart;

const FLAT_LEVELS: [FlatLevel; 4] = [FlatLevel::Module, FlatLevel::File, FlatLevel::Function, FlatLevel::Loop];

impl Session {
    pub fn allows(&self, command: Command) -> bool {
        use Command::*;
        let (in_tree, row) = (self.tab().is_tree(), self.selection().row);
        let (has_details, has_timeline) =
            (in_tree || self.tab() == Tab::Flame, matches!(self.tab(), Tab::Timeline | Tab::Waits));
        match command {
            Open | OpenDemo | OpenDemoTrace | Quit | Theme(_) | LargerText | SmallerText | NormalText | Palette
            | Keys => true,
            _ if self.is_empty() => false,
            Undo => !self.history.past.is_empty(),
            Redo => !self.history.future.is_empty(),
            Show(tab) => tab.is_offered(self.summary()),
            ShowIn(tab) => tab != self.tab(),
            FindNext | FindPrevious => !self.search.is_empty(),
            ZoomIn | ZoomOut if !has_details => false,
            ZoomIn => !row.is_root() && row != self.zoom(self.view()),
            ZoomOut => !self.zoom(self.view()).is_root(),
            Flatten => self.flattened(1).is_some(),
            Unflatten => self.flattened(-1).is_some(),
            ExpandSubtree | CollapseAll | SelectAll | CopyRows | Columns | ResetColumns => in_tree,
            ToggleSource => self.summary().runs.iter().any(|run| run.names_source_files),
            LocateSource | HotLine | ToggleCallSite => self.shows_source() && has_details,
            UseAsBaseline(run) => run > 0,
            NextRun => self.summary().runs.last().is_some_and(|run| run.origin.runs.len() > 1),
            PlotAs(PlotKind::Scaling) => self.study().scaling.is_some(),
            ShowAll => self.tab() != Tab::Overview,
            RestrictToView => has_timeline || has_details && self.settings.layout.shows_ranks,
            ShowChange => self.is_comparison() && self.tab() == Tab::Flame,
            Deeper | Shallower | Highlight | ToggleLayer(_) => has_timeline,
            MatrixOf(_) | MatrixIn(_) => self.tab() == Tab::Communication,
            GroupBy(Grouping::Node) => self.summary().runs.iter().all(|run| run.knows_nodes),
            AllRanks => !self.study().ranks.is_everything(),
            MergeIntoCaller | CollapseCallees | HideSubtree => {
                !row.is_root() && !matches!(row.anchor.aspect, Aspect::Module | Aspect::File)
            }
            ClearFilters => !self.study().filters.is_empty(),
            ChooseRanks | CountIdle => self.summary().runs.iter().all(|run| run.ranks > 0),
            SortByLostTime => self.offers(ColumnPart::Lost),
            SwapRuns | PairMetrics | Scaling(_) | Workers => self.is_comparison(),
            PerProcess => self.study().scaling.is_none(),
            SideBySide => self.study().runs.len() == 2 && self.study().scaling.is_none(),
            Warnings => self.warnings.iter().any(|warnings| !warnings.is_empty()),
            _ => true,
        }
    }

    /// `None` for a command that is no switch.
    pub fn is_on(&self, command: Command) -> Option<bool> {
        Some(match command {
            Command::ToggleRanks => self.settings.layout.shows_ranks,
            Command::ToggleSource => self.shows_source(),
            Command::CountIdle => self.study().counting == Counting::All,
            Command::UseScope(scope) => self.scope() == scope,
            Command::GroupBy(grouping) => self.rank_options.grouping == grouping,
            Command::LogScale if self.tab() == Tab::Communication => self.has_log_matrix,
            Command::LogScale => self.rank_options.log,
            Command::DragZooms => self.settings.layout.drag_zooms,
            Command::InvertFlame => self.is_flame_inverted,
            Command::SideBySide => self.is_side_by_side(),
            Command::PerProcess => self.study().per_process,
            Command::Theme(choice) => self.settings.theme == choice,
            Command::Scaling(kind) => self.study().scaling.as_ref().is_some_and(|scaling| scaling.kind == kind),
            _ => return None,
        })
    }

    /// What opens a dialog or concerns the window is left to whoever sees `was_run`.
    pub(super) fn run(&mut self, command: Command) {
        if !self.allows(command) {
            return;
        }
        self.just_run.push(command);
        let layout = &mut self.settings.layout;
        match command {
            Command::ToggleRanks => layout.shows_ranks ^= true,
            Command::ToggleSource => layout.shows_source ^= true,
            Command::SideBySide => (layout.side_by_side, self.scrolls_to_selection) = (!layout.side_by_side, true),
            Command::ExportPlot if self.place.tab.is_tree() => layout.shows_ranks = true,
            Command::Theme(choice) => self.settings.theme = choice,
            Command::OpenDemo | Command::OpenDemoTrace => self.open_demo(command == Command::OpenDemoTrace),
            Command::CloseAll => self.propose(Study::default(), None),
            Command::ReadAgain => self.change_study(|study| study.runs.iter_mut().for_each(|run| run.generation += 1)),
            Command::NextRun => self.open_next_run(),
            Command::UseAsBaseline(run) => {
                self.change_study(|study| study.runs.get_mut(..=run).into_iter().for_each(|runs| runs.rotate_right(1)));
            }
            Command::CloseRun(run) => self.close_run(run),
            Command::ShowRun(run) => self.show_trace_of(run),
            Command::Undo | Command::Redo => self.travel(command == Command::Undo),
            Command::Show(tab) => self.go_to(tab),
            Command::FindNext => self.find(Direction::Next),
            Command::FindPrevious => self.find(Direction::Previous),
            Command::ClearFilters => self.change_study(|study| study.filters.clear()),
            Command::AllRanks => self.change_study(|study| study.ranks = RankChoice::default()),
            Command::CountIdle => self.change_study(|study| {
                study.counting = if study.counting == Counting::All { Counting::Working } else { Counting::All };
            }),
            Command::PlotAs(kind) => {
                layout.shows_ranks = true;
                self.rank_options.choose(kind, self.place.study.scaling.is_some());
                self.go_to_tree_or_flame();
            }
            Command::GroupBy(grouping) => self.rank_options.grouping = grouping,
            Command::MapAs(map) => {
                self.rank_options.map = Some(map);
                self.run(Command::PlotAs(PlotKind::Map));
            }
            Command::LogScale if self.place.tab == Tab::Communication => self.has_log_matrix ^= true,
            Command::LogScale => self.rank_options.log ^= true,
            Command::DragZooms => layout.drag_zooms ^= true,
            Command::InvertFlame => (self.is_flame_inverted, self.place.tab) = (!self.is_flame_inverted, Tab::Flame),
            Command::PerProcess => self.change_study(|study| study.per_process ^= true),
            Command::SwapRuns => self.change_study(|study| study.runs.swap(0, 1)),
            Command::Scaling(_) if self.must_ask_for_workers() => {}
            Command::Scaling(kind) => self.change_study(|study| toggle_scaling(study, kind)),
            _ => self.run_on_tree(command),
        }
    }

    /// Whether a scaling study cannot begin before the user has given some run's number of workers.
    pub(in crate::app) fn must_ask_for_workers(&self) -> bool {
        let is_unknown = |run: &RunSummary| run.ranks == 0 && run.origin.declared_workers.is_none();
        self.study().scaling.is_none() && self.summary().runs.iter().any(is_unknown)
    }

    fn run_on_tree(&mut self, command: Command) {
        let row = self.selection().row;
        match command {
            Command::ShowIn(tab) => {
                self.record();
                self.place.is_users_choice = true;
                self.go_to(tab);
                self.reveal_selection();
            }
            Command::HotPath => {
                self.record();
                self.go_to_tree_or_flame();
                let is_followed = self.place.is_users_choice || self.view() != ViewKind::TopDown;
                self.start_hot_path(if is_followed { row } else { self.zoom(self.view()) }, true);
            }
            Command::ZoomIn => self.change_tree(|tree| tree.zoom_to(row)),
            Command::ZoomOut => {
                self.change_tree(|tree| _ = tree.zooms.pop());
                self.reveal_selection();
            }
            Command::ExpandSubtree => self.change_tree(|tree| tree.expand(Expansion::OpenSubtree(row))),
            Command::CollapseAll => {
                self.change_tree(|tree| tree.expansion.clear());
                self.place.pick(self.zoom(self.view()), false);
            }
            Command::Flatten | Command::Unflatten => {
                let step = if command == Command::Flatten { 1 } else { -1 };
                self.flattened(step).into_iter().for_each(|level| self.flatten(level));
            }
            Command::FlattenTo(level) => {
                self.flatten(level);
                self.place.tab = Tab::Flat;
            }
            Command::UseScope(scope) => self.place.tree_mut().scope = scope,
            Command::ResetColumns => self.reset_columns(),
            Command::SelectAll => self.start_marking_all(),
            Command::MergeIntoCaller => self.errand = Some(Errand::Hide(self.selected_label(), Hide::Row)),
            Command::CollapseCallees => self.errand = Some(Errand::Hide(self.selected_label(), Hide::Callees)),
            Command::HideSubtree => self.errand = Some(Errand::Hide(self.selected_label(), Hide::RowAndCallees)),
            Command::CopyName => self.errand = Some(Errand::CopyName(self.selected_label())),
            Command::CopyRows => {
                let columns = self.columns().into_iter().map(|shown| shown.column).collect();
                let rows = self.marked_rows().map_or(vec![row], |rows| rows.iter().copied().collect());
                self.errand = Some(Errand::CopyRows(CopyRows { listing: self.listing(), columns, rows }));
            }
            Command::SortByLostTime => self.sort_by_lost_time(),
            _ => {}
        }
    }

    fn change_tree(&mut self, change: impl FnOnce(&mut TreeState)) {
        self.record();
        change(self.place.tree_mut());
        self.scrolls_to_selection = true;
    }

    fn go_to_tree_or_flame(&mut self) {
        if self.tab() != Tab::Flame {
            self.place.tab = Tab::of(self.view());
        }
    }

    fn sort_by_lost_time(&mut self) {
        self.show_statistic(ColumnPart::Lost, true);
        let quantity = Quantity::Statistic(self.study().runs.len() - 1, Statistic::Lost);
        self.sort_by(Some(Column::new(self.metric(), self.scope(), quantity)), false);
        self.place.tab = Tab::of(self.view());
    }

    fn travel(&mut self, backwards: bool) {
        if backwards {
            self.history.undo(&mut self.place)
        } else {
            self.history.redo(&mut self.place)
        }
        (self.errand, self.proposal, self.found) = (None, None, None);
        self.scrolls_to_selection = true;
    }

    fn flattened(&self, steps: isize) -> Option<FlatLevel> {
        let ViewKind::Flat(level) = self.view() else { return None };
        let level = if level == FlatLevel::Name { FlatLevel::Function } else { level };
        let position = FLAT_LEVELS.iter().position(|&other| other == level)?.checked_add_signed(steps)?;
        FLAT_LEVELS.get(position).copied().filter(|_| self.tab() == Tab::Flat)
    }
}

/// The user's counts of workers survive a change of kind.
fn toggle_scaling(study: &mut Study, kind: ScalingKind) {
    study.per_process = false;
    study.scaling = match study.scaling.take() {
        Some(scaling) if scaling.kind == kind => None,
        Some(scaling) => Some(ScalingChoice { kind, ..scaling }),
        None => Some(ScalingChoice { kind, workers: Vec::new() }),
    };
}
