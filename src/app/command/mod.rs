//! Every action that has a name. Menus, tool bars, keys and the palette all come from this one list.

mod keys;
mod names;

pub use keys::{Binding, Typing, typed};

use Command::*;

use crate::analysis::ranks::groups::Grouping;
use crate::analysis::table::ScalingKind;
use crate::analysis::timeline::overlay::Layer;
use crate::analysis::view::FlatLevel;
use crate::figure::kinds::distribution::ValueAxis;
use crate::figure::kinds::map::MapLayout;
use crate::figure::kinds::matrix::{Amount, TrafficKind};
use crate::model::Scope;
use crate::protocol::plot::PlotKind;
use crate::settings::ThemeChoice;
use crate::view::Tab;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Open,
    AddRun,
    OpenDemo,
    OpenDemoTrace,
    OpenDemoStudy,
    SaveView,
    /// The command that opens this view in a window.
    CopyOpeningLine,
    /// The one that prints it.
    CopyPrintingLine,
    ExportTable,
    ExportPlot,
    ReadAgain,
    /// Of those at the last run's path.
    NextRun,
    UseAsBaseline(usize),
    /// In the panes that show one run of several.
    ShowRun(usize),
    CloseRun(usize),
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
    DetailsBelow,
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
    UseAsRegion,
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
    AxisSpans(ValueAxis),
    DragZooms,
    MapAs(MapLayout),
    ShowAll,
    RestrictToView,
    InvertFlame,
    ShowChange,
    Deeper,
    Shallower,
    Highlight,
    ToggleLayer(Layer),
    CriticalPath,
    /// Predicts the run time with the selected row changed.
    IfBalanced,
    IfFaster,
    IfIdealNetwork,
    RawClocks,
    MatrixOf(TrafficKind),
    MatrixIn(Amount),
    MessageSizes,
    ToggleCallSite,
    LocateSource,
    HotLine,
    SortByLostTime,
    PerProcess,
    HigherIsBetter,
    SwapRuns,
    SideBySide,
    PairMetrics,
    Scaling(ScalingKind),
    Workers,
    Palette,
    Keys,
    Warnings,
}

/// Each inner list is a group between hairlines.
pub const MENUS: [(&str, &[&[Command]]); 4] = [
    (
        "File",
        &[
            &[
                Open,
                AddRun,
                ReadAgain,
                OpenDemo,
                OpenDemoTrace,
                OpenDemoStudy,
            ],
            &[SaveView, CopyOpeningLine, CopyPrintingLine],
            &[ExportTable, ExportPlot],
            &[CloseAll, Quit],
        ],
    ),
    (
        "View",
        &[
            &[Undo, Redo],
            &[ToggleRanks, ToggleSource, DetailsBelow, SideBySide, Columns],
            &[
                Theme(ThemeChoice::System),
                Theme(ThemeChoice::Light),
                Theme(ThemeChoice::Dark),
            ],
            &[LargerText, SmallerText, NormalText],
        ],
    ),
    (
        "Analyse",
        &[
            &[HotPath, SortByLostTime, Find],
            &[
                ZoomIn,
                ZoomOut,
                Flatten,
                Unflatten,
                ExpandSubtree,
                CollapseAll,
            ],
            &[UseAsRegion, Filter, ClearFilters, Formula],
            &[IfBalanced, IfFaster, IfIdealNetwork, RawClocks],
            &[
                PerProcess,
                HigherIsBetter,
                SwapRuns,
                PairMetrics,
                Scaling(ScalingKind::Strong),
                Scaling(ScalingKind::Weak),
                Workers,
            ],
        ],
    ),
    ("Help", &[&[Palette, Keys, Warnings]]),
];

pub const ROW_MENU: &[&[Command]] = &[
    &[HotPath, ZoomIn, ExpandSubtree],
    &[
        ShowIn(Tab::TopDown),
        ShowIn(Tab::BottomUp),
        ShowIn(Tab::Flat),
    ],
    &[MergeIntoCaller, CollapseCallees, HideSubtree, UseAsRegion],
    &[IfBalanced, IfFaster],
    &[CopyRows, CopyName],
];

pub const PLOT_MENU: &[&[Command]] = &[
    &[UseScope(Scope::Inclusive), UseScope(Scope::Exclusive)],
    &[
        GroupBy(Grouping::Rank),
        GroupBy(Grouping::Process),
        GroupBy(Grouping::Node),
    ],
    &[
        AxisSpans(ValueAxis::Zero),
        AxisSpans(ValueAxis::Spread),
        LogScale,
    ],
    &[DragZooms],
];

/// Those that have a control of their own, or only a key.
const OUTSIDE_MENUS: &[&[Command]] = &[
    &[
        ChooseMetric,
        ChooseRanks,
        AllRanks,
        CountIdle,
        FindNext,
        FindPrevious,
        SelectAll,
        ResetColumns,
    ],
    &[
        FlattenTo(FlatLevel::Module),
        FlattenTo(FlatLevel::File),
        FlattenTo(FlatLevel::Function),
        FlattenTo(FlatLevel::Loop),
    ],
    &[
        PlotAs(PlotKind::Ranks),
        PlotAs(PlotKind::Sorted),
        PlotAs(PlotKind::Histogram),
        PlotAs(PlotKind::Map),
        PlotAs(PlotKind::Machine),
        PlotAs(PlotKind::Kinds),
    ],
    &[
        PlotAs(PlotKind::Scaling),
        PlotAs(PlotKind::Iterations),
        MapAs(MapLayout::Threads),
        MapAs(MapLayout::Rows),
    ],
    &[
        ShowAll,
        RestrictToView,
        InvertFlame,
        ShowChange,
        Deeper,
        Shallower,
        Highlight,
        CriticalPath,
    ],
    &[
        MatrixOf(TrafficKind::Messages),
        MatrixOf(TrafficKind::Rma),
        MatrixIn(Amount::Bytes),
        MatrixIn(Amount::Count),
        MessageSizes,
    ],
    &[ToggleCallSite, LocateSource, HotLine, NextRun],
];

impl Command {
    pub fn all() -> Vec<Self> {
        let groups = MENUS
            .iter()
            .flat_map(|menu| menu.1)
            .chain(ROW_MENU)
            .chain(PLOT_MENU)
            .chain(OUTSIDE_MENUS);
        let mut all = Vec::new();
        for command in groups
            .flat_map(|group| group.iter().copied())
            .chain(Tab::ALL.map(Show))
            .chain(Layer::ALL.map(ToggleLayer))
        {
            if !all.contains(&command) {
                all.push(command);
            }
        }
        all
    }

    /// Those about one of so many compared runs.
    pub fn of_runs(count: usize) -> impl Iterator<Item = Self> {
        (0..if count > 1 { count } else { 0 })
            .flat_map(|run| [ShowRun(run), UseAsBaseline(run), CloseRun(run)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_an_icon_and_a_name_and_keys_of_its_own() {
        let all: Vec<_> = Command::all()
            .into_iter()
            .chain(Command::of_runs(3))
            .collect();
        for (position, command) in all.iter().enumerate() {
            assert_ne!(command.icon().character(), ' ');
            for other in &all[..position] {
                assert_ne!(command.label(), other.label());
                assert!(
                    command.binding().is_none() || command.binding() != other.binding(),
                    "{command:?}"
                );
            }
        }
    }
}
