//! The functions that make ranks wait, each with a prediction of what fixing it would gain.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::analysed::analysed;
use super::waits::{call_in_caller, path};
use crate::analysis::causes::{
    AnalysedTrace, Cause, CauseKind, Change, Graph, Remedy, Scenario, Schedule, predict,
    rank_causes,
};
use crate::analysis::findings::{Culprits, Evidence, Finding, Gain, Moment};
use crate::analysis::overview::Place;
use crate::analysis::run::Run;
use crate::analysis::time_range;
use crate::analysis::timeline::subject::{Visit, with_room};
use crate::cache::size::vec_bytes;
use crate::engine::study::ResolvedStudy;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::model::{ContextId, Measure, MetricId, RankId, RankRole, Ticks, TraceRowId};
use crate::parallel;
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::causes::{CauseLine, CauseReport, CausesOf};

/// The name of the time outside all calls.
const NO_FUNCTION: &str = "(no function)";
/// Each gain takes a replay. Where all causes are listed, they get gains until so many points are replayed.
const MOST_REPLAYED_POINTS: usize = 30_000_000;
const FEWEST_GAINS: usize = 10;

impl Query for CausesOf {
    type Answer = CauseReport;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<CauseReport> {
        // Causes are found in the calls as they were recorded.
        let study = Study {
            filters: Vec::new(),
            per_call: None,
            ..self.study.clone()
        };
        if study != self.study {
            return Ok((*engine.get(&Self { study, ..*self }, progress)?).clone());
        }
        let runs = engine.get(&ResolvedStudy(study), progress)?;
        let (run, trace) = analysed(&self.study, &runs, self.run)?;
        let report = self.report(run, &trace, progress);
        report.map_err(|error| error.about(&self.study.runs[self.run].path))
    }

