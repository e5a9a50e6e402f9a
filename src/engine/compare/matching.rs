//! How much of two runs pairs, and why little does.

use super::compared::ComparedStudy;
use crate::analysis::compare::coverage::{ComparedRuns, Diagnosis};
use crate::analysis::table::{RowId, Runs};
use crate::analysis::view::ViewRow;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::figure::number::Style;
use crate::progress::Progress;
use crate::protocol::compare::{Matching, MatchingOf, UnpairedRow};
use crate::protocol::rows::Label;

impl Query for MatchingOf {
    type Answer = Matching;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Matching> {
        let Self(pair) = self;
        ComparedStudy::of_pair(pair, engine, progress)?.matching(&pair.metric, pair.run)
    }
}

impl ComparedStudy<'_> {
    pub fn matching(&self, metric: &str, later: usize) -> Result<Matching> {
        const MOST_ROWS: usize = 8;
        let progress = self.progress;
        let table = self.top_down()?;
        let couple = ComparedRuns::new(&self.runs, &self.comparison, later, metric)?;
        let coverage = couple.coverage(progress)?;
        let mut unpaired = Vec::new();
        for found in coverage.unpaired.iter().take(MOST_ROWS) {
            let Some(row) = table.rows.row_of(found.run, ViewRow(found.context.0))? else {
                continue;
            };
            let calls = |&above: &RowId| {
                table.rows.side(above, found.run).is_some()
                    && table.site(above).0.site.kind.is_frame()
            };
            let caller = table
                .ancestors(row)
                .find(calls)
                .map(|caller| table.name_in_list(caller));
            unpaired.push(UnpairedRow {
                label: Label::in_list(table, row),
                caller,
                run: found.run,
                share: found.share,
            });
        }
        let best_share = coverage.shares.into_iter().flatten().fold(0.0, f64::max);
        let trouble = couple
            .diagnose(&coverage, progress)?
            .map(|cause| explain(cause, best_share, &table.prepared));
        Ok(Matching {
            matched: coverage.matched,
            shares: coverage.shares,
            unpaired,
            trouble,
        })
    }
}

fn explain(diagnosis: Diagnosis, best_share: f64, prepared: &Runs) -> String {
    let extent = match best_share {
        ..0.1 => "Almost nothing pairs.",
        ..0.5 => "Less than half of the cost pairs.",
        _ => "Little of one run's cost pairs.",
    };
    let cause = match diagnosis {
        Diagnosis::NoSymbols(run) => format!(
            "Most of the cost of {} is in code without function names, as when symbols or the program structure \
             (hpcstruct) are missing.",
            prepared.runs[run].label
        ),
        Diagnosis::OtherPaths(share) => format!(
            "The call paths differ, but {} of the cost is in functions that both runs have.",
            Style::Plain.percent(share)
        ),
        Diagnosis::OtherFunctions => {
            "The runs have few costly functions in common: they may be of different programs \
             or configurations, or from profilers that see different functions."
                .to_owned()
        }
    };
    format!("{extent} {cause}")
}
