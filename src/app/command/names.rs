//! The words and icons of the commands.

use super::Command;
use super::Command::*;
use crate::analysis::ranks::groups::Grouping;
use crate::analysis::table::ScalingKind;
use crate::analysis::view::FlatLevel;
use crate::app::frame::run_letter;
use crate::app::widgets::Icon;
use crate::figure::kinds::distribution::ValueAxis;
use crate::figure::kinds::map::MapLayout;
use crate::figure::kinds::matrix::{Amount, TrafficKind};
use crate::model::Scope;
use crate::protocol::plot::PlotKind;
use crate::settings::ThemeChoice;
use crate::view::Tab;

impl Command {
    pub fn label(self) -> String {
        match self {
            Show(Tab::Gpu) => "Go to GPU".to_owned(),
            Show(tab) => format!("Go to {}", tab.title().to_lowercase()),
            ShowIn(tab) => format!("Show in {}", tab.title().to_lowercase()),
            UseAsBaseline(run) => format!("Use run {} as the baseline", run_letter(run)),
            ShowRun(run) => format!(
                "Show run {} in the flame graph, source and timeline",
                run_letter(run)
            ),
            CloseRun(run) => format!("Close run {}", run_letter(run)),
            ToggleLayer(layer) => format!("{} in the timeline, on or off", layer.title()),
            _ => self.face().0.to_owned(),
        }
    }

