//! The code that makes the ranks of a trace wait, and what changing it would gain.

use serde::{Deserialize, Serialize};

use super::finding_words::name_causing_ranks;
use super::study::Study;
use crate::analysis::causes::{CauseKind, Remedy};
use crate::analysis::findings::Finding;
use crate::analysis::timeline::subject::Visit;
use crate::figure::number::{NumberFormat, Style};
use crate::model::communication::Caveat;
use crate::model::{ContextId, base_name};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CausesOf {
    /// Its time range chooses the waiting, and its ranks and region the causes. Gains come from changing only the
    /// work in that range and region, on all ranks.
    pub study: Study,
    /// Position among the study's runs.
    pub run: usize,
    /// How many to list, each with its gains. `None` lists all, but in a large trace only the first get gains.
    pub count: Option<usize>,
    /// Whether to predict the gain of an ideal network too.
    pub tries_ideal_network: bool,
}

impl CausesOf {
    /// Those that the Overview and the Causes tab are made from.
    pub fn largest(study: Study, run: usize) -> Self {
        Self {
            study,
            run,
            count: Some(10),
            tries_ideal_network: true,
        }
    }
}

/// Times are in seconds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CauseReport {
    /// Of the time range and the region.
    pub run_time: f64,
    /// The time of all waits and of idle workers, summed over the threads.
    pub waiting: f64,
    /// The run time that an ideal network would save, if that was asked.
    pub ideal_network_gain: Option<f64>,
    /// How many CPU threads have events.
    pub threads: usize,
    /// The largest delay is first.
    pub causes: Vec<CauseLine>,
    /// How many functions cause any waiting.
    pub count: usize,
    /// The most that clock repair moved any time.
    pub largest_shift: f64,
    pub caveats: Vec<Caveat>,
}

/// The waiting that one function's own work causes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CauseLine {
    /// As it is stored.
    pub name: String,
    /// Shortened. A call of a library comes with its caller.
    pub title: String,
    /// Its call path with the largest delay, in the unfiltered tree, and the stored names that lead there.
    pub context: ContextId,
    pub path: Vec<String>,
    /// Empty and 0 where unknown.
    pub file: String,
    pub line: u32,
    pub kind: CauseKind,
    /// It is `MPI_Init` or `MPI_Finalize`, about which a program can do nothing.
    pub is_mpi_phase: bool,
    /// Those that cause most of it, the largest first.
    pub processes: Vec<u32>,
    /// The waits that it causes directly.
    pub delay_short: f64,
    /// Those that these cause in turn.
    pub delay_long: f64,
    /// The run time that balancing it and all that it calls would save. `None` where it does no useful work, or
    /// where that was not predicted.
    pub gain: Option<f64>,
    /// What suits its kind, applied to its own work alone.
    pub remedy: Remedy,
    /// The run time that this would save, where that was predicted.
    pub remedy_gain: Option<f64>,
    /// The stretch of its work that makes others wait longest.
    pub worst: Visit,
    pub worst_rank: String,
    pub worst_start: f64,
    pub worst_end: f64,
    /// The same for sentences and the Overview.
    pub finding: Finding,
}

impl CauseLine {
    pub fn delay(&self) -> f64 {
        self.delay_short + self.delay_long
    }

    /// With its file and line, where they are known and not in its name.
    pub fn title_with_source(&self) -> String {
        let source = format!("{}:{}", base_name(&self.file), self.line);
        if self.line == 0 || self.title.ends_with(&source) {
            return self.title.clone();
        }
        format!("{}  {source}", self.title)
    }

    /// Whether balancing its callees too would save noticeably more or less than the remedy does.
    pub fn has_other_gain(&self, run_time: f64) -> bool {
        const NOTICEABLE: f64 = 0.001;
        match (self.gain, self.remedy_gain, self.remedy) {
            (Some(gain), Some(own), Remedy::Balance) => (gain - own).abs() > NOTICEABLE * run_time,
            (Some(gain), ..) => gain > NOTICEABLE * run_time,
            (None, ..) => false,
        }
    }

    /// `processes 12 and 13`
    pub fn place(&self, style: Style) -> String {
        name_causing_ranks(&self.finding, style)
    }
}

/// A cell of a table. A loss that is too small to show reads as none.
pub fn gain_text(gain: Option<f64>, format: &NumberFormat) -> String {
    match gain {
        None => String::new(),
        Some(gain) if gain < 0.0 && format.value(-gain).starts_with('<') => format.value(0.0),
        Some(gain) => format.value(gain),
    }
}
