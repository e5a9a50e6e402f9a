//! All that `info` says about a run, before it is written in any format.

use std::sync::Arc;

use crate::analysis::findings::Findings;
use crate::analysis::overview::{Functions, MetricTotal};
use crate::cli::options::StudyOptions;
use crate::cli::session::Session;
use crate::error::Result;
use crate::figure::number::Style;
use crate::model::{Metric, RankId};
use crate::protocol::blocks::Naming;
use crate::protocol::causes::{CauseReport, CausesOf};
use crate::protocol::contents::{Contents, ContentsOf};
use crate::protocol::finding_words::{Sentences, sentences, verdict};
use crate::protocol::findings::{FindingSource, FindingsOf};
use crate::protocol::overview::{FunctionFindings, ReplayedTimes, Times, WaitFindings};
use crate::protocol::rank_values::RankNamesOf;
use crate::protocol::summary::{RunSummary, Summary, WarningsOf};
use crate::protocol::{Question, Study};

/// A finding that is `None` could not be read, and a warning says why.
pub struct Report {
    pub study: Study,
    pub summary: Arc<Summary>,
    pub contents: Arc<Contents>,
    pub findings: Option<Findings>,
    /// Only a trace that records communication has them.
    pub causes: Option<Arc<CauseReport>>,
    pub functions: Option<Arc<(Metric, Functions)>>,
    pub times: Option<Arc<Times>>,
    pub waits: Option<Arc<Vec<MetricTotal>>>,
    pub warnings: Vec<String>,
}

impl Report {
    pub fn ask(study: Study, options: &StudyOptions, session: &Session) -> Result<Self> {
        let summary = session.open_without_naming(&study)?;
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
        let times = asker.ask(ReplayedTimes(study.clone()));
        let waits = asker.ask(WaitFindings(study.clone()));
        let sources = FindingSource::of(&summary.runs[0]).into_iter();
        let searches: Vec<_> = sources
            .filter_map(|source| asker.ask(FindingsOf(study.clone(), source)))
            .collect();
        let findings = if searches.is_empty() {
            None
        } else {
            Some(Findings::merge(searches.iter().map(|search| &**search)))
        };

        let mut causes = None;
        if FindingSource::of(&summary.runs[0]).contains(&FindingSource::Causes) {
            causes = asker.ask(CausesOf::largest(study.clone(), 0));
        }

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
            findings,
            causes,
            functions,
            times,
            waits,
            warnings,
        })
    }

    pub fn run(&self) -> &RunSummary {
        &self.summary.runs[0]
    }

    /// A paragraph for each finding, after one that says if there is nothing to gain. Empty where the search failed.
    pub fn advice(&self) -> Vec<Sentences> {
        let (Some(findings), Some(times)) = (&self.findings, &self.times) else {
            return Vec::new();
        };
        let of_time = self
            .functions
            .as_deref()
            .filter(|(metric, _)| metric.name == times.metric.name);
        let functions = of_time.map(|(_, functions)| functions);
        let mut advice = Vec::from_iter(verdict(findings, times, functions, Style::Plain));
        for finding in &findings.list {
            advice.push(sentences(finding, &self.study, Style::Plain));
        }
        advice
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
