use std::sync::Weak;

use serde_json::Value;

use super::*;
use crate::bytes::{Access, RunFiles};
use crate::model::{ContextId, Measure, MetricId, RankId, Scope};
use crate::progress::Progress;
use crate::support::kamping::{self as printer, Node};

const ALL: &[&str] = &["gather", "sum", "max", "min"];

fn node(depth: usize, name: &str, modes: &[&'static str], samples: &[&[f64]]) -> Node {
    Node {
        depth,
        name: name.into(),
        modes: modes.into(),
        samples: samples.iter().map(|ranks| ranks.to_vec()).collect(),
    }
}

fn document(nodes: Vec<Node>) -> printer::Document {
    printer::Document {
        nodes,
        is_counter: false,
        config: vec![("p".into(), "2".into()), ("algorithm".into(), "cg".into())],
    }
}

/// Another rank is the slowest in each of the two steps.
fn timer(modes: &[&'static str]) -> printer::Document {
    document(vec![
        node(0, "solve", modes, &[&[5.0, 6.0]]),
        node(1, "smooth", modes, &[&[1.5, 0.25], &[2.5, 0.25]]),
        node(1, "assemble", modes, &[&[0.5, 4.0]]),
        node(0, "output", modes, &[&[1.0, 0.0]]),
    ])
}

fn counter(edges: f64) -> printer::Document {
    printer::Document {
        is_counter: true,
        ..document(vec![node(0, "edges", &["sum"], &[&[edges, 1.0]])])
    }
}

fn open_files(files: &[(&str, &str)], run: Option<usize>) -> Result<Experiment> {
    let folder = tempfile::tempdir().unwrap();
    files
        .iter()
        .for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let path = &if files.len() == 1 {
        folder.path().join(files[0].0)
    } else {
        folder.path().to_owned()
    };
    crate::formats::open(&Request {
        path,
        run,
        files: &RunFiles::new(Access::Read),
        cache: Weak::new(),
        preview: None,
        progress: &Progress::default(),
    })
}

fn open_text(text: &str) -> Result<Experiment> {
    open_files(&[("out.txt", text)], None)
}

fn column(run: &Experiment, name: &str, scope: Scope) -> Vec<f64> {
    run.values
        .column(
            Measure {
                metric: run.metric_named(name).unwrap(),
                scope,
            },
            None,
            &Progress::default(),
        )
        .unwrap()
}

/// All that a run says, whatever the order of its rows.
fn meaning(text: &str) -> Vec<String> {
    let run = open_text(text).unwrap_or_else(|error| panic!("{error} in\n{text}"));
    let mut lines = vec![format!(
        "{:?}",
        (
            &run.origin.facts,
            run.origin.declared_workers,
            run.ranks.len(),
            &run.warnings
        )
    )];
    for (id, metric) in run.metric_ids().zip(&run.metrics) {
        let columns = Scope::BOTH.map(|scope| column(&run, &metric.name, scope));
        lines.extend(run.tree.ids().map(|context| {
            let path: Vec<_> = [context]
                .into_iter()
                .chain(run.tree.ancestors(context))
                .map(|above| run.tree.name(above))
                .collect();
            let values = columns.each_ref().map(|column| column[context.index()]);
            format!(
                "{id:?} {} {path:?} {values:?} {:?}",
                metric.name,
                run.values.iterations(id, context)
            )
        }));
    }
    lines.sort();
    lines
}

#[test]
fn gather_gives_ranks_exclusive_times_and_iterations() {
    let run = open_text(&timer(ALL).simple_json()).unwrap();
    assert_eq!((&*run.metrics[0].name, run.ranks.len()), ("time", 2));
    assert_eq!(
        column(&run, "time", Scope::Inclusive),
        [12.0, 11.0, 4.5, 4.5, 1.0]
    );
    assert_eq!(
        column(&run, "time.max", Scope::Exclusive),
        [0.0, 1.5, 4.0, 4.0, 1.0]
    );
    let own = Measure::exclusive(MetricId::MAIN);
    let progress = Progress::default();
    assert_eq!(
        run.values.series(own, &[ContextId(1)], &progress).unwrap(),
        [0.5, 1.5]
    );
    assert_eq!(
        run.values
            .column(own, Some(&[RankId(1)]), &progress)
            .unwrap(),
        [0.0, 1.5, 0.5, 4.0, 0.0]
    );
    assert_eq!(
        run.values.iterations(MetricId::MAIN, ContextId(2)).unwrap(),
        [1.75, 2.75]
    );
}

#[test]
fn maxima_are_not_subtracted_and_ranks_are_not_invented() {
    let run = open_text(&timer(&["min", "max"]).simple_json()).unwrap();
    assert_eq!(
        (
            &*run.metrics[0].name,
            run.ranks.len(),
            run.origin.declared_workers
        ),
        ("time.max", 0, Some(2))
    );
    assert_eq!(
        format!("{:?}", column(&run, "time.max", Scope::Exclusive)),
        "[0.0, NaN, 4.0, 4.0, 1.0]"
    );
    assert!(
        column(&run, "time", Scope::Inclusive)
            .iter()
            .all(|value| value.is_nan())
    );
    let band = run
        .values
        .stored_statistics(Measure::inclusive(MetricId::MAIN), ContextId(3))
        .unwrap();
    assert_eq!((band.min, band.mean.is_nan(), band.max), (0.5, true, 4.0));
}

#[test]
fn every_printer_gives_the_same_however_its_text_was_saved() {
    for timer in [timer(ALL), timer(&["max"])] {
        let expected = meaning(&timer.simple_json());
        let mut texts = vec![timer.simple_json(), timer.flat(), timer.nlohmann()];
        for json in [timer.simple_json(), timer.nlohmann()] {
            let mut value: Value = serde_json::from_str(&json).unwrap();
            texts.extend([value.to_string(), format!("{value:#}")]);
            value.sort_all_objects();
            texts.extend([
                value.to_string(),
                format!("{value:#}").replace("{}", "{\n\n}"),
            ]);
        }
        for text in texts {
            let logged = format!("[0] mode: \"fast {{ [\n{text}\nroot. done }}\n");
            for variant in [
                format!("{text}\n").replace('\n', "\r\n"),
                format!("\u{feff}{text}"),
                logged,
                text,
            ] {
                assert_eq!(meaning(&variant), expected, "{variant}");
            }
        }
    }
}

#[test]
fn names_are_taken_literally() {
    let names = [
        "say \"hi\"",
        "C:\\temp\\new",
        "statistics",
        "root",
        "",
        "brace } {",
        "x:max=[1]",
    ];
    let timer = document(
        names
            .iter()
            .enumerate()
            .map(|(at, name)| node(at % 2, name, &["max"], &[&[1.0]]))
            .collect(),
    );
    for text in [timer.simple_json(), timer.flat()] {
        let run = open_text(&text).unwrap();
        assert_eq!(
            run.tree
                .ids()
                .skip(1)
                .map(|context| run.tree.name(context))
                .collect::<Vec<_>>(),
            names
        );
    }
}

#[test]
fn repetitions_are_runs_and_each_has_its_counters() {
    let second = document(vec![node(0, "solve", &["sum"], &[&[1.0, 2.0]])]);
    let timers = format!("[{},{}]", timer(ALL).simple_json(), second.simple_json());
    let counters = counter(10.0).simple_json() + &counter(20.0).simple_json();
    let files = [
        ("run_timer.json", &*timers),
        ("run_counter.json", &counters),
        ("notes.txt", "nothing"),
    ];
    let run = open_files(&files, Some(1)).unwrap();
    assert_eq!(
        run.origin.runs,
        [
            "run_timer.json, repetition 1",
            "run_timer.json, repetition 2"
        ]
    );
    assert_eq!(column(&run, "time", Scope::Inclusive), [3.0, 3.0]);
    assert_eq!(
        format!("{:?}", column(&run, "edges", Scope::Inclusive)),
        "[21.0, NaN]"
    );
    assert_eq!(
        open_files(&files, Some(2)).err().unwrap().cause(),
        "there is no run 2"
    );
}

#[test]
fn flat_documents_that_share_a_line_are_told_apart() {
    let timer = timer(ALL).flat();
    let counter = counter(10.0).flat();
    let items = |text: &str| text[text.find(" root.").unwrap()..].to_owned();
    let run = open_text(&[&*timer, &items(&counter), &items(&timer)].concat()).unwrap();
    assert_eq!(
        (
            run.origin.runs.len(),
            column(&run, "edges", Scope::Inclusive)[0]
        ),
        (2, 11.0)
    );
}

#[test]
fn a_cut_document_names_the_line() {
    let simple = timer(ALL).simple_json();
    let indented = format!(
        "{:#}",
        serde_json::from_str::<Value>(&timer(ALL).nlohmann()).unwrap()
    );
    for text in [
        &simple,
        &indented,
        &format!("started\n{}", timer(ALL).flat()),
    ] {
        let cut = &text[..text.find("0.25").unwrap() + 3];
        let error = open_text(cut).err().unwrap();
        assert!(
            error
                .cause()
                .starts_with(&format!("line {}: ", cut.lines().count())),
            "{error}"
        );
    }
    let run = open_text(&format!("{simple}{}", &simple[..200])).unwrap();
    assert!(
        run.warnings[0].contains("out.txt: line "),
        "{:?}",
        run.warnings
    );
    assert_eq!(column(&run, "time", Scope::Inclusive)[0], 12.0);
}

#[test]
fn a_decimal_comma_is_refused() {
    let error = open_text(&timer(&["max"]).simple_json().replace('.', ","))
        .err()
        .unwrap();
    assert_eq!(error.cause(), "line 8: `6,000000` is not a number");
}

#[test]
fn a_log_without_timers_says_so() {
    assert!(
        open_text("rank 0 is the root.\nfinished\n")
            .err()
            .unwrap()
            .cause()
            .contains("no KaMPIng timers found")
    );
    assert_eq!(open_text("").err().unwrap().cause(), "the file is empty");
    assert!(
        open_text(r#"{"root":{"a":{"max":[NaN]}}}"#)
            .err()
            .unwrap()
            .cause()
            .contains("such as NaN")
    );
    assert!(
        open_text(&document(Vec::new()).simple_json())
            .unwrap()
            .warnings[0]
            .starts_with("The timer is empty")
    );
}

#[test]
fn an_example_in_a_manual_is_no_run_unless_it_is_named() {
    let example = format!("# Timers\n\n```json\n{}\n```\n", timer(ALL).simple_json());
    let manual = open_files(&[("README.md", &example), ("plot.py", &example)], None);
    assert_eq!(manual.err().unwrap().cause(), "no experiment found");
    let beside_a_log = open_files(
        &[("README.md", &example), ("job.o17", &timer(ALL).flat())],
        None,
    )
    .unwrap();
    assert!(beside_a_log.origin.runs.is_empty());
    assert_eq!(
        open_files(&[("README.md", &example)], None)
            .unwrap()
            .ranks
            .len(),
        2
    );
}

#[test]
fn what_nests_or_multiplies_is_refused_at_its_limit() {
    let timer = r#""root":{"a":{"max":[1.5]}}"#;
    let long = "x".repeat(1 << 20);
    for (text, limit) in [
        (
            format!(
                r#"{{"root":{}null{}"#,
                r#"{"a":"#.repeat(200),
                "}".repeat(201)
            ),
            "limit of 127 levels",
        ),
        (
            format!(" root.a:max=[1.5] root.{}:max=[1.5]", "b.".repeat(1000)),
            "limit of 1000 levels",
        ),
        (
            format!("{}1,{}\n{timer}", "[".repeat(100), " ".repeat(1 << 18)),
            "unclosed brackets",
        ),
        (
            format!(r#"{{"info":{{"{long}":[{}1]}},{timer}}}"#, "1,".repeat(300)),
            "settings of its documents",
        ),
        (
            format!("key={long}{}", " root.a:max=[1.5]".repeat(300)),
            "settings of its documents",
        ),
    ] {
        let error = open_text(&text).err().unwrap();
        assert!(
            error.cause().ends_with(limit) && error.path().is_some(),
            "{error}"
        );
    }
}

#[test]
fn no_changed_byte_makes_it_panic() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut opened = 0;
    for clean in [
        timer(ALL).simple_json(),
        timer(ALL).flat(),
        timer(ALL).nlohmann(),
    ] {
        for _ in 0..150 {
            let mut text = clean.clone();
            let at = random.usize(..clean.len());
            text.replace_range(
                at..=at,
                random
                    .choice(["", "[", "]", "{", "}", "\"", "\n", ", ", "é", "7", "[]"])
                    .unwrap(),
            );
            let Ok(run) = open_text(&text) else { continue };
            opened += 1;
            assert!(run.metrics.iter().all(|metric| {
                column(&run, &metric.name, Scope::Exclusive).len() == run.tree.count()
            }));
        }
    }
    assert!((50..450).contains(&opened), "{opened}");
}

#[test]
fn a_launchers_labels_change_nothing() {
    let plain = timer(ALL).simple_json();
    for [own, other] in [
        [" 0: ", "12: "],
        ["[1,0]<stdout>:", "[1,5]<stdout>:"],
        ["[0] ", "[3] "],
    ] {
        let labelled: String = plain
            .lines()
            .map(|line| format!("{own}{line}\n{other}step {{done}}\n"))
            .collect();
        assert_eq!(meaning(&labelled), meaning(&plain), "{own}");
        assert_eq!(
            meaning(&labelled.replace('\n', "\r")),
            meaning(&plain),
            "{own}"
        );
    }
}

#[test]
fn zeros_at_the_start_of_a_log_change_nothing() {
    let plain = timer(ALL).simple_json();
    assert_eq!(
        meaning(&format!("starting\n{}\n{plain}", "\0".repeat(300))),
        meaning(&plain)
    );
}

#[test]
fn whole_numbers_are_counters_unless_they_have_six_decimals() {
    let text = r#"[{"root": {"sort": {"sum": [3.000000]}}}, {"root": {"swaps": {"sum": [70.0]}}}]"#;
    let run = open_text(text).unwrap();
    assert!(run.origin.runs.is_empty());
    assert_eq!(column(&run, "time", Scope::Inclusive)[0], 3.0);
    assert_eq!(column(&run, "swaps", Scope::Inclusive)[0], 70.0);
}

#[test]
fn a_null_does_not_turn_counters_into_times() {
    let run =
        open_text(r#"{"root": {"swaps": {"sum": [70]}, "probes": {"sum": [null]}}}"#).unwrap();
    assert_eq!(column(&run, "swaps", Scope::Inclusive)[0], 70.0);
}
