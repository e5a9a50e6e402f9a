//! Every way in which the view changes.

use super::column_choices::ColumnPart;
use super::plots::{FlameState, MatrixState, PlotPane, RankPlotState, TimelineMarks};
use super::runs::RunsChoices;
use super::state::{OpenView, PaneChoices};
use super::tab::Tab;
use crate::analysis::filter::Hide;
use crate::analysis::metrics::formulas::Formula;
use crate::analysis::ranks::outline::Outline;
use crate::analysis::run::RunId;
use crate::analysis::table::{Column, RowKey};
use crate::analysis::timeline::subject::Visit;
use crate::analysis::view::{FlatLevel, ViewKind};
use crate::analysis::waits::Wait;
use crate::analysis::waits::totals::Focus;
use crate::figure::Zoom;
use crate::model::Scope;
use crate::protocol::listing::{Direction, Expansion};
use crate::protocol::timeline::Viewpoint;
use crate::protocol::what_if::WhatIf;
use crate::protocol::{Source, Study};

#[derive(Clone, Debug)]
pub enum Action {
    Undo,
    Redo,
    /// In place of all that is open. Undo ends there.
    Open(Box<OpenView>),
    /// It is tried first, and adopted only if it works. One without runs closes everything.
    Study(Study),
    /// Adds it, or replaces the one of its name, and sorts by it.
    Formula(Formula),
    /// Adds a filter for the selected row's name.
    HideSelected(Hide),
    /// Makes the selected row's function the region of interest.
    RegionOfSelected,

    /// From the Runs tab: its runs, scaling and axis take the place of the study's, and the Overview shows them.
    OpenRuns(Study),
    RunsChoices(RunsChoices),
    MarkRuns(Vec<Source>),

    GoTo(Tab),
    /// Goes to a tree, and to the selected row in it.
    ShowIn(Tab),
    /// Goes to the flat view, with these as its top rows.
    Flatten(FlatLevel),
    Panes(PaneChoices),
    /// In the panes that show one run of several.
    ShowRun(usize),
    /// The same in the source pane alone.
    SourceRun(usize),
    /// Shows two runs' sources as a diff.
    SourceDiff,
    Note(String),

    /// Selects a row of that view, and opens the way to it. The tab stays.
    Select(ViewKind, RowKey),
    /// The same, and goes to that view's tab.
    Show(ViewKind, RowKey),
    /// Selects a row that the tree shows already.
    Pick {
        row: RowKey,
        at_call: bool,
    },
    /// The same by its position in the listing.
    PickAt(usize),
    /// Selects all rows from the last one that was clicked to this position in the listing.
    PickUpTo(usize),
    /// Makes one of the selected rows the one that commands and the other panes are about.
    PickAmongMarked(RowKey),
    /// Adds a row to the selected ones, or takes it out. Both keys are the listing's own.
    Toggle {
        row: RowKey,
        selected: RowKey,
    },
    SelectAll,
    /// The tree has scrolled to the selection, or found that it does not list it.
    ArriveAtSelection {
        is_listed: bool,
    },
    HotPath,
    Search(String),
    Find(Direction),
    CopyName,
    CopyRows,

    Expand(Expansion),
    CollapseAll,
    /// Makes the row the top of that view.
    Zoom(ViewKind, RowKey),
    ZoomOut,

    Metric(String),
    /// For the metric that sorts.
    ToggleHigherIsBetter,
    Scope(Scope),
    /// By a column, whose metric and scope become the current ones, or else by name.
    Sort {
        column: Option<Column>,
        reversed: bool,
    },
    SortByLostTime,
    Columns(ColumnChange),

    RankPlot(RankPlotState),
    Machine(Outline),
    Flame(FlameState),
    Matrix(MatrixState),
    ZoomPlot(PlotPane, Zoom),
    Timeline {
        run: RunId,
        viewpoint: Viewpoint,
    },
    TimelineMarks(TimelineMarks),
    FocusWaits(Focus),
    /// Zooms the timeline to a wait of that run.
    ChooseWait {
        run: RunId,
        wait: Wait,
    },
    /// Zooms it to a stretch of work, and selects that work's row.
    ChooseMoment {
        run: RunId,
        visit: Visit,
    },
    WhatIf(WhatIf),
}

#[derive(Clone, Debug)]
pub enum ColumnChange {
    Values {
        metric: String,
        scope: Scope,
        is_shown: bool,
    },
    Statistic {
        part: ColumnPart,
        is_shown: bool,
    },
    /// The column, and the position of the choice that it comes from.
    Hide(Column, usize),
    /// Both are positions of choices.
    Move {
        from: usize,
        to: usize,
    },
    Reset,
}

/// Input that comes as a stream of actions, which are undone together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    Typing,
    /// Through rows, with the arrow keys.
    Moving,
    /// Zooming and panning with the wheel, the keys or a drag.
    Steering,
    /// The timeline's depth, or a speedup.
    Sliding,
}
