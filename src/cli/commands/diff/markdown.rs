//! A comparison for a pull request: the verdict, and the functions behind it.

use super::findings::{describe_runs, functions_table, total_line};
use super::report::Report;
use super::verdict;
use crate::bytes::sink::Sink;
use crate::cli::output::markdown::Markdown;
use crate::cli::output::text::restrictions;
use crate::error::Result;

pub fn write(report: &Report<'_>, out: &mut Sink<'_>) -> Result<()> {
    let mut markdown = Markdown::new(out);
    let mut notes = describe_runs(report.summary);
    notes.extend(restrictions(report.study, report.summary));
    if let Some(verdict) = report.verdict {
        // A reader may stop at the first line, so failures come first.
        let mut judgements: Vec<_> = verdict.judgements.iter().collect();
        judgements.sort_by_key(|judgement| !judgement.has_failed());
        for judgement in judgements {
            markdown.verdict(&verdict::headline(judgement, &verdict.limits)?)?;
            markdown.table(&verdict::table(judgement))?;
        }
        notes.extend(verdict::warnings(verdict).into_iter().map(|(_, text)| text));
    }
    for run in &report.later_runs {
        let Some(changes) = &run.changes else {
            if report.verdict.is_none() {
                markdown.verdict("No change can be shown, since a run lacks the metric.")?;
            }
            continue;
        };
        if report.verdict.is_some() {
            notes.push(total_line(changes, run.position));
        } else {
            markdown.verdict(&total_line(changes, run.position))?;
            markdown.table(&functions_table(changes, run.position))?;
        }
        notes.extend(changes.remarks.iter().cloned());
    }
    notes.extend(report.advice());
    markdown.bullets(notes)
}
