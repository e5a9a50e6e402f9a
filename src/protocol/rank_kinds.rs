//! The kinds of rank in a run: those that behave alike, and in words what sets them apart.

use serde::{Deserialize, Serialize};

use super::study::Study;
use crate::analysis::clusters::{Contrast, Difference};
use crate::analysis::ranks::choice::NumberSet;
use crate::figure::number::{NumberFormat, Style, largest};
use crate::figure::words::capitalised;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct KindsOf {
    pub study: Study,
    /// Position among the study's runs.
    pub run: usize,
    /// Where it does not add up, the run's time or its main metric takes its place.
    pub metric: String,
    /// Whether the answer is to name every member, which can make it large.
    pub lists_members: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunKinds {
    /// The run's.
    pub label: String,
    /// The name of the metric that tells the ranks apart.
    pub metric: String,
    pub title: String,
    pub unit: String,
    /// How many ranks are of no kind, since their cost is unknown.
    pub unknown: usize,
    /// The largest first.
    pub kinds: Vec<KindOfRank>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KindOfRank {
    pub count: usize,
    /// `thread 0 of processes 0-26`
    pub ranks: String,
    pub members: Option<Members>,
    /// Of a member's cost in the whole program.
    pub mean: f64,
    pub contrast: Contrast,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Members {
    pub positions: NumberSet,
    /// Those with any member.
    pub processes: NumberSet,
}

impl RunKinds {
    /// `4 096 ranks of 3 kinds, by Time`
    pub fn headline(&self, style: Style) -> String {
        let count: usize = self.kinds.iter().map(|kind| kind.count).sum();
        let kinds = style.counted(self.kinds.len(), "kind");
        let mut text = format!(
            "{} of {kinds}, by {}",
            style.counted(count, "rank"),
            self.title
        );
        if self.unknown > 0 {
            text += &format!("; {} unknown", style.count(self.unknown));
        }
        text
    }

    /// The own and the other value, in one unit. On screen, no line breaks between a number and its unit.
    fn amounts(&self, difference: &Difference, style: Style) -> [String; 2] {
        let values = [difference.own, difference.other];
        let format = NumberFormat::brief(&self.unit, largest(values)).styled(style);
        let space = if style == Style::Typeset {
            "\u{a0}"
        } else {
            " "
        };
        values.map(|value| format.with_unit(value).replace(' ', space))
    }

    /// What sets the kind apart.
    pub fn sentence(&self, kind: &KindOfRank, style: Style) -> String {
        match &kind.contrast {
            Contrast::Alike if kind.count == 1 => {
                "There is no other to compare it with.".to_owned()
            }
            Contrast::Alike => "They are alike.".to_owned(),
            Contrast::Gradual(range) => {
                let [highest, lowest] = self.amounts(range, style);
                let name = &range.name;
                format!(
                    "They form no clear groups. They differ most in {name}, from {lowest} to {highest}."
                )
            }
            Contrast::Against { other, differences } if differences.is_empty() => {
                format!("Close to kind {}.", other + 1)
            }
            Contrast::Against { other, differences } => {
                let mut parts = Vec::new();
                for difference in differences {
                    let word = if difference.own > difference.other {
                        "more"
                    } else {
                        "less"
                    };
                    let [own, theirs] = self.amounts(difference, style);
                    let mut part = format!("{word} in {}", difference.name);
                    if parts.is_empty() {
                        part += &format!(" than kind {}", other + 1);
                    }
                    parts.push(format!("{part} ({own} against {theirs})"));
                }
                capitalised(&parts.join(", ")) + "."
            }
        }
    }
}
