//! The functions that make ranks wait, each with a prediction of what fixing it would gain.

use rustc_hash::FxHashSet;

use super::analysed::analysed;
use super::waits::{call_in_caller, path};
use crate::analysis::causes::{
    AnalysedTrace, Cause, CauseKind, Change, Graph, Scenario, calls_of, predict, rank_causes,
};
use crate::analysis::run::Run;
use crate::analysis::time_range;
use crate::analysis::timeline::subject::Visit;
use crate::cache::size::vec_bytes;
use crate::engine::study::ResolvedStudy;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::model::{ContextId, RankId, Ticks, TraceRowId};
use crate::progress::Progress;
use crate::protocol::causes::{CauseLine, CauseReport, CausesOf, Remedy};

/// The name of the time outside all calls.
const NO_FUNCTION: &str = "(no function)";
/// Each gain takes a replay. Where all causes are listed, they get gains until so many points are replayed.
const MOST_REPLAYED_POINTS: usize = 5_000_000;
const FEWEST_GAINS: usize = 10;

impl Query for CausesOf {
    type Answer = CauseReport;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<CauseReport> {
        let runs = engine.get(&ResolvedStudy(self.study.clone()), progress)?;
        let (run, trace) = analysed(&self.study, &runs, self.run)?;
        let report = self.report(run, &trace, progress);
        report.map_err(|error| error.about(&self.study.runs[self.run].path))
    }

    fn weight(report: &CauseReport) -> usize {
        let of_line = |line: &CauseLine| {
            let texts = [&line.name, &line.title, &line.file]
                .into_iter()
                .chain(&line.path);
            let lists =
                vec_bytes(&line.path) + vec_bytes(&line.processes) + 2 * vec_bytes(&line.ranks);
            texts.map(String::len).sum::<usize>() + lists
        };
        vec_bytes(&report.causes) + report.causes.iter().map(of_line).sum::<usize>()
    }
}

impl CausesOf {
    fn report(&self, run: &Run, trace: &AnalysedTrace, progress: &Progress) -> Result<CauseReport> {
        let graph = trace.graph(progress)?;
        let range = match self.study.time {
            Some(time) => time_range::ticks(trace, time.from..time.to),
            None => Ticks::MIN..Ticks::MAX,
        };
        let delays = trace.delays(&range, progress)?;
        let is_wanted = |row: TraceRowId, _| {
            let chosen = run.chosen.as_ref();
            chosen.is_none_or(|chosen| chosen.binary_search(&RankId(row.0)).is_ok())
        };
        let (causes, count) = rank_causes(
            &graph,
            &delays,
            is_wanted,
            self.count.unwrap_or(usize::MAX),
            progress,
        )?;
        let mut lines: Vec<CauseLine> = causes
            .iter()
            .map(|cause| line(run, &graph, cause))
            .collect();
        let affordable = FEWEST_GAINS.max(MOST_REPLAYED_POINTS / graph.point_count().max(1));
        let predicted = causes.len().min(self.count.unwrap_or(affordable));
        add_gains(run, trace, &causes[..predicted], &mut lines, progress)?;

        let rows = graph.rows();
        let processes: FxHashSet<u32> = rows.iter().map(|&row| process_of(run, row)).collect();
        let largest_shift = graph
            .repair
            .as_ref()
            .map_or(0, |repair| repair.largest_shift());
        Ok(CauseReport {
            run_time: graph.seconds(graph.run_time() as f64),
            waiting: graph.seconds(delays.total()),
            processes: processes.len(),
            threads: rows.len(),
            causes: lines,
            count,
            largest_shift: graph.seconds(largest_shift as f64),
            caveats: graph.caveats.clone(),
        })
    }
}

fn process_of(run: &Run, row: TraceRowId) -> u32 {
    run.whole.ranks.coordinates(RankId(row.0)).process
}

