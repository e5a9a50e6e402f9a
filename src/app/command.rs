//! Every action that has a name. Menus, tool bars, keys and the palette all come from this one list.

use eframe::egui::{Context, Event, InputState, Key, KeyboardShortcut, Modifiers};

use super::session::Tab;
use super::widgets::Icon;
use crate::analysis::table::ScalingKind;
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

/// How a command is typed.
#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    /// Works everywhere.
    Chord(KeyboardShortcut),
    /// Works unless a text field has the keyboard.
    Character(&'static str),
    /// Works while a tree has the keyboard.
    InTree(&'static str),
    /// Someone else listens for it.
    Mentioned(KeyboardShortcut),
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

impl Command {
    pub fn all() -> Vec<Self> {
        let groups = MENUS.iter().flat_map(|menu| menu.1).chain(ROW_MENU);
        let elsewhere = Tab::ALL.map(Show).into_iter().chain([ChooseMetric, ChooseRanks, FindNext, FindPrevious]);
        let mut all = Vec::new();
        for command in groups.flat_map(|group| group.iter().copied()).chain(elsewhere) {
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
            ExportPlot => ("Export plot…", "export"),
            CloseAll => ("Close all runs", "x"),
            Quit => ("Quit", "sign-out"),
            Undo => ("Undo", "arrow-u-up-left"),
            Redo => ("Redo", "arrow-u-up-right"),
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
            SortByLostTime => ("Sort by imbalance", "scales"),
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

    pub fn binding(self) -> Option<Binding> {
        const DIGITS: [Key; 8] =
            [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8];
        let chord = |modifiers, key| Binding::Chord(KeyboardShortcut::new(modifiers, key));
        let control = |key| chord(Modifiers::COMMAND, key);
        let shifted = |key| chord(Modifiers::COMMAND | Modifiers::SHIFT, key);
        let mentioned = |key| Binding::Mentioned(KeyboardShortcut::new(Modifiers::COMMAND, key));
        Some(match self {
            Open => control(Key::O),
            AddRun => shifted(Key::O),
            ExportPlot => control(Key::E),
            ExportTable => shifted(Key::E),
            Quit => control(Key::Q),
            Undo => control(Key::Z),
            Redo => shifted(Key::Z),
            Find => control(Key::F),
            FindNext => chord(Modifiers::NONE, Key::F3),
            FindPrevious => chord(Modifiers::SHIFT, Key::F3),
            ChooseMetric => control(Key::M),
            ChooseRanks => control(Key::R),
            Palette => control(Key::K),
            Show(tab) => control(*DIGITS.get(Tab::ALL.iter().position(|&other| other == tab)?)?),
            CopyRows => mentioned(Key::C),
            LargerText => mentioned(Key::Plus),
            SmallerText => mentioned(Key::Minus),
            NormalText => mentioned(Key::Num0),
            Keys => Binding::Character("?"),
            HotPath => Binding::InTree("h"),
            ZoomIn => Binding::InTree("f"),
            ZoomOut => Binding::InTree("u"),
            ExpandSubtree => Binding::InTree("*"),
            MergeIntoCaller => Binding::InTree("m"),
            CollapseCallees => Binding::InTree("c"),
            _ => return None,
        })
    }

    /// Empty for a command without keys.
    pub fn keys(self, context: &Context) -> String {
        match self.binding() {
            Some(Binding::Chord(chord) | Binding::Mentioned(chord)) => context.format_shortcut(&chord),
            Some(Binding::Character(text) | Binding::InTree(text)) => text.to_uppercase(),
            None => String::new(),
        }
    }
}

/// Where the keyboard is.
#[derive(Clone, Copy, PartialEq)]
pub enum Typing {
    InDialog,
    InField,
    InTree,
    Elsewhere,
}

/// Takes this frame's commands out of the input.
pub fn typed(input: &mut InputState, typing: Typing) -> Vec<Command> {
    let mut commands = Vec::new();
    let all = Command::all();
    input.events.retain(|event| {
        let command = all.iter().find(|command| command.is_typed_by(event, typing));
        commands.extend(command);
        command.is_none()
    });
    commands
}

impl Command {
    fn is_typed_by(self, event: &Event, typing: Typing) -> bool {
        match (self.binding(), event) {
            _ if matches!(self, Undo | Redo) && typing == Typing::InField => false,
            (Some(Binding::Chord(chord)), Event::Key { key, pressed: true, modifiers, .. }) => {
                *key == chord.logical_key && modifiers.matches_exact(chord.modifiers)
            }
            (Some(Binding::Character(character)), Event::Text(text)) => typing != Typing::InField && text == character,
            (Some(Binding::InTree(character)), Event::Text(text)) => {
                typing == Typing::InTree && text.eq_ignore_ascii_case(character)
            }
            (_, Event::Copy) => self == CopyRows && typing == Typing::InTree,
            _ => false,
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
