//! The gate's verdict in words.

use super::findings::{changes_table, movement_text};
use crate::analysis::compare::gate::{
    Basis, Better, Excess, Judgement, LEAST_SHARE, Limits, Outcome, Verdict,
};
use crate::analysis::compare::missing_work::MissingWork;
use crate::bytes::sink::{Sink, printable};
use crate::cli::output::text_table::TextTable;
use crate::error::{Error, Result};
use crate::figure::number::Style;
use crate::model::Metric;
use crate::protocol::Study;
use crate::protocol::compare::run_name;

/// `time per process in B (n=1000, medians of 9 and 9 repetitions)`
fn subject(
    Judgement {
        run, metric, basis, ..
    }: &Judgement,
) -> String {
    let mut remarks = Vec::new();
    if !basis.configuration.is_empty() {
        remarks.push(basis.configuration.clone());
    }
    let [before, after] = basis.repetitions;
    if before.min(after) > 0 && before.max(after) > 1 {
        remarks.push(format!("medians of {before} and {after} repetitions"));
    }
    let remarks = if remarks.is_empty() {
        String::new()
    } else {
        format!(" ({})", remarks.join(", "))
    };
    let per_process = if basis.unequal_processes.is_some() {
        " per process"
    } else {
        ""
    };
    format!(
        "{}{per_process} in {}{remarks}",
        metric.name,
        run_name(*run)
    )
}

pub fn describe(judgement: &Judgement, excess: &Excess) -> String {
    let movement = movement_text(excess.change, &judgement.metric);
    format!("{}, {}: {movement}", excess.short_name, subject(judgement))
}

/// Why the run was not judged, if it was not.
fn reason(Judgement { outcome, basis, .. }: &Judgement) -> Option<String> {
    match outcome {
        Outcome::WorkMissing(MissingWork { share, largest }) => Some(format!(
            "{} of the baseline's cost is in functions that it lacks, above all {}",
            Style::Plain.percent(*share),
            largest.join(", ")
        )),
        Outcome::ConfigurationGone => Some(format!(
            "it lacks the baseline's measurement with {}",
            basis.configuration
        )),
        Outcome::ConfigurationNew => Some(format!(
            "the baseline has no measurement with {}",
            basis.configuration
        )),
        Outcome::Passed | Outcome::RatioFell(_) | Outcome::Failed(_) => None,
    }
}

/// An error where the gate can neither pass nor fail.
pub fn ensure_decided(verdict: &Verdict, study: &Study) -> Result<()> {
    let Some(judgement) = verdict.obstacle() else {
        return Ok(());
    };
    let cause = format!(
        "{}, so the gate cannot judge it",
        reason(judgement).unwrap_or_default()
    );
    Err(Error::in_file(&study.runs[judgement.run].path, cause)
        .advise("Check that it ran to its end, and is of the same program. If so, make it the new baseline."))
}

/// Each with the position of the run that it is about.
pub fn warnings(verdict: &Verdict) -> Vec<(usize, String)> {
    let mut warnings = Vec::new();
    for judgement in &verdict.judgements {
        let name = run_name(judgement.run);
        let mut texts = Vec::new();
        if let Basis {
            unequal_processes: Some([before, after]),
            ..
        } = judgement.basis
        {
            texts.push(format!(
                "The numbers of processes differ, {before} in A and {after} in {name}, so the gate judges costs per process."
            ));
        }
        if let Outcome::RatioFell(fallen) = &judgement.outcome
            && let Some(Excess {
                short_name, change, ..
            }) = fallen.first()
        {
            texts.push(format!(
                "{} fell in {name} ({short_name}: {}), but only growth fails the gate. Say which way is good with --better higher or --better lower.",
                judgement.metric.name,
                movement_text(*change, &judgement.metric)
            ));
        }
        texts.extend(reason(judgement).map(|reason| format!("Not judged in {name}: {reason}.")));
        for warning in texts.into_iter().map(|text| (judgement.run, text)) {
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
    }
    warnings
}

/// What follows "grew". A limit of 0 is none.
fn limits_text(limits: &Limits, metric: &Metric) -> Result<String> {
    let as_percent = |fraction: f64| format!("{}%", (fraction * 1e8).round() / 1e6);
    let mut parts = Vec::new();
    if limits.fraction > 0.0 {
        parts.push(as_percent(limits.fraction));
    }
    if let Some(amount) = &limits.amount {
        let least = amount.in_unit_of(metric)?;
        if least > 0.0 {
            parts.push(Style::Plain.quantity(least, &metric.unit));
        }
    }
    Ok(match &parts[..] {
        [] => String::new(),
        [only] => format!(" by more than {only}"),
        both => format!(" by more than both {}", both.join(" and ")),
    })
}

/// `FAILED, time in B: 2 costs grew by more than 5%.`
pub fn headline(judgement: &Judgement, limits: &Limits) -> Result<String> {
    let is_higher_better = limits.better == Some(Better::Higher);
    let verb = if is_higher_better { "fell" } else { "grew" };
    let noun = if is_higher_better { "value" } else { "cost" };
    let limits = limits_text(limits, &judgement.metric)?;
    let subject = subject(judgement);
    Ok(match &judgement.outcome {
        Outcome::Passed | Outcome::RatioFell(_) => {
            format!("Passed, {subject}: nothing {verb}{limits}.")
        }
        Outcome::Failed(worse) => {
            let count = Style::Plain.counted(worse.len(), noun);
            format!("FAILED, {subject}: {count} {verb}{limits}.")
        }
        Outcome::WorkMissing(_) | Outcome::ConfigurationGone | Outcome::ConfigurationNew => {
            let reason = reason(judgement).unwrap_or_default();
            format!("Not judged, {subject}: {reason}.")
        }
    })
}

/// What has failed.
pub fn table(judgement: &Judgement) -> TextTable {
    let rows: Vec<_> = judgement
        .regressions()
        .iter()
        .map(|excess| (&*excess.short_name, excess.change))
        .collect();
    changes_table(&rows, None, &judgement.metric, judgement.run)
}

pub fn write(verdict: &Verdict, out: &mut Sink<'_>) -> Result<()> {
    for judgement in &verdict.judgements {
        let headline = headline(judgement, &verdict.limits)?;
        writeln!(out, "\n{}", printable(&headline))?;
        if judgement.has_failed() {
            table(judgement).write(out)?;
        }
    }
    if verdict.limits.amount.is_none() {
        let share = 100.0 * LEAST_SHARE;
        writeln!(
            out,
            "\nA function's change of up to {share}% of A's total is ignored; --min-change 0 counts all."
        )?;
    }
    Ok(())
}
