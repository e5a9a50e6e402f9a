//! Comparisons of real runs, of real trees with edited copies, and of generated pairs with planted changes.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use rankscope::internal::{
    Comparison, ContextId, Engine, FileId, Function, Kind, Progress, Site, Study, Symbols, TableOf,
    Tree, TreeBuilder, ViewKind,
};
use serde_json::Value;

fn root() -> PathBuf {
    std::env::var_os("RANKSCOPE_CORPUS")
        .expect("RANKSCOPE_CORPUS is not set")
        .into()
}

fn real(name: &str) -> PathBuf {
    root().join("corpus").join(name)
}

fn text(words: &str, paths: &[PathBuf]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_rankscope"))
        .args(words.split(' '))
        .args(paths)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn json(words: &str, paths: &[PathBuf]) -> Value {
    serde_json::from_str(&text(&format!("{words} --format json"), paths)).unwrap()
}

fn row<'a>(document: &'a Value, name: &str) -> &'a Value {
    document["rows"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["name"] == name)
        .unwrap_or_else(|| panic!("no row {name}"))
}

fn tree(path: &Path) -> Arc<Tree> {
    let table = Engine::default()
        .get(
            &TableOf(Study::of([path]), ViewKind::TopDown),
            &Progress::default(),
        )
        .unwrap();
    table.runs()[0].experiment.tree.clone()
}

/// For each context of `a`, its partner in `b`.
fn partners(a: &Arc<Tree>, b: &Arc<Tree>) -> Vec<Option<ContextId>> {
    let comparison = Comparison::new(&[a.clone(), b.clone()], &Progress::default()).unwrap();
    a.ids()
        .map(|context| comparison.partner(0, 1, context))
        .collect()
}

#[test]
#[ignore = "needs RANKSCOPE_CORPUS to name a folder with corpus/ and expected/"]
fn real_pairs_read_well() {
    for (a, b) in [
        ("cubex/tealeaf-baseline", "cubex/tealeaf-optimized"),
        ("cubex/mapflow-5m-p40", "cubex/mapflow-papi-p40"),
        ("kamping/sort-p2", "kamping/sort-p8"),
    ] {
        assert!(
            json("diff --depth 0", &[a, b].map(real))["matched"]
                .as_f64()
                .unwrap()
                > 0.95,
            "{a}"
        );
    }
    let flash = ["hpctoolkit-xml/flash-1", "hpctoolkit-xml/flash-3"].map(real);
    let merged = json("diff", &flash);
    assert_eq!(merged["matched"], Value::Null);
    assert_eq!(
        ["MAIN__", "driver_evolveflash_"].map(|name| &row(&merged, name)["status"]),
        ["gone", "both"]
    );
    assert!(text("diff", &flash).contains("--pair 'CPUTIME (usec)=PAPI_MEM_WCY'"));

    let lulesh = json(
        "diff --depth 8",
        &[
            "hpctoolkit-xml/lulesh-xmlonly",
            "hpctoolkit-sparse/lulesh-27x5",
        ]
        .map(real),
    );
    assert_eq!(
        row(
            &lulesh,
            "CalcHourglassControlForElems(Domain&, double*, double)"
        )["status"],
        "both"
    );

    let loops = [
        "hpctoolkit-sparse/loops-cputime",
        "hpctoolkit-sparse/loops-cputime-nostruct",
    ]
    .map(real);
    assert!(text("diff", &loops).contains(
        "Almost nothing pairs. Most of the cost of loops-cputime-nostruct is in code without"
    ));
}

#[test]
#[ignore = "needs RANKSCOPE_CORPUS to name a folder with corpus/ and expected/"]
fn real_scaling_studies_give_the_known_losses() {
    for (kind, paths, workers, loss) in [
        (
            "--weak",
            ["cubex/lulesh-p27", "cubex/lulesh-p343"],
            [27, 343],
            0.622,
        ),
        (
            "--strong",
            ["cubex/mapflow-5m-p20", "cubex/mapflow-5m-p40"],
            [20, 40],
            0.236,
        ),
    ] {
        let study = json(&format!("scaling {kind} --depth 0"), &paths.map(real));
        assert_eq!(study["workers"], serde_json::json!(workers));
        assert!(
            (study["rows"][0]["loss"]["inclusive"].as_f64().unwrap() - loss).abs() < 0.0005,
            "{study}"
        );
    }
}

