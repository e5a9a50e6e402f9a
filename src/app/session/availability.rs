//! Which commands the open runs can use at all, and which of those apply at this moment.
//!
//! A command that is not offered is left out of menus, bars and the palette. One that is offered but not allowed is dimmed.

use super::shared::Session;
use crate::analysis::ranks::groups::Grouping;
use crate::analysis::view::{Aspect, FlatLevel};
use crate::app::command::Command::{self, *};
use crate::protocol::plot::PlotKind;
use crate::view::{ColumnPart, Tab};

impl Session {
    /// It depends on the runs and the metric, and never on the tab or the selection.
    pub fn offers_command(&self, command: Command) -> bool {
        let runs = &self.summary().runs;
        let has_communication = self.communicating_run().is_some();
        let is_scaling = self.study().scaling.is_some();
        match command {
            Open | OpenDemo | OpenDemoTrace | OpenDemoStudy | Quit | Theme(_) | LargerText
            | SmallerText | NormalText | Palette | Keys => true,
            _ if self.is_empty() => false,
            Show(tab) => self.open_view().offers(tab),
            ToggleSource | LocateSource | HotLine | ToggleCallSite => self.names_source_files(),
            DetailsBelow => self.names_source_files() || self.has_rank_plot(),
            FlattenTo(level) => self.has_level(level),
            Flatten | Unflatten => [FlatLevel::Module, FlatLevel::File, FlatLevel::Loop]
                .into_iter()
                .any(|level| self.has_level(level)),
            NextRun => runs.last().is_some_and(|run| run.origin.runs.len() > 1),
            PlotAs(PlotKind::Scaling) => is_scaling,
            PlotAs(PlotKind::Iterations) => runs.iter().any(|run| run.has_iterations),
            GroupBy(Grouping::Node) => runs.iter().all(|run| run.knows_nodes),
            ToggleRanks | PlotAs(_) | MapAs(_) | GroupBy(_) | AxisSpans(_) | DragZooms => {
                self.has_rank_plot()
            }
            Deeper | Shallower | Highlight | ToggleLayer(_) => {
                self.open_view().offers(Tab::Timeline)
            }
            CriticalPath | IfBalanced | IfFaster | IfIdealNetwork | MessageSizes | MatrixOf(_)
            | MatrixIn(_) => has_communication,
            RawClocks => has_communication || self.study().raw_clocks,
            ChooseRanks | CountIdle => {
                runs.iter().all(|run| run.ranks > 0) && runs.iter().any(|run| run.ranks > 1)
            }
            SortByLostTime => self.offers(ColumnPart::Lost),
            SwapRuns | PairMetrics | HigherIsBetter | Scaling(_) | Workers | ShowChange => {
                self.is_comparison()
            }
            PerProcess if self.study().per_process => true,
            PerProcess => !is_scaling && runs.iter().any(|run| run.processes != Some(1)),
            SideBySide => self.can_stand_side_by_side(),
            Warnings => self
                .warnings
                .by_run
                .iter()
                .any(|warnings| !warnings.is_empty()),
            _ => true,
        }
    }

    pub fn allows(&self, command: Command) -> bool {
        if !self.offers_command(command) {
            return false;
        }
        let row = self.selection().row;
        let tab = self.tab();
        match command {
            Undo => self.can_undo(),
            Redo => self.can_redo(),
            ShowIn(other) => other != tab,
            FindNext | FindPrevious => !self.search().is_empty(),
            ZoomIn => tab.has_details() && !row.is_root() && row != self.zoom(self.view()),
            ZoomOut => tab.has_details() && !self.zoom(self.view()).is_root(),
            Flatten => self.flattened(1).is_some(),
            Unflatten => self.flattened(-1).is_some(),
            ExpandSubtree | CollapseAll | SelectAll | CopyRows | Columns | ResetColumns => {
                tab.is_tree()
            }
            LocateSource | HotLine | ToggleCallSite => self.shows_source() && tab.has_details(),
            UseAsBaseline(run) => run > 0,
            ShowAll => !matches!(tab, Tab::Overview | Tab::Gpu),
            RestrictToView => tab.has_timeline() || tab.has_details() && self.shows_ranks(),
            ShowChange => tab == Tab::Flame,
            Deeper | Shallower | Highlight | ToggleLayer(_) | CriticalPath => tab.has_timeline(),
            MatrixOf(_) | MatrixIn(_) => tab == Tab::Communication,
            GroupBy(_) => !matches!(self.rank_plot_kind(), PlotKind::Machine | PlotKind::Kinds),
            AxisSpans(_) => self.rank_plot_kind().has_value_axis(),
            LogScale => tab == Tab::Communication || self.rank_plot_kind().has_log(),
            AllRanks => !self.study().ranks.is_everything(),
            MergeIntoCaller | CollapseCallees | HideSubtree | UseAsRegion => {
                !row.is_root() && !matches!(row.anchor.aspect, Aspect::Module | Aspect::File)
            }
            ClearFilters => !self.study().filters.is_empty(),
            _ => true,
        }
    }
}
