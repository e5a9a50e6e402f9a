//! Where a series of runs changed. As in `runs`, a source stands for all the chosen runs at its path.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::study::{Source, Study};
use crate::analysis::studies::groups::brief;
use crate::analysis::studies::history::Difference;
use crate::figure::number::Style;
use crate::model::{Kind, Metric, ParameterValue, Scope};

/// With fewer, a step cannot be told from noise.
pub const LEAST_RUNS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct HistoryOf {
    pub study: Study,
    /// As the user may type it. `None` stands for each run's main metric.
    pub metric: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct History {
    pub metric: Metric,
    /// The parameter that orders the runs. `None` where their paths do.
    pub over: Option<String>,
    pub runs: Vec<RunInSeries>,
    /// In the order of the runs. At one run, the total comes first and then the largest.
    pub changes: Vec<LevelChange>,
    /// Why the series may hide changes.
    pub doubt: Option<String>,
    /// Of runs that are left out.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunInSeries {
    pub source: Source,
    pub path: PathBuf,
    pub label: String,
    /// Its value of the parameter that orders the runs.
    pub place: Option<ParameterValue>,
    /// From the run before it. They are given only where a cost changed.
    pub differences: Vec<Difference>,
}

/// Functions that share a name count as one, since another build may have moved them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionName {
    pub stored: String,
    pub short: String,
    pub kind: Kind,
}

/// The costliest functions of many runs, of those whose names hold all words of the search.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CostliestOf {
    pub study: Study,
    pub metric: Option<String>,
    pub scope: Scope,
    pub search: String,
    pub most: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LevelChange {
    /// The position of the first run after it.
    pub run: usize,
    /// `None` for the total. A function's cost is exclusive.
    pub function: Option<FunctionName>,
    /// The medians of the runs from the row's previous change, and up to its next.
    pub before: f64,
    pub after: f64,
}

impl LevelChange {
    pub fn name(&self) -> &str {
        self.function
            .as_ref()
            .map_or("Whole program", |own| &own.short)
    }

    /// `+20.1 %`, or a word where one side has no cost.
    pub fn size(&self, style: Style) -> String {
        match (self.before, self.after) {
            (0.0, _) => "new".into(),
            (_, 0.0) => "gone".into(),
            (before, after) => style.signed_percent((after - before) / before.abs()),
        }
    }
}

impl RunInSeries {
    /// Its place in brief: of a moment the day, and without a place its name.
    pub fn tick(&self, with_time: bool) -> String {
        const DAY: usize = "2000-01-01".len();
        const MINUTE: usize = "2000-01-01T00:00".len();
        let Some(place) = &self.place else {
            return self.label.clone();
        };
        let mut text = brief(place);
        if humantime::parse_rfc3339_weak(&text).is_ok() {
            text.truncate(if with_time { MINUTE } else { DAY });
            text = text.replace('T', " ");
        }
        text
    }

    /// `compiler: gcc-12 → gcc-13`
    pub fn describe_differences(&self) -> Vec<String> {
        let text = |value: &Option<ParameterValue>| value.as_ref().map_or("none".into(), brief);
        let line =
            |own: &Difference| format!("{}: {} → {}", own.key, text(&own.before), text(&own.after));
        self.differences.iter().map(line).collect()
    }
}

impl History {
    /// The changes of each run that has any.
    pub fn by_run(&self) -> impl Iterator<Item = (&RunInSeries, &[LevelChange])> {
        let chunks = self.changes.chunk_by(|a, b| a.run == b.run);
        chunks.map(|changes| (&self.runs[changes[0].run], changes))
    }

    /// The function that changed most, or else the total.
    pub fn largest_change(&self) -> Option<&LevelChange> {
        let rank = |own: &LevelChange| (own.function.is_some(), (own.after - own.before).abs());
        self.changes.iter().rev().max_by(|a, b| {
            let (one, other) = (rank(a), rank(b));
            one.0.cmp(&other.0).then(one.1.total_cmp(&other.1))
        })
    }

    pub fn headline(&self, style: Style) -> String {
        let runs = style.counted(self.runs.len(), "run");
        let order = self.over.as_deref().unwrap_or("name");
        if self.runs.len() < LEAST_RUNS {
            return format!(
                "{runs} cannot tell a change from noise; it takes {LEAST_RUNS} or more."
            );
        }
        let Some(largest) = self.largest_change() else {
            return format!(
                "Among {runs}, ordered by {order}, no change stands out from the noise."
            );
        };
        let name = largest
            .function
            .as_ref()
            .map_or("the total", |own| &own.short);
        let size = largest.size(style);
        let run = &self.runs[largest.run].label;
        match self.changes.len() {
            1 => format!("Among {runs}, ordered by {order}, {name} changes at {run}: {size}."),
            count => format!(
                "Among {runs}, ordered by {order}, there are {count} changes. The largest is in {name}, at {run}: {size}."
            ),
        }
    }
}
