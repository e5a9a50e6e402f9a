//! All that `info` says about a run, before it is written in any format.

use std::sync::Arc;

use crate::analysis::overview::{Functions, MetricTotal};
use crate::cli::options::StudyOptions;
use crate::cli::session::Session;
use crate::error::Result;
use crate::model::{Metric, RankId};
use crate::protocol::blocks::Naming;
use crate::protocol::contents::{Contents, ContentsOf};
use crate::protocol::overview::{FunctionFindings, TimeFindings, Times, WaitFindings};
use crate::protocol::rank_values::RankNamesOf;
use crate::protocol::summary::{RunSummary, Summary, WarningsOf};
use crate::protocol::{Question, Study};

/// A finding that is `None` could not be read, and a warning says why.
pub struct Report {
    pub study: Study,
    pub summary: Arc<Summary>,
    pub contents: Arc<Contents>,
    pub functions: Option<Arc<(Metric, Functions)>>,
    pub times: Option<Arc<Times>>,
    pub waits: Option<Arc<Vec<MetricTotal>>>,
    pub warnings: Vec<String>,
}

impl Report {
    pub fn ask(study: Study, options: &StudyOptions, session: &Session) -> Result<Self> {
        let summary = session.open(&study)?;
        let mut asker = Asker {
            session,
            warnings: session.ask(WarningsOf(study.clone()))?[0].clone(),
        };
        let mut functions = None;
        if !options.metrics.is_empty() || !summary.metrics.0.is_empty() {
            functions = asker.ask(FunctionFindings {
                study: study.clone(),
                metric: options.first_metric(&summary)?.metric.name.clone(),
            });
        }
        let contents = session.ask(ContentsOf(study.clone()))?;
        for warning in &contents.warnings {
            asker.warn(warning.clone());
        }
        let times = asker.ask(TimeFindings(study.clone()));
        let waits = asker.ask(WaitFindings(study.clone()));

        // Reading values can have found more flaws. The session prints those.
        let mut warnings = asker.warnings;
        for warning in &session.ask(WarningsOf(study.clone()))?[0] {
            if !warnings.contains(warning) {
                warnings.push(warning.clone());
            }
        }
        Ok(Self {
            study,
            summary,
            contents,
            functions,
            times,
            waits,
            warnings,
        })
    }

    pub fn run(&self) -> &RunSummary {
        &self.summary.runs[0]
    }

    /// The full labels of the ranks at these positions.
    pub fn rank_labels(
        &self,
        positions: impl Iterator<Item = usize>,
        session: &Session,
    ) -> Result<Vec<String>> {
        let names = session.ask(RankNamesOf {
            study: self.study.clone(),
            ranks: positions.map(RankId::new).collect(),
            naming: Naming::Stored,
        })?;
        Ok(names.labels.iter().map(str::to_owned).collect())
    }
}

/// Turns what cannot be read into warnings, so that the rest is still reported.
struct Asker<'a> {
    session: &'a Session,
    warnings: Vec<String>,
}

impl Asker<'_> {
    fn ask<Q: Question>(&mut self, question: Q) -> Option<Arc<Q::Answer>> {
        match self.session.ask(question) {
            Ok(answer) => Some(answer),
            Err(error) => {
                self.warn(error.to_string());
                None
            }
        }
    }

    fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.session.warn(&warning);
            self.warnings.push(warning);
        }
    }
}
