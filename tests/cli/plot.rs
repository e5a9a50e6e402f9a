//! `rankscope plot`

use std::fs;

use crate::program::{Program, assert_close};
use crate::support::kamping::{Document, Node};

/// The numbers of one column of a CSV file that the program wrote.
fn column(program: &Program, file: &str, name: &str) -> Vec<f64> {
    let mut reader = csv::Reader::from_path(program.folder().join(file)).unwrap();
    let position = reader
        .headers()
        .unwrap()
        .iter()
        .position(|heading| heading == name)
        .unwrap();
    reader
        .records()
        .map(|record| record.unwrap()[position].parse().unwrap())
        .collect()
}

#[test]
fn every_format_gives_the_same_bytes_with_any_number_of_threads() {
    let program = Program::with_demo();
    for kind in ["ranks", "sorted", "histogram", "map", "flame", "band"] {
        for (name, threads) in [("a", 1), ("b", 3)] {
            program.text(&format!(
                "plot {kind} before after -o {name}.svg -o {name}.pdf -o {name}.png --dpi 50 --jobs {threads}"
            ));
        }
        for (extension, start) in [
            ("svg", &b"<svg "[..]),
            ("pdf", b"%PDF"),
            ("png", b"\x89PNG"),
        ] {
            let [a, b] = ["a", "b"].map(|name| {
                fs::read(program.folder().join(name).with_extension(extension)).unwrap()
            });
            assert!(a.starts_with(start) && a == b, "{kind}.{extension}");
        }
    }
}

#[test]
fn a_figure_has_its_size_and_a_pdf_its_font() {
    let program = Program::with_demo();
    program.text("plot ranks before -o a.pdf -o a.png --width 127 --height 50.8 --dpi 100");
    let png = fs::read(program.folder().join("a.png")).unwrap();
    assert_eq!(
        png[16..24],
        [500u32.to_be_bytes(), 200u32.to_be_bytes()].concat()
    );
    let pdf =
        String::from_utf8_lossy(&fs::read(program.folder().join("a.pdf")).unwrap()).into_owned();
    assert!(
        ["+Inter", "/FontFile", "/ToUnicode"]
            .iter()
            .all(|part| pdf.contains(part))
    );
}

#[test]
fn the_data_is_what_ranks_prints_and_groups_add_up() {
    let program = Program::with_demo();
    let printed = program.json("ranks before --function MPI_Allreduce");
    let printed: Vec<f64> = printed["values"]
        .as_array()
        .unwrap()
        .iter()
        .map(|value| value.as_f64().unwrap())
        .collect();
    for (file, options) in [
        ("ranks.csv", "ranks"),
        ("groups.csv", "ranks --group process"),
        ("map.csv", "map"),
        ("bins.csv", "histogram"),
    ] {
        program.text(&format!(
            "plot {options} before --function MPI_Allreduce --all-ranks -o {file}"
        ));
    }
    assert_eq!(column(&program, "ranks.csv", "value"), printed);
    for file in ["groups.csv", "map.csv"] {
        assert_close(
            column(&program, file, "value").iter().sum(),
            printed.iter().sum(),
        );
    }
    assert!(column(&program, "groups.csv", "value").len() < printed.len());
    assert_eq!(
        column(&program, "bins.csv", "count").iter().sum::<f64>(),
        printed.len() as f64
    );
}

#[test]
fn a_ratio_of_a_process_is_that_of_its_sums() {
    let program = Program::with_demo();
    program.text(
        "plot ranks before --derive 'two=($0+$0)/$0' --metric two --group process -o two.csv",
    );
    assert!(
        column(&program, "two.csv", "value")
            .iter()
            .all(|&ratio| ratio == 2.0)
    );
}