#[test]
#[ignore = "needs RANKSCOPE_CORPUS to name a folder with tools/make_hpctoolkit.py, and numpy"]
fn planted_changes_are_found_and_nothing_pairs_wrongly() {
    for (format, seed) in ["sparse", "xml"]
        .into_iter()
        .flat_map(|format| ["1", "2", "3"].map(|seed| (format, seed)))
    {
        let scratch = tempfile::tempdir().unwrap();
        let paths = ["a", "b"].map(|name| scratch.path().join(name));
        for (path, variant) in paths.iter().zip([None, Some("--variant")]) {
            let mut generator = Command::new("python3");
            generator
                .arg(root().join("tools/make_hpctoolkit.py"))
                .arg(path)
                .args(variant);
            generator.args([
                "--format",
                format,
                "--seed",
                seed,
                "--contexts",
                "20000",
                "--processes",
                "2",
                "--metrics",
                "1",
            ]);
            let output = generator.output().expect("this test needs python3");
            assert!(
                output.status.success(),
                "the generator failed. It needs numpy: `pip install -r .ci/requirements.txt`.\n{}",
                String::from_utf8_lossy(&output.stderr)
            );
        }
        let truths = paths.each_ref().map(|path| {
            serde_json::from_slice::<Value>(&std::fs::read(path.join("truth.json")).unwrap())
                .unwrap()
        });
        check_pairs(&tree(&paths[0]), &tree(&paths[1]), &truths[1]["planted"]);
        check_planted_values(&json("diff --view flat --depth 1", &paths), &truths);
    }
}

fn check_pairs(a: &Arc<Tree>, b: &Arc<Tree>, planted: &Value) {
    let partners = partners(a, b);
    let shift = planted["line_shift"].as_u64().unwrap() as u32;
    for (context, partner) in a
        .ids()
        .zip(&partners)
        .filter_map(|(context, partner)| Some((context, (*partner)?)))
    {
        let one = a.site(context);
        let other = b.site(partner);
        assert_eq!(
            (one.kind, &a.function(context).name),
            (other.kind, &b.function(partner).name)
        );
        for (before, after) in [(one.line, other.line), (one.call_line, other.call_line)] {
            assert!(
                before == 0 || after == before + shift,
                "{one:?} pairs with {other:?}"
            );
        }
    }
    let added = b
        .ids()
        .filter(|&context| planted["added"]["function"] == *b.name(context));
    let surviving = b.count() - added.map(|context| b.subtree(context).len()).sum::<usize>();
    let paired = partners.iter().flatten().count();
    assert!(
        paired as f64 >= 0.999 * surviving as f64,
        "{paired} of {surviving} rows pair"
    );
}

fn check_planted_values(flat: &Value, truths: &[Value; 2]) {
    let metric = truths[0]["metrics"][0]["name"].as_str().unwrap();
    for (change, status) in [("slower", "both"), ("removed", "gone"), ("added", "new")] {
        let name = truths[1]["planted"][change]["function"].as_str().unwrap();
        assert_eq!(row(flat, name)["status"], status);
        for (truth, side) in truths.iter().zip(["a", "b"]) {
            let function = truth["flat"]
                .as_array()
                .unwrap()
                .iter()
                .find(|row| row["function"] == name)
                .unwrap();
            let expected = function["exclusive"][metric].as_f64().unwrap();
            let found = row(flat, name)[side]["exclusive"][metric]
                .as_f64()
                .unwrap_or(0.0);
            assert!(
                (found - expected).abs() <= 1e-5 * expected,
                "{name} in {side}: {found}, not {expected}"
            );
        }
    }
}

#[test]
#[ignore = "needs RANKSCOPE_CORPUS to name a folder with corpus/ and expected/"]
fn real_trees_pair_with_their_rebuilt_copies() {
    let shifts: [fn(u32) -> u32; 3] = [
        |line| line + 3 + line / 10,
        |line| line + line / 50,
        |line| 2 * line,
    ];
    for name in ["kripke-64", "pop-8", "npb-is-32-merged"] {
        let original = tree(&real("hpctoolkit-xml").join(name));
        for (seed, shift) in (0..).zip(shifts) {
            let (copy, sources) = rebuilt(
                &original,
                |line| if line == 0 { 0 } else { shift(line) },
                seed,
            );
            let partners = partners(&original, &Arc::new(copy));
            let shapes = shapes(&original);
            let pairs = || {
                original
                    .ids()
                    .zip(&partners)
                    .filter_map(|(context, partner)| Some((context, sources[(*partner)?.index()])))
            };
            // Siblings that are alike in everything cannot be told apart, and need not be.
            let wrong = pairs().filter(|&(context, source)| {
                source.map(|source| shapes[source.index()]) != Some(shapes[context.index()])
            });
            let describe = |context: ContextId| {
                format!("{} {:?}", original.name(context), original.site(context))
            };
            let wrong: Vec<_> = wrong
                .map(|(context, source)| (describe(context), source.map(describe)))
                .collect();
            assert!(
                wrong.is_empty(),
                "wrong pairs in {name}, edit {seed}: {wrong:#?}"
            );
            let paired = pairs().count();
            let all = original.count();
            assert!(
                paired as f64 >= 0.999 * all as f64,
                "{paired} of {all} rows pair in {name}, edit {seed}"
            );
        }
    }
}

