//! Which actions on the view a named command stands for.

use super::open_task::Opening;
use super::shared::Session;
use super::tasks::CommandLineOf;
use crate::analysis::filter::Hide;
use crate::analysis::ranks::choice::RankChoice;

use crate::analysis::run::Counting;
use crate::analysis::table::ScalingKind;
use crate::analysis::view::{FlatLevel, ViewKind};
use crate::app::command::Command;
use crate::figure::Zoom;
use crate::protocol::listing::{Direction, Expansion};
use crate::protocol::plot::PlotKind;
use crate::protocol::study::ScalingChoice;
use crate::protocol::summary::RunSummary;
use crate::protocol::what_if::{Code, Improvement, Speedup};
use crate::protocol::{Source, Study};
use crate::view::{
    Action, ColumnChange, FlameState, MatrixState, PaneChoices, PlotPane, RankPlotState, Tab,
};

const FLAT_LEVELS: [FlatLevel; 4] = [
    FlatLevel::Module,
    FlatLevel::File,
    FlatLevel::Function,
    FlatLevel::Loop,
];

impl Session {
    /// `None` for a command that is no switch.
    pub fn is_on(&self, command: Command) -> Option<bool> {
        let state = self.state();
        Some(match command {
            Command::ToggleRanks => self.shows_ranks(),
            Command::DetailsBelow => self.settings.layout.details_below,
            Command::ToggleSource => self.shows_source(),
            Command::CountIdle => state.study.counting == Counting::All,
            Command::UseScope(scope) => self.scope() == scope,
            Command::GroupBy(grouping) => state.rank_plot.grouping == grouping,
            Command::LogScale if state.tab == Tab::Communication => state.matrix.log,
            Command::LogScale => state.rank_plot.log,
            Command::AxisSpans(span) => !state.rank_plot.log && state.rank_plot.y_axis == span,
            Command::DragZooms => self.settings.layout.drag_zooms,
            Command::InvertFlame => state.flame.is_inverted,
            Command::SideBySide => self.is_side_by_side(),
            Command::PerProcess => state.study.per_process,
            Command::RawClocks => state.study.raw_clocks,
            Command::CriticalPath => self.shows_critical_path(),
            Command::IfIdealNetwork => state.what_if.has_ideal_network,
            Command::HigherIsBetter => state.higher_is_better.contains(&state.metric),
            Command::Theme(choice) => self.settings.theme == choice,
            Command::Scaling(kind) => state
                .study
                .scaling
                .as_ref()
                .is_some_and(|scaling| scaling.kind == kind),
            _ => return None,
        })
    }

    /// Whether a scaling study cannot begin before the user has given some run's number of workers.
    pub fn must_ask_for_workers(&self) -> bool {
        let is_unknown = |run: &RunSummary| run.ranks == 0 && run.origin.declared_workers.is_none();
        self.study().scaling.is_none() && self.summary().runs.iter().any(is_unknown)
    }

    pub(super) fn run(&mut self, command: Command) {
        match command {
            Command::Theme(choice) => self.settings.theme = choice,
            Command::DragZooms => self.settings.layout.drag_zooms ^= true,
            Command::DetailsBelow => self.settings.layout.details_below ^= true,
            Command::OpenDemo | Command::OpenDemoTrace | Command::OpenDemoStudy => {
                self.open(Opening::Demo {
                    description: Box::default(),
                    folder: match command {
                        Command::OpenDemoTrace => Some(crate::demo::TRACE),
                        Command::OpenDemoStudy => Some(crate::demo::STUDY),
                        _ => None,
                    },
                });
            }
            Command::ReadAgain => {
                self.read_again(&self.study().runs.iter().map(Source::id).collect::<Vec<_>>())
            }
            Command::CopyOpeningLine | Command::CopyPrintingLine => {
                let prints = command == Command::CopyPrintingLine;
                self.command_line = Some(CommandLineOf {
                    view: self.open_view().clone(),
                    prints,
                });
            }
            _ => {
                let actions = self
                    .tree_action(command)
                    .or_else(|| self.action_on_study(command));
                for action in actions.into_iter().chain(self.plot_actions(command)) {
                    self.apply(action, None);
                }
            }
        }
    }

