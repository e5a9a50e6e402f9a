//! Databases spelt out as text, for what the project's own writer never produces.

use std::io::{Seek, SeekFrom, Write};
use std::sync::Weak;

use crate::bytes::{Access, RunFiles};
use crate::formats::hpctoolkit_xml::*;
use crate::model::formula::Operand;
use crate::model::{Content, ContextId, Kind, Measure, MetricId, Scope};
use crate::progress::Progress;

const TIME: &str = r#"
    <Metric i="4" n="time (us):Sum (I)" o="0" v="derived-incr" t="inclusive" md="Sum of inclusive 'CPU time'"/>
    <Metric i="5" n="time (us):Sum (E)" o="-1" v="derived-incr" t="exclusive"/>"#;

const TREE: &str = r#"<M n="4" v="10"/>
    <PF i="2" l="3" lm="1" f="1" n="1"><M n="4" v="1e+01"/><M n="5" v="1"/>
      <S i="3" l="4-6"><M n="4" v="1"/><M n="5" v="1"/></S>
      <C i="4" l="7"><M n="4" v="6"/>
        <PF i="5" l="20" lm="1" f="2" n="2"><M n="4" v="4"/><M n="5" v="4"/></PF>
        <PF i="6" l="3" lm="1" f="1" n="1"><M n="4" v="2"/><M n="5" v="2"/></PF>
      </C>
      <C i="7" l="8"/>
      <L i="8" l="9"><M n="4" v="3"/>
        <Pr i="9" l="10" lm="1" f="1" n="3" a="1"><M n="4" v="3"/>
          <Pr i="10" l="20" lm="1" f="2" n="2" a="1"><M n="4" v="3"/><M n="5" v="3"/>
            <Pr i="11" l="31" lm="1" f="2" n="4" a="1"><S i="12" l="32"/></Pr>
          </Pr>
        </Pr>
      </L>
    </PF>"#;

fn document(metrics: &str, tree: &str) -> String {
    format!(
        r#"<?xml version="1.0"?>
        <!DOCTYPE HPCToolkitExperiment [
          <!-- it's <PF> that "nests" -->
          <!ELEMENT PF (C|S)*> <!ATTLIST PF a (1|0) "0">
        ]>
        <HPCToolkitExperiment version="2.2"><Header n="app"><Info/></Header><SecCallPathProfile i="0"><SecHeader>
        <MetricTable>{metrics}</MetricTable>
        <LoadModuleTable><LoadModule i="1" n="/bin/app"/></LoadModuleTable>
        <FileTable><File i="1" n="./src/a.c"/><File i="2" n="./src/b.h"/></FileTable>
        <ProcedureTable><Procedure i="1" n="main"/><Procedure i="2" n="f&lt;T>"/><Procedure i="3" n=""/>
        <Procedure i="4" n="&lt;inline&gt;"/></ProcedureTable></SecHeader>
        <SecCallPathProfileData>{tree}</SecCallPathProfileData></SecCallPathProfile></HPCToolkitExperiment>"#
    )
}

fn open_bytes(bytes: impl AsRef<[u8]>) -> Result<Experiment> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(MAIN_FILE), bytes).unwrap();
    open(&Request {
        path: folder.path(),
        run: None,
        files: &RunFiles::new(Access::Read),
        cache: Weak::new(),
        preview: None,
        progress: &Progress::default(),
    })
}

fn column(run: &Experiment, scope: Scope) -> Vec<f64> {
    run.values
        .column(
            Measure {
                metric: MetricId::MAIN,
                scope,
            },
            None,
            &Progress::default(),
        )
        .unwrap()
}

/// Each row's id, parent's id, name, call line, and inclusive and exclusive value.
fn rows(run: &Experiment) -> Vec<String> {
    let tree = &run.tree;
    let [inclusive, exclusive] = Scope::BOTH.map(|scope| column(run, scope));
    let row = |context: ContextId| {
        let [id, parent] =
            [context, tree.parent(context).unwrap()].map(|at| tree.stored_id(at).unwrap().0);
        let name = tree.name(context);
        let line = tree.site(context).call_line;
        let index = context.index();
        format!(
            "{id}<{parent} {name}@{line} {} {}",
            inclusive[index], exclusive[index]
        )
    };
    tree.ids().skip(1).map(row).collect()
}

