//! A small cluster that runs the simulated program. Every thread has a clock: work advances it, and barriers and
//! messages make it wait for the clocks of others.

use std::sync::Arc;

use super::code::{Code, Part, Routine};
use super::sources::Version;
use crate::demo::random::Random;
use crate::demo::recording::{Recording, Sample, Thread};

/// The processes form a grid of blocks, with a row on each node.
pub const COLUMNS: usize = 8;
pub const PROCESSES: usize = COLUMNS * NODE_SPEEDS.len();
pub const THREADS: usize = 4;
const NODE_SPEEDS: [f64; 4] = [1.0, 1.012, 0.994, 0.975];
const FIRST_HOST: u32 = 0x0a00_0101;
const CYCLES_PER_SECOND: f64 = 2.4e9;
const SAMPLE_PERIOD: f64 = 0.004;
const START_NANOSECONDS: u64 = 1_700_000_000_000_000_000;

const METRICS: [(&str, &str); 3] = [
    (
        "time (sec)",
        "Simulated CPU time. A worker thread sleeps outside parallel regions.",
    ),
    ("cycles", "Simulated processor cycles"),
    (
        "flops",
        "Simulated floating-point operations. A core can do 16 in a cycle.",
    ),
];

const BARRIER: Routine = Routine::library("<omp barrier wait>", "/usr/lib64/libomp.so.5");

/// How much of some work a process's thread has, where 1 is the usual.
pub type Load<'a> = &'a dyn Fn(usize, usize) -> f64;

#[derive(Clone, Copy)]
pub enum Peers {
    All,
    /// The four adjacent blocks.
    Neighbours,
}

#[derive(Default)]
struct Core {
    clock: f64,
    next_sample: f64,
    /// By node of the code, then by metric.
    costs: Vec<[f64; METRICS.len()]>,
    samples: Vec<(f64, Option<usize>)>,
}

impl Core {
    /// Without a `node`, the thread sleeps.
    fn spend(&mut self, node: Option<usize>, seconds: f64, flops: f64, speed: f64) {
        self.clock += seconds;
        while self.next_sample < self.clock {
            // hpcrun records where a sleep begins, and no more of it.
            if node.is_some() || self.samples.last().is_none_or(|last| last.1.is_some()) {
                self.samples.push((self.next_sample, node));
            }
            self.next_sample += SAMPLE_PERIOD;
        }
        let Some(node) = node else { return };
        if self.costs.len() <= node {
            self.costs.resize(node + 1, [0.0; METRICS.len()]);
        }
        let [time, cycles, operations] = &mut self.costs[node];
        *time += seconds;
        *cycles += (seconds * speed * CYCLES_PER_SECOND).round();
        *operations += flops.round();
    }
}

pub struct Machine {
    pub version: Version,
    code: Code,
    /// Where all threads are. Workers share their master's call path, as a profile made with OMPT shows them.
    node: usize,
    /// How many threads of each process are awake.
    awake: usize,
    cores: Vec<Core>,
    loads: Vec<f64>,
    random: Random,
}

impl Machine {
    pub fn new(version: Version) -> Self {
        let mut random = Random::new(version as u64);
        let core = |_| Core {
            next_sample: random.fraction() * SAMPLE_PERIOD,
            ..Core::default()
        };
        let cores = (0..PROCESSES * THREADS).map(core).collect();
        Self {
            version,
            code: Code::new(version),
            node: 0,
            awake: 1,
            cores,
            loads: vec![1.0; PROCESSES * THREADS],
            random,
        }
    }

    pub fn call(&mut self, code: &'static str, routine: Routine, body: impl FnOnce(&mut Self)) {
        let outside = self.node;
        self.node = self.code.enter(outside, Part::Call(routine), code);
        body(self);
        self.node = outside;
    }

