//! Why ranks wait: totals by kind, call path and rank, and the longest single waits with their causes.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Traced;
use crate::analysis::run::Run;
use crate::analysis::time_range::durations;
use crate::analysis::traffic::Traffic;
use crate::analysis::waits::totals::Total;
use crate::analysis::waits::{Pattern, Wait, caveats, flush_delay};
use crate::cache::size::vec_bytes;
use crate::engine::study::ResolvedStudy;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::figure::number::Style;
use crate::model::{ContextId, MetricId, Tree};
use crate::order::OrderBy;
use crate::parallel;
use crate::progress::Progress;
use crate::protocol::waits::{Explained, Share, WaitReport, WaitsOf};

/// No breakdown lists more than this.
const MOST_SHARES: usize = 200;

impl Query for WaitsOf {
    type Answer = WaitReport;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<WaitReport> {
        let runs = engine.get(&ResolvedStudy(self.study.clone()), progress)?;
        let traced = Traced::new(&self.study, &runs, self.run, progress)?;
        let (extract, tree) = (traced.waits(progress)?, &traced.run.whole.tree);
        // A message that lacks an end can upset the matching of others, wherever it was sent.
        let traffic = Traffic {
            is_in_region: None,
            ..traced.traffic()
        };
        let ((totals, messages), worst) = parallel::join(
            || (extract.totals(&self.focus), traffic.messages()),
            || extract.worst(&self.focus, self.count),
        );
        let rank = |row| (traced.short_label(row), traced.label(row));
        let mut kinds = shares(&traced, totals.by_pattern, |it| {
            (it.title().into(), it.description().into())
        });
        let order: Vec<Pattern> = kinds.iter().map(|kind| kind.key).collect();
        let whole =
            |pattern| std::iter::successors(Some(pattern), |part: &Pattern| part.parent()).last();
        kinds.order_by_key(|kind| {
            (
                order.iter().position(|&it| Some(it) == whole(kind.key)),
                kind.key,
            )
        });
        Ok(WaitReport {
            kinds,
            paths: shares(&traced, totals.by_context, |it| {
                (call_in_caller(traced.run, it), path(tree, it).join(" › "))
            }),
            ranks: shares(&traced, totals.by_row, rank),
            causes: shares(&traced, totals.by_cause, rank),
            worst: parallel::try_map(&worst, |&wait| explain(&traced, wait, progress))?,
            seconds: traced.seconds(totals.in_focus.ticks),
            count: totals.in_focus.count,
            run_seconds: Run {
                per_process: false,
                ..traced.run.clone()
            }
            .total(MetricId::MAIN, progress)?,
            is_of_region: self.study.region.is_some(),
            violations: extract.waits.violations,
            caveats: caveats(
                traced.trace,
                &traced.communication,
                &extract.waits,
                &messages,
            ),
        })
    }

    fn weight(report: &WaitReport) -> usize {
        let of_wait = |wait: &Explained| {
            let running = wait.running.iter().map(|(_, name, _)| name);
            let texts = [&wait.rank, &wait.call]
                .into_iter()
                .chain(&wait.cause)
                .chain(&wait.subject)
                .chain(running);
            texts.map(String::capacity).sum::<usize>()
        };
        let ranks = share_bytes(&report.ranks) + share_bytes(&report.causes);
        let worst = vec_bytes(&report.worst) + report.worst.iter().map(of_wait).sum::<usize>();
        share_bytes(&report.kinds) + share_bytes(&report.paths) + ranks + worst
    }
}

fn share_bytes<Key>(shares: &Vec<Share<Key>>) -> usize {
    vec_bytes(shares)
        + shares
            .iter()
            .map(|share| share.name.capacity() + share.detail.capacity())
            .sum::<usize>()
}

fn shares<Key: Copy + Ord + Hash>(
    traced: &Traced<'_>,
    totals: FxHashMap<Key, Total>,
    names: impl Fn(Key) -> (String, String),
) -> Vec<Share<Key>> {
    let mut totals: Vec<(Key, Total)> = totals.into_iter().collect();
    totals.order_by(|a, b| b.1.ticks.total_cmp(&a.1.ticks).then(a.0.cmp(&b.0)));
    let share = |(key, Total { ticks, count })| {
        let (name, detail) = names(key);
        Share {
            key,
            name,
            detail,
            seconds: traced.seconds(ticks),
            count,
        }
    };
    totals.into_iter().take(MOST_SHARES).map(share).collect()
}

/// The stored names from below the root down to the context.
pub fn path(tree: &Tree, context: ContextId) -> Vec<String> {
    let upwards = [context]
        .into_iter()
        .chain(tree.ancestors(context))
        .filter(|&it| it != ContextId::ROOT);
    let mut names: Vec<String> = upwards.map(|it| tree.name(it).into_owned()).collect();
    names.reverse();
    names
}

/// The call comes first, so that a narrow list cuts the caller off.
pub(super) fn call_in_caller(run: &Run, context: ContextId) -> String {
    let tree = &run.whole.tree;
    let name = |context| run.names.context_in_list(tree, context);
    match tree.parent(context) {
        None => "outside any call".into(),
        Some(ContextId::ROOT) => name(context),
        Some(caller) => format!("{} in {}", name(context), name(caller)),
    }
}

fn explain(traced: &Traced<'_>, wait: Wait, progress: &Progress) -> Result<Explained> {
    progress.check()?;
    let culprit = culprit(traced, &wait, progress)?;
    Ok(Explained {
        wait,
        start: traced.seconds(wait.start as f64),
        seconds: traced.seconds(wait.length() as f64),
        rank: traced.short_label(wait.row),
        call: call_in_caller(traced.run, wait.context),
        cause: wait.cause().map(|late| traced.short_label(late)),
        running: culprit.map(|(context, ticks)| {
            (
                context,
                call_in_caller(traced.run, context),
                ticks / wait.length() as f64,
            )
        }),
        subject: subject(traced, &wait),
    })
}

/// What made the other row late, and for how many ticks: a flush if that accounts for most of the wait, or else the
/// context in which the row spent most of it.
pub(super) fn culprit(
    traced: &Traced<'_>,
    wait: &Wait,
    progress: &Progress,
) -> Result<Option<(ContextId, f64)>> {
    let Some(late) = wait.cause() else {
        return Ok(None);
    };
    let longest_in = |span| -> Result<Option<(ContextId, f64)>> {
        Ok(durations(&*traced.shifted, late, &span)?
            .into_iter()
            .max_by(|a, b| a.1.total_cmp(&b.1)))
    };
    if let Some(delay) = flush_delay(&traced.communication, traced.all_waits(progress)?, wait)
        && delay.ticks > wait.length() / 2
    {
        // A flush outside all calls has no context.
        return Ok(longest_in(delay.longest)?.map(|(context, _)| (context, delay.ticks as f64)));
    }
    longest_in(wait.start..wait.end)
}

fn subject(traced: &Traced<'_>, wait: &Wait) -> Option<String> {
    let communication = &traced.communication;
    if let Some(message) = wait.message(communication) {
        let size = Style::Plain.quantity(message.bytes? as f64, "B");
        return Some(format!(
            "{size} with tag {} on {}",
            message.tag,
            communication.communicator_name(message.communicator)
        ));
    }
    let collective = wait.collective(communication)?;
    let (operation, members) = (
        collective.operation.name(),
        Style::Plain.counted(collective.members.len(), "rank"),
    );
    Some(format!(
        "{operation} of {members} on {}",
        communication.series_name(collective.series)
    ))
}
