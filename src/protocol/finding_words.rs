//! Findings as sentences, for the window and the terminal.

use super::overview::Times;
use super::study::Study;
use crate::analysis::causes::CauseKind;
use crate::analysis::findings::{Culprits, Evidence, Finding, Findings, Gain};
use crate::analysis::overview::{Activity, Functions};
use crate::figure::number::Style;
use crate::figure::words::capitalised;

/// A run that uses this share of its threads' time has nothing worth fixing in how it is parallel.
const EFFICIENT: f64 = 0.9;

const OUTSIDE_CALLS: &str = "code outside all recorded calls";

pub struct Sentences {
    /// What was measured.
    pub statement: String,
    /// What to do about it, and what that would gain. It can be empty.
    pub outlook: String,
}

impl Sentences {
    pub fn joined(&self) -> String {
        format!("{} {}", self.statement, self.outlook)
            .trim_end()
            .to_owned()
    }
}

/// What the findings' times are of.
fn whole(study: &Study) -> &'static str {
    match (&study.region, study.time) {
        (Some(_), _) => "the region",
        (None, Some(_)) => "this part of the run",
        (None, None) => "the run",
    }
}

pub fn sentences(finding: &Finding, study: &Study, style: Style) -> Sentences {
    let mut statement = statement(finding, whole(study), style);
    // A function's own name keeps its case.
    if statement.starts_with(OUTSIDE_CALLS) {
        statement = capitalised(&statement);
    }
    Sentences {
        statement,
        outlook: outlook(finding, whole(study), style),
    }
}

fn statement(finding: &Finding, whole: &str, style: Style) -> String {
    let time = |seconds: f64| style.quantity(seconds, "s");
    let name = match &finding.place {
        Some(place) if place.is_outside_calls => OUTSIDE_CALLS,
        Some(place) => &place.short_name,
        None => "",
    };
    let name = match &finding.evidence {
        Evidence::Imbalance { callees, .. } if !callees.is_empty() => &format!(
            "{name}, with {} below it,",
            list(callees, callees.len(), style)
        ),
        _ => name,
    };
    let culprits = finding.culprits.as_ref();
    let who = culprits.map_or("some ranks".to_owned(), |culprits| {
        name_culprits(culprits, style)
    });
    let is_one = culprits.is_some_and(|culprits| culprits.count == 1);
    let up_to = if is_one { "" } else { "up to " };
    let most_in = if name.is_empty() {
        String::new()
    } else {
        format!(", more in {name} than anywhere else")
    };
    let differs_most = if name.is_empty() {
        String::new()
    } else {
        format!(" The difference is largest in {name}.")
    };
    match &finding.evidence {
        Evidence::Imbalance {
            max,
            is_alone: true,
            ..
        } => format!(
            "{name} takes {} on {who}, and next to nothing on the others.",
            time(*max)
        ),
        Evidence::Imbalance { max, mean, .. } => format!(
            "{name} takes {up_to}{} on {who}, against a mean of {}.",
            time(*max),
            time(*mean)
        ),
        Evidence::Delay { waiting, share } => {
            let on = if culprits.is_some() {
                format!(" on {who}")
            } else {
                String::new()
            };
            format!(
                "{name}{on} makes others wait for {} in all, which is {} of the waiting.",
                time(*waiting),
                style.percent(*share)
            )
        }
        Evidence::Cause {
            kind,
            title,
            waiting,
            share,
            is_everywhere,
            ..
        } => {
            let who = name_causing_ranks(finding, style);
            let cost = format!("{} of waiting, {} of all", time(*waiting), style.percent(*share));
            match kind {
                CauseKind::Imbalance if *is_everywhere => {
                    format!("{title} takes longer on {who} at times, which causes {cost}.")
                }
                CauseKind::Imbalance => format!("{title} takes longer on {who}, which causes {cost}."),
                CauseKind::Serial => format!("{title} leaves workers idle while it runs on {who}, which causes {cost}."),
                CauseKind::Mpi | CauseKind::OpenMp => {
                    format!("The time that {title} itself takes on {who} causes {cost}.")
                }
                CauseKind::Tracer => format!("The tracer, and not the program, holds up {who} in {title}, which causes {cost}."),
            }
        }
        Evidence::Network => "MPI's calls take time for which no late rank is to blame: transfers, the library's own \
            work, or waiting that the trace does not explain, as in polling."
            .to_owned(),
        Evidence::UnevenWork { max, mean } => {
            let verb = if is_one { "works" } else { "work" };
            format!(
                "{} {verb} for {up_to}{}, against a mean of {}.{differs_most}",
                capitalised(&who),
                time(*max),
                time(*mean)
            )
        }
        Evidence::Groups { slow, fast, others } => format!(
            "By their amount of work, the processes fall into two groups: {who} work for {} each, and the other {} for {}.{differs_most}",
            time(*slow),
            style.count(*others),
            time(*fast)
        ),
        Evidence::SlowNodes { nodes, slow, fast } => {
            let count = culprits.map_or(0, |culprits| culprits.count);
            let noun = if nodes.len() == 1 { "node" } else { "nodes" };
            format!(
                "All {} on {noun} {} work longer than any other: {} against {}.",
                style.counted(count, "process"),
                list(&nodes[..nodes.len().min(3)], nodes.len(), style),
                time(*slow),
                time(*fast)
            )
        }
        Evidence::SerialCode {
            seconds,
            in_function,
            caller,
        } => {
            let name = match caller {
                Some(caller) => format!("{name} under {caller}"),
                None => name.to_owned(),
            };
            if *in_function > 0.95 * seconds {
                return format!(
                    "{name} runs for {} on master threads alone, while their workers idle.",
                    time(*in_function)
                );
            }
            format!(
                "Worker threads idle while their master runs serial code for {}, of which {} are in {name}.",
                time(*seconds),
                time(*in_function)
            )
        }
        Evidence::Overhead { activity, share } => {
            let rank = if *activity == Activity::Mpi {
                "process"
            } else {
                "thread"
            };
            let costliest = if name.is_empty() {
                String::new()
            } else {
                format!(" Its costliest call is {name}.")
            };
            format!(
                "Even the busiest {rank} spends {} of {whole} in {}.{costliest}",
                style.percent(*share),
                library(*activity)
            )
        }
        Evidence::MeanOverhead { activity, share } => format!(
            "{} of all time is spent in {}{most_in}.",
            style.percent(*share),
            library(*activity)
        ),
        Evidence::Gpu(problem) => problem.sentence(style),
        Evidence::TinyFunction {
            calls, per_call, ..
        } => format!(
            "{name} is called {} times and takes {} a call, so measuring it distorts the run.",
            style.count(*calls as usize),
            time(*per_call)
        ),
    }
}

