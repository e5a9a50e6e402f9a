//! The code that makes the ranks of a trace wait, and what changing it would gain.

use serde::{Deserialize, Serialize};

use super::study::Study;
use crate::analysis::causes::CauseKind;
use crate::analysis::timeline::subject::Visit;
use crate::figure::number::{NumberFormat, Style};
use crate::model::communication::Caveat;
use crate::model::{ContextId, RankId, base_name};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CausesOf {
    /// Its time range chooses the waiting, and its ranks the causes. Gains are always for the whole run.
    pub study: Study,
    /// Position among the study's runs.
    pub run: usize,
    /// How many to list, each with its gains. `None` lists all, but in a large trace only the first get gains.
    pub count: Option<usize>,
}

impl CausesOf {
    /// Those that the Overview and the Causes tab are made from.
    pub fn largest(study: Study, run: usize) -> Self {
        Self {
            study,
            run,
            count: Some(10),
        }
    }
}

/// Times are in seconds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CauseReport {
    pub run_time: f64,
    /// The time of all waits and of idle workers, summed over the threads.
    pub waiting: f64,
    /// How many processes and CPU threads have events.
    pub processes: usize,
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// Those that cause most of it, the largest first.
    pub processes: Vec<u32>,
    /// The same for single threads, each with its short label.
    pub ranks: Vec<(RankId, String)>,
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Remedy {
    Balance,
    /// So many threads share the work that one does now.
    Parallelise(usize),
    /// It takes no time, which is the most that tuning it could do.
    Remove,
}

impl Remedy {
    /// It follows "if".
    pub fn condition(self) -> String {
        match self {
            Self::Balance => "balanced".into(),
            Self::Parallelise(threads) => format!("spread over {threads} threads"),
            Self::Remove => "it took no time".into(),
        }
    }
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

    /// `processes 12 and 13`. Threads are named where they are few and not just their processes' masters.
    pub fn place(&self, report: &CauseReport) -> String {
        let has_workers = report.threads > report.processes;
        let is_among_threads = matches!(self.kind, CauseKind::Imbalance | CauseKind::OpenMp)
            && (report.processes == 1
                || self.ranks.iter().any(|(_, label)| !label.ends_with(".0")));
        if has_workers
            && is_among_threads
            && (report.processes == 1 || self.ranks.len() <= MOST_NAMED)
        {
            let mut ranks = self.ranks.clone();
            ranks.sort();
            return listed(
                ["thread", "threads"],
                ranks.into_iter().map(|(_, label)| label),
                report.threads,
            );
        }
        let mut processes = self.processes.clone();
        processes.sort_unstable();
        listed(
            ["process", "processes"],
            processes.iter().map(u32::to_string),
            report.processes,
        )
    }

    /// What it does, in a sentence.
    pub fn claim(&self, report: &CauseReport, style: Style) -> String {
        let title = &self.title;
        let place = self.place(report);
        let seconds = style.quantity(self.delay(), "s");
        let share = style.percent(self.delay() / report.waiting);
        let waiting = format!("{seconds} of waiting, {share} of all");
        match self.kind {
            CauseKind::Imbalance if place.starts_with("each") => {
                format!("{title} takes longer on {place} at times, which causes {waiting}.")
            }
            CauseKind::Imbalance => {
                format!("{title} takes longer on {place}, which causes {waiting}.")
            }
            CauseKind::Serial if report.processes == 1 => {
                format!(
                    "{title} runs on one thread while the others are idle, which causes {waiting}."
                )
            }
            CauseKind::Serial => format!(
                "{title} runs on one thread of {place} while the others are idle, which causes {waiting}."
            ),
            CauseKind::Mpi | CauseKind::OpenMp => {
                format!("The time that {title} itself takes on {place} causes {waiting}.")
            }
            CauseKind::Tracer => format!(
                "The tracer pauses {place} ({title}), which causes {waiting}. That is not the program's doing."
            ),
        }
    }

    /// What its remedy would gain, in a sentence.
    pub fn outlook(&self, report: &CauseReport, style: Style) -> Option<String> {
        let condition = self.remedy.condition();
        let predicted = style.quantity(report.run_time - self.remedy_gain?, "s");
        let run_time = style.quantity(report.run_time, "s");
        Some(if predicted == run_time {
            format!("If {condition}, the run would still take {run_time}.")
        } else {
            format!("If {condition}, the run would take {predicted} instead of {run_time}.")
        })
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

const MOST_NAMED: usize = 4;

fn listed([one, several]: [&str; 2], names: impl Iterator<Item = String>, all: usize) -> String {
    let names: Vec<String> = names.collect();
    match &names[..] {
        [only] => format!("{one} {only}"),
        _ if names.len() == all => format!("each {one}"),
        [first @ .., last] if names.len() <= MOST_NAMED => {
            format!("{several} {} and {last}", first.join(", "))
        }
        _ => format!("{} of the {all} {several}", names.len()),
    }
}
