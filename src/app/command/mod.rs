//! Every action that has a name. Menus, tool bars, keys and the palette all come from this one list.

mod keys;

pub use keys::{Binding, Typing, typed};

use super::session::Tab;
use super::widgets::Icon;
use crate::analysis::ranks::groups::Grouping;
use crate::analysis::table::ScalingKind;
use crate::analysis::view::FlatLevel;
use crate::model::Scope;
use crate::query::plot::PlotKind;
use crate::settings::ThemeChoice;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Open,
    AddRun,
    OpenDemo,
    OpenDemoTrace,
    ExportTable,
    ExportPlot,
    CloseAll,
    Quit,
    Undo,
    Redo,
    SelectAll,
    CopyRows,
    CopyName,
    Find,
    FindNext,
    FindPrevious,
    Show(Tab),
    /// Goes to a tree and to the selected row in it.
    ShowIn(Tab),
    ToggleRanks,
    ToggleSource,
    Theme(ThemeChoice),
    LargerText,
    SmallerText,
    NormalText,
    HotPath,
    ZoomIn,
    ZoomOut,
    Flatten,
    Unflatten,
    /// Goes to the flat view, with these as its top rows.
    FlattenTo(FlatLevel),
    ExpandSubtree,
    CollapseAll,
    MergeIntoCaller,
    CollapseCallees,
    HideSubtree,
    Filter,
    ClearFilters,
    Formula,
    Columns,
    ChooseMetric,
    ChooseRanks,
    AllRanks,
    CountIdle,
    ResetColumns,
    UseScope(Scope),
    PlotAs(PlotKind),
    GroupBy(Grouping),
    LogScale,
    DragZooms,
    InvertFlame,
    LocateSource,
    HotLine,
    SortByLostTime,
    PerProcess,
    SwapRuns,
    SideBySide,
    PairMetrics,
    Scaling(ScalingKind),
    Workers,
    Palette,
    Keys,
    Warnings,
}

use Command::*;

/// Each inner list is a group between hairlines.
pub const MENUS: [(&str, &[&[Command]]); 4] = [
    ("File", &[&[Open, AddRun, OpenDemo, OpenDemoTrace], &[ExportTable, ExportPlot], &[CloseAll, Quit]]),
    (
        "View",
        &[
            &[Undo, Redo],
            &[ToggleRanks, ToggleSource, SideBySide, Columns],
            &[Theme(ThemeChoice::System), Theme(ThemeChoice::Light), Theme(ThemeChoice::Dark)],
            &[LargerText, SmallerText, NormalText],
        ],
    ),
    (
        "Analyse",
        &[
            &[HotPath, SortByLostTime, Find],
            &[ZoomIn, ZoomOut, Flatten, Unflatten, ExpandSubtree, CollapseAll],
            &[Filter, ClearFilters, Formula],
            &[PerProcess, SwapRuns, PairMetrics, Scaling(ScalingKind::Strong), Scaling(ScalingKind::Weak), Workers],
        ],
    ),
    ("Help", &[&[Palette, Keys, Warnings]]),
];

pub const ROW_MENU: &[&[Command]] = &[
    &[HotPath, ZoomIn, ExpandSubtree],
    &[ShowIn(Tab::TopDown), ShowIn(Tab::BottomUp), ShowIn(Tab::Flat)],
    &[MergeIntoCaller, CollapseCallees, HideSubtree],
    &[CopyRows, CopyName],
];

pub const PLOT_MENU: &[&[Command]] = &[
    &[UseScope(Scope::Inclusive), UseScope(Scope::Exclusive)],
    &[GroupBy(Grouping::Rank), GroupBy(Grouping::Process), GroupBy(Grouping::Node)],
    &[LogScale, DragZooms],
];

/// Those that have a control of their own, or only a key.
const OUTSIDE_MENUS: &[&[Command]] = &[
    &[ChooseMetric, ChooseRanks, AllRanks, CountIdle, FindNext, FindPrevious, SelectAll, ResetColumns],
    &[
        FlattenTo(FlatLevel::Module),
        FlattenTo(FlatLevel::File),
        FlattenTo(FlatLevel::Function),
        FlattenTo(FlatLevel::Loop),
    ],
    &[PlotAs(PlotKind::Ranks), PlotAs(PlotKind::Sorted), PlotAs(PlotKind::Histogram), PlotAs(PlotKind::Map)],
    &[InvertFlame, LocateSource, HotLine],
];

impl Command {
    pub fn all() -> Vec<Self> {
        let groups = MENUS.iter().flat_map(|menu| menu.1).chain(ROW_MENU).chain(PLOT_MENU).chain(OUTSIDE_MENUS);
        let mut all = Vec::new();
        for command in groups.flat_map(|group| group.iter().copied()).chain(Tab::ALL.map(Show)) {
            if !all.contains(&command) {
                all.push(command);
            }
        }
        all
    }

    pub fn label(self) -> String {
        match self {
            Show(tab) => format!("Go to {}", tab.title().to_lowercase()),
            ShowIn(tab) => format!("Show in {}", tab.title().to_lowercase()),
            _ => self.face().0.to_owned(),
        }
    }

    /// Other words for it, some from other viewers, by which the palette finds it too.
    pub fn synonyms(self) -> &'static str {
        match self {
            AddRun => "add run diff baseline",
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
            OpenDemoTrace => ("Open the demo trace", "arrows-left-right"),
            ExportTable => ("Export table…", "table"),
            ExportPlot => ("Export figure…", "export"),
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
            PlotAs(_) => ("Plot ranks in order", "chart-scatter"),
            GroupBy(Grouping::Rank) => ("Plot every thread", "dots-nine"),
            GroupBy(Grouping::Process) => ("Group by process", "squares-four"),
            GroupBy(Grouping::Node) => ("Group by node", "hard-drives"),
            LogScale => ("Logarithmic scale", "chart-line"),
            DragZooms => ("Drag zooms the rank plot", "magnifying-glass-plus"),
            InvertFlame => ("Inverted flame graph", "flame"),
            LocateSource => ("Locate the source…", "folder-open"),
            HotLine => ("Go to the row's hot line", "flame"),
            SortByLostTime => ("Sort by lost time", "scales"),
            PerProcess => ("Values per process", "divide"),
            SwapRuns => ("Swap A and B", "arrows-left-right"),
            SideBySide => ("Side by side", "square-split-horizontal"),
            PairMetrics => ("Pair metrics…", "link"),
            Workers => ("Worker counts…", "cpu"),
            Scaling(ScalingKind::Strong) => ("Strong scaling", "trend-up"),
            Scaling(ScalingKind::Weak) => ("Weak scaling", "trend-up"),
            Palette => ("All commands…", "command"),
            Keys => ("Keys and mouse", "keyboard"),
            Warnings => ("Warnings", "warning"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_an_icon_and_a_name_and_keys_of_its_own() {
        let all = Command::all();
        for (position, command) in all.iter().enumerate() {
            assert_ne!(command.icon().character(), ' ');
            for other in &all[..position] {
                assert_ne!(command.label(), other.label());
                assert!(command.binding().is_none() || command.binding() != other.binding(), "{command:?}");
            }
        }
    }
}
