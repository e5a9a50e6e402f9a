//! The options that several subcommands share.

pub mod row;
pub mod scaling;
pub mod view;
pub mod what_if;
pub mod window;

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::analysis::filter::{Filter, Hide};
use crate::analysis::metrics::formulas::Formula;
use crate::analysis::metrics::{MetricPair, SharedMetric};
use crate::analysis::ranks::choice::{NumberSet, RankChoice};
use crate::analysis::run::Counting;
use crate::analysis::studies::choice::{Condition, RunChoice};
use crate::error::{Error, Result};
use crate::model::formula::SyntaxError;
use crate::protocol::study::TimeRange;
use crate::protocol::summary::Summary;
use crate::protocol::{Source, Study};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// For people: the main metric and the rows that matter
    #[default]
    Text,
    /// Every row and metric, at full precision
    Csv,
    /// The same as one object
    Json,
    /// For a pull request or a notebook: a verdict, and a short table
    Markdown,
}

impl Format {
    /// People get what matters, and scripts get everything.
    pub fn is_for_people(self) -> bool {
        matches!(self, Self::Text | Self::Markdown)
    }
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "What to look at")]
pub struct StudyOptions {
    /// A metric to show; repeatable, and the first sorts. A unique prefix in any case is enough
    #[arg(long = "metric", value_name = "NAME")]
    pub metrics: Vec<String>,

    /// Add a metric, such as 'ipc=instructions/cycles'; repeatable
    #[arg(long, value_name = "NAME=FORMULA", value_parser = formula)]
    derive: Vec<Formula>,

    /// Only these ranks, by position in `info`'s list: 0-3,17
    #[arg(long, value_name = "SET", value_parser = number_set)]
    ranks: Option<NumberSet>,

    /// Only these MPI ranks
    #[arg(long, value_name = "SET", value_parser = number_set)]
    process: Option<NumberSet>,

    /// Only the measured threads with these numbers. It is --threads that limits rankscope's own
    #[arg(long, visible_alias = "only-thread", value_name = "SET", value_parser = number_set)]
    thread: Option<NumberSet>,

    /// Count every thread and GPU stream in statistics and plots, not only those that could have run the row
    #[arg(long)]
    all_ranks: bool,

    /// Divide sums over ranks by the number of processes
    #[arg(long)]
    per_process: bool,

    /// Divide each run's values by its mean calls of this function per process, for a cost per step
    #[arg(long, value_name = "FUNCTION")]
    per_call: Option<String>,

    /// Of many runs, only these; repeatable. Also != < <= > >=, and VALUE,VALUE for either
    #[arg(long = "where", value_name = "KEY=VALUE")]
    conditions: Vec<Condition>,

    /// Only these parameters tell groups of repetitions apart; repeatable
    #[arg(long, value_name = "KEY")]
    group_by: Vec<String>,

    /// The parameter along the axis of many runs [default: workers, and in a history the date]
    #[arg(long, value_name = "KEY")]
    over: Option<String>,

    /// Only this part of a trace, in seconds from its start
    #[arg(long, value_name = "FROM..TO")]
    time: Option<TimeRange>,

    /// Leave a trace's clocks as recorded, even where a message arrives before it was sent
    #[arg(long)]
    raw_clocks: bool,

    /// Only the cost of this function and of what it calls, such as the time loop
    #[arg(long, value_name = "FUNCTION")]
    region: Option<String>,

    /// Which run, counting from 0, where a path holds several, or `mean` for the mean of them; once for all paths, or once for each
    #[arg(long, value_name = "N", value_parser = which_run)]
    run: Vec<WhichRun>,

    /// Hide matching rows and all that they call; their cost goes to the caller. Only * and ? are special
    #[arg(long, value_name = "PATTERN")]
    hide: Vec<String>,

    /// Hide matching rows; their callees move up
    #[arg(long, value_name = "PATTERN")]
    hide_frame: Vec<String>,

    /// Hide all that matching rows call
    #[arg(long, value_name = "PATTERN")]
    hide_callees: Vec<String>,

    /// Take the * and ? of this pattern of a filter as ordinary letters
    #[arg(long, value_name = "PATTERN")]
    literal: Vec<String>,

    /// In a comparison, take these two metrics for the same
    #[arg(long, value_name = "NAME=NAME", value_parser = metric_pair)]
    pair: Vec<MetricPair>,
}

#[derive(Clone, Copy, Debug)]
enum WhichRun {
    Number(usize),
    Mean,
}