fn outlook(finding: &Finding, whole: &str, style: Style) -> String {
    let Some(gain) = finding.gain else {
        if matches!(finding.evidence, Evidence::Imbalance { .. }) {
            return "This measurement does not tell work from waiting, so the gain is unknown."
                .to_owned();
        }
        return String::new();
    };
    let shorter = shorter_run(gain, whole, style);
    match &finding.evidence {
        Evidence::Cause { remedy, .. } if gain.saved <= 0.0 => format!(
            "But even if {}, {whole} would be no shorter.",
            remedy.condition()
        ),
        Evidence::Imbalance { is_alone: true, .. } => format!("Shared by all, {shorter}."),
        Evidence::Imbalance { .. }
        | Evidence::Delay { .. }
        | Evidence::UnevenWork { .. }
        | Evidence::Groups { .. } => format!("Balanced, {shorter}."),
        Evidence::Cause { remedy, .. } => format!("If {}, {shorter}.", remedy.condition()),
        Evidence::Network => format!("With an ideal network, {shorter}."),
        Evidence::SlowNodes { .. } => format!(
            "If they have the same work, the hardware is slow. At the others' speed, {shorter}."
        ),
        Evidence::SerialCode { .. } => {
            format!("With that work avoided or spread over the threads, {shorter}.")
        }
        Evidence::Overhead { .. } | Evidence::MeanOverhead { .. } => format!(
            "That is {} of {}, and the most there is to save. A profile cannot tell overhead from waiting that moves between ranks; a trace of events can.",
            style.quantity(gain.saved, "s"),
            style.quantity(gain.run_time, "s")
        ),
        Evidence::Gpu(problem) => format!("{} At best, {shorter}.", problem.advice()),
        Evidence::TinyFunction { others: 0, .. } => {
            format!("Filtered out of the measurement, {shorter}.")
        }
        Evidence::TinyFunction { others, .. } => format!(
            "With it and {} like it filtered out of the measurement, {shorter}.",
            style.counted(*others, "function")
        ),
    }
}

