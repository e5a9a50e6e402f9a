//! Files that are no files, that change while they are read, or whose names and numbers are odd.

use crate::program::Program;
use crate::support::cubex::{Encoding, Metric, Report};

/// `main` calls `callee` on two ranks, and the callee's time on the second is `value`.
fn write_report(program: &Program, file: &str, callee: &str, value: f64) {
    let value = Box::new(move |path, rank| if (path, rank) == (1, 1) { value } else { 1.0 });
    let metrics = vec![Metric {
        name: "time",
        depth: 0,
        storage: "EXCLUSIVE",
        value_type: "DOUBLE",
        value,
    }];
    let call_paths = vec![(0, "main".into()), (1, callee.into())];
    let report = Report {
        call_paths,
        processes: 2,
        threads: 1,
        metrics,
        encoding: Encoding::default(),
    };
    report.write(&program.folder().join(file)).unwrap();
}

#[test]
fn a_value_that_is_not_finite_is_unknown_everywhere_and_never_passes_the_gate() {
    let program = Program::with_demo();
    write_report(&program, "good.cubex", "solve", 1.0);
    for value in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        write_report(&program, "bad.cubex", "solve", value);
        let assert_clean = |text: &str, command: &str| {
            let mut words = text.split(|letter: char| !letter.is_alphabetic());
            assert!(
                !words.any(|word| ["nan", "inf"].contains(&&*word.to_lowercase())),
                "{command}, {value}: {text}"
            );
        };
        let commands = [
            "info",
            "tree --stats",
            "tree --view bottom-up",
            "tree --view flat",
            "ranks",
            "diff good.cubex",
        ];
        for (command, format) in commands
            .into_iter()
            .flat_map(|it| ["text", "csv", "json"].map(|format| (it, format)))
        {
            assert_clean(
                &program.text(&format!("{command} bad.cubex --format {format}")),
                command,
            );
        }
        for kind in ["ranks", "histogram", "map", "flame", "changes good.cubex"] {
            match program
                .run(&format!("plot {kind} bad.cubex -o figure.svg"))
                .code
            {
                0 => assert_clean(
                    &std::fs::read_to_string(program.folder().join("figure.svg"))
                        .map(text_of)
                        .unwrap(),
                    kind,
                ),
                code => assert_eq!(code, 2, "{kind}, {value}"),
            }
        }
        assert!(program.json("tree bad.cubex")["rows"][0]["inclusive"]["time"].is_null());
        let flat = program.text("tree bad.cubex --view flat");
        assert!(flat.contains("main") && !flat.contains('%'), "{flat}");
        for runs in ["good.cubex bad.cubex", "bad.cubex good.cubex"] {
            assert!(
                program
                    .refusal(&format!("diff {runs} --fail-above 5%"))
                    .contains("bad.cubex")
            );
        }
    }
}