#[test]
fn call_sites_get_no_row_and_give_their_line_to_each_callee() {
    let run = open_bytes(document(TIME, TREE)).unwrap();
    let expected = [
        "2<1 main@0 10 1",
        "3<2 a.c: 4@0 1 1",
        "5<2 f<T>@7 4 4",
        "6<2 main@7 2 2",
        "8<2 loop at a.c: 9@0 3 0",
        "10<8 f<T>@10 3 3",
        "11<10 inlined from b.h: 31@0 0 0",
        "12<11 b.h: 32@0 0 0",
    ];
    assert_eq!(rows(&run), expected);
    assert_eq!(
        [3, 6, 7].map(|index| run.tree.kind(ContextId(index))),
        [Kind::Function, Kind::Inlined, Kind::Macro]
    );
    let metric = &run.metrics[0];
    assert_eq!(
        [&metric.name, &metric.unit, &metric.description],
        ["time (us)", "us", "CPU time"]
    );
    assert!(run.warnings.is_empty() && run.ranks.is_empty() && run.trace.is_none());
}

#[test]
fn every_spelling_of_the_same_xml_gives_the_same_tree() {
    let clean = document(TIME, TREE);
    let decoys = format!(
        "<!-- {} -->",
        r#"<PF i="99" n="1"><M n="4" v="7"/></C>"#.repeat(300)
    );
    let with_metric_id = |id: &str| {
        clean
            .replace(r#"<Metric i="4""#, &format!(r#"<Metric i="{id}""#))
            .replace(r#"<M n="4""#, &format!(r#"<M n="{id}""#))
    };
    let spellings = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', ""),
        clean.replace("\" l=", "\" s=\"77\" l="),
        with_metric_id("40"),
        with_metric_id("400"),
        document(TIME, &TREE.replace('"', "'")),
        document(
            TIME,
            &TREE
                .replace('=', " = ")
                .replace("/>", " />")
                .replace("</PF>", "</PF\n>"),
        ),
        clean.replace(
            r#"<M n="4" v="4"/>"#,
            r#"<M v=" 4.0" extra="a>b" n="4"></M><New x="1"><Newer/></New>"#,
        ),
        clean.replace("</C>", &format!("{decoys}</C>")),
        document(
            TIME,
            &format!(
                r#"{}<M n="4" v="10"/>"#,
                TREE.replacen(r#"<M n="4" v="10"/>"#, "", 1)
            ),
        ),
    ];
    let expected = rows(&open_bytes(&clean).unwrap());
    for spelling in spellings {
        let run = open_bytes(&spelling).unwrap();
        assert_eq!(
            (rows(&run), column(&run, Scope::Inclusive)[0]),
            (expected.clone(), 10.0),
            "{spelling}"
        );
    }
}

#[test]
fn a_raw_metric_is_added_up_from_its_lines_and_scaled_by_its_period() {
    let metric = r#"<Metric i="0" n="time (sec).[0,0]" v="raw" t="nil">
        <Info><NV n="units" v="samples"/><NV n="period" v="10"/></Info></Metric>"#;
    let tree = r#"<PF i="2" f="1" n="1"><L i="3" l="5"><S i="4" l="6"><M n="0" v="1"/></S>
        <C i="5" l="7"><M n="0" v="2"/><PF i="6" f="2" n="2"><S i="7" l="1"><M n="0" v="4"/></S></PF></C></L></PF>"#;
    let run = open_bytes(document(metric, tree)).unwrap();
    assert_eq!(
        column(&run, Scope::Inclusive),
        [70.0, 70.0, 70.0, 10.0, 40.0, 40.0]
    );
    assert_eq!(
        column(&run, Scope::Exclusive),
        [0.0, 30.0, 30.0, 10.0, 40.0, 40.0]
    );
    assert_eq!(
        [&run.metrics[0].name, &run.metrics[0].unit],
        ["time (sec).[0,0]", "sec"]
    );
}

#[test]
fn stored_statistics_come_from_the_accumulators_and_count_zeros() {
    let names = ["Sum", "Mean", "Mean:num-src", "StdDev:accum2", "Min", "Max"]
        .into_iter()
        .zip(0..);
    let metrics: String = names
        .map(|(name, id)| format!(r#"<Metric i="{id}" n="t:{name} (I)" v="final"/>"#))
        .collect();
    let values = |values: [f64; 6]| -> String {
        values
            .into_iter()
            .zip(0..)
            .map(|(value, id)| format!(r#"<M n="{id}" v="{value}"/>"#))
            .collect()
    };
    // Two threads have 1 and 3 at the root, and 0 and 2 in `main`.
    let root = values([4.0, 4.0, 2.0, 10.0, 1.0, 3.0]);
    let main = values([2.0, 2.0, 2.0, 4.0, 2.0, 2.0]);
    let run = open_bytes(document(
        &metrics,
        &format!(r#"{root}<PF i="2" n="1">{main}</PF>"#),
    ))
    .unwrap();
    let statistics = |context| {
        let found = run
            .values
            .stored_statistics(Measure::inclusive(MetricId::MAIN), ContextId(context))
            .unwrap();
        [found.min, found.mean, found.max, found.stddev]
    };
    assert_eq!(
        [statistics(0), statistics(1)],
        [[1.0, 2.0, 3.0, 1.0], [0.0, 1.0, 2.0, 1.0]]
    );
    assert_eq!(
        (run.metrics.len(), run.origin.declared_workers),
        (1, Some(2))
    );
    assert!(column(&run, Scope::Exclusive)[1].is_nan());
}

#[test]
fn a_stored_formula_is_a_metric_unless_it_leads_back_to_itself() {
    let formula = |id, name, text| {
        format!(
            r#"<Metric i="{id}" n="{name}" o="{id}" v="derived"><MetricFormula t="view" frm="{text}"/></Metric>"#
        )
    };
    let metrics = [
        formula(1, "share", "100*#0/@4"),
        TIME.into(),
        formula(8, "a", "#9"),
        formula(9, "b", "#8+"),
    ];
    let run = open_bytes(document(&metrics.concat(), TREE)).unwrap();
    assert_eq!(
        run.metrics
            .iter()
            .map(|metric| &metric.name)
            .collect::<Vec<_>>(),
        ["time (us)", "share", "a", "b"]
    );
    let Content::Formula {
        exclusive: Some(share),
        ..
    } = &run.metrics[1].content
    else {
        panic!("no formula")
    };
    assert_eq!(
        share.evaluate(&|operand| if operand == Operand::Row(MetricId::MAIN) {
            4.0
        } else {
            10.0
        }),
        40.0
    );
    assert!(
        run.metrics[2..]
            .iter()
            .all(|metric| matches!(metric.content, Content::Unavailable(_)))
    );
}

#[test]
fn what_is_doubtful_opens_with_a_warning_or_as_unknown() {
    let warnings = |metrics, tree: &str| {
        open_bytes(document(metrics, tree))
            .unwrap()
            .warnings
            .concat()
    };
    assert!(warnings("", r#"<PF i="2" n="1"/>"#).contains("holds no values"));
    assert!(
        warnings(TIME, &TREE.replace(r#"<M n="5""#, r#"<M n="77""#)).contains("does not declare")
    );
    assert!(
        warnings(TIME, &TREE.replace(r#"f="2" n="2""#, r#"f="9" n="9""#)).contains("does not name")
    );
    for spelling in ["nan", "-nan", "inf", "1e999"] {
        for end in ["/>", " />"] {
            let tree = format!(r#"<M n="4" v="{spelling}"{end}"#);
            let run = open_bytes(document(TIME, &tree)).unwrap();
            assert!(column(&run, Scope::Inclusive)[0].is_nan());
        }
    }
}

#[test]
fn each_refusal_names_the_file_the_cause_and_what_to_do() {
    let clean = document(TIME, TREE);
    let utf16: Vec<u8> = format!("\u{feff}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let cases = [
        (Vec::new(), "ends at byte 0"),
        (b"not XML at all".to_vec(), "is not XML"),
        (utf16, "UTF-16"),
        (clean.replace("2.2", "4.0").into(), "development format"),
        (
            clean.replace("<HPCToolkitExperiment", "<HPCVIEWER").into(),
            "older than version 2.0",
        ),
        (b"<html><body/></html>".to_vec(), "root element is `html`"),
        (
            clean
                .replace("<SecCallPathProfile ", "<SecFlatProfile ")
                .into(),
            "flat profile",
        ),
        (clean.replace("</L>", "</S>").into(), "does not match"),
        (clean.replace("</L>", "").into(), "does not match"),
        (
            clean.replace(r#"v="6""#, r#"v="6,5""#).into(),
            "valid number",
        ),
        (
            clean.replace(r#"<L i="8""#, "<L i=8").into(),
            "expected a quoted value",
        ),
        (
            clean
                .replace(r#"<File i="2""#, r#"<File i="99999999999""#)
                .into(),
            "no valid id",
        ),
    ];
    for (bytes, cause) in cases {
        let error = open_bytes(bytes)
            .err()
            .unwrap_or_else(|| panic!("it opens in spite of: {cause}"));
        assert!(
            error.cause().contains(cause) && error.advice().is_some(),
            "{error}"
        );
        assert!(error.path().unwrap().ends_with(MAIN_FILE));
    }
}

#[test]
fn a_file_that_is_cut_anywhere_in_its_tree_is_refused() {
    let clean = document(TIME, TREE);
    for length in (1..clean.find("</SecCallPathProfileData").unwrap()).step_by(7) {
        assert!(
            open_bytes(&clean[..length])
                .err()
                .unwrap()
                .cause()
                .contains("the file ends"),
            "{length}"
        );
    }
}

#[test]
fn entities_that_the_file_defines_stay_text() {
    let laughs: String = (1..30)
        .map(|n| format!(r#"<!ENTITY e{n} "{}">"#, format!("&e{};", n - 1).repeat(9)))
        .collect();
    let entities = format!(r#"<!ENTITY e0 "ha">{laughs}<!ENTITY far SYSTEM "other.xml"> ]>"#);
    let run = open_bytes(
        document(TIME, TREE)
            .replace("]>", &entities)
            .replace(r#""main""#, r#""&e29;&far;""#),
    );
    assert_eq!(run.unwrap().tree.name(ContextId(1)), "&e29;&far;");
}

#[test]
fn what_multiplies_is_refused_at_its_limit() {
    let cause = |text: String| open_bytes(text).err().unwrap().cause().to_owned();
    let frames: String = (0..100)
        .map(|line| format!(r#"<PF n="1" l="{line}"/>"#))
        .collect();
    assert!(
        cause(document(TIME, &frames).replace("main", &"x".repeat(1 << 20)))
            .ends_with("names that it repeats")
    );
    let group = |group| {
        format!(r#"<MetricDB n="t (I)" db-id="0" db-num-metrics="1" db-glob="{group}.*"/>"#)
    };
    let groups: String = (0..300).map(group).collect();
    assert!(cause(document(&groups, TREE)).ends_with("limit of 256 measurement groups"));
}

#[test]
fn nesting_needs_no_stack() {
    const DEPTH: usize = 20_000;
    let tree = format!(
        "{}{}",
        r#"<PF n="1"><C l="1">"#.repeat(DEPTH),
        "</C></PF>".repeat(DEPTH)
    );
    let run = open_bytes(document(TIME, &tree)).unwrap();
    assert_eq!(run.tree.ancestors(ContextId::new(DEPTH)).count(), DEPTH);
}

#[test]
fn a_container_is_read_beyond_four_gigabytes() {
    const NODES: u32 = 400_000_000;
    let member_size = 32 + 8 * u64::from(NODES);
    let offsets = [0, 1, 2].map(|member| 8 + 3 * 16 + member * member_size);
    let mut file = tempfile::NamedTempFile::new().unwrap();
    // What lies between the pieces is a hole, which takes no room.
    let mut put = |offset: u64, pieces: &[&[u8]]| {
        file.seek(SeekFrom::Start(offset)).unwrap();
        file.write_all(&pieces.concat()).unwrap();
    };
    put(0, &[&3u32.to_be_bytes(), &3u32.to_be_bytes()]);
    for (index, (offset, (process, thread))) in
        (0u32..).zip(offsets.into_iter().zip([(0u32, 0u32), (3, 1), (3, 10)]))
    {
        put(
            8 + 16 * u64::from(index),
            &[
                &process.to_be_bytes(),
                &thread.to_be_bytes(),
                &offset.to_be_bytes(),
            ],
        );
        put(
            offset,
            &[METRIC_DB_MAGIC, &NODES.to_be_bytes(), &1u32.to_be_bytes()],
        );
        put(
            offset + member_size - 8,
            &[
                &f64::from(index + 1).to_be_bytes(),
                &END_MARKER.to_be_bytes(),
            ],
        );
    }
    for container in [
        FileDb2::open(file.path()).unwrap(),
        FileDb2::open_unmapped(file.path()).unwrap(),
    ] {
        assert_eq!(container.offsets(), offsets);
        assert_eq!(container.rank_labels(), ["0.0", "3.1", "3.10"]);
        assert_eq!(
            (
                container.number_of_ranks(),
                container.is_hybrid(),
                container.parallelism_level()
            ),
            (3, true, 2)
        );
        assert_eq!(container.context_values(NODES, 0).unwrap(), [1.0, 2.0, 3.0]);
        for (node, column) in [(0, 0), (NODES + 1, 0), (1, 1)] {
            assert!(
                container
                    .context_values(node, column)
                    .unwrap_err()
                    .cause()
                    .starts_with("there is no node")
            );
        }
        assert!(container.member(3).is_err());
    }
}
