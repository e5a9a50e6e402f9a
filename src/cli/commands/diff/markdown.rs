//! A comparison for a pull request: the verdict, and the functions behind it.

use super::findings::{
    advice_text, describe_runs, differences_table, functions_table, run_time_line, total_line,
    unlisted_differences,
};
use super::report::Report;
use super::verdict;
use crate::analysis::compare::gate::Verdict;
use crate::bytes::sink::Sink;
use crate::cli::output::markdown::Markdown;
use crate::cli::output::text::restrictions;
use crate::error::Result;
use crate::figure::number::Style;
use crate::order::OrderBy;
use crate::protocol::compare::run_name;
use crate::protocol::contrast::LaterRun;

/// A report that lists hundreds of functions is not read.
const MOST_ROWS: usize = 10;

pub fn write(report: &Report<'_>, out: &mut Sink<'_>) -> Result<()> {
    let mut markdown = Markdown::new(out);
    let later_runs = &report.comparison.later_runs;
    let mut notes = Vec::new();
    if let Some(verdict) = report.verdict {
        write_verdict(verdict, &mut markdown)?;
        notes.extend(later_runs.iter().flat_map(|run| totals(report, run)));
        notes.extend(verdict::notes(verdict));
        notes.extend(verdict::warnings(verdict).into_iter().map(|(_, text)| text));
    } else {
        for run in later_runs {
            write_changes(report, run, &mut markdown)?;
        }
    }
    for (position, run) in describe_runs(report.summary).iter().enumerate() {
        let name = run_name(position);
        notes.push(run.replacen(&name, &format!("{name}:"), 1));
    }
    notes.extend(restrictions(report.study, report.summary));
    notes.extend(report.comparison.advice.iter().map(advice_text));
    markdown.bullets(notes)?;
    for run in later_runs {
        markdown.table(&differences_table(run))?;
        if let Some(rest) = unlisted_differences(run) {
            markdown.paragraph(&rest)?;
        }
    }
    Ok(())
}

/// The run time first.
fn totals(report: &Report<'_>, run: &LaterRun) -> Vec<String> {
    let mut lines = Vec::from_iter(run_time_line(report.study, run));
    lines.extend(
        run.changes
            .iter()
            .map(|changes| total_line(changes, run.position)),
    );
    lines
}

fn write_verdict(verdict: &Verdict, markdown: &mut Markdown<'_, '_>) -> Result<()> {
    // A reader may stop at the first line, so failures come first.
    let mut judgements: Vec<_> = verdict.judgements.iter().collect();
    judgements.order_by_key(|judgement| !judgement.has_failed());
    for judgement in judgements {
        markdown.verdict(&verdict::headline(judgement, &verdict.limits)?)?;
        markdown.table(&verdict::table(
            judgement,
            judgement.regressions(),
            MOST_ROWS,
        ))?;
        if let Some(sentence) = verdict::within_noise(judgement) {
            markdown.paragraph(&sentence)?;
            let most = verdict::MOST_WITHIN_NOISE;
            markdown.table(&verdict::table(judgement, &judgement.within_noise, most))?;
        }
    }
    Ok(())
}

fn write_changes(
    report: &Report<'_>,
    run: &LaterRun,
    markdown: &mut Markdown<'_, '_>,
) -> Result<()> {
    let totals = totals(report, run);
    let Some((first, others)) = totals.split_first() else {
        return markdown.verdict("No change can be shown, since a run lacks the metric.");
    };
    markdown.verdict(first)?;
    for line in others {
        markdown.paragraph(line)?;
    }
    let Some(changes) = &run.changes else {
        return Ok(());
    };
    if let Some(noise) = &changes.noise {
        markdown.paragraph(&noise.describe(Style::Plain))?;
    }
    markdown.table(&functions_table(changes, run.position))
}
