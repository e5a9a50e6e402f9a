//! Zero, unknown, undefined and bounds read differently in every format.

use serde_json::{Value, json};

use crate::program::Program;
use crate::support::studies::write_profile;

/// A KaMPIng timer without `gather`: `once` has one sample, `twice` two, and `idle` took no time.
fn with_timer() -> Program {
    let timer = |min: Value, max: Value| json!({"statistics": {"min": min, "max": max}});
    let root = json!({
        "statistics": {},
        "twice": timer(json!([1.0, 1.0]), json!([2.0, 3.0])),
        "once": timer(json!([1.25]), json!([4.0])),
        "idle": timer(json!([0.0]), json!([0.0])),
    });
    let program = Program::with_demo();
    // Only the timer's six decimals tell whole seconds from a count.
    let text = json!({"data": {"root": root}, "config": {}})
        .to_string()
        .replace(".0", ".000000");
    std::fs::write(program.folder().join("timer.json"), text).unwrap();
    program
}

fn row<'a>(document: &'a Value, name: &str) -> &'a Value {
    document["rows"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["name"] == name)
        .unwrap()
}

fn line<'a>(text: &'a str, name: &str) -> &'a str {
    text.lines().find(|line| line.ends_with(name)).unwrap()
}

#[test]
fn a_sum_of_extremes_is_marked_as_a_bound() {
    let program = with_timer();
    let tree = program.json("tree timer.json");
    assert_eq!(row(&tree, "twice")["inclusive"]["time.max"], 5.0);
    assert_eq!(
        row(&tree, "twice")["notes"]["time.max:inclusive"],
        "upper_bound"
    );
    assert_eq!(
        row(&tree, "twice")["notes"]["time.min:inclusive"],
        "lower_bound"
    );
    assert_eq!(
        tree["rows"][0]["notes"]["time.max:inclusive"],
        "upper_bound"
    );
    assert_eq!(row(&tree, "once").get("notes"), None);

    let text = program.text("tree timer.json --stats");
    assert!(
        line(&text, "twice").contains("<= 5") && line(&text, "twice").contains(">= 2"),
        "{text}"
    );
    assert!(!line(&text, "once").contains('='), "{text}");
    assert!(
        line(&program.text("tree timer.json --format csv"), "twice")
            .contains("time.max:inclusive=upper_bound")
    );
    assert_eq!(
        program.json("info timer.json")["metrics"][0]["note"],
        "upper_bound"
    );
}

#[test]
fn figures_mark_their_bounds() {
    let program = with_timer();
    for (kind, mark) in [("band", "twice (bounds)"), ("flame", "upper bound")] {
        program.text(&format!("plot {kind} timer.json -o figure.svg"));
        assert!(
            std::fs::read_to_string(program.folder().join("figure.svg"))
                .unwrap()
                .contains(mark),
            "{kind}"
        );
    }
}

#[test]
fn a_difference_of_two_bounds_is_no_bound() {
    let compared = with_timer().json("diff timer.json timer.json");
    assert_eq!(
        row(&compared, "twice")["notes"]["time.max:inclusive:delta"],
        "approximate"
    );
}

#[test]
fn a_division_by_zero_is_undefined_and_a_missing_input_unknown() {
    let program = with_timer();
    let formulas = r#"--derive 'rate=1/"time.max"' --derive 'copy=2*$1' --metric rate --metric copy --min-share 0"#;
    let tree = program.json(&format!("tree timer.json {formulas}"));
    assert_eq!(
        row(&tree, "idle")["inclusive"],
        json!({"rate": null, "copy": null})
    );
    assert_eq!(
        row(&tree, "idle")["notes"],
        json!({"rate:inclusive": "undefined", "rate:exclusive": "undefined"})
    );
    let text = program.text(&format!("tree timer.json {formulas}"));
    assert_eq!(
        line(&text, "idle").split_whitespace().collect::<Vec<_>>(),
        ["n/a", "n/a", "?", "idle"]
    );
}

#[test]
fn comparisons_say_that_their_totals_are_bounds() {
    let program = with_timer();
    assert!(
        program
            .text("diff timer.json timer.json")
            .contains("Each total is an upper bound")
    );
    assert!(
        program
            .text("scaling timer.json timer.json --strong --workers 2,4")
            .contains("loses about 50.0%")
    );
}

