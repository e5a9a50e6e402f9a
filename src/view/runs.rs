//! The Runs tab: the folders whose runs it lists, and what the user has chosen there.
//!
//! The study stays what the other tabs show. The tab lends it the runs that the user opens.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::analysis::studies::choice::RunChoice;
use crate::protocol::outlook::Size;
use crate::protocol::rows::Target;
use crate::protocol::{Source, Study};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunsState {
    /// Each stands for all the runs at its path.
    pub folders: Vec<Source>,
    pub choices: RunsChoices,
    /// The runs that are selected in the table, the baseline first. There are at most two.
    pub marked: Vec<Source>,
}

/// Saved views store it as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunsChoices {
    pub choice: RunChoice,
    /// `None` leaves the axis to the runs.
    pub over: Option<String>,
    /// `None` keeps the order of the groups.
    pub sort: Option<RunsColumn>,
    pub is_reversed: bool,
    /// The table has a row for each group, and not for each run.
    pub lists_groups: bool,
    pub shows_history: bool,
    /// What is plotted. `None` is the whole program.
    pub row: Option<Target>,
    pub is_exclusive: bool,
    pub predict: Option<Size>,
    pub log: bool,
}

impl RunsChoices {
    /// Whether they differ only in how the table is arranged.
    pub fn plot_the_same(&self, other: &Self) -> bool {
        let rearranged = Self {
            sort: other.sort.clone(),
            is_reversed: other.is_reversed,
            lists_groups: other.lists_groups,
            ..self.clone()
        };
        rearranged == *other
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunsColumn {
    Name,
    Parameter(String),
    RunTime,
    Total,
    Efficiency,
}

/// What a saved view holds of the tab. A view names either the folders or the open runs, and this has the others.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StoredRuns {
    pub folders: Vec<PathBuf>,
    /// Each with its number at its path.
    pub open: Vec<(PathBuf, Option<usize>)>,
    pub choices: RunsChoices,
}

impl StoredRuns {
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let open = self.open.iter_mut().map(|(path, _)| path);
        self.folders.iter_mut().chain(open)
    }
}

impl RunsState {
    /// What the tab asks about: its runs, with those options of the open study that suit any run.
    pub fn study(&self, open: &Study) -> Study {
        let study = Study {
            runs: self.folders.clone(),
            filters: open.filters.clone(),
            region: open.region.clone(),
            per_process: open.per_process,
            per_call: open.per_call.clone(),
            over: self.choices.over.clone(),
            ..Study::default()
        };
        study.with_choice(&self.choices.choice)
    }

    pub fn stored(&self) -> StoredRuns {
        StoredRuns {
            folders: self.folders.iter().map(|own| own.path.clone()).collect(),
            open: Vec::new(),
            choices: self.choices.clone(),
        }
    }
}
