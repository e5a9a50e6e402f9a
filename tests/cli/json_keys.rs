//! The keys of every subcommand's JSON. Scripts rely on them: add to these lists, and never change one.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::program::Program;

/// Objects whose keys are names from the data, such as those of metrics.
const MAPS: [&str; 8] = [
    "parameters",
    "inclusive",
    "exclusive",
    "stats",
    "facts",
    "other_metrics",
    "totals",
    "count",
];

/// A line for each kind of object: where it stands, and its keys.
fn outline(document: &Value) -> BTreeMap<String, BTreeSet<&str>> {
    let mut found = BTreeMap::<_, BTreeSet<_>>::new();
    let mut pending = vec![(String::new(), document)];
    while let Some((place, value)) = pending.pop() {
        pending.extend(
            value
                .as_array()
                .into_iter()
                .flatten()
                .map(|item| (place.clone(), item)),
        );
        for (key, value) in value.as_object().into_iter().flatten() {
            let is_map = MAPS.iter().any(|map| place.ends_with(&format!(".{map}")));
            if !is_map {
                found.entry(place.clone()).or_default().insert(key.as_str());
            }
            pending.push((format!("{place}.{}", if is_map { "*" } else { key }), value));
        }
    }
    found
}

#[track_caller]
fn assert_keys(command: &str, expected: &[(&str, &str)]) {
    let outcome = Program::with_demo().run(&format!("{command} --format json"));
    let document = serde_json::from_str(&outcome.output).expect(&outcome.errors);
    let expected = expected
        .iter()
        .map(|(place, keys)| (place.to_string(), keys.split_whitespace().collect()));
    let found = outline(&document);
    assert_eq!(found, expected.collect());
    let manual = include_str!("../../docs/command-line.md");
    let is_undocumented = |key: &&&str| !manual.contains(&format!("`{key}`"));
    assert_eq!(
        found
            .values()
            .flatten()
            .filter(is_undocumented)
            .collect::<Vec<_>>(),
        [&""; 0]
    );
}

#[test]
fn info() {
    assert_keys(
        "info trace",
        &[
            (
                "",
                "format title contexts ranks runs run facts metrics overview warnings",
            ),
            (".metrics", "name unit total parent"),
            (
                ".overview",
                "metric processes findings hottest imbalance shares efficiency left_out gpu waits causes",
            ),
            (
                ".overview.findings",
                "kind text name source processes gain run_time estimated",
            ),
            (
                ".overview.causes",
                "name path file line processes kind delay delay_short delay_long gain remedy remedy_gain worst",
            ),
            (".overview.causes.worst", "rank start end"),
            (".overview.hottest", "name exclusive share"),
            (
                ".overview.imbalance",
                "name min mean max lost ranks_compared slowest",
            ),
            (".overview.shares", "computation mpi"),
            (
                ".overview.efficiency",
                "load_balance communication parallel run_time master_threads_only serialisation transfer mpi openmp openmp_load_balance openmp_communication hybrid",
            ),
            (".overview.waits", "metric seconds share largest caller"),
        ],
    );
}

#[test]
fn tree() {
    assert_keys(
        "tree before --stats --depth 3",
        &[
            ("", "rows"),
            (
                ".rows",
                "id depth name kind file line call_line inclusive exclusive stats",
            ),
            (
                ".rows.stats.*",
                "min mean max stddev lost imbalance slowest",
            ),
        ],
    );
}

#[test]
fn ranks() {
    assert_keys(
        "ranks trace --metric time --metric visits",
        &[("", "metric unit scope ranks values other_metrics")],
    );
}

#[test]
fn diff() {
    let side = "id line call_line inclusive exclusive";
    let delta = "inclusive exclusive";
    assert_keys(
        "diff before after before --fail-above 5% --depth 3",
        &[
            (
                "",
                "runs matched matched_c regressions rows warnings repetitions run_time run_time_c \
                 differences differences_c within_noise noise_tested",
            ),
            (".run_time", "a b"),
            (".run_time_c", "a b"),
            (".regressions", "name kind metric run a b"),
            (
                ".rows",
                "depth name kind file line call_line status a b c delta delta_c",
            ),
            (".rows.a", side),
            (".rows.b", side),
            (".rows.c", side),
            (".rows.delta", delta),
            (".rows.delta_c", delta),
        ],
    );
}