/// Three threads with 1, 1 and 4 s, of which the file keeps only statistics.
#[test]
fn stored_statistics_can_hide_idle_threads() {
    let mut metrics = String::new();
    let mut values = String::new();
    let statistics = [
        ("Sum", 6),
        ("Mean", 6),
        ("Mean:num-src", 3),
        ("StdDev:accum2", 18),
        ("Min", 1),
        ("Max", 4),
    ];
    for (position, (name, value)) in statistics.into_iter().enumerate() {
        for (id, scope) in [(2 * position, "I"), (2 * position + 1, "E")] {
            metrics += &format!(r#"<Metric i="{id}" n="t (sec):{name} ({scope})" v="final"/>"#);
            values += &format!(r#"<M n="{id}" v="{value}"/>"#);
        }
    }
    let document = format!(
        r#"<HPCToolkitExperiment version="2.2"><Header n="app"/><SecCallPathProfile i="0"><SecHeader>
        <MetricTable>{metrics}</MetricTable><ProcedureTable><Procedure i="1" n="main"/></ProcedureTable></SecHeader>
        <SecCallPathProfileData>{values}<PF i="2" n="1">{values}</PF></SecCallPathProfileData>
        </SecCallPathProfile></HPCToolkitExperiment>"#
    );
    let program = Program::with_demo();
    std::fs::write(program.folder().join("experiment.xml"), document).unwrap();
    let tree = program.json("tree experiment.xml --stats");
    assert_eq!(
        row(&tree, "main")["notes"],
        json!({"t (sec):inclusive:min": "upper_bound"})
    );
    assert_eq!(
        program.json("info experiment.xml")["overview"]["imbalance"],
        json!([])
    );
    assert!(
        program
            .text("info experiment.xml")
            .contains("Some ranks hardly ran")
    );
}

/// Three processes of which one has half as much to do again as the mean, below these top frames.
fn summary_of_processes(program: &Program, frames: &str) -> String {
    let mut metrics = String::new();
    let mut values = String::new();
    let statistics = [
        ("Sum", 6),
        ("Mean", 6),
        ("Mean:num-src", 3),
        ("StdDev:accum2", 14),
        ("Min", 1),
        ("Max", 3),
    ];
    for (position, (name, value)) in statistics.into_iter().enumerate() {
        for (id, scope) in [(2 * position, "I"), (2 * position + 1, "E")] {
            metrics += &format!(r#"<Metric i="{id}" n="t (sec):{name} ({scope})" v="final"/>"#);
            values += &format!(r#"<M n="{id}" v="{value}"/>"#);
        }
    }
    let frames = frames.replace("VALUES", &values);
    let document = format!(
        r#"<HPCToolkitExperiment version="2.2"><Header n="app"/><SecCallPathProfile i="0"><SecHeader>
        <MetricTable>{metrics}</MetricTable><ProcedureTable><Procedure i="1" n="main"/>
        <Procedure i="2" n="MPI_Barrier"/><Procedure i="3" n="&lt;thread root&gt;"/></ProcedureTable></SecHeader>
        <SecCallPathProfileData>{values}{frames}</SecCallPathProfileData>
        </SecCallPathProfile></HPCToolkitExperiment>"#
    );
    std::fs::write(program.folder().join("experiment.xml"), document).unwrap();
    program.text("info experiment.xml")
}

#[test]
fn uneven_processes_are_not_taken_for_threads() {
    let program = Program::in_empty_folder();
    let main = r#"<PF i="4" n="1">VALUES<C i="5"><PF i="6" n="2"/></C></PF>"#;
    let of_processes = summary_of_processes(&program, main);
    assert!(
        of_processes.contains("main loses 1.00 s") && !of_processes.contains("thread"),
        "{of_processes}"
    );
    let with_threads = summary_of_processes(&program, &format!(r#"{main}<PF i="7" n="3"/>"#));
    assert!(with_threads.contains("Some ranks hardly ran"));
}

#[test]
fn a_run_that_only_waits_is_not_said_to_lack_ranks() {
    let program = Program::in_empty_folder();
    write_profile(
        &program.folder().join("run"),
        4,
        &[("MPI_Barrier", 1.0, 1.0)],
    );
    assert!(
        program
            .text("info run")
            .contains("All measured cost is in communication")
    );
}
