//! OTF2 traces written from lists of events, and what the tests of call trees, waits and causes ask of them.
//! Times are written and compared in milliseconds.

use rankscope::internal::{Engine, Progress, Step, Study, TableOf, TraceRowId, ViewKind};
use serde_json::Value;

use crate::program::Program;
use crate::support::otf2::Event::*;
use crate::support::otf2::{Event, Layout, Writer};

const MILLISECOND: u64 = 1_000_000;

pub type Row = Vec<(u64, Event<'static>)>;

pub fn call(name: &'static str, enter: u64, leave: u64, inside: &[(u64, Event<'static>)]) -> Row {
    [&[(enter, Enter(name))], inside, &[(leave, Leave(name))]].concat()
}

pub fn milliseconds(seconds: &Value) -> u64 {
    (seconds.as_f64().unwrap_or(0.0) * 1e3).round() as u64
}

pub fn in_team(inside: &[(u64, Event<'static>)]) -> Row {
    [
        vec![(0, TeamBegin)],
        call("p", 0, 100, inside),
        vec![(100, TeamEnd)],
    ]
    .concat()
}

/// A trace in the folder `run`.
pub struct Trace(pub Program);

impl Trace {
    pub fn of(rows: &[Row]) -> Self {
        Self::with_threads(1, rows)
    }

    pub fn with_threads(threads: usize, rows: &[Row]) -> Self {
        let program = Program::in_empty_folder();
        let layout = Layout {
            processes: rows.len() / threads,
            threads,
            big_endian: false,
        };
        let mut writer = Writer::create(&program.folder().join("run"), layout).unwrap();
        for (row, events) in rows.iter().enumerate() {
            for &(time, event) in events {
                let event = match event {
                    BufferFlush { stop } => BufferFlush {
                        stop: stop * MILLISECOND,
                    },
                    other => other,
                };
                writer.push(row, time * MILLISECOND, event);
            }
        }
        writer.finish().unwrap();
        Self(program)
    }

    /// The exclusive values that are not zero, as `main/solve 12`, sorted. The root has an empty path.
    pub fn exclusive(&self, metric: &str, options: &str) -> Vec<String> {
        let tree = self
            .0
            .json(&format!("tree run --metric {metric} {options}"));
        let mut path = Vec::new();
        let mut values = Vec::new();
        for row in tree["rows"].as_array().unwrap() {
            path.truncate(row["depth"].as_u64().unwrap() as usize);
            path.push(row["name"].as_str().unwrap());
            let stored = &row["exclusive"][metric];
            let is_count = matches!(metric, "visits" | "cycles");
            let value = if is_count {
                stored.as_f64().unwrap_or(0.0) as u64
            } else {
                milliseconds(stored)
            };
            if value != 0 {
                values.push(format!("{} {value}", path[1..].join("/")));
            }
        }
        values.sort();
        values
    }

    /// The time of the whole run, which a time range that covers it and the timeline's steps must give too.
    pub fn times(&self) -> Vec<String> {
        let times = self.exclusive("time", "");
        assert_eq!(self.exclusive("time", "--time 0..9"), times);
        assert_eq!(
            self.exclusive("visits", "--time 0..9"),
            self.exclusive("visits", "")
        );
        assert_eq!(self.times_of_steps(), times);
        times
    }

    fn times_of_steps(&self) -> Vec<String> {
        let study = Study::of([&self.0.folder().join("run")]);
        let table = Engine::default()
            .get(&TableOf(study, ViewKind::TopDown), &Progress::default())
            .unwrap();
        let run = &table.runs()[0].whole;
        let trace = run.trace.as_ref().unwrap();
        let mut ticks = std::collections::BTreeMap::new();
        for row in 0..trace.rows().len() {
            let mut steps: Vec<Step> = Vec::new();
            let mut keep = |step| {
                steps.push(step);
                std::ops::ControlFlow::Continue(())
            };
            trace.steps(TraceRowId::new(row), -1, &mut keep).unwrap();
            for pair in steps.windows(2) {
                if let Some(context) = pair[0].context {
                    *ticks.entry(context).or_insert(0) += pair[1].time - pair[0].time;
                }
            }
        }
        ticks.retain(|_, ticks| *ticks > 0);
        let describe = |(context, ticks)| {
            let upwards = [context].into_iter().chain(run.tree.ancestors(context));
            let mut path: Vec<_> = upwards.map(|context| run.tree.name(context)).collect();
            path.reverse();
            format!("{} {}", path[1..].join("/"), ticks / MILLISECOND as i64)
        };
        let mut times: Vec<String> = ticks.into_iter().map(describe).collect();
        times.sort();
        times
    }

    pub fn warnings(&self, command: &str) -> String {
        self.0.run(&format!("{command} run")).errors
    }

    pub fn by_rank(&self, metric: &str) -> Vec<u64> {
        let ranks = self.0.json(&format!("ranks run --metric {metric}"));
        ranks["values"]
            .as_array()
            .unwrap()
            .iter()
            .map(milliseconds)
            .collect()
    }
}
