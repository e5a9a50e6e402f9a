use std::io::Write;
use std::sync::Weak;

use flate2::Compression;
use flate2::write::GzEncoder;
use memchr::memmem;

use super::*;
use crate::bytes::{Access, RunFiles};
use crate::model::{Content, Measure, RankId, Scope};
use crate::support::cubex::{Encoding, Metric, Report};

const COMPRESSED: Encoding = Encoding {
    big_endian: false,
    compressed: true,
    dense: false,
};

fn metric(
    name: &'static str,
    storage: &'static str,
    value_type: &'static str,
    values: [f64; 7],
) -> Metric {
    Metric {
        name,
        depth: 0,
        storage,
        value_type,
        value: Box::new(move |path, location| values[path] * (1 + location) as f64),
    }
}

/// `A(B(D(F)), C(E))` and a second root, on 4 locations whose values are 1, 2, 3 and 4 times those given here.
fn report(encoding: Encoding) -> Report {
    let paths = [
        (0, "A"),
        (1, "B"),
        (2, "D"),
        (3, "F"),
        (1, "C<int>"),
        (2, "MPI_E"),
        (0, "G"),
    ];
    let metrics = vec![
        metric(
            "visits",
            "EXCLUSIVE",
            "UINT64",
            [1.0, 2.0, 0.0, 4.0, 5.0, 6.0, 7.0],
        ),
        metric(
            "time",
            "INCLUSIVE",
            "DOUBLE",
            [63.0, 14.0, 12.0, 8.0, 48.0, 32.0, 64.0],
        ),
        Metric {
            depth: 1,
            ..metric(
                "mpi_latesender",
                "EXCLUSIVE",
                "DOUBLE",
                [0.0, 0.0, 0.0, 0.0, 0.0, 3.0, 0.0],
            )
        },
        metric(
            "min_time",
            "EXCLUSIVE",
            "MINDOUBLE",
            [9.0, 3.0, 0.0, 1.0, 2.0, 2.0, 2.0],
        ),
        metric("bytes", "EXCLUSIVE", "UINT64", [0.0; 7]),
        metric("execution", "PREDERIVED_EXCLUSIVE", "DOUBLE", [0.0; 7]),
    ];
    Report {
        call_paths: paths.map(|(depth, name)| (depth, name.into())).into(),
        processes: 4,
        threads: 1,
        metrics,
        encoding,
    }
}

fn bytes_of(report: &Report) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    report.write(file.path()).unwrap();
    std::fs::read(file).unwrap()
}

fn open_path(path: &Path, run: Option<usize>) -> Result<Experiment> {
    crate::formats::open(&Request {
        path,
        run,
        files: &RunFiles::new(Access::Read),
        cache: Weak::new(),
        preview: None,
        progress: &Progress::default(),
    })
}

fn open_bytes(bytes: &[u8]) -> Result<Experiment> {
    let file = tempfile::Builder::new()
        .suffix(".cubex")
        .tempfile()
        .unwrap();
    std::fs::write(&file, bytes).unwrap();
    open_path(file.path(), None)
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

fn content<'a>(run: &'a Experiment, name: &str) -> &'a Content {
    &run.metric(run.metric_named(name).unwrap()).content
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn position(bytes: &[u8], text: &str) -> usize {
    memmem::find(bytes, text.as_bytes()).unwrap()
}

#[test]
fn every_encoding_gives_the_same_values_in_both_scopes() {
    for choices in 0..16 {
        let encoding = Encoding {
            big_endian: choices & 1 > 0,
            compressed: choices & 2 > 0,
            dense: choices & 4 > 0,
        };
        let bytes = bytes_of(&report(encoding));
        let run = open_bytes(&if choices & 8 > 0 {
            gzipped(&bytes)
        } else {
            bytes
        })
        .unwrap();
        assert_eq!(run.warnings, [""; 0]);
        assert_eq!(
            column(&run, "time", Scope::Inclusive),
            [1270.0, 630.0, 140.0, 120.0, 80.0, 480.0, 320.0, 640.0]
        );
        assert_eq!(
            column(&run, "time", Scope::Exclusive),
            [0.0, 10.0, 20.0, 40.0, 80.0, 160.0, 320.0, 640.0]
        );
        assert_eq!(
            column(&run, "visits", Scope::Inclusive),
            [250.0, 180.0, 60.0, 40.0, 40.0, 110.0, 60.0, 70.0]
        );
    }
}

