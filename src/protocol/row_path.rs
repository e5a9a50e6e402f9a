//! A row's name that outlasts the run: its view, and the frames that lead to it.
//!
//! As text it reads `top-down:main/solve@12/MPI_Recv#2of3@cg.f90:88`: names, each perhaps with its position among
//! siblings of that name, and with its place.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::analysis::view::{FlatLevel, ViewKind};

const VIEWS: [(&str, ViewKind); 7] = [
    ("top-down", ViewKind::TopDown),
    ("bottom-up", ViewKind::BottomUp),
    ("modules", ViewKind::Flat(FlatLevel::Module)),
    ("files", ViewKind::Flat(FlatLevel::File)),
    ("functions", ViewKind::Flat(FlatLevel::Function)),
    ("names", ViewKind::Flat(FlatLevel::Name)),
    ("loops", ViewKind::Flat(FlatLevel::Loop)),
];

const EXPECTED: &str = "expected a view and the names down to the row, such as top-down:main/solve";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct RowPath {
    pub view: ViewKind,
    /// From below the root down to the row. The root has none.
    pub steps: Vec<PathStep>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PathStep {
    /// As the file stores it.
    pub name: String,
    /// `None` where no sibling has the same name.
    pub ordinal: Option<Ordinal>,
    /// The line of the call, or among namesakes all that tells it from them, such as `cg.f90:88`. It can be empty.
    pub place: String,
}

/// Which of several siblings of one name is meant, such as two calls of a function from one caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ordinal {
    /// From 0, in the order of their places in the source.
    pub index: usize,
    pub count: usize,
}

impl RowPath {
    /// The name of the row itself, for messages.
    pub fn last_name(&self) -> &str {
        self.steps
            .last()
            .map_or("the whole program", |step| &step.name)
    }
}

impl fmt::Display for RowPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let view = VIEWS
            .iter()
            .find(|(_, view)| *view == self.view)
            .map_or("", |(name, _)| name);
        write!(out, "{view}:")?;
        for (position, step) in self.steps.iter().enumerate() {
            if position > 0 {
                out.write_str("/")?;
            }
            // A lone empty name would read as the root.
            out.write_str(&if step.name.is_empty() {
                "\\0".to_owned()
            } else {
                escaped(&step.name)
            })?;
            if let Some(Ordinal { index, count }) = step.ordinal {
                write!(out, "#{}of{count}", index + 1)?;
            }
            if !step.place.is_empty() {
                write!(out, "@{}", escaped(&step.place))?;
            }
        }
        Ok(())
    }
}

fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\")
        .replace('/', "\\/")
        .replace('#', "\\#")
        .replace('@', "\\@")
}

impl FromStr for RowPath {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (view_name, names) = text.split_once(':').ok_or(EXPECTED)?;
        let (_, view) = VIEWS
            .into_iter()
            .find(|(name, _)| *name == view_name)
            .ok_or(EXPECTED)?;
        let mut steps = Vec::new();
        if !names.is_empty() {
            for step in split_unescaped(names, '/') {
                steps.push(parse_step(step).ok_or(EXPECTED)?);
            }
        }
        Ok(Self { view, steps })
    }
}

fn parse_step(text: &str) -> Option<PathStep> {
    let (numbered_name, place) = match split_unescaped(text, '@')[..] {
        [name] => (name, ""),
        [name, place] => (name, place),
        _ => return None,
    };
    let (name, ordinal) = match split_unescaped(numbered_name, '#')[..] {
        [name] => (name, None),
        [name, ordinal] => (name, Some(parse_ordinal(ordinal)?)),
        _ => return None,
    };
    Some(PathStep {
        name: unescaped(name),
        ordinal,
        place: unescaped(place),
    })
}

fn parse_ordinal(text: &str) -> Option<Ordinal> {
    let (number, count) = text.split_once("of")?;
    let index = number.parse::<usize>().ok()?.checked_sub(1)?;
    let count = count.parse().ok()?;
    if index < count {
        Some(Ordinal { index, count })
    } else {
        None
    }
}

/// The parts keep their backslashes.
fn split_unescaped(text: &str, separator: char) -> Vec<&str> {
    let mut is_escaped = false;
    let is_separator = |letter: char| {
        let separates = letter == separator && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        separates
    };
    text.split(is_separator).collect()
}

fn unescaped(text: &str) -> String {
    let mut plain = String::new();
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => plain.extend(letters.next().filter(|&next| next != '0')),
            _ => plain.push(letter),
        }
    }
    plain
}

impl From<RowPath> for String {
    fn from(path: RowPath) -> Self {
        path.to_string()
    }
}

impl TryFrom<String> for RowPath {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_survives_the_text_form() {
        for name in [
            "main",
            "",
            "operator/",
            "a\\",
            "{lambda#2}",
            "x@y:1",
            "\\0",
            "été",
        ] {
            for (ordinal, place) in [
                (None, ""),
                (None, "12"),
                (Some(Ordinal { index: 1, count: 3 }), "a/b#c@.f90:88"),
            ] {
                let step = PathStep {
                    name: name.into(),
                    ordinal,
                    place: place.into(),
                };
                for steps in [vec![step.clone()], vec![step.clone(), step]] {
                    let path = RowPath {
                        view: ViewKind::BottomUp,
                        steps,
                    };
                    assert_eq!(path.to_string().parse(), Ok(path));
                }
            }
        }
    }

    #[test]
    fn nonsense_is_refused() {
        for text in [
            "main",
            "sideways:main",
            "top-down:f#",
            "top-down:f#0of2@",
            "top-down:f#3of2@",
            "top-down:f#1#2",
        ] {
            assert_eq!(text.parse::<RowPath>(), Err(EXPECTED), "{text}");
        }
    }
}