    fn weight(report: &CauseReport) -> usize {
        let of_line = |line: &CauseLine| {
            let texts = [&line.name, &line.title, &line.file]
                .into_iter()
                .chain(&line.path);
            // Its finding holds about as much again.
            2 * (texts.map(String::len).sum::<usize>()
                + vec_bytes(&line.path)
                + vec_bytes(&line.processes))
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
        // Scheduling is serial, and so best done beside other work.
        let (delays, schedule) = parallel::join(
            || trace.delays(&range, progress),
            || trace.schedule(progress),
        );
        let delays = delays?;
        let schedule = schedule?;
        let rows = graph.rows();
        let processes: FxHashSet<u32> = rows.iter().map(|&row| process_of(run, row)).collect();
        let is_inside = run
            .contexts_in_region()
            .unwrap_or_else(|| vec![true; run.whole.tree.count()]);
        let part = Part {
            run,
            graph: &graph,
            run_time: run_time(run, &graph, &range, progress)?,
            waiting: graph.seconds(delays.total(|context| is_inside[context.index()])),
            processes: processes.len(),
            range,
            is_inside,
        };

        let is_wanted = |row: TraceRowId, context: ContextId| {
            let is_chosen = |chosen: &Vec<RankId>| chosen.binary_search(&RankId(row.0)).is_ok();
            part.is_inside[context.index()] && run.chosen.as_ref().is_none_or(is_chosen)
        };
        let (causes, count) = rank_causes(
            &graph,
            &delays,
            is_wanted,
            self.count.unwrap_or(usize::MAX),
            progress,
        )?;
        let mut lines: Vec<CauseLine> = causes.iter().map(|cause| part.line(cause)).collect();
        let affordable = FEWEST_GAINS.max(MOST_REPLAYED_POINTS / graph.point_count().max(1));
        let predicted = causes.len().min(self.count.unwrap_or(affordable));
        let ideal_network_gain = part.add_gains(
            &schedule,
            &causes[..predicted],
            &mut lines,
            self.tries_ideal_network,
            progress,
        )?;

        let largest_shift = graph
            .repair
            .as_ref()
            .map_or(0, |repair| repair.largest_shift());
        Ok(CauseReport {
            run_time: part.run_time,
            waiting: part.waiting,
            ideal_network_gain,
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

/// That of a region is the longest time that a master spends in it.
fn run_time(run: &Run, graph: &Graph, range: &Range<Ticks>, progress: &Progress) -> Result<f64> {
    let range = graph.clip(range);
    let seconds = graph.seconds((range.end - range.start) as f64);
    if run.region.is_none() {
        return Ok(seconds);
    }
    let time = Measure::inclusive(MetricId::MAIN);
    let by_rank = run
        .experiment
        .values
        .series(time, &[ContextId::ROOT], progress)?;
    let ranks = &run.whole.ranks;
    let masters = ranks
        .ids()
        .filter(|&rank| ranks.role(rank) == RankRole::Master);
    let longest = masters
        .map(|rank| by_rank[rank.index()])
        .fold(0.0, f64::max);
    Ok(longest.min(seconds))
}

/// The part of a run that a report is about. Times are in seconds.
struct Part<'a> {
    run: &'a Run,
    graph: &'a Graph,
    range: Range<Ticks>,
    /// By context.
    is_inside: Vec<bool>,
    run_time: f64,
    waiting: f64,
    processes: usize,
}

impl Part<'_> {
    /// Without its gains.
    fn line(&self, cause: &Cause) -> CauseLine {
        let Self { run, graph, .. } = *self;
        let tree = &run.whole.tree;
        let context = cause.contexts[0];
        let site = tree.site(context);
        let name = if context == ContextId::ROOT {
            NO_FUNCTION.into()
        } else {
            tree.name(context).into_owned()
        };
        let title = match cause.kind {
            _ if context == ContextId::ROOT => "Code outside all recorded calls".into(),
            CauseKind::Mpi | CauseKind::Tracer => call_in_caller(run, context),
            _ => run.names.context_in_list(tree, context),
        };
        let remedy = self.remedy(cause);
        let has_source = tree.symbols().is_source(site.file);
        CauseLine {
            finding: self.finding(cause, remedy, &title),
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
            is_mpi_phase: tree.function(context).mpi_phase.is_some(),
            processes: cause.processes.clone(),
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
            worst_rank: run.whole.ranks.dotted_label(RankId(cause.worst_row.0)),
            worst_start: graph.seconds(cause.worst_span.start as f64),
            worst_end: graph.seconds(cause.worst_span.end as f64),
        }
    }

    fn remedy(&self, cause: &Cause) -> Remedy {
        match cause.kind {
            CauseKind::Imbalance => Remedy::Balance,
            CauseKind::Serial => {
                let process = process_of(self.run, cause.rows[0]);
                let rows = self.graph.rows().into_iter();
                Remedy::Parallelise(
                    rows.filter(|&row| process_of(self.run, row) == process)
                        .count(),
                )
            }
            CauseKind::Mpi | CauseKind::OpenMp | CauseKind::Tracer => Remedy::Remove,
        }
    }

    fn finding(&self, cause: &Cause, remedy: Remedy, title: &str) -> Finding {
        let ranks: Vec<RankId> = cause.rows.iter().map(|row| RankId(row.0)).collect();
        let culprits = Culprits::of(&self.run.whole.ranks, &ranks);
        let is_all =
            |culprits: &Culprits| !culprits.are_threads && culprits.count == self.processes;
        let waiting = self.graph.seconds(cause.short + cause.long);
        let evidence = Evidence::Cause {
            kind: cause.kind,
            remedy,
            title: title.to_owned(),
            waiting,
            share: waiting / self.waiting,
            is_everywhere: self.processes > 1 && culprits.as_ref().is_some_and(is_all),
        };
        let metric = if cause.short >= cause.long {
            "delay_short"
        } else {
            "delay_long"
        };
        let mut finding = Finding::new(evidence, metric);
        finding.culprits = culprits;
        if cause.contexts[0] != ContextId::ROOT {
            finding.place = Some(Place::of(self.run, cause.contexts[0]));
        }
        finding.moment = Some(Moment {
            window: with_room(with_room(cause.worst_span.clone())),
            row: Some(cause.worst_row),
        });
        finding
    }

    /// The change applied to the contexts of the region that pass the test.
    fn scenario(&self, is_changed: impl Fn(ContextId) -> bool, change: Change) -> Scenario {
        let contexts = self.run.whole.tree.ids();
        let changed =
            contexts.filter(|&context| self.is_inside[context.index()] && is_changed(context));
        Scenario::of(
            changed
                .map(|context| context.index()..context.index() + 1)
                .collect(),
            change,
        )
    }

    /// Its remedy, and then its balance with all that it calls, if it does useful work.
    fn scenarios(&self, cause: &Cause, line: &CauseLine) -> (Scenario, Option<Scenario>) {
        let tree = &self.run.whole.tree;
        let mut is_function = vec![false; tree.count()];
        let mut is_called = vec![false; tree.count()];
        for context in tree.ids() {
            let index = context.index();
            let Some(parent) = tree.parent(context) else {
                is_function[index] = line.context == context;
                continue;
            };
            is_function[index] =
                line.context != ContextId::ROOT && *tree.function(context).name == line.name;
            is_called[index] = is_function[index] || is_called[parent.index()];
        }
        let is_chief = |context| cause.contexts.contains(&context);
        let remedy = match line.remedy {
            Remedy::Balance => {
                self.scenario(|context| is_function[context.index()], Change::Balanced)
            }
            Remedy::Parallelise(threads) => self.scenario(is_chief, Change::Faster(threads as f64)),
            Remedy::Remove => self.scenario(is_chief, Change::Removed),
        };
        if !self.graph.is_useful(line.context) {
            return (remedy, None);
        }
        let with_callees =
            |context: ContextId| is_function[context.index()] || is_called[context.index()];
        (remedy, Some(self.scenario(with_callees, Change::Balanced)))
    }

    /// Returns the gain of an ideal network, which shares their passes over the events.
    fn add_gains(
        &self,
        schedule: &Schedule,
        causes: &[Cause],
        lines: &mut [CauseLine],
        tries_ideal_network: bool,
        progress: &Progress,
    ) -> Result<Option<f64>> {
        let graph = self.graph;
        let mut scenarios = Vec::new();
        if tries_ideal_network {
            scenarios.push(self.scenario(|context| graph.is_mpi(context), Change::Removed));
        }
        // For a function that calls no other, its two scenarios are the same.
        let mut position_of = |scenario: Scenario| {
            if scenarios.last() != Some(&scenario) {
                scenarios.push(scenario);
            }
            scenarios.len() - 1
        };
        let mut positions = Vec::new();
        for (cause, line) in causes.iter().zip(&*lines) {
            let (remedy, balanced) = self.scenarios(cause, line);
            positions.push((position_of(remedy), balanced.map(&mut position_of)));
        }

        let run_times = predict(graph, schedule, &scenarios, &self.range, progress)?;
        let gain = |position: usize| graph.seconds(graph.run_time() as f64 - run_times[position]);
        for (line, (remedy, balanced)) in lines.iter_mut().zip(positions) {
            line.remedy_gain = Some(gain(remedy));
            line.gain = balanced.map(gain);
            line.finding.gain = Some(Gain {
                run_time: self.run_time,
                saved: gain(remedy).min(self.run_time),
                is_estimate: false,
            });
        }
        if !tries_ideal_network {
            return Ok(None);
        }
        Ok(Some(gain(0).min(self.run_time)))
    }
}