/// A hash of each subtree that ignores the order of siblings.
fn shapes(tree: &Tree) -> Vec<u64> {
    use std::hash::{BuildHasher, RandomState};
    let hasher = RandomState::new();
    let mut shapes = vec![0u64; tree.count()];
    for context in tree.ids().rev() {
        let below = tree
            .children(context)
            .fold(0u64, |sum, child| sum.wrapping_add(shapes[child.index()]));
        shapes[context.index()] = hasher.hash_one((tree.site(context), below));
    }
    shapes
}

/// The tree as another build gives it: in another folder, with shifted lines, suffixes, a wrapper around a
/// large function, and siblings in another order. Each of its contexts comes with its original.
fn rebuilt(tree: &Tree, shift: impl Fn(u32) -> u32, seed: u64) -> (Tree, Vec<Option<ContextId>>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut symbols = Symbols::default();
    let moved = |path: &str| format!("/another/build/{}", path.rsplit('/').next().unwrap());
    for path in &tree.symbols().files()[1..] {
        symbols.add_file(moved(path));
    }

    for function in &tree.symbols().functions()[1..] {
        let suffix = if function.name.starts_with('<') {
            ""
        } else {
            [".isra.0", ".constprop.1", "", ""][random.usize(..4)]
        };
        let name = format!("{}{suffix}", function.name).into();
        let module = symbols.add_module(moved(tree.symbols().module(function.module)));
        symbols.add_function(Function {
            name,
            line: shift(function.line),
            module,
            ..function.clone()
        });
    }
    let wrapper = symbols.add_function(Function {
        name: "wrapper".into(),
        ..Function::default()
    });
    let is_large = |&context: &ContextId| {
        tree.kind(context) == Kind::Function && tree.subtree(context).len() > tree.count() / 20
    };
    let wrapped = random.choice(tree.ids().filter(is_large).collect::<Vec<_>>());

    let mut builder = TreeBuilder::new(None, 0);
    let mut sources = vec![Some(ContextId::ROOT)];
    let mut pending: Vec<(ContextId, ContextId)> = tree
        .children(ContextId::ROOT)
        .map(|top| (top, ContextId::ROOT))
        .collect();
    while let Some((context, mut parent)) = pending.pop() {
        let mut site = Site {
            line: shift(tree.site(context).line),
            call_line: shift(tree.site(context).call_line),
            ..*tree.site(context)
        };
        if Some(context) == wrapped {
            parent = builder.push(
                parent,
                Site {
                    function: wrapper,
                    file: FileId(0),
                    line: 0,
                    ..site
                },
                None,
            );
            (site.call_file, site.call_line) = (FileId(0), 0);
            sources.push(None);
        }
        let copy = builder.push(parent, site, None);
        sources.push(Some(context));
        let mut children: Vec<ContextId> = tree.children(context).collect();
        random.shuffle(&mut children);
        pending.extend(children.into_iter().map(|child| (child, copy)));
    }
    (builder.finish(symbols), sources)
}

#[test]
#[ignore = "needs RANKSCOPE_CORPUS to name a folder with corpus/ and expected/"]
fn the_gate_stops_at_losses_and_not_at_other_warnings() {
    let gate = |options: &str, paths: [&str; 2]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rankscope"));
        command
            .args(["diff", "--fail-above", "5%"])
            .args(options.split_whitespace())
            .args(paths.map(real));
        command.output().unwrap().status.code().unwrap()
    };
    for name in [
        "otf2/every-record",
        "otf2/stencil4d-32",
        "otf2/tour-sampled",
        "hpctoolkit-xml/gauss-partial",
    ] {
        assert_eq!(gate("", [name; 2]), 0, "{name}");
    }
    assert_eq!(
        gate("--per-process", ["hpctoolkit-xml/gauss-partial"; 2]),
        2
    );
    let copying = "hpctoolkit-sparse/mpi-gpu-40";
    let other = "hpctoolkit-sparse/loops-cuda-pc";
    assert_eq!(
        [[copying, other], [other, copying]].map(|paths| gate("--metric GXCOPY", paths)),
        [2, 1]
    );
}
