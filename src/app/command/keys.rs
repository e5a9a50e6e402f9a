//! The keys of the commands, and taking typed commands out of the input.

use std::sync::LazyLock;

use eframe::egui::{Context, Event, InputState, Key, KeyboardShortcut, Modifiers};

use super::Command::{self, *};
use crate::view::Tab;

/// How a command is typed.
#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    /// Works everywhere.
    Chord(KeyboardShortcut),
    /// Works unless a text field has the keyboard.
    Character(&'static str),
    /// Works while a tree has the keyboard.
    InTree(&'static str),
    /// The same for a chord, which a text field has its own use for.
    TreeChord(KeyboardShortcut),
    /// Someone else listens for it.
    Mentioned(KeyboardShortcut),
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
    static ALL: LazyLock<Vec<Command>> = LazyLock::new(Command::all);
    let mut commands = Vec::new();
    input.events.retain(|event| {
        let command = ALL
            .iter()
            .find(|command| command.is_typed_by(event, typing));
        commands.extend(command);
        command.is_none()
    });
    commands
}

impl Command {
    pub fn binding(self) -> Option<Binding> {
        const DIGITS: [Key; 9] = [
            Key::Num1,
            Key::Num2,
            Key::Num3,
            Key::Num4,
            Key::Num5,
            Key::Num6,
            Key::Num7,
            Key::Num8,
            Key::Num9,
        ];
        let chord = |modifiers, key| Binding::Chord(KeyboardShortcut::new(modifiers, key));
        let control = |key| chord(Modifiers::COMMAND, key);
        let shifted = |key| chord(Modifiers::COMMAND | Modifiers::SHIFT, key);
        let mentioned = |key| Binding::Mentioned(KeyboardShortcut::new(Modifiers::COMMAND, key));
        Some(match self {
            Open => control(Key::O),
            AddRun => shifted(Key::O),
            SaveView => control(Key::S),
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
            CopyRows => Binding::TreeChord(KeyboardShortcut::new(Modifiers::COMMAND, Key::C)),
            SelectAll => Binding::TreeChord(KeyboardShortcut::new(Modifiers::COMMAND, Key::A)),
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
            Some(Binding::Chord(chord) | Binding::TreeChord(chord) | Binding::Mentioned(chord)) => {
                context.format_shortcut(&chord)
            }
            Some(Binding::Character(text) | Binding::InTree(text)) => text.to_uppercase(),
            None => String::new(),
        }
    }

    fn is_typed_by(self, event: &Event, typing: Typing) -> bool {
        match (self.binding(), event) {
            _ if matches!(self, Undo | Redo) && typing == Typing::InField => false,
            (Some(Binding::TreeChord(_)), _) if typing != Typing::InTree => false,
            (
                Some(Binding::Chord(chord) | Binding::TreeChord(chord)),
                Event::Key {
                    key,
                    pressed: true,
                    modifiers,
                    ..
                },
            ) => *key == chord.logical_key && modifiers.matches_exact(chord.modifiers),
            (Some(Binding::Character(character)), Event::Text(text)) => {
                typing != Typing::InField && text == character
            }
            (Some(Binding::InTree(character)), Event::Text(text)) => {
                typing == Typing::InTree && text.eq_ignore_ascii_case(character)
            }
            (_, Event::Copy) => self == CopyRows,
            _ => false,
        }
    }
}