#[test]
fn the_definitions_become_names_coordinates_and_a_hierarchy() {
    let run = open_bytes(&bytes_of(&report(Encoding::default()))).unwrap();
    assert_eq!(
        (
            &*run.tree.name(ContextId(5)),
            run.tree.stored_id(ContextId(5)).unwrap().0
        ),
        ("C<int>", 2)
    );
    assert_eq!(
        (
            run.ranks.label(RankId(3)).as_str(),
            run.ranks.node_name(RankId(3))
        ),
        ("3.0", Some("n1"))
    );
    let names: Vec<&str> = run.metrics.iter().map(|metric| &*metric.name).collect();
    assert_eq!(
        names,
        [
            "time",
            "visits",
            "mpi_latesender",
            "min_time",
            "bytes",
            "execution"
        ]
    );
    assert_eq!(
        (run.metrics[2].parent, run.metrics[2].is_wait),
        (run.metric_named("time"), true)
    );
    assert!(matches!(content(&run, "bytes"), Content::Empty));
    assert!(
        matches!(content(&run, "execution"), Content::Unavailable(reason) if reason.contains("CubePL"))
    );
}

#[test]
fn a_minimum_is_never_summed_and_is_unknown_where_nothing_was_visited() {
    let run = open_bytes(&bytes_of(&report(Encoding::default()))).unwrap();
    for scope in Scope::BOTH {
        assert_eq!(
            format!("{:?}", column(&run, "min_time", scope)),
            "[NaN, 9.0, 3.0, NaN, 1.0, 2.0, 2.0, 2.0]"
        );
    }
}

#[test]
fn a_counter_that_wrapped_around_is_zero() {
    let metrics = vec![metric(
        "PAPI_L3_DCA",
        "EXCLUSIVE",
        "UINT64",
        [1.0, -9.0, 0.0, 0.0, 0.0, 0.0, 0.0],
    )];
    let run = open_bytes(&bytes_of(&Report {
        metrics,
        ..report(Encoding::default())
    }))
    .unwrap();
    assert_eq!(
        column(&run, "PAPI_L3_DCA", Scope::Inclusive)[..3],
        [10.0, 10.0, 0.0]
    );
}

#[test]
fn series_and_cells_agree_with_the_columns_of_single_ranks() {
    let run = open_bytes(&bytes_of(&Report::synthetic(150, 12))).unwrap();
    let progress = Progress::default();
    for measure in run
        .metric_ids()
        .flat_map(|metric| Scope::BOTH.map(|scope| Measure { metric, scope }))
    {
        let ranks = Some(&[RankId(9)][..]);
        let column = run.values.column(measure, ranks, &progress).unwrap();
        for context in run.tree.ids() {
            assert_eq!(
                run.values.series(measure, &[context], &progress).unwrap()[9],
                column[context.index()]
            );
            let cells = run
                .values
                .cells(measure, &[context], ranks, &progress)
                .unwrap();
            assert!(cells.is_none_or(|cells| cells == [column[context.index()]]));
        }
    }
}

#[test]
fn an_extended_header_gives_the_size_of_a_huge_member() {
    let mut bytes = bytes_of(&report(Encoding::default()));
    let mut extension = [&bytes[..512], &[0; 512]].concat();
    let record = format!("12 size={}\n", 10 + 6 * 4 * 8);
    extension[124..135].copy_from_slice(format!("{:011o}", record.len()).as_bytes());
    extension[156] = b'x';
    extension[512..512 + record.len()].copy_from_slice(record.as_bytes());
    bytes[124..135].fill(b'0');
    let run = open_bytes(&[extension, bytes].concat()).unwrap();
    assert_eq!(
        (
            column(&run, "visits", Scope::Inclusive)[0],
            run.warnings.len()
        ),
        (250.0, 0)
    );
}

#[test]
fn a_deep_recursion_opens() {
    let call_paths = (0..20_000).map(|depth| (depth, "again".into())).collect();
    let metrics = vec![Metric {
        value: Box::new(|_, _| 1.0),
        ..metric("visits", "EXCLUSIVE", "UINT64", [0.0; 7])
    }];
    let report = Report {
        call_paths,
        metrics,
        processes: 1,
        threads: 1,
        encoding: Encoding::default(),
    };
    assert_eq!(
        column(
            &open_bytes(&bytes_of(&report)).unwrap(),
            "visits",
            Scope::Inclusive
        )[1],
        20_000.0
    );
}

#[test]
fn a_folder_opens_its_most_informative_report_and_offers_the_others() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.cubex", "profile.cubex", "scout.cubex", "._trace.cubex"] {
        report(Encoding::default())
            .write(&folder.path().join(name))
            .unwrap();
    }
    assert_eq!(
        open_path(folder.path(), None).unwrap().origin.runs,
        ["scout.cubex", "profile.cubex", "a.cubex"]
    );
    assert_eq!(
        open_path(folder.path(), Some(2)).unwrap().origin.facts[0].1,
        "a.cubex"
    );
    assert_eq!(
        open_path(folder.path(), Some(3)).err().unwrap().cause(),
        "there is no run 3"
    );
    std::fs::rename(
        folder.path().join("a.cubex"),
        folder.path().join("renamed.dat"),
    )
    .unwrap();
    assert_eq!(
        open_path(&folder.path().join("renamed.dat"), None)
            .unwrap()
            .origin
            .format,
        "cubex"
    );
}