    /// Other words for it, some from other viewers, by which the palette finds it too.
    pub fn synonyms(self) -> &'static str {
        match self {
            AddRun => "add run diff baseline",
            SaveView => "session share note bookmark",
            CopyOpeningLine | CopyPrintingLine => "line shell script",
            ExportTable => "csv save",
            ExportPlot => "plot svg pdf png save",
            Find => "find",
            Show(Tab::TopDown) | ShowIn(Tab::TopDown) => "calling context callees",
            Show(Tab::BottomUp) | ShowIn(Tab::BottomUp) => "callers",
            ZoomIn => "focus",
            CollapseCallees => "collapse",
            Formula => "derived metric",
            ChooseRanks | AllRanks => "threads processes",
            SortByLostTime => "load imbalance",
            ReadAgain => "reload refresh",
            ShowAll => "reset zoom",
            RestrictToView => "time range ranks",
            IfBalanced | IfFaster | IfIdealNetwork => "what if predict gain",
            RawClocks => "raw repair skew",
            Keys => "help shortcuts",
            _ => "",
        }
    }

    pub fn icon(self) -> Icon {
        Icon(self.face().1)
    }

    fn face(self) -> (&'static str, &'static str) {
        match self {
            Open => ("Open…", "folder-open"),
            AddRun => ("Compare with…", "git-diff"),
            OpenDemo => ("Open the demo", "play"),
            OpenDemoStudy => ("Open the demo study", "trend-up"),
            OpenDemoTrace => ("Open the demo trace", "arrows-left-right"),
            SaveView => ("Save view…", "floppy-disk"),
            CopyOpeningLine => ("Copy as command", "terminal-window"),
            CopyPrintingLine => ("Copy the command that prints it", "terminal"),
            ExportTable => ("Export table…", "table"),
            ExportPlot => ("Export figure…", "export"),
            ReadAgain => ("Read again", "arrow-clockwise"),
            NextRun => ("Next run at this path", "skip-forward"),
            UseAsBaseline(_) => ("", "anchor-simple"),
            ShowRun(_) | ToggleLayer(_) => ("", "eye"),
            CloseRun(_) => ("", "x"),
            CloseAll => ("Close all runs", "x"),
            Quit => ("Quit", "sign-out"),
            Undo => ("Undo", "arrow-u-up-left"),
            Redo => ("Redo", "arrow-u-up-right"),
            SelectAll => ("Select all rows", "selection-all"),
            CopyRows => ("Copy with values", "copy"),
            CopyName => ("Copy full name", "text-t"),
            Find => ("Search", "magnifying-glass"),
            FindNext => ("Next match", "caret-down"),
            FindPrevious => ("Previous match", "caret-up"),
            Show(_) | ShowIn(_) => ("", "arrow-right"),
            ToggleRanks => ("Ranks pane", "chart-scatter"),
            ToggleSource => ("Source pane", "code"),
            DetailsBelow => ("Panes below the tree", "square-half-bottom"),
            Theme(ThemeChoice::System) => ("Theme of the desktop", "desktop"),
            Theme(ThemeChoice::Light) => ("Light theme", "sun"),
            Theme(ThemeChoice::Dark) => ("Dark theme", "moon"),
            LargerText => ("Larger text", "plus"),
            SmallerText => ("Smaller text", "minus"),
            NormalText => ("Normal text size", "text-aa"),
            HotPath => ("Hot path", "flame"),
            ZoomIn => ("Zoom in", "magnifying-glass-plus"),
            ZoomOut => ("Zoom out", "magnifying-glass-minus"),
            Flatten => ("Flatten", "text-outdent"),
            Unflatten => ("Unflatten", "text-indent"),
            FlattenTo(FlatLevel::Module) => ("Flatten to modules", "cube"),
            FlattenTo(FlatLevel::File) => ("Flatten to files", "file-code"),
            FlattenTo(FlatLevel::Loop) => ("Flatten to loops", "repeat"),
            FlattenTo(_) => ("Flatten to functions", "text-outdent"),
            ExpandSubtree => ("Expand subtree", "arrows-out-line-vertical"),
            CollapseAll => ("Collapse all", "arrows-in-line-vertical"),
            MergeIntoCaller => ("Merge into caller", "arrow-bend-left-up"),
            CollapseCallees => ("Hide callees", "arrow-line-up"),
            HideSubtree => ("Hide with callees", "eye-slash"),
            UseAsRegion => ("Use as region of interest", "crosshair"),
            Filter => ("Filter…", "funnel"),
            ClearFilters => ("Remove all filters", "funnel-x"),
            Formula => ("Formula…", "function"),
            Columns => ("Columns…", "columns"),
            ChooseMetric => ("Choose metric…", "gauge"),
            ChooseRanks => ("Choose ranks…", "cpu"),
            AllRanks => ("Use all ranks", "cpu"),
            CountIdle => ("Count idle threads and all GPU streams", "cpu"),
            ResetColumns => ("Reset the columns", "columns"),
            UseScope(Scope::Inclusive) => ("Inclusive cost", "stack"),
            UseScope(Scope::Exclusive) => ("Exclusive cost", "square"),
            PlotAs(PlotKind::Sorted) => ("Plot ranks sorted", "chart-line-up"),
            PlotAs(PlotKind::Histogram) => ("Plot ranks as a histogram", "chart-bar"),
            PlotAs(PlotKind::Map) => ("Plot ranks as a map", "grid-four"),
            PlotAs(PlotKind::Machine) => {
                ("Machine as a tree of nodes and processes", "tree-structure")
            }
            PlotAs(PlotKind::Kinds) => ("Kinds of rank, clustered by behaviour", "circles-three"),
            PlotAs(PlotKind::Scaling) => ("Plot against the number of workers", "trend-up"),
            PlotAs(PlotKind::Iterations) => ("Plot the iterations", "chart-line"),
            PlotAs(_) => ("Plot ranks in order", "chart-scatter"),
            GroupBy(Grouping::Rank) => ("Plot every thread", "dots-nine"),
            GroupBy(Grouping::Process) => ("Group by process", "squares-four"),
            GroupBy(Grouping::Node) => ("Group by node", "hard-drives"),
            AxisSpans(ValueAxis::Zero) => ("Axis from zero", "arrow-line-down"),
            AxisSpans(ValueAxis::Spread) => {
                ("Axis over the spread only", "arrows-out-line-vertical")
            }
            LogScale => ("Logarithmic scale", "chart-line"),
            DragZooms => ("Drag zooms the rank plot", "magnifying-glass-plus"),
            InvertFlame => ("Inverted flame graph", "flame"),
            MapAs(MapLayout::Threads) => ("Map of processes and threads", "grid-four"),
            MapAs(MapLayout::Rows) => ("Map of rows and ranks", "grid-four"),
            ShowAll => ("Show all of the plot", "arrows-out"),
            RestrictToView => ("Restrict trees to the zoomed part", "funnel"),
            ShowChange => ("Flame graph of the change", "flame"),
            Deeper => ("Deeper calls in the timeline", "plus"),
            Shallower => ("Shallower calls in the timeline", "minus"),
            Highlight => ("Highlight the selection in the timeline", "highlighter"),
            CriticalPath => ("Critical path in the timeline", "path"),
            IfBalanced => ("If this were balanced", "scales"),
            IfFaster => ("If this were faster", "lightning"),
            IfIdealNetwork => ("With an ideal network", "share-network"),
            RawClocks => ("Clocks as recorded", "clock"),
            MatrixOf(TrafficKind::Messages) => ("Matrix of messages", "grid-four"),
            MatrixOf(TrafficKind::Rma) => ("Matrix of one-sided accesses", "grid-four"),
            MatrixIn(Amount::Bytes) => ("Matrix in bytes", "grid-four"),
            MatrixIn(Amount::Count) => ("Matrix in counts", "grid-four"),
            MessageSizes => ("Histogram of message sizes", "chart-bar"),
            ToggleCallSite => ("Switch between callee and call site", "code"),
            LocateSource => ("Locate the source…", "folder-open"),
            HotLine => ("Go to the row's hot line", "flame"),
            SortByLostTime => ("Sort by lost time", "scales"),
            PerProcess => ("Values per process", "divide"),
            HigherIsBetter => ("Higher is better", "trend-up"),
            SwapRuns => ("Swap A and B", "arrows-left-right"),
            SideBySide => ("Side by side", "square-split-horizontal"),
            PairMetrics => ("Pair metrics…", "link"),
            Workers => ("Worker counts…", "cpu"),
            Scaling(ScalingKind::Strong) => ("Strong scaling", "trend-up"),
            Scaling(ScalingKind::Sweep) => ("Sweep", "trend-up"),
            Scaling(ScalingKind::Weak) => ("Weak scaling", "trend-up"),
            Palette => ("All commands…", "command"),
            Keys => ("Keys and mouse", "keyboard"),
            Warnings => ("Warnings", "warning"),
        }
    }
}