/// Without embedded fonts and images, whose letters can spell anything.
fn text_of(svg: String) -> String {
    svg.split(['"', '(', ')'])
        .filter(|part| !part.contains("base64,"))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn control_characters_reach_the_terminal_in_no_format_warning_or_error() {
    const ODD: &str = "a\u{1b}[2J\u{9b}\u{7f}\u{7}z";
    let program = Program::with_demo();
    write_report(&program, "good.cubex", "solve", 1.0);
    write_report(&program, "odd.cubex", ODD, 9.0);
    let timers =
        format!("{ODD}={ODD} root.{ODD}:max=[nan] root.b:gather=[[1.5, 2.5]] root.{ODD}:sum=[1]");
    std::fs::write(program.folder().join("timers.txt"), timers).unwrap();
    std::fs::write(
        program.folder().join("cut.txt"),
        format!(" root.a:max=[{ODD}]"),
    )
    .unwrap();
    let commands = [
        "info odd.cubex",
        "tree odd.cubex",
        "diff good.cubex odd.cubex --fail-above 5%",
        "scaling --weak good.cubex odd.cubex",
        "info timers.txt",
        "tree timers.txt --metric missing",
        "info cut.txt",
    ];
    for (command, format) in commands
        .into_iter()
        .flat_map(|it| ["text", "csv", "json"].map(|format| (it, format)))
    {
        let outcome = program.run(&format!("{command} --format {format}"));
        let text = outcome.output + &outcome.errors;
        assert!(
            !text.contains(|letter: char| letter.is_control() && letter != '\n'),
            "{command}: {text:?}"
        );
        assert!(
            text.contains("[2J") || command.starts_with("scaling"),
            "{command}: {text}"
        );
    }
    assert_eq!(program.json("tree odd.cubex")["rows"][2]["name"], ODD);
}

#[test]
fn a_damaged_row_deep_in_a_large_report_is_a_warning() {
    let program = Program::with_demo();
    let path = program.folder().join("large.cubex");
    let encoding = Encoding {
        compressed: true,
        ..Encoding::default()
    };
    Report {
        encoding,
        ..Report::synthetic(700, 2048)
    }
    .write(&path)
    .unwrap();
    let mut bytes = std::fs::read(&path).unwrap();
    // In the first stream of the first member, which has the visits.
    bytes[512 + 19 + 700 * 24 + 4] ^= 0x55;
    std::fs::write(&path, bytes).unwrap();
    let outcome =
        program.run("tree large.cubex --depth 0 --format json --metric time --metric visits");
    let root = &serde_json::from_str::<serde_json::Value>(&outcome.output).unwrap()["rows"][0]["inclusive"];
    assert!(outcome.code == 0 && root["time"].is_f64() && root["visits"].is_null());
    assert!(
        outcome
            .errors
            .starts_with("warning: Some values of the metric visits"),
        "{}",
        outcome.errors
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_pipe_a_device_or_a_folder_in_place_of_a_file_is_refused() {
    let program = Program::with_demo();
    let make_pipe = |name: &str| {
        rustix::fs::mkfifoat(
            rustix::fs::CWD,
            program.folder().join(name),
            rustix::fs::Mode::RWXU,
        )
        .unwrap();
    };
    std::fs::create_dir_all(program.folder().join("folder/meta.db")).unwrap();
    std::fs::remove_file(program.folder().join("before/experiment.xml")).unwrap();
    ["before/experiment.xml", "timer.json", "traces.otf2"]
        .into_iter()
        .for_each(make_pipe);
    std::os::unix::fs::symlink("/dev/zero", program.folder().join("profile.cubex")).unwrap();
    for (opened, named) in [("before", "experiment.xml"), ("folder", "meta.db")]
        .into_iter()
        .chain(["timer.json", "traces.otf2", "profile.cubex"].map(|file| (file, file)))
    {
        assert!(
            program
                .refusal(&format!("info {opened}"))
                .contains(&format!("{named}: not a regular file"))
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_shrinks_while_it_is_open_is_named() {
    use std::io::Read;
    use std::process::Stdio;

    let program = Program::with_demo();
    let path = program.folder().join("run.cubex");
    for how in ["mapped", "positioned"] {
        // A warning comes between opening and reading. That of a damaged metric with this name fills the pipe.
        let mut report = Report::synthetic(50, 4);
        let name = "long".repeat(1 << 18).leak();
        let value = Box::new(|_, _| 1.0);
        report.metrics.push(Metric {
            name,
            depth: 0,
            storage: "INCLUSIVE",
            value_type: "DOUBLE",
            value,
        });
        report.write(&path).unwrap();
        let mut bytes = std::fs::read(&path).unwrap();
        let index = memchr::memmem::rfind(&bytes, b"CUBEX.INDEX").unwrap();
        bytes[index] = 0;
        std::fs::write(&path, bytes).unwrap();
        let mut command = program.command(&format!("tree run.cubex --read {how}"));
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        std::fs::File::create(&path).unwrap();
        let ended = child.wait_with_output().unwrap();
        let errors = String::from_utf8(ended.stderr)
            .unwrap()
            .lines()
            .last()
            .unwrap()
            .replace("long", "");
        assert!(
            ended.status.code() == Some(2) && errors.starts_with("error: run.cubex: "),
            "{how}: {errors}"
        );
        assert!(errors.contains("changed on disk"), "{errors}");
    }
}