#[test]
fn a_cut_file_names_the_member() {
    let bytes = bytes_of(&report(Encoding::default()));
    let cause = |length: usize| {
        open_bytes(&bytes[..length])
            .err()
            .unwrap()
            .cause()
            .to_owned()
    };
    assert_eq!(
        cause(position(&bytes, "1.data") + 520),
        "anchor.xml is missing, and the file ends inside the member 1.data"
    );
    assert_eq!(
        cause(position(&bytes, "1.data")),
        "anchor.xml is missing, and the file ends early, after the member 0.index"
    );
    assert_eq!(
        cause(0),
        "anchor.xml is missing, and the file ends early, before its first member"
    );
}

#[test]
fn members_that_were_cut_off_after_the_anchor_are_not_taken_for_zeros() {
    let bytes = bytes_of(&report(Encoding::default()));
    let run = open_bytes(
        &[
            &bytes[position(&bytes, "anchor.xml")..],
            &bytes[..position(&bytes, "2.data")],
        ]
        .concat(),
    )
    .unwrap();
    assert!(matches!(
        content(&run, "mpi_latesender"),
        Content::Unavailable(_)
    ));
    assert_eq!(column(&run, "time", Scope::Inclusive)[0], 1270.0);
}

#[test]
fn a_damaged_metric_costs_only_that_metric() {
    // Its tar header, the start of its data, its table of rows, a zlib stream, and its list of rows.
    for (member, offset) in [
        ("0.data", 257),
        ("0.data", 512),
        ("0.data", 512 + 18),
        ("0.data", 512 + 19 + 6 * 24 + 4),
        ("0.index", 512 + 25),
    ] {
        let mut bytes = bytes_of(&report(COMPRESSED));
        let at = position(&bytes, member) + offset;
        bytes[at] ^= 0x55;
        let run = open_bytes(&bytes).unwrap();
        assert!(
            matches!(content(&run, "visits"), Content::Unavailable(reason) if reason.contains(member)),
            "{offset}"
        );
        assert!(
            run.warnings
                .iter()
                .any(|warning| warning.starts_with("The metric visits cannot be read"))
        );
        assert_eq!(column(&run, "time", Scope::Inclusive)[0], 1270.0);
    }
}

#[test]
fn a_damaged_row_of_a_large_report_costs_only_the_values_that_need_it() {
    let mut bytes = bytes_of(&Report {
        processes: 1000,
        ..report(COMPRESSED)
    });
    let first_stream = position(&bytes, "0.data") + 512 + 19 + 6 * 24;
    bytes[first_stream + 4] ^= 0x55;
    let run = open_bytes(&bytes).unwrap();
    assert_eq!(column(&run, "time", Scope::Inclusive)[0], 127.0 * 500_500.0);
    assert!(run.warnings.is_empty() && run.origin.late_warnings.so_far().is_empty());
    let visits = column(&run, "visits", Scope::Inclusive);
    assert!(visits[0].is_nan() && visits[1].is_nan() && visits[2] == 6.0 * 500_500.0);
    assert!(
        matches!(&run.origin.late_warnings.so_far()[..], [only] if only.contains("metric visits") && only.contains("0.data"))
    );
}

#[test]
fn nothing_may_share_its_bytes() {
    let mut bytes = bytes_of(&report(COMPRESSED));
    let table = position(&bytes, "0.data") + 512 + 19;
    // The first row now reaches to the start of the last.
    bytes.copy_within(table + 5 * 24 + 8..table + 5 * 24 + 16, table + 16);
    let run = open_bytes(&bytes).unwrap();
    assert!(
        matches!(content(&run, "visits"), Content::Unavailable(reason) if reason.contains("overlap"))
    );

    let mut bytes = bytes_of(&report(Encoding::default()));
    let id = position(&bytes, "<metric id=\"1\"") + 12;
    bytes[id] = b'0';
    assert_eq!(
        open_bytes(&bytes).err().unwrap().cause(),
        "anchor.xml: two metrics have the id 0"
    );
}

#[test]
fn a_wrong_tar_checksum_is_no_damage() {
    let mut bytes = bytes_of(&report(Encoding::default()));
    for header in ["0.data", "1.index", "anchor.xml"].map(|member| position(&bytes, member)) {
        bytes[header + 148..header + 154].fill(b'7');
    }
    let run = open_bytes(&bytes).unwrap();
    assert_eq!(
        (
            column(&run, "time", Scope::Inclusive)[0],
            run.warnings.len()
        ),
        (1270.0, 0)
    );
}

