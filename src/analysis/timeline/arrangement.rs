//! How the user wants a timeline's rows grouped, ordered and coloured. The window and `plot timeline` share it.

use std::fmt;
use std::str::FromStr;

use clap::builder::ArgPredicate;
use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
#[serde(rename_all = "kebab-case")]
pub struct Arrangement {
    /// Show all of the timeline, not only the part after MPI_Init, with events, or of --region
    #[arg(long)]
    pub whole_run: bool,

    /// Give the timeline's empty rows and nearly idle threads a line too
    #[arg(long)]
    pub show_idle: bool,

    /// Draw a group of rows as one line of shares: processes, nodes, process:N or node:NAME; repeatable
    #[arg(long, value_name = "GROUP")]
    pub fold: Vec<Group>,

    /// Leave this group out of `--fold processes` or `--fold nodes`; repeatable
    #[arg(long, value_name = "GROUP")]
    pub keep_open: Vec<Group>,

    /// The order of the timeline's processes, or of the threads of a single process
    #[arg(
        long,
        value_name = "KEY",
        default_value = "rank",
        default_value_if("order_in", ArgPredicate::IsPresent, "metric")
    )]
    pub order_by: RowOrder,

    /// Sort them by the metric's value in this function and its callees, not in the whole program
    #[arg(long, value_name = "FUNCTION")]
    pub order_in: Option<String>,

    /// What a colour in the timeline stands for
    #[arg(
        long,
        alias = "color-by",
        value_name = "WHAT",
        default_value = "function"
    )]
    pub colour_by: Colouring,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum RowOrder {
    /// By node, and then by number
    #[default]
    Rank,
    /// The largest value of --metric first
    Metric,
    /// Those that spend it in the same functions side by side
    Likeness,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Colouring {
    /// A shade for each function, the same in every view and run
    #[default]
    Function,
    /// Computation, MPI, OpenMP, GPU, I/O and so on
    Category,
}

/// Rows that can be folded into one line. They go by number and name, which outlast a new measurement.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Group {
    EachProcess,
    EachNode,
    Process(u32),
    Node(String),
}

impl Group {
    fn all_of_its_kind(&self) -> Self {
        match self {
            Self::EachProcess | Self::Process(_) => Self::EachProcess,
            Self::EachNode | Self::Node(_) => Self::EachNode,
        }
    }
}

impl Arrangement {
    pub fn is_folded(&self, group: &Group) -> bool {
        self.fold.contains(group)
            || self.fold.contains(&group.all_of_its_kind()) && !self.keep_open.contains(group)
    }

    /// Folds an open group, and opens a folded one. A choice for all of a kind replaces those for single ones.
    pub fn toggle(&mut self, group: &Group) {
        let was_folded = self.is_folded(group);
        let kind = group.all_of_its_kind();
        let stays = |other: &Group| other != group && other.all_of_its_kind() != *group;
        self.fold.retain(stays);
        self.keep_open.retain(stays);
        match (was_folded, self.fold.contains(&kind)) {
            (true, true) => self.keep_open.push(group.clone()),
            (false, false) => self.fold.push(group.clone()),
            _ => {}
        }
    }
}

impl fmt::Display for Group {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::EachProcess => out.write_str("processes"),
            Self::EachNode => out.write_str("nodes"),
            Self::Process(number) => write!(out, "process:{number}"),
            Self::Node(name) => write!(out, "node:{name}"),
        }
    }
}

impl FromStr for Group {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected processes, nodes, process:N or node:NAME";
        match (text, text.split_once(':')) {
            ("processes", _) => Ok(Self::EachProcess),
            ("nodes", _) => Ok(Self::EachNode),
            (_, Some(("process", number))) => number.parse().map(Self::Process).or(Err(EXPECTED)),
            (_, Some(("node", name))) => Ok(Self::Node(name.to_owned())),
            _ => Err(EXPECTED),
        }
    }
}

impl From<Group> for String {
    fn from(group: Group) -> Self {
        group.to_string()
    }
}

impl TryFrom<String> for Group {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_group_can_differ_from_the_rest_until_all_are_chosen_again() {
        let mut arrangement = Arrangement::default();
        let mut toggle = |group| {
            arrangement.toggle(&group);
            [1, 2].map(|number| arrangement.is_folded(&Group::Process(number)))
        };
        assert_eq!(toggle(Group::Process(1)), [true, false]);
        assert_eq!(toggle(Group::EachProcess), [true, true]);
        assert_eq!(toggle(Group::Process(2)), [true, false]);
        assert_eq!(toggle(Group::EachProcess), [false, false]);
    }
}