    /// Runs `body` once, inside loops that are nested in this order.
    pub fn loops(&mut self, headers: &[&'static str], body: impl FnOnce(&mut Self)) {
        let outside = self.node;
        self.node = headers.iter().fold(outside, |node, header| {
            self.code.enter(node, Part::Loop, header)
        });
        body(self);
        self.node = outside;
    }

    /// Runs the loops on all threads, which then meet at a barrier.
    pub fn parallel(
        &mut self,
        directive: &'static str,
        headers: &[&'static str],
        body: impl FnOnce(&mut Self),
    ) {
        for team in self.cores.chunks_mut(THREADS) {
            let fork = team[0].clock;
            team[1..]
                .iter_mut()
                .for_each(|worker| worker.spend(None, fork - worker.clock, 0.0, 1.0));
        }
        self.awake = THREADS;
        self.loops(headers, body);
        let joins: Vec<_> = self
            .cores
            .chunks(THREADS)
            .map(|team| latest(team.iter()))
            .collect();
        self.call(directive, BARRIER, |machine| machine.wait_until(&joins));
        self.awake = 1;
    }

    pub fn with_load(&mut self, load: Load<'_>, body: impl FnOnce(&mut Self)) {
        let loads = (0..self.cores.len())
            .map(|core| load(core / THREADS, core % THREADS))
            .collect();
        let before = std::mem::replace(&mut self.loads, loads);
        body(self);
        self.loads = before;
    }

    /// Every thread that is awake spends about `milliseconds` on the line.
    pub fn work(&mut self, code: &'static str, milliseconds: f64, flops_per_cycle: f64) {
        let node = self.code.enter(self.node, Part::Line, code);
        for index in (0..self.cores.len()).filter(|index| index % THREADS < self.awake) {
            let needed = milliseconds * 1e-3 * self.loads[index];
            let speed = speed_of(index);
            let seconds = needed / speed * (0.97 + 0.06 * self.random.fraction());
            self.cores[index].spend(
                Some(node),
                seconds,
                needed * CYCLES_PER_SECOND * flops_per_cycle,
                speed,
            );
        }
    }

    /// Each process waits for the last of its peers, and then for the network.
    pub fn communicate(
        &mut self,
        code: &'static str,
        routine: Routine,
        peers: Peers,
        milliseconds: f64,
    ) {
        let arrival = |process: usize| {
            let distance = |other: usize| {
                (other % COLUMNS).abs_diff(process % COLUMNS)
                    + (other / COLUMNS).abs_diff(process / COLUMNS)
            };
            let others =
                (0..PROCESSES).filter(|&other| matches!(peers, Peers::All) || distance(other) <= 1);
            latest(others.map(|other| &self.cores[other * THREADS])) + milliseconds * 1e-3
        };
        let ends: Vec<_> = (0..PROCESSES).map(arrival).collect();
        self.call(code, routine, |machine| machine.wait_until(&ends));
    }

    fn wait_until(&mut self, end_of_process: &[f64]) {
        let node = self.code.enter(self.node, Part::Line, "");
        for (index, core) in self
            .cores
            .iter_mut()
            .enumerate()
            .filter(|(index, _)| index % THREADS < self.awake)
        {
            core.spend(
                Some(node),
                (end_of_process[index / THREADS] - core.clock).max(0.0),
                0.0,
                speed_of(index),
            );
        }
    }

    pub fn finish(mut self, title: String, facts: Vec<(String, String)>) -> Recording {
        let end = latest(self.cores.iter()) + SAMPLE_PERIOD;
        self.cores
            .iter_mut()
            .for_each(|core| core.spend(None, end - core.clock, 0.0, 1.0));
        let (tree, contexts) = self.code.finish();
        let sample = |&(seconds, node): &(f64, Option<usize>)| Sample {
            time: START_NANOSECONDS + (seconds * 1e9) as u64,
            context: node.map(|node| contexts[node]),
        };
        let thread = |core: usize| Thread {
            host: FIRST_HOST + (core / THREADS / COLUMNS) as u32,
            process: (core / THREADS) as u32,
            thread: (core % THREADS) as u32,
        };
        Recording {
            title,
            facts,
            tree: Arc::new(tree),
            metrics: METRICS
                .map(|(name, description)| (name.to_owned(), description.to_owned()))
                .into(),
            threads: (0..self.cores.len()).map(thread).collect(),
            samples: self
                .cores
                .iter()
                .map(|core| core.samples.iter().map(sample).collect())
                .collect(),
            own_costs: Box::new(move |core, metric, own| {
                for (context, costs) in contexts.iter().zip(&self.cores[core].costs) {
                    own[context.index()] = costs[metric];
                }
            }),
        }
    }
}

fn speed_of(core: usize) -> f64 {
    NODE_SPEEDS[core / THREADS / COLUMNS]
}

fn latest<'a>(cores: impl Iterator<Item = &'a Core>) -> f64 {
    cores.map(|core| core.clock).fold(0.0, f64::max)
}
