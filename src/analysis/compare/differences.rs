//! What differs between two runs apart from their costs: sizes, settings, hosts and the files' other metadata.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::analysis::overview::shape;
use crate::analysis::run::Run;
use crate::analysis::studies::mean::REPETITIONS;
use crate::model::{PROCESSES, Parameters, WORKERS};
use crate::order::OrderBy;

const MOST_HOSTS: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub key: String,
    /// In the baseline and in the later run. `None` where that does not record it.
    pub values: [Option<String>; 2],
}

impl Difference {
    /// A value can be a list of kilobytes. Long ones are cut to the part where they begin to differ.
    pub fn brief_values(&self) -> [String; 2] {
        const MOST_LETTERS: usize = 44;
        const LEAD_IN: usize = 12;
        let [before, after] = self
            .values
            .each_ref()
            .map(|value| value.as_deref().unwrap_or("-"));
        let common = before
            .chars()
            .zip(after.chars())
            .take_while(|(a, b)| a == b)
            .count();
        let skipped = if common + LEAD_IN > MOST_LETTERS {
            common - LEAD_IN
        } else {
            0
        };
        [before, after].map(|text| {
            let mut letters = text.chars().skip(skipped);
            let mut brief = String::from(if skipped > 0 { "…" } else { "" });
            brief.extend(letters.by_ref().take(MOST_LETTERS));
            if letters.next().is_some() {
                brief.push('…');
            }
            brief
        })
    }
}

/// Sizes come first, then what the user chose, then what merely happened to be so. `named` are the parameters in
/// the runs' names.
pub fn differences(runs: [&Run; 2], named: [&Parameters; 2]) -> Vec<Difference> {
    let mut list = List::default();
    let [before, after] = runs.map(shape);
    list.add_counts(PROCESSES, [before.processes, after.processes]);
    if before.threads != before.processes || after.threads != after.processes {
        list.add_counts("threads", [before.threads, after.threads]);
    }
    if before.threads > 0 && after.threads > 0 {
        let streams = [before.gpu_streams, after.gpu_streams];
        list.add("GPU streams", streams.map(|count| Some(count.to_string())));
    }
    list.add_counts("nodes", [before.nodes, after.nodes]);

    let origins = runs.map(|run| &run.whole.origin);
    let recorded = origins.map(|origin| &origin.parameters);
    list.add_parameters(named, false);
    list.add_parameters(recorded, false);
    list.add(
        "profiler",
        origins.map(|origin| Some(origin.tool.to_owned())),
    );
    list.add_hosts(runs);

    let facts: [BTreeMap<&str, &str>; 2] = origins.map(|origin| {
        let facts = origin.facts.iter();
        facts.map(|(key, text)| (&**key, &**text)).collect()
    });
    list.add_parameters(recorded, true);
    // What only one file notes says more about the two formats than about the runs.
    for (&key, &before) in facts[0].iter().filter(|(key, _)| **key != REPETITIONS) {
        let Some(&after) = facts[1].get(key) else {
            continue;
        };
        let values = [before, after].map(|text| Some(text.to_owned()));
        if list.0.iter().all(|known| known.values != values) {
            list.add(key, values);
        }
    }
    list.0
}

#[derive(Default)]
struct List(Vec<Difference>);

impl List {
    fn add(&mut self, key: &str, values: [Option<String>; 2]) {
        let is_known = |known: &Difference| known.key.eq_ignore_ascii_case(key);
        if values[0] != values[1] && !self.0.iter().any(is_known) {
            let key = key.to_owned();
            self.0.push(Difference { key, values });
        }
    }

    /// A count is 0 where it is not known.
    fn add_counts(&mut self, key: &str, counts: [usize; 2]) {
        if !counts.contains(&0) {
            self.add(key, counts.map(|count| Some(count.to_string())));
        }
    }

    fn add_parameters(&mut self, both: [&Parameters; 2], is_incidental: bool) {
        let all = both.iter().flat_map(|parameters| parameters.iter());
        let wanted = all.filter(|(_, parameter)| parameter.is_incidental == is_incidental);
        let keys: BTreeSet<&str> = wanted.map(|(key, _)| key).collect();
        // Every setting of one format would be listed as missing from another.
        let has_both = both
            .iter()
            .all(|parameters| parameters.iter().next().is_some());
        for key in keys {
            let values = both.map(|parameters| parameters.value(key).map(ToString::to_string));
            let is_one_sided = values.contains(&None);
            if [PROCESSES, WORKERS].contains(&key) || is_one_sided && (is_incidental || !has_both) {
                continue;
            }
            self.add(key, values);
        }
    }

    fn add_hosts(&mut self, runs: [&Run; 2]) {
        let hosts: [BTreeSet<&String>; 2] = runs.map(|run| {
            let of_ranks = run.whole.ranks.node_names().iter();
            of_ranks.chain(&run.whole.origin.other_hosts).collect()
        });
        if hosts.iter().any(BTreeSet::is_empty) || hosts[0] == hosts[1] {
            return;
        }
        let describe = |side: usize| {
            // Those that the other run lacks come first, so that a short list still shows a difference.
            let mut names: Vec<&str> = hosts[side].iter().map(|name| name.as_str()).collect();
            names.order_by_cached_key(|&name| hosts[1 - side].contains(&name.to_owned()));
            let listed = names[..names.len().min(MOST_HOSTS)].join(", ");
            match names.len().saturating_sub(MOST_HOSTS) {
                0 => Some(listed),
                more => Some(format!("{listed} and {more} more")),
            }
        };
        self.add("hosts", [describe(0), describe(1)]);
    }
}