/// `the run would take 6.50 s instead of 9.00 s`
fn shorter_run(gain: Gain, whole: &str, style: Style) -> String {
    let verb = if gain.is_estimate {
        "could take about"
    } else {
        "would take"
    };
    format!(
        "{whole} {verb} {} instead of {}",
        style.quantity(gain.run_time - gain.saved, "s"),
        style.quantity(gain.run_time, "s")
    )
}

fn library(activity: Activity) -> &'static str {
    match activity {
        Activity::OpenMp => "OpenMP's runtime",
        Activity::Io => "file I/O",
        other => other.title(),
    }
}

/// `processes 12 and 13`, `threads p0.t1, p2.t3, p4.t0, p7.t1 and 9 more`
pub fn name_culprits(culprits: &Culprits, style: Style) -> String {
    let noun = match (culprits.are_threads, culprits.count) {
        (true, 1) => "thread",
        (true, _) => "threads",
        (false, 1) => "process",
        (false, _) => "processes",
    };
    if let [first, .., last] = culprits.processes[..]
        && !culprits.are_threads
        && culprits.count > 2
        && (last - first) as usize + 1 == culprits.count
    {
        return format!("{noun} {first} to {last}");
    }
    format!("{noun} {}", list(&culprits.named, culprits.count, style))
}

/// The culprits of a trace's cause.
pub fn name_causing_ranks(finding: &Finding, style: Style) -> String {
    match (&finding.evidence, &finding.culprits) {
        (
            Evidence::Cause {
                is_everywhere: false,
                ..
            },
            Some(culprits),
        ) => name_culprits(culprits, style),
        _ => "each process".to_owned(),
    }
}

/// `named` are some of `count` things.
fn list(named: &[String], count: usize, style: Style) -> String {
    match named {
        _ if count > named.len() => format!(
            "{} and {} more",
            named.join(", "),
            style.count(count - named.len())
        ),
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => named.concat(),
    }
}

/// What to say where the searches have found nothing to gain. Only a run that is known to be efficient is called so.
pub fn verdict(
    findings: &Findings,
    times: &Times,
    functions: Option<&Functions>,
    style: Style,
) -> Option<Sentences> {
    // Scalasca's report has delay costs however well the run went.
    let is_efficient = times
        .efficiency
        .made()
        .is_some_and(|efficiency| efficiency.headline() >= EFFICIENT);
    let is_minor = |finding: &Finding| {
        is_efficient && finding.gain.is_none() && matches!(finding.evidence, Evidence::Delay { .. })
    };
    if !findings.list.iter().all(is_minor) {
        return None;
    }
    let shape = times.shape;
    let statement = match times.efficiency.made() {
        _ if shape.threads == 1 && shape.is_part => {
            "Only one CPU thread is chosen, and an imbalance shows only among several.".to_owned()
        }
        _ if shape.threads == 1 && shape.gpu_streams == 0 => {
            "Only one thread was measured, so no imbalance between threads can show.".to_owned()
        }
        Some(efficiency) if is_efficient => format!(
            "Nothing is worth fixing in the parallelism: {} of the time is useful work.",
            style.percent(efficiency.headline())
        ),
        Some(efficiency) => format!(
            "Only {} of the time is useful work, but no single cause was found.",
            style.percent(efficiency.headline())
        ),
        None if shape.is_part => "No findings for the chosen ranks.".to_owned(),
        None if shape.threads == 1 => {
            "Only one CPU thread was measured, so no imbalance between threads can show. It may still wait for a GPU."
                .to_owned()
        }
        None => "No findings: this measurement does not show how long each rank worked and waited."
            .to_owned(),
    };
    let outlook = functions.and_then(|functions| hottest_function(functions, style));
    Some(Sentences {
        statement,
        outlook: outlook.unwrap_or_default(),
    })
}

/// Where to look next, when the parallelism has no fault.
fn hottest_function(functions: &Functions, style: Style) -> Option<String> {
    let position = functions.first_of_program?;
    let hot = functions.hottest.get(position)?;
    if !hot.share.is_finite() {
        return None;
    }
    let share = style.percent(hot.share);
    let name = &hot.place.short_name;
    Some(if hot.place.is_outside_calls {
        format!(
            "{share} of the time is in {OUTSIDE_CALLS}, more than in any function of the program."
        )
    } else if position > 0 {
        format!("The program's own hottest function is {name}, with {share}.")
    } else {
        format!("The hottest function is {name}, with {share}.")
    })
}