/// Without its gains.
fn line(run: &Run, graph: &Graph, cause: &Cause) -> CauseLine {
    let tree = &run.whole.tree;
    let context = cause.contexts[0];
    let site = tree.site(context);
    let (name, title) = match cause.kind {
        _ if context == ContextId::ROOT => {
            (NO_FUNCTION.into(), "Code outside all recorded calls".into())
        }
        CauseKind::Mpi | CauseKind::Tracer => (
            tree.name(context).into_owned(),
            call_in_caller(run, context),
        ),
        _ => (
            tree.name(context).into_owned(),
            run.names.context_in_list(tree, context),
        ),
    };
    let remedy = match cause.kind {
        CauseKind::Imbalance => Remedy::Balance,
        CauseKind::Serial => {
            let process = process_of(run, cause.rows[0]);
            let team = graph
                .rows()
                .into_iter()
                .filter(|&row| process_of(run, row) == process);
            Remedy::Parallelise(team.count())
        }
        CauseKind::Mpi | CauseKind::OpenMp | CauseKind::Tracer => Remedy::Remove,
    };
    let label = |row: TraceRowId| run.whole.ranks.short_label(RankId(row.0));
    let has_source = tree.symbols().is_source(site.file);
    CauseLine {
        name,
        title,
        context,
        path: path(tree, context),
        file: if has_source {
            tree.symbols().file(site.file).into()
        } else {
            String::new()
        },
        line: if has_source { site.line } else { 0 },
        kind: cause.kind,
        processes: cause.processes.clone(),
        ranks: cause
            .rows
            .iter()
            .map(|&row| (RankId(row.0), label(row)))
            .collect(),
        delay_short: graph.seconds(cause.short),
        delay_long: graph.seconds(cause.long),
        gain: None,
        remedy,
        remedy_gain: None,
        worst: Visit {
            row: cause.worst_row,
            frame: cause.worst_context,
            span: cause.worst_span.clone(),
            leaf: cause.worst_context,
        },
        worst_rank: label(cause.worst_row),
        worst_start: graph.seconds(cause.worst_span.start as f64),
        worst_end: graph.seconds(cause.worst_span.end as f64),
    }
}

fn add_gains(
    run: &Run,
    trace: &AnalysedTrace,
    causes: &[Cause],
    lines: &mut [CauseLine],
    progress: &Progress,
) -> Result<()> {
    let tree = &run.whole.tree;
    let graph = trace.graph(progress)?;
    // For a function that calls no other, its two scenarios are the same.
    let mut scenarios: Vec<Scenario> = Vec::new();
    let mut position_of = |scenario: Scenario| {
        if scenarios.last() != Some(&scenario) {
            scenarios.push(scenario);
        }
        scenarios.len() - 1
    };
    let own_work = |context: ContextId| context.index()..context.index() + 1;
    let mut positions = Vec::new();
    for (cause, line) in causes.iter().zip(&*lines) {
        let is_root = line.context == ContextId::ROOT;
        let is_function = |context: ContextId| {
            if is_root || context == ContextId::ROOT {
                return context == line.context;
            }
            *tree.function(context).name == line.name
        };
        let everywhere: Vec<_> = tree
            .ids()
            .filter(|&context| is_function(context))
            .map(own_work)
            .collect();
        let chiefly = cause.contexts.iter().copied().map(own_work).collect();
        let with_callees = if is_root {
            everywhere.clone()
        } else {
            calls_of(tree, is_function)
        };
        let remedy = position_of(match line.remedy {
            Remedy::Balance => Scenario::of(everywhere, Change::Balanced),
            Remedy::Parallelise(threads) => Scenario::of(chiefly, Change::Faster(threads as f64)),
            Remedy::Remove => Scenario::of(chiefly, Change::Removed),
        });
        let balanced = graph
            .is_useful(line.context)
            .then(|| position_of(Scenario::of(with_callees, Change::Balanced)));
        positions.push((remedy, balanced));
    }
    if scenarios.is_empty() {
        return Ok(());
    }

    let run_times = predict(&graph, &*trace.schedule(progress)?, &scenarios, progress)?;
    let gain = |position: usize| graph.seconds(graph.run_time() as f64 - run_times[position]);
    for (line, (remedy, balanced)) in lines.iter_mut().zip(positions) {
        line.remedy_gain = Some(gain(remedy));
        line.gain = balanced.map(gain);
    }
    Ok(())
}
