//! The reader on what the writer stores, whole and damaged.

use std::fs;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Weak;

use tempfile::TempDir;

use crate::analysis::own_costs::OwnCosts;
use crate::bytes::{Access, RunFiles};
use crate::demo::recording::{Recording, Sample, Thread};
use crate::error::Result;
use crate::formats;
use crate::formats::Request;
use crate::model::formula::Operand;
use crate::model::{
    Content, ContextId, Experiment, Measure, MetricId, RankId, RankKind, Scope, StoredId,
    TraceRowId, fixture,
};
use crate::progress::Progress;
use crate::support::hpctoolkit_sparse::write;

/// Line 11 has cost of its own beside a call, while lines 12 and 23 only call.
const PROGRAM: &str = "
    entry:start                0 0 0
      main                     0 0 0
        solve@11               0 0 0
          loop:20              0 0 0
            line:21            1 2 0
            loop:22            0 0 0
              line:24          4 0 0
              inlined:dot@23   0 0 0
                line:40        8 16 0
        line:11                32 64 0
        solve@12               0 0 0
          line:19              0 128 0
";

fn recording(drawing: &str, metrics: &[&str]) -> Recording {
    let drawn = fixture::experiment(drawing);
    let thread = |index| Thread {
        host: 7 + index / 2,
        process: index,
        thread: 0,
    };
    let sample = |time, context: Option<u32>| Sample {
        time,
        context: context.map(ContextId),
    };
    Recording {
        title: "app".into(),
        facts: Vec::new(),
        tree: drawn.tree.clone(),
        metrics: metrics
            .iter()
            .map(|&name| (name.into(), format!("About {name}")))
            .collect(),
        threads: (0..3).map(thread).collect(),
        samples: vec![
            vec![
                sample(1000, Some(2)),
                sample(1001, None),
                sample(1500, Some(1)),
            ],
            vec![],
            vec![],
        ],
        own_costs: Box::new(move |thread, metric, own| {
            let mut inclusive = own.to_vec();
            drawn
                .values
                .rank_column(
                    Measure::inclusive(MetricId::MAIN),
                    RankId::new(thread),
                    &mut inclusive,
                )
                .unwrap();
            for context in drawn.tree.ids() {
                let below: f64 = drawn
                    .tree
                    .children(context)
                    .map(|child| inclusive[child.index()])
                    .sum();
                own[context.index()] = (inclusive[context.index()] - below) * (metric + 1) as f64;
            }
        }),
    }
}

struct Database(TempDir);

impl Database {
    fn of(recording: &Recording) -> Self {
        let folder = tempfile::tempdir().unwrap();
        write(recording, folder.path()).unwrap();
        Self(folder)
    }