impl StudyOptions {
    pub fn study<'a>(&self, paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<Study> {
        let mut runs: Vec<Source> = paths.into_iter().map(Source::new).collect();
        if self.run.len() > 1 && self.run.len() != runs.len() {
            return Err(
                Error::new(format!("--run is given {} times", self.run.len()))
                    .advise("Give it once, or once for each path."),
            );
        }
        for (source, which) in runs.iter_mut().zip(self.run.iter().cycle()) {
            match *which {
                WhichRun::Number(run) => source.run = Some(run),
                WhichRun::Mean => *source = source.chosen(&RunChoice::default()),
            }
        }
        let choice = RunChoice {
            conditions: self.conditions.clone(),
            group_by: self.group_by.clone(),
        };
        if !choice.is_everything() {
            runs = runs.iter().map(|run| run.chosen(&choice)).collect();
        }
        let patterns = [
            (&self.hide, Hide::RowAndCallees),
            (&self.hide_frame, Hide::Row),
            (&self.hide_callees, Hide::Callees),
        ];
        let filters = patterns.into_iter().flat_map(|(patterns, hide)| {
            patterns.iter().map(move |pattern| Filter {
                pattern: pattern.clone(),
                hide,
                literal: self.literal.contains(pattern),
            })
        });
        Ok(Study {
            runs,
            time: self.time,
            region: self.region.clone(),
            ranks: RankChoice {
                positions: self.ranks.clone(),
                processes: self.process.clone(),
                threads: self.thread.clone(),
            },
            counting: if self.all_ranks {
                Counting::All
            } else {
                Counting::Working
            },
            filters: filters.collect(),
            formulas: self.derive.clone(),
            metric_pairs: self.pair.clone(),
            per_process: self.per_process,
            per_call: self.per_call.clone(),
            over: self.over.clone(),
            scaling: None,
            raw_clocks: self.raw_clocks,
        })
    }

    /// For the events of a trace, which are neither filtered nor divided.
    pub fn study_of_events(&self, path: &PathBuf) -> Result<Study> {
        let Study {
            runs,
            time,
            ranks,
            region,
            raw_clocks,
            ..
        } = self.study([path])?;
        Ok(Study {
            runs,
            time,
            ranks,
            region,
            raw_clocks,
            ..Study::default()
        })
    }

    /// Those that `--metric` names. Without it the main one, followed in text by those of `--derive`, and
    /// in CSV and JSON by all that have values. Never empty.
    pub fn chosen_metrics<'a>(
        &self,
        summary: &'a Summary,
        format: Format,
    ) -> Result<Vec<&'a SharedMetric>> {
        let mut chosen: Vec<&SharedMetric> = Vec::new();
        let mut add = |shared: &'a SharedMetric| {
            if !chosen.iter().any(|known| std::ptr::eq(*known, shared)) {
                chosen.push(shared);
            }
        };
        for name in &self.metrics {
            add(summary.metrics.find(name)?);
        }
        if self.metrics.is_empty() {
            add(summary.metrics.main().ok_or_else(|| {
                Error::in_file(
                    &summary.runs[0].origin.folder,
                    "this experiment has no metrics",
                )
                .advise("Record it again with an event to measure.")
            })?);
            let is_derived = |name: &str| self.derive.iter().any(|formula| formula.name == name);
            let is_shown = |shared: &&SharedMetric| match format {
                Format::Text | Format::Markdown => is_derived(&shared.metric.name),
                Format::Csv | Format::Json => {
                    shared.metric.has_values() && !shared.metric.is_breakdown
                }
            };
            summary.metrics.0.iter().filter(is_shown).for_each(add);
        }
        Ok(chosen)
    }

    /// The first that `--metric` names, or else the main one.
    pub fn first_metric<'a>(&self, summary: &'a Summary) -> Result<&'a SharedMetric> {
        Ok(self.chosen_metrics(summary, Format::Text)?[0])
    }
}

fn which_run(text: &str) -> std::result::Result<WhichRun, &'static str> {
    if text == "mean" {
        return Ok(WhichRun::Mean);
    }
    text.parse()
        .map(WhichRun::Number)
        .map_err(|_| "expected a number from 0, or `mean`")
}

fn number_set(text: &str) -> std::result::Result<NumberSet, String> {
    text.parse()
        .map_err(|error: SyntaxError| error.marked(text))
}

fn formula(text: &str) -> std::result::Result<Formula, &'static str> {
    let (name, text) = text.split_once('=').ok_or("expected NAME=FORMULA")?;
    Ok(Formula {
        name: name.trim().to_owned(),
        text: text.to_owned(),
    })
}

fn metric_pair(text: &str) -> std::result::Result<MetricPair, &'static str> {
    let (one, other) = text
        .split_once('=')
        .ok_or("expected the two metrics' names as NAME=NAME")?;
    Ok([one.trim().to_owned(), other.trim().to_owned()])
}
