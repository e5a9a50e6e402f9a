//! The gate's verdict in words.

use super::findings::{ChangeRow, changes_table, movement_text};
use crate::analysis::compare::gate::{
    Basis, Better, Excess, Judgement, LEAST_SHARE, Limits, Outcome, Verdict,
};
use crate::analysis::compare::missing_work::MissingWork;
use crate::analysis::noise::LEAST_REPETITIONS;
use crate::bytes::sink::Sink;
use crate::cli::output::text::write_lines;
use crate::cli::output::text_table::TextTable;
use crate::error::{Error, Result};
use crate::figure::number::Style;
use crate::model::Metric;
use crate::protocol::Study;
use crate::protocol::compare::run_name;

/// The largest of the changes within noise show what the gate could not have seen.
pub const MOST_WITHIN_NOISE: usize = 3;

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
    let movement = movement_text(excess.change, excess.noise, &judgement.metric.unit);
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
                movement_text(*change, None, &judgement.metric.unit)
            ));
        }
        let [before, after] = judgement.basis.repetitions;
        if before.max(after) > 1 && !judgement.basis.shows_noise() {
            texts.push(format!(
                "Too few repetitions to tell noise, {before} in A and {after} in {name}, so the limits alone decide. It takes {LEAST_REPETITIONS} of each."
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
    let mut limits = limits_text(limits, &judgement.metric)?;
    if judgement.basis.shows_noise() {
        limits += if limits.is_empty() {
            " beyond noise"
        } else {
            " and beyond noise"
        };
    }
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

/// Says that some changes pass only because the noise could explain them.
pub fn within_noise(judgement: &Judgement) -> Option<String> {
    let (subject, verb) = match judgement.within_noise.len() {
        0 => return None,
        1 => ("1 change exceeds".to_owned(), "is"),
        count => (format!("{count} changes exceed"), "are"),
    };
    Some(format!(
        "{subject} the limits but {verb} not distinguishable from noise. More repetitions would tell."
    ))
}

/// The first `most` of the judgement's excesses.
pub fn table(judgement: &Judgement, excesses: &[Excess], most: usize) -> TextTable {
    let mut rows = Vec::new();
    for excess in excesses.iter().take(most) {
        rows.push(ChangeRow {
            name: &excess.short_name,
            change: excess.change,
            noise: excess.noise,
        });
    }
    let rest = match excesses.len() - rows.len() {
        0 => None,
        more => Some((None, format!("and {more} more"))),
    };
    changes_table(&rows, rest, &judgement.metric, judgement.run)
}

/// What the gate did not look at.
pub fn notes(verdict: &Verdict) -> Vec<String> {
    let mut notes = Vec::new();
    if !verdict.is_noise_tested() {
        notes.push(format!(
            "With too few runs to tell noise (fewer than {LEAST_REPETITIONS} repetitions on a side), the limits alone decide."
        ));
    }
    if verdict.limits.amount.is_none() {
        let share = 100.0 * LEAST_SHARE;
        notes.push(format!(
            "A function's change of up to {share}% of A's total is ignored; --min-change 0 counts all."
        ));
    }
    notes
}

pub fn write(verdict: &Verdict, out: &mut Sink<'_>) -> Result<()> {
    for judgement in &verdict.judgements {
        write_lines(["", &headline(judgement, &verdict.limits)?], out)?;
        if judgement.has_failed() {
            table(judgement, judgement.regressions(), usize::MAX).write(out)?;
        }
        if let Some(sentence) = within_noise(judgement) {
            write_lines(["", &sentence], out)?;
            table(judgement, &judgement.within_noise, MOST_WITHIN_NOISE).write(out)?;
        }
    }
    let notes = notes(verdict);
    if !notes.is_empty() {
        writeln!(out)?;
    }
    write_lines(notes, out)
}