    fn new() -> Self {
        Self::of(&recording(PROGRAM, &["CPUTIME (sec)", "cycles"]))
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn edited(self, name: &str, edit: impl FnOnce(&mut Vec<u8>)) -> Self {
        let mut bytes = fs::read(self.file(name)).unwrap();
        edit(&mut bytes);
        fs::write(self.file(name), bytes).unwrap();
        self
    }

    fn with_presentation(self, yaml: &str) -> Self {
        self.edited("metrics/default.yaml", |bytes| *bytes = yaml.into())
    }

    fn without(self, name: &str) -> Self {
        fs::remove_file(self.file(name)).unwrap();
        self
    }

    fn open_with(&self, access: Access) -> Result<Experiment> {
        formats::open(&Request {
            path: self.0.path(),
            run: None,
            files: &RunFiles::new(access),
            cache: Weak::new(),
            preview: None,
            progress: &Progress::default(),
        })
    }

    fn open(&self) -> Experiment {
        self.open_with(Access::Read).unwrap()
    }

    #[track_caller]
    fn assert_refused(&self, file: &str, cause: &str) {
        let Err(error) = self.open_with(Access::Map) else {
            panic!("it opened")
        };
        assert!(
            error.cause().contains(cause) && error.advice().is_some(),
            "{error}"
        );
        assert_eq!(error.path(), Some(&*self.file(file)));
    }

    #[track_caller]
    fn open_with_warning(&self, words: &str) -> Experiment {
        let run = self.open();
        assert!(
            matches!(&run.warnings[..], [only] if only.contains(words)),
            "{:?}",
            run.warnings
        );
        assert_eq!(total(&run), 255.0);
        run
    }
}

fn total(run: &Experiment) -> f64 {
    run.values
        .column(
            Measure::inclusive(MetricId::MAIN),
            None,
            &Progress::default(),
        )
        .unwrap()[0]
}

fn word(bytes: &[u8], at: usize) -> usize {
    u64::from_le_bytes(bytes[at..at + 8].try_into().unwrap()) as usize
}

fn section(bytes: &[u8], number: usize) -> usize {
    word(bytes, 24 + 16 * number)
}

fn set_word(bytes: &mut [u8], at: usize, value: usize) {
    bytes[at..at + 8].copy_from_slice(&(value as u64).to_le_bytes());
}

fn assert_has_the_values_of(run: &Experiment, recording: &Recording) {
    let progress = &Progress::default();
    assert_eq!(run.tree.count(), recording.tree.count());
    let written = |context| {
        run.tree
            .stored_id(context)
            .map(|StoredId(id)| ContextId(id))
            .unwrap()
    };
    let ids: Vec<ContextId> = run.tree.ids().collect();
    for (metric, (scope, which)) in run
        .metric_ids()
        .flat_map(|id| Scope::BOTH.into_iter().zip(0..).map(move |s| (id, s)))
    {
        let measure = Measure { metric, scope };
        let expected = |threads: &[usize]| -> Vec<f64> {
            let values = &recording.values(metric.index(), threads.iter().copied())[which];
            ids.iter()
                .map(|&context| values[written(context).index()])
                .collect()
        };
        assert_eq!(
            run.values.column(measure, None, progress).unwrap(),
            expected(&[0, 1, 2])
        );
        assert_eq!(
            run.values
                .column(measure, Some(&[RankId(1), RankId(2)]), progress)
                .unwrap(),
            expected(&[1, 2])
        );
        for &context in &ids {
            let by_thread = [0, 1, 2].map(|thread| expected(&[thread])[context.index()]);
            assert_eq!(
                run.values.series(measure, &[context], progress).unwrap(),
                by_thread
            );
            if let Some(cells) = run
                .values
                .cells(measure, &[context], None, progress)
                .unwrap()
            {
                assert_eq!(cells, [by_thread.iter().sum::<f64>()]);
            }
            assert_eq!(
                run.tree.name(context).replace("<program root>", "start"),
                recording.tree.name(written(context))
            );
            assert_eq!(
                run.tree.parent(context).map(written),
                recording.tree.parent(written(context))
            );
            assert_eq!(
                run.tree.site(context).call_line,
                recording.tree.site(written(context)).call_line
            );
        }
    }
}

#[test]
fn calls_move_beside_their_lines_and_every_value_is_the_written_one() {
    let recording = recording(PROGRAM, &["CPUTIME (sec)", "cycles"]);
    let database = Database::of(&recording);
    for access in [Access::Map, Access::Read] {
        let run = database.open_with(access).unwrap();
        assert_eq!(run.warnings, [""; 0]);
        assert_has_the_values_of(&run, &recording);
        // Single cells are checked only where the reader offers them, which it must for a file in memory.
        let cells = run.values.cells(
            Measure::inclusive(MetricId::MAIN),
            &[ContextId::ROOT],
            None,
            &Progress::default(),
        );
        assert!(cells.unwrap().is_some());
    }
    assert_has_the_values_of(
        &database.without("cct.db").open_with_warning("cct.db"),
        &recording,
    );
}

#[test]
fn own_costs_of_several_metrics_at_once_are_the_written_ones() {
    // With many metrics, a context's values are searched and not passed over.
    for count in [2, 30] {
        let names: Vec<String> = (0..count).map(|metric| format!("m{metric}")).collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let recording = recording(PROGRAM, &names);
        let database = Database::of(&recording);
        let run = database.open();
        let metrics = [count - 1, 0];
        let costs = metrics.map(|metric| OwnCosts::new(&run, MetricId::new(metric)));
        for thread in 0..3 {
            let rows = OwnCosts::of_sparse_rank(&costs, RankId::new(thread));
            let rows = rows.unwrap().unwrap();
            for (nth, metric) in metrics.into_iter().enumerate() {
                let mut written = vec![0.0; recording.tree.count()];
                (recording.own_costs)(thread, metric, &mut written);
                let mut found = vec![0.0; written.len()];
                for (context, own) in &rows {
                    found[run.tree.stored_id(*context).unwrap().0 as usize] += own[nth];
                }
                assert_eq!(found, written);
            }
        }
    }
}

#[test]
fn any_of_its_files_opens_the_database() {
    let database = Database::new();
    for name in ["meta.db", "profile.db", "cct.db", "trace.db"] {
        assert_eq!(
            crate::Experiment::open(database.file(name))
                .unwrap()
                .format(),
            "hpctoolkit-sparse"
        );
    }
}

#[test]
fn threads_are_sorted_and_labelled_by_what_tells_them_apart() {
    let ranks = Database::new().open().ranks;
    let labels: Vec<String> = ranks.ids().map(|rank| ranks.label(rank)).collect();
    assert_eq!(labels, ["NODE 7 RANK 0", "NODE 7 RANK 1", "NODE 8 RANK 2"]);
    assert_eq!(ranks.node_names(), ["00000007", "00000008"]);
}

#[test]
fn a_gpu_stream_follows_the_threads_of_its_process() {
    const GPU_STREAM: u8 = 6;
    let database = Database::new().edited("profile.db", |bytes| {
        let rank = section(bytes, 1) + 8 + 16;
        (bytes[rank + 4], bytes[rank + 8], bytes[rank + 16]) = (1, 1, GPU_STREAM);
    });
    let ranks = database.open().ranks;
    let found: Vec<_> = ranks
        .ids()
        .map(|rank| (ranks.dotted_label(rank), ranks.coordinates(rank).kind))
        .collect();
    assert_eq!(
        found,
        [
            ("1.0".into(), RankKind::Cpu),
            ("1.gpu0".into(), RankKind::Gpu),
            ("2.0".into(), RankKind::Cpu)
        ]
    );
}

fn steps(run: &Experiment) -> Vec<(i64, Option<String>)> {
    let mut steps = Vec::new();
    let mut visit = |step: crate::model::Step| {
        steps.push((
            step.time,
            step.context
                .map(|context| run.tree.name(context).into_owned()),
        ));
        ControlFlow::Continue(())
    };
    run.trace
        .as_ref()
        .unwrap()
        .steps(TraceRowId(0), 0, &mut visit)
        .unwrap();
    steps
}

#[test]
fn a_sample_on_a_line_without_a_row_counts_for_the_context_around_it() {
    let mut recording = recording(PROGRAM, &["time"]);
    let first_added_line = ContextId::new(recording.tree.count());
    recording.samples[0][2].context = Some(first_added_line);
    let run = Database::of(&recording).open();
    assert_eq!(
        steps(&run),
        [
            (0, Some("main".into())),
            (1, None),
            (500, Some("main".into()))
        ]
    );
    let trace = run.trace.unwrap();
    assert_eq!(
        (trace.epoch(), trace.span(), trace.rank_of(TraceRowId(2))),
        (1000, 0..500, Some(RankId(2)))
    );
}

#[test]
fn a_cut_trace_is_read_as_far_as_it_goes() {
    let database = Database::new().edited("trace.db", |bytes| bytes.truncate(bytes.len() - 20));
    assert_eq!(
        steps(&database.open_with_warning("1 of 3 traces end early")).len(),
        2
    );
}

#[test]
fn a_database_without_its_tree_or_its_summary_is_refused() {
    Database::new()
        .without("meta.db")
        .assert_refused("meta.db", "No such file");
    Database::new()
        .without("profile.db")
        .assert_refused("profile.db", "No such file");
    for (name, cause) in [
        ("meta.db", "ends before its footer"),
        ("profile.db", "but the file ends at"),
    ] {
        Database::new()
            .edited(name, |bytes| bytes.truncate(bytes.len() / 2))
            .assert_refused(name, cause);
        Database::new()
            .edited(name, Vec::clear)
            .assert_refused(name, "the header needs bytes");
        Database::new()
            .edited(name, |bytes| bytes[10] = b'x')
            .assert_refused(name, "not an HPCToolkit");
        Database::new()
            .edited(name, |bytes| bytes[14] = 5)
            .assert_refused(name, "version 5.0 is not supported");
        assert_eq!(
            total(&Database::new().edited(name, |bytes| bytes[15] = 9).open()),
            255.0
        );
    }
}

#[test]
fn the_pre_release_layout_is_refused() {
    let database = Database::new().edited("meta.db", |bytes| {
        let metric_stride = section(bytes, 2) + 12;
        bytes[metric_stride] = 24;
    });
    database.assert_refused("meta.db", "pre-release");
}

#[test]
fn a_context_that_is_its_own_child_is_refused() {
    let database = Database::new().edited("meta.db", |bytes| {
        let main = word(bytes, word(bytes, section(bytes, 3)) + 8);
        set_word(bytes, main, 40);
        set_word(bytes, main + 8, main);
    });
    database.assert_refused("meta.db", "context 2 occurs twice");
}

#[test]
fn files_of_another_run_are_noticed() {
    let other = Database::of(&recording(
        "entry:a 1 1 1\nentry:b 9 9 9\n  f 1 1 1",
        &["time"],
    ));
    let mixed =
        |name| Database::new().edited(name, |bytes| *bytes = fs::read(other.file(name)).unwrap());
    mixed("profile.db").assert_refused("profile.db", "do not fit the tree");
    let run = mixed("cct.db").open_with_warning("do not add up");
    let series = run.values.series(
        Measure::inclusive(MetricId::MAIN),
        &[ContextId::ROOT],
        &Progress::default(),
    );
    assert_eq!(series.unwrap(), [45.0, 210.0, 0.0]);
}

#[test]
fn bad_values_by_thread_cost_only_a_warning() {
    let database = Database::new().edited("profile.db", |bytes| {
        let first_thread = word(bytes, section(bytes, 0)) + 48;
        set_word(bytes, first_thread, usize::MAX);
    });
    assert!(
        database
            .open_with_warning("Values by thread are left out")
            .ranks
            .is_empty()
    );
    let cut = Database::new().edited("cct.db", |bytes| bytes.truncate(40));
    assert_eq!(cut.open_with_warning("cct.db").ranks.len(), 3);
    assert!(
        Database::new()
            .edited("trace.db", |bytes| bytes[0] = 0)
            .open_with_warning("trace.db")
            .trace
            .is_none()
    );
}

#[test]
fn threads_that_share_their_bytes_are_left_out() {
    // Gives the table that opens the file its first record and a thousand copies of the last that `is_chosen`.
    let repeat = |size: usize, is_chosen: fn(&[u8]) -> bool| {
        move |bytes: &mut Vec<u8>| {
            let header = section(bytes, 0);
            let footer = bytes.split_off(bytes.len() - 8);
            let table = word(bytes, header);
            let end = bytes.len();
            let mut records = bytes[table..]
                .chunks_exact(size)
                .take(bytes[header + 8].into());
            let copies = records
                .rfind(|record| is_chosen(record))
                .unwrap()
                .repeat(1000);
            bytes.extend_from_within(table..table + size);
            bytes.extend(copies.into_iter().chain(footer));
            set_word(bytes, header, end);
            bytes[header + 8..header + 12].copy_from_slice(&1001u32.to_le_bytes());
        }
    };
    let values = Database::new().edited("profile.db", repeat(48, |profile| word(profile, 0) > 0));
    assert!(values.open_with_warning("overlap").ranks.is_empty());
    let samples = Database::new().edited(
        "trace.db",
        repeat(24, |trace| word(trace, 16) > word(trace, 8)),
    );
    assert!(samples.open_with_warning("overlap").trace.is_none());
}

const PRESENTATION: &str = r#"
inputs:
  - &time {metric: CPUTIME (sec), scope: execution, formula: $$, combine: sum}
  - &cycles {metric: cycles, scope: execution, formula: $$, combine: sum}
  - &own {<<: *cycles, scope: function}
  - &most {<<: *cycles, combine: max}
roots:
  - name: Hardware
    variants: {Sum: {render: hidden}}
    children:
      - name: Speed
        variants: {"": {formula: {inclusive: {standard: {"*": [100, {/: [*cycles, {-: [*time]}]}]}}}}}
      - name: Infix
        visible by default: false
        variants: {"": {formula: {inclusive: [4*, [*cycles, "-", *own]]}}}
      - name: Processor cycles
        description: "Zyklen: über alles"
        variants: {Max: {formula: {inclusive: *most}}, Sum: {formula: {inclusive: *cycles, exclusive: *own}}}
      - name: Broken
        variants: {"": {formula: {inclusive: {tanh: [*time]}}}}
"#;

#[test]
fn the_presentation_file_orders_describes_and_derives_metrics() {
    for yaml in [
        PRESENTATION.to_owned(),
        format!("\u{feff}{}", PRESENTATION.replace('\n', "\r\n")),
    ] {
        let metrics = Database::new().with_presentation(&yaml).open().metrics;
        let shown: Vec<_> = metrics
            .iter()
            .map(|metric| (metric.name.as_str(), metric.hidden))
            .collect();
        assert_eq!(
            shown,
            [
                ("cycles", false),
                ("Speed", false),
                ("Infix", true),
                ("Broken", false),
                ("CPUTIME (sec)", true)
            ]
        );
        let main = &metrics[0];
        assert_eq!(
            (main.title(), main.description.as_str()),
            ("Processor cycles", "Zyklen: über alles")
        );
        assert_eq!(main.group.as_deref(), Some("Hardware"));
        let value = |position: usize| match &metrics[position].content {
            Content::Formula {
                inclusive: Some(formula),
                exclusive: None,
            } => formula.evaluate(&|operand| match operand {
                Operand::Row(MetricId::MAIN) => 10.0,
                Operand::RowIn(MetricId::MAIN, Scope::Exclusive) => 3.0,
                _ => 2.0,
            }),
            other => panic!("{other:?}"),
        };
        assert_eq!((value(1), value(2)), (-500.0, 28.0));
        assert!(
            matches!(&metrics[3].content, Content::Unavailable(reason) if reason.contains("tanh"))
        );
    }
}

#[test]
fn without_a_readable_presentation_file_every_metric_is_shown() {
    let bomb: String = (1..40)
        .map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1))
        .collect();
    let broken = [
        "roots: [".to_owned(),
        "42".to_owned(),
        "[".repeat(10_000),
        format!("a0: &a0 [x]\n{bomb}"),
    ];
    let runs = broken.map(|yaml| {
        Database::new()
            .with_presentation(&yaml)
            .open_with_warning("default.yaml")
    });
    for run in runs
        .into_iter()
        .chain([Database::new().without("metrics/default.yaml").open()])
    {
        assert_eq!(
            run.metrics.iter().filter(|metric| !metric.hidden).count(),
            2
        );
    }
}

#[test]
fn kernel_resources_are_hidden_behind_their_means_per_launch() {
    let run = Database::of(&recording(
        PROGRAM,
        &["GKER (sec)", "GKER:COUNT", "GKER:THR_REG_ACUMU"],
    ))
    .open();
    let shown: Vec<_> = run
        .metrics
        .iter()
        .filter(|metric| !metric.hidden)
        .map(|metric| &metric.name)
        .collect();
    assert_eq!(
        shown,
        [
            "GKER (sec)",
            "GKER:COUNT",
            "GKER:PER_LAUNCH (sec)",
            "GKER:THR_REG"
        ]
    );
    assert!(
        run.metrics
            .iter()
            .all(|metric| metric.group.as_deref() == Some("GPU kernels"))
    );
}