#[test]
fn what_cannot_be_drawn_is_explained_and_writes_nothing() {
    let program = Program::with_demo();
    for (arguments, cause) in [
        ("ranks before -o a.svg -o a.jpg", "End it in .svg"),
        (
            "ranks before -o missing/a.svg",
            "missing/a.svg: cannot write: its folder does not exist",
        ),
        ("ranks before -o a.svg --threads 0", "at least 1"),
        ("ranks before -o a.svg --width 0", "from 30 to 1000"),
        ("ranks before -o a.svg --only 1", "no run 1"),
        (
            "ranks before -o a.svg --row bottom-up:0:3:caller:4000000000",
            "there is no row",
        ),
        ("iterations before -o a.svg", "no iterations"),
    ] {
        let message = program.refusal(&format!("plot {arguments}"));
        assert!(message.contains(cause), "{message}");
    }
    assert!(!program.folder().join("a.svg").exists());
}

#[test]
fn letters_that_the_font_lacks_get_a_warning_where_they_are_lost() {
    let outcome = Program::with_demo().run("plot ranks before --title 計算 -o a.pdf -o a.svg");
    assert_eq!((outcome.code, outcome.errors.lines().count()), (0, 1));
    assert!(
        outcome.errors.contains("a.pdf") && outcome.errors.contains('計'),
        "{}",
        outcome.errors
    );
}

#[test]
fn a_figure_says_what_it_leaves_out_and_keeps_the_beginning_of_a_long_title() {
    let program = Program::with_demo();
    let svg = |options: &str| {
        program.text(&format!(
            "plot ranks before --process 0-7 --x-zoom 0.5..1 -o a.svg {options}"
        ));
        fs::read_to_string(program.folder().join("a.svg")).unwrap()
    };
    let zoomed = svg("");
    assert!(
        zoomed.contains(">Magnified · Only process 0-7<")
            && zoomed.contains(">p4.t0<")
            && !zoomed.contains(">p2.t0<")
    );
    let titled = svg(&format!("--title Imbalance::{}step(2)", "of::".repeat(40)));
    assert!(titled.contains(">Imbalance::of") && !titled.contains("Magnified"));
}

#[test]
fn a_figure_never_replaces_the_run_that_it_shows() {
    let program = Program::with_demo();
    let timer = program.folder().join("timer.json");
    let document = Document {
        nodes: vec![Node {
            depth: 0,
            name: "main".into(),
            modes: vec!["gather"],
            samples: vec![vec![1.0, 2.0]],
        }],
        is_counter: false,
        config: Vec::new(),
    };
    fs::write(&timer, document.simple_json()).unwrap();
    fs::hard_link(&timer, program.folder().join("same.csv")).unwrap();
    let outcome = program.run("plot ranks timer.json -o same.csv");
    assert_eq!(outcome.code, 2);
    assert!(outcome.errors.contains("the export is made from"));
    assert_eq!(fs::read_to_string(timer).unwrap(), document.simple_json());
}

#[test]
fn long_labels_are_wrapped_and_the_legend_can_be_left_out() {
    let program = Program::in_empty_folder();
    let function = "tea_leaf_kernel_cg_module.tea_leaf_kernel_solve_cg_fortran_calc_p_";
    let runs = ["before", "after"].map(|run| format!("{run}-{}", "with-a-long-name-".repeat(5)));
    for (run, seconds) in runs.iter().zip([2.0, 3.0]) {
        crate::support::studies::write_profile(
            &program.folder().join(run),
            4,
            &[(function, seconds, 1.0), ("io", 1.0, 1.0)],
        );
    }
    let drawn = |options: &str| {
        program.text(&format!("plot {options} {} -o a.svg", runs.join(" ")));
        std::fs::read_to_string(program.folder().join("a.svg")).unwrap()
    };
    for kind in ["ranks", "sorted", "histogram", "map", "band"] {
        let figure = drawn(&format!("{kind} --function {function}"));
        assert!(
            !figure.contains('…') && figure.contains("calc_p_") && figure.contains("before-"),
            "{kind}"
        );
    }
    let changes = drawn("changes");
    assert!(!changes.contains('…') && changes.contains("calc_p_"));
    assert!(!drawn("ranks --no-legend").contains("before-"));
}