    fn tree_action(&self, command: Command) -> Option<Action> {
        let row = self.selection().row;
        let panes = self.state().panes;
        Some(match command {
            Command::Undo => Action::Undo,
            Command::Redo => Action::Redo,
            Command::Show(tab) => Action::GoTo(tab),
            Command::ShowIn(tab) => Action::ShowIn(tab),
            Command::ShowRun(run) => Action::ShowRun(run),
            Command::ToggleRanks => Action::Panes(PaneChoices {
                shows_ranks: !panes.shows_ranks,
                ..panes
            }),
            Command::ToggleSource => Action::Panes(PaneChoices {
                shows_source: !panes.shows_source,
                ..panes
            }),
            Command::HigherIsBetter => Action::ToggleHigherIsBetter,
            Command::SideBySide => Action::Panes(PaneChoices {
                side_by_side: !panes.side_by_side,
                ..panes
            }),
            Command::FindNext => Action::Find(Direction::Next),
            Command::FindPrevious => Action::Find(Direction::Previous),
            Command::HotPath => Action::HotPath,
            Command::ZoomIn => Action::Zoom(self.view(), row),
            Command::ZoomOut => Action::ZoomOut,
            Command::ExpandSubtree => Action::Expand(Expansion::OpenSubtree(row)),
            Command::CollapseAll => Action::CollapseAll,
            Command::Flatten => Action::Flatten(self.flattened(1)?),
            Command::Unflatten => Action::Flatten(self.flattened(-1)?),
            Command::FlattenTo(level) => Action::Flatten(level),
            Command::UseScope(scope) => Action::Scope(scope),
            Command::ResetColumns => Action::Columns(ColumnChange::Reset),
            Command::SortByLostTime => Action::SortByLostTime,
            Command::SelectAll => Action::SelectAll,
            Command::MergeIntoCaller => Action::HideSelected(Hide::Row),
            Command::CollapseCallees => Action::HideSelected(Hide::Callees),
            Command::HideSubtree => Action::HideSelected(Hide::RowAndCallees),
            Command::IfBalanced => self.try_on_selection(Improvement::Balanced),
            Command::IfFaster => self.try_on_selection(Improvement::Faster(Speedup::TWICE)),
            Command::IfIdealNetwork => {
                let mut what_if = self.state().what_if.clone();
                what_if.has_ideal_network ^= true;
                Action::WhatIf(what_if)
            }
            Command::UseAsRegion => Action::RegionOfSelected,
            Command::CopyName => Action::CopyName,
            Command::CopyRows => Action::CopyRows,
            _ => return None,
        })
    }

    fn try_on_selection(&self, improvement: Improvement) -> Action {
        let selection = self.selection();
        let code = Code::Row(selection.view, selection.row);
        Action::WhatIf(self.state().what_if.with(code, improvement))
    }

    fn action_on_study(&self, command: Command) -> Option<Action> {
        Some(match command {
            Command::CloseAll => Action::Study(Study::default()),
            Command::CloseRun(position) => {
                let closed = self.study().runs.get(position)?;
                self.study_action(|study| study.runs.retain(|source| source != closed))
            }
            Command::NextRun => {
                let origin = &self.summary().runs.last()?.origin;
                self.study_action(|study| {
                    if let Some(source) = study.runs.last_mut() {
                        source.run = Some((origin.run + 1) % origin.runs.len());
                    }
                })
            }
            Command::UseAsBaseline(position) => self.study_action(|study| {
                if let Some(runs) = study.runs.get_mut(..=position) {
                    runs.rotate_right(1);
                }
            }),
            Command::SwapRuns => self.action_on_study(Command::UseAsBaseline(1))?,
            Command::ClearFilters => self.study_action(|study| study.filters.clear()),
            Command::AllRanks => self.study_action(|study| study.ranks = RankChoice::default()),
            Command::CountIdle => self.study_action(|study| {
                study.counting = if study.counting == Counting::All {
                    Counting::Working
                } else {
                    Counting::All
                };
            }),
            Command::PerProcess => self.study_action(|study| study.per_process ^= true),
            Command::RawClocks => self.study_action(|study| study.raw_clocks ^= true),
            Command::Scaling(kind) if !self.must_ask_for_workers() => {
                self.study_action(|study| toggle_scaling(study, kind))
            }
            _ => return None,
        })
    }