#[test]
fn a_damaged_anchor_names_the_line() {
    let mut bytes = bytes_of(&report(Encoding::default()));
    let at = position(&bytes, "</metrics>") + 2;
    bytes[at] = b'x';
    assert!(
        open_bytes(&bytes)
            .err()
            .unwrap()
            .cause()
            .starts_with("anchor.xml, line 10: ")
    );
}

#[test]
fn a_compression_bomb_is_refused() {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(&vec![0; 1 << 20]).unwrap();
    let bomb = encoder.finish().unwrap().repeat(40);
    let error = gunzip(&bomb, u64::MAX, "anchor.xml", &Progress::default()).unwrap_err();
    assert!(
        error.cause().starts_with("anchor.xml inflates from"),
        "{error}"
    );

    // Within a gzipped report, the size on the disk still counts.
    let nested = [bomb, vec![0; 1 << 20]].concat();
    assert!(
        gunzip(&nested, 1000, "anchor.xml", &Progress::default())
            .unwrap_err()
            .cause()
            .contains("from 1000 bytes")
    );

    // Rows of 1000 locations, under an anchor that has 4.
    let wide = bytes_of(&Report {
        processes: 1000,
        ..report(COMPRESSED)
    });
    let narrow = bytes_of(&report(COMPRESSED));
    let run = open_bytes(
        &[
            &wide[..position(&wide, "anchor.xml")],
            &narrow[position(&narrow, "anchor.xml")..],
        ]
        .concat(),
    )
    .unwrap();
    assert!(
        matches!(content(&run, "time"), Content::Unavailable(reason) if reason.contains("does not inflate to 32 bytes"))
    );
}

#[test]
fn no_changed_byte_makes_it_panic() {
    let mut random = fastrand::Rng::with_seed(4);
    let progress = Progress::default();
    let mut opened = 0;
    for encoding in [Encoding::default(), COMPRESSED] {
        let clean = bytes_of(&report(encoding));
        let used: Vec<usize> = (0..clean.len())
            .filter(|&at| clean[at] != 0 || at % 512 < 64)
            .collect();
        for _ in 0..200 {
            let mut bytes = clean.clone();
            bytes[used[random.usize(..used.len())]] = if random.bool() {
                random.u8(..)
            } else {
                random.u8(b'0'..=b'9')
            };
            let Ok(run) = open_bytes(&bytes) else {
                continue;
            };
            opened += 1;
            for measure in run
                .metric_ids()
                .flat_map(|metric| Scope::BOTH.map(|scope| Measure { metric, scope }))
            {
                assert_eq!(
                    run.values.column(measure, None, &progress).unwrap().len(),
                    run.tree.count()
                );
                assert_eq!(
                    run.values
                        .series(measure, &[ContextId::ROOT], &progress)
                        .unwrap()
                        .len(),
                    run.ranks.len()
                );
            }
        }
    }
    assert!((100..400).contains(&opened), "{opened}");
}

#[test]
fn kernel_resources_are_shown_per_launch_and_a_stub_is_no_launch() {
    let metrics = vec![
        metric(
            "visits",
            "EXCLUSIVE",
            "UINT64",
            [1.0, 45.0, 45.0, 0.0, 0.0, 0.0, 0.0],
        ),
        metric(
            "threads_per_block",
            "EXCLUSIVE",
            "UINT64",
            [0.0, 0.0, 45.0 * 1024.0, 0.0, 0.0, 0.0, 0.0],
        ),
    ];
    let call_paths = [(0, "main"), (1, "kernel"), (0, "kernel")]
        .map(|(depth, name)| (depth, name.into()))
        .into();
    let run = open_bytes(&bytes_of(&Report {
        call_paths,
        metrics,
        ..report(Encoding::default())
    }))
    .unwrap();
    assert_eq!(
        column(&run, "kernel_launches", Scope::Inclusive),
        [450.0, 0.0, 0.0, 450.0]
    );
    let shown: Vec<_> = run.metrics.iter().filter(|metric| !metric.hidden).collect();
    let names: Vec<_> = shown.iter().map(|metric| &metric.name).collect();
    assert_eq!(
        names,
        ["visits", "kernel_launches", "threads_per_block.per_launch"]
    );
    let Content::Formula {
        inclusive: Some(mean),
        ..
    } = &shown[2].content
    else {
        panic!("no formula")
    };
    assert_eq!(
        mean.evaluate(&|input| column(&run, &run.metric(input.metric()).name, Scope::Inclusive)[0]),
        1024.0
    );
}