#[test]
fn scaling() {
    assert_keys(
        "scaling --weak before after --workers 1,2 --depth 3",
        &[
            ("", SCALING),
            (".rows", "depth name kind file line call_line loss values"),
            (".rows.loss", "inclusive exclusive"),
        ],
    );
}

const SCALING: &str = "kind metric unit runs workers over axis repetitions speedup efficiency parallel \
    load_balance communication openmp hybrid more_steps rows";

#[test]
fn predictions() {
    assert_keys(
        "scaling study --strong --where grid=256 --predict 128",
        &[
            ("", &format!("{SCALING} dominant doubt")),
            (".dominant", "name model predicted"),
            (".dominant.predicted", "at value low high"),
            (
                ".rows",
                "depth name kind file line call_line loss values model predicted",
            ),
            (".rows.loss", "inclusive exclusive"),
            (".rows.predicted", "at value low high"),
        ],
    );
}

#[test]
fn runs_and_history() {
    assert_keys(
        "runs study",
        &[
            ("", "metric unit parameters runs groups left_out"),
            (".runs", "path run parameters total run_time efficiency"),
            (".groups", "parameters runs"),
        ],
    );
    assert_keys(
        "history nightly",
        &[
            ("", "metric unit over runs changes"),
            (".changes", "run name kind before after differences"),
            (".changes.differences", "key before after"),
        ],
    );
}

#[test]
fn waits() {
    assert_keys(
        "waits trace --top 3",
        &[
            ("", "waits totals clock_violations"),
            (".waits", "pattern seconds start rank path cause cause_path"),
            (".clock_violations", "messages collectives"),
        ],
    );
}

#[test]
fn causes() {
    assert_keys(
        "causes trace --top 3",
        &[
            ("", "run_time waiting largest_clock_shift causes"),
            (
                ".causes",
                "name path file line processes kind delay delay_short delay_long gain remedy remedy_gain worst",
            ),
            (".causes.worst", "rank start end"),
        ],
    );
}

#[test]
fn whatif() {
    assert_keys(
        "whatif trace --ideal-network",
        &[("", "run_time predicted gain changes")],
    );
}

#[test]
fn comms() {
    assert_keys(
        "comms trace",
        &[
            ("", "messages rma rma_sizes collectives"),
            (
                ".messages",
                "matched unmatched_sends unmatched_receives pairs sizes",
            ),
            (".messages.pairs", "sender receiver count bytes"),
            (".messages.sizes", "min_bytes max_bytes count bytes"),
            (".rma_sizes", "min_bytes max_bytes count bytes"),
            (".rma", "origin target count bytes_put bytes_get"),
            (".collectives", "count first"),
            (".collectives.first", "family op comm window root members"),
            (
                ".collectives.first.members",
                "location start end sent received",
            ),
        ],
    );
}

#[test]
fn machine() {
    assert_keys(
        "machine before",
        &[
            ("", "metric unit combined notes parts"),
            (
                ".parts",
                "run level node process thread ranks total min mean max",
            ),
        ],
    );
}

#[test]
fn kinds() {
    assert_keys(
        "kinds before",
        &[
            ("", "runs"),
            (".runs", "label metric unit unknown kinds"),
            (
                ".runs.kinds",
                "kind count positions processes mean against differences text",
            ),
            (".runs.kinds.differences", "name is_function own other"),
        ],
    );
}

#[test]
fn source() {
    let whole = ("", "metric unit files lines");
    assert_keys("source before", &[whole, (".lines", "line own calls text")]);
    let of_diff = "line_a line_b own_a own_b own_change calls_a calls_b calls_change text";
    assert_keys("source before after", &[whole, (".lines", of_diff)]);
}