    fn plot_actions(&self, command: Command) -> Vec<Action> {
        let state = self.state();
        let mut marks = state.timeline.marks.clone();
        let action = match command {
            Command::PlotAs(kind) => return self.show_rank_plot(kind, state.rank_plot),
            Command::MapAs(map) => {
                return self.show_rank_plot(
                    PlotKind::Map,
                    RankPlotState {
                        map: Some(map),
                        ..state.rank_plot
                    },
                );
            }
            Command::InvertFlame => {
                let flame = FlameState {
                    is_inverted: !state.flame.is_inverted,
                    ..state.flame
                };
                return vec![Action::Flame(flame), Action::GoTo(Tab::Flame)];
            }
            Command::ShowAll => {
                return self
                    .zoomed_panes()
                    .into_iter()
                    .map(|pane| Action::ZoomPlot(pane, Zoom::default()))
                    .collect();
            }
            Command::GroupBy(grouping) => Action::RankPlot(RankPlotState {
                grouping,
                ..state.rank_plot
            }),
            Command::LogScale if state.tab == Tab::Communication => Action::Matrix(MatrixState {
                log: !state.matrix.log,
                ..state.matrix
            }),
            Command::LogScale => Action::RankPlot(RankPlotState {
                log: !state.rank_plot.log,
                ..state.rank_plot
            }),
            Command::AxisSpans(y_axis) => Action::RankPlot(RankPlotState {
                y_axis,
                log: false,
                ..state.rank_plot
            }),
            Command::MessageSizes => {
                let matrix = MatrixState {
                    shows_sizes: true,
                    ..state.matrix
                };
                return vec![Action::Matrix(matrix), Action::GoTo(Tab::Communication)];
            }
            Command::ShowChange => Action::Flame(FlameState {
                only_run: None,
                ..state.flame
            }),
            Command::MatrixOf(traffic) => Action::Matrix(MatrixState {
                traffic: Some(traffic),
                ..state.matrix
            }),
            Command::MatrixIn(amount) => Action::Matrix(MatrixState {
                amount,
                shows_sizes: false,
                ..state.matrix
            }),
            Command::Highlight => {
                marks.highlights_selection ^= true;
                Action::TimelineMarks(marks)
            }
            Command::CriticalPath => {
                marks.shows_critical_path = Some(!self.shows_critical_path());
                Action::TimelineMarks(marks)
            }
            Command::ToggleLayer(layer) => {
                match marks
                    .hidden_layers
                    .iter()
                    .position(|&hidden| hidden == layer)
                {
                    Some(position) => drop(marks.hidden_layers.remove(position)),
                    None => marks.hidden_layers.push(layer),
                }
                Action::TimelineMarks(marks)
            }
            _ => return Vec::new(),
        };
        vec![action]
    }

    /// Brings the rank pane into sight, with this kind of plot.
    fn show_rank_plot(&self, kind: PlotKind, mut plot: RankPlotState) -> Vec<Action> {
        plot.choose(kind, self.study().scaling.is_some());
        let tab = if self.tab() == Tab::Flame {
            Tab::Flame
        } else {
            Tab::of(self.view())
        };
        let panes = PaneChoices {
            shows_ranks: true,
            ..self.state().panes
        };
        vec![
            Action::RankPlot(plot),
            Action::Panes(panes),
            Action::GoTo(tab),
        ]
    }

    /// The plots of this tab that zoom by fractions of their axes.
    fn zoomed_panes(&self) -> Vec<PlotPane> {
        match self.tab() {
            Tab::TopDown | Tab::BottomUp | Tab::Flat => vec![PlotPane::Ranks],
            Tab::Flame => vec![PlotPane::Flame, PlotPane::Ranks],
            Tab::Communication => vec![PlotPane::Matrix],
            Tab::Runs => vec![PlotPane::Runs],
            Tab::Overview | Tab::Gpu | Tab::Timeline | Tab::Waits | Tab::Causes => Vec::new(),
        }
    }

    pub(super) fn flattened(&self, steps: isize) -> Option<FlatLevel> {
        let ViewKind::Flat(level) = self.view() else {
            return None;
        };
        if self.tab() != Tab::Flat {
            return None;
        }
        let mut levels = FLAT_LEVELS.to_vec();
        levels.retain(|&other| other == level || self.has_level(other));
        let position = levels.iter().position(|&other| other == level)?;
        levels.get(position.checked_add_signed(steps)?).copied()
    }
}

/// The user's counts of workers survive a change of kind.
fn toggle_scaling(study: &mut Study, kind: ScalingKind) {
    study.per_process = false;
    study.scaling = match study.scaling.take() {
        Some(scaling) if scaling.kind == kind => None,
        Some(scaling) => Some(ScalingChoice { kind, ..scaling }),
        None => Some(ScalingChoice::new(kind)),
    };
}
