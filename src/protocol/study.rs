//! What is being looked at: which runs, cut down and extended in which ways.

use std::hash::{BuildHasher, Hash, Hasher};
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::analysis::filter::Filter;
use crate::analysis::metrics::MetricPair;
use crate::analysis::metrics::formulas::Formula;
use crate::analysis::ranks::choice::RankChoice;
use crate::analysis::run::{Counting, RunId};
use crate::analysis::studies::choice::RunChoice;
use crate::analysis::table::ScalingKind;
use crate::model::{ParameterValue, WORKERS};

/// Where a run is read from.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Source {
    pub path: PathBuf,
    /// Which one, where the path holds several. `None` leaves the choice to the reader.
    pub run: Option<usize>,
    /// Tells apart two runs of a study that have one path and one `run`.
    pub copy: u32,
    /// Counted up to read the files anew.
    pub reading: u32,
    /// The repetitions whose mean it is. Without this, a folder that is no run stands for all the runs below it.
    pub group: Option<Arc<Members>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Members {
    /// Of the runs at the source's path, where each timer document is one. They must all be of one group.
    Chosen(RunChoice),
    Listed(Vec<Source>),
}

impl Source {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            run: None,
            copy: 0,
            reading: 0,
            group: None,
        }
    }

    /// The same path, standing for the repetitions there that the choice lets through.
    pub fn chosen(&self, choice: &RunChoice) -> Self {
        Self {
            group: Some(Arc::new(Members::Chosen(choice.clone()))),
            ..self.clone()
        }
    }

    /// How many runs it lists. Those that it chooses are known only once it is open.
    pub fn member_count(&self) -> usize {
        match self.group.as_deref() {
            Some(Members::Listed(members)) => members.len(),
            _ => 1,
        }
    }

    /// It stays the same when the run is read again.
    pub fn id(&self) -> RunId {
        RunId(FxBuildHasher.hash_one((&self.path, self.run, self.copy, &self.group)))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Study {
    /// The first is the baseline.
    pub runs: Vec<Source>,
    pub time: Option<TimeRange>,
    /// The region of interest: a function, as the user names it. Only its cost and that of its callees counts.
    pub region: Option<String>,
    pub ranks: RankChoice,
    pub counting: Counting,
    pub filters: Vec<Filter>,
    pub formulas: Vec<Formula>,
    pub metric_pairs: Vec<MetricPair>,
    /// Sums over ranks are divided by each run's number of processes.
    pub per_process: bool,
    /// Values are divided by each run's mean number of calls of this function per process.
    pub per_call: Option<String>,
    /// The parameter along which many runs are laid out, where the user has named one.
    pub over: Option<String>,
    pub scaling: Option<ScalingChoice>,
    /// Waits and their causes use the clocks of traces as recorded, without repair.
    pub raw_clocks: bool,
}

impl Study {
    /// Gives a path that is in the study twice two identities.
    pub fn tell_copies_apart(&mut self) {
        let mut ids = FxHashSet::default();
        for source in &mut self.runs {
            while !ids.insert(source.id()) {
                source.copy += 1;
            }
        }
    }

    /// Where no kind of scaling is chosen, another axis than the workers or a prediction needs none.
    pub fn into_scaling_study(mut self, predicts: bool) -> Self {
        let has_other_axis = self.over.as_ref().is_some_and(|key| key != WORKERS);
        if self.scaling.is_none() && (has_other_axis || predicts) {
            self.scaling = Some(ScalingChoice::new(ScalingKind::Sweep));
        }
        self
    }

    /// What a command names to get these runs: the folders that they were found in, or else each of them.
    pub fn given_runs(&self) -> Vec<&Source> {
        if let Some(scaling) = self.scaling.as_ref().filter(|own| !own.found_in.is_empty()) {
            return scaling.found_in.iter().collect();
        }
        let mut given = Vec::new();
        for source in &self.runs {
            match source.group.as_deref() {
                Some(Members::Listed(members)) => given.extend(members),
                _ => given.push(source),
            }
        }
        given
    }

    pub fn given_paths(&self) -> Vec<PathBuf> {
        let given = self.given_runs().into_iter();
        given.map(|source| source.path.clone()).collect()
    }

    /// Whether it holds sums over all ranks against each other, which says little of runs of different sizes.
    pub fn compares_sums(&self) -> bool {
        self.runs.len() > 1
            && self.scaling.is_none()
            && !self.per_process
            && self.ranks.is_everything()
    }

    /// By which its sources choose among the runs at their paths.
    pub fn choice(&self) -> RunChoice {
        let found_in = self.scaling.iter().flat_map(|scaling| &scaling.found_in);
        let first = found_in.chain(&self.runs).next();
        match first.and_then(|run| run.group.as_deref()) {
            Some(Members::Chosen(choice)) => choice.clone(),
            _ => RunChoice::default(),
        }
    }

    /// Without the choice of runs and the axis, which change nothing in what is read of a run. Once the engine has
    /// answered for this study, it narrows the answer to any choice without reading a file.
    pub fn unchosen(&self) -> Self {
        Self {
            over: None,
            ..self.with_choice(&RunChoice::default())
        }
    }

    /// The same study, in which each path stands for the repetitions there that the choice lets through.
    pub fn with_choice(&self, choice: &RunChoice) -> Self {
        Self {
            runs: self.runs.iter().map(|run| run.chosen(choice)).collect(),
            ..self.clone()
        }
    }

    pub fn of(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self {
            runs: paths.into_iter().map(Source::new).collect(),
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ScalingChoice {
    pub kind: ScalingKind,
    /// The user's corrections. Any other run counts its working CPU threads.
    pub workers: Vec<(RunId, usize)>,
    /// `None` where the axis is the workers, and until `PointsOf` has found the values.
    pub axis: Option<Axis>,
    /// The sources in which `PointsOf` found the runs. Empty where they are the runs themselves.
    pub found_in: Vec<Source>,
}

impl ScalingChoice {
    pub fn new(kind: ScalingKind) -> Self {
        Self {
            kind,
            workers: Vec::new(),
            axis: None,
            found_in: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Axis {
    pub key: String,
    pub values: Vec<(RunId, ParameterValue)>,
}

/// Seconds from the trace's start. `to` may be infinite.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TimeRange {
    pub from: f64,
    pub to: f64,
}

impl TimeRange {
    fn bits(self) -> (u64, u64) {
        (self.from.to_bits(), self.to.to_bits())
    }
}

impl PartialEq for TimeRange {
    fn eq(&self, other: &Self) -> bool {
        self.bits() == other.bits()
    }
}

impl Eq for TimeRange {}

impl Hash for TimeRange {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.bits().hash(hasher);
    }
}

impl FromStr for TimeRange {
    type Err = &'static str;

    /// `FROM..TO`, of which either may be left out.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected seconds as FROM..TO, such as 0.5..2";
        let (from, to) = text.split_once("..").ok_or(EXPECTED)?;
        let seconds = |end: &str, open: f64| match end.trim() {
            "" => Ok(open),
            digits => digits.parse().map_err(|_| EXPECTED),
        };
        let (from, to) = (seconds(from, 0.0)?, seconds(to, f64::INFINITY)?);
        if 0.0 <= from && from < to {
            Ok(Self { from, to })
        } else {
            Err("FROM must be at least 0 and less than TO")
        }
    }
}
