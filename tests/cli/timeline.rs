//! `plot timeline`

use crate::program::Program;
use crate::support::otf2::{Event, Layout, Writer};

fn written(program: &Program, arguments: &str, name: &str) -> String {
    program.text(&format!("plot timeline {arguments} -o {name}"));
    std::fs::read_to_string(program.folder().join(name)).unwrap()
}

#[test]
fn a_sampled_timeline_says_so_and_follows_the_depth_the_ranks_and_the_unfolded_rank() {
    let program = Program::with_demo();
    let figure = written(
        &program,
        "before --process 12 --unfold 12.0 --size wide",
        "a.svg",
    );
    for text in [
        "Timeline of 4 ranks",
        "Sampled",
        "Call stack of rank p12.t0",
        "burn_cell",
        ">t3<",
    ] {
        assert!(figure.contains(text), "{text}");
    }
    assert_eq!(
        figure,
        written(
            &program,
            "before --process 12 --unfold 12.0 --size wide --jobs 1",
            "b.svg"
        )
    );
    assert!(!written(&program, "before --process 12 --depth 0", "c.csv").contains("burn_cell"));
}

#[test]
fn what_the_trace_lacks_is_refused_and_nothing_is_written() {
    let program = Program::with_demo();
    for (arguments, cause) in [
        ("before --unfold 99", "no rank \"99\""),
        ("before --counter power", "no counter \"power\""),
        ("before after before after before", "1 to 4 runs"),
        ("before --fold node:none", "no node:none"),
        ("before --order-in nothing", "nothing"),
    ] {
        let message = program.refusal(&format!("plot timeline {arguments} -o a.svg"));
        assert!(message.contains(cause), "{message}");
    }
    assert!(!program.folder().join("a.svg").exists());
}

/// Times are microseconds. Each of four processes starts MPI until `start`, and then takes a `step` of 1000, in which
/// it runs `solve` for its entry of `SOLVING` and `MPI_Wait` for the rest. Then it tidies for 500. Thread 1 helps
/// throughout the step, thread 2 for 10, and thread 3 never.
fn write_hybrid(program: &Program, name: &str, start: u64) {
    const SOLVING: [u64; 4] = [200, 800, 210, 790];
    let layout = Layout {
        processes: 4,
        threads: 4,
        big_endian: false,
    };
    let mut writer = Writer::create(&program.folder().join(name), layout).unwrap();
    for (process, solving) in SOLVING.into_iter().enumerate() {
        let events = [
            (0, 0, Event::Enter("MPI_Init")),
            (0, start, Event::Leave("MPI_Init")),
            (0, start, Event::Enter("step")),
            (0, start, Event::Enter("solve")),
            (0, start + solving, Event::Leave("solve")),
            (0, start + solving, Event::Enter("MPI_Wait")),
            (0, start + 1000, Event::Leave("MPI_Wait")),
            (0, start + 1000, Event::Leave("step")),
            (0, start + 1000, Event::Enter("tidy")),
            (0, start + 1500, Event::Leave("tidy")),
            (1, start, Event::Enter("help")),
            (1, start + 1000, Event::Leave("help")),
            (2, start, Event::Enter("help")),
            (2, start + 10, Event::Leave("help")),
        ];
        for (thread, time, event) in events {
            writer.push(4 * process + thread, 1000 * time, event);
        }
    }
    writer.finish().unwrap();
}

fn with_hybrid() -> Program {
    let program = Program::in_empty_folder();
    write_hybrid(&program, "run", 3000);
    program
}

/// The fields of each stretch that is drawn.
fn stretches(program: &Program, arguments: &str) -> Vec<Vec<String>> {
    let data = written(program, arguments, "data.csv");
    let fields = |line: &str| line.split(',').map(str::to_owned).collect();
    data.lines().skip(1).map(fields).collect()
}

/// From the top: the label of each line's row, or of its first and last.
fn lines(program: &Program, arguments: &str) -> String {
    let label = |fields: &Vec<String>| match (&fields[0], &fields[1]) {
        (first, last) if first == last => first.clone(),
        (first, last) => format!("{first}-{last}"),
    };
    let mut labels: Vec<String> = stretches(program, arguments).iter().map(label).collect();
    labels.dedup();
    labels.join(" ")
}

/// From and to, in whole microseconds.
fn time_drawn(stretches: &[Vec<String>]) -> [i64; 2] {
    let microseconds = |text: &String| (text.parse::<f64>().unwrap() * 1e6).round() as i64;
    [&stretches[0][2], &stretches[stretches.len() - 1][3]].map(microseconds)
}

#[test]
fn idle_rows_are_left_out_and_counted_and_groups_fold() {
    let program = with_hybrid();
    assert_eq!(lines(&program, "run"), "0.0 0.1 1.0 1.1 2.0 2.1 3.0 3.1");
    let figure = written(&program, "run", "a.svg");
    assert!(figure.contains("4 empty rows and 4 mostly idle threads left out"));
    assert!(lines(&program, "run --show-idle").starts_with("0.0 0.1 0.2 0.3 1.0"));
    // Among its like, a thread that was asked for is not idle.
    assert_eq!(lines(&program, "run --thread 2"), "0.2 1.2 2.2 3.2");
    assert_eq!(
        lines(&program, "run --fold processes --keep-open process:2"),
        "0.0-0.1 1.0-1.1 2.0 2.1 3.0-3.1"
    );
}

#[test]
fn it_opens_after_mpi_init_or_on_the_region_and_says_so() {
    let program = with_hybrid();
    let time = |arguments| time_drawn(&stretches(&program, arguments));
    // A hundredth of the length is left as a margin.
    assert_eq!(time("run"), [2985, 4500]);
    assert!(written(&program, "run", "a.svg").contains("Without MPI_Init"));
    assert_eq!(time("run --whole-run"), [0, 4500]);
    assert!(!written(&program, "run --whole-run", "a.svg").contains("Without"));
    assert_eq!(time("run --region step"), [2990, 4010]);
    assert_eq!(time("run --span 0.001..0.002"), [1000, 2000]);
}

#[test]
fn rows_sort_by_a_metric_or_by_likeness() {
    let program = with_hybrid();
    let masters = |options| lines(&program, &format!("run --thread 0 {options}"));
    assert_eq!(masters("--order-in solve"), "1.0 3.0 2.0 0.0");
    assert_eq!(masters("--order-in MPI_Wait"), "0.0 2.0 3.0 1.0");
    let alike = masters("--order-by likeness");
    let is_short: Vec<bool> = alike
        .split(' ')
        .map(|it| ["0.0", "2.0"].contains(&it))
        .collect();
    assert!(
        is_short[0] == is_short[1] && is_short[2] == is_short[3],
        "{alike}"
    );
}

#[test]
fn filters_give_a_hidden_call_to_its_caller_and_colours_can_go_by_category() {
    let program = with_hybrid();
    let functions = |options| {
        let drawn = stretches(&program, &format!("run --ranks 0 {options}"));
        let mut names: Vec<String> = drawn.into_iter().map(|fields| fields[4].clone()).collect();
        names.dedup();
        names.join(" ")
    };
    assert_eq!(functions(""), "MPI_Init solve MPI_Wait tidy");
    assert_eq!(functions("--hide MPI_Wait"), "MPI_Init solve step tidy");
    assert_eq!(functions("--hide-callees step"), "MPI_Init step tidy");
    // Its callees move up a level.
    assert_eq!(
        functions("--hide-frame step --depth 0"),
        "MPI_Init solve MPI_Wait tidy"
    );
    let figure = written(&program, "run --colour-by category", "a.svg");
    assert!(figure.contains(">Computation<") && figure.contains(">MPI<"));
}

#[test]
fn two_traces_start_level_after_mpi_init_on_one_scale() {
    let program = with_hybrid();
    write_hybrid(&program, "later", 5000);
    let drawn = stretches(&program, "run later --span 0.0031..0.0035");
    let (first, second): (Vec<_>, Vec<_>) = drawn.into_iter().partition(|it| it[6] == "run");
    assert_eq!(time_drawn(&first), [3100, 3500]);
    assert_eq!(time_drawn(&second), [5100, 5500]);

    // By itself, this one would not skip its start.
    write_hybrid(&program, "sooner", 40);
    let mut drawn = stretches(&program, "run sooner --span 0.0031..0.0035");
    drawn.retain(|it| it[6] == "sooner");
    assert_eq!(time_drawn(&drawn), [140, 540]);
}

#[test]
fn a_coarse_png_keeps_every_call_of_a_microsecond() {
    const CALLS: u64 = 40;
    let program = Program::in_empty_folder();
    let layout = Layout {
        processes: 1,
        threads: 1,
        big_endian: false,
    };
    let mut writer = Writer::create(&program.folder().join("run"), layout).unwrap();
    writer.push(0, 0, Event::Enter("main"));
    for call in 1..=CALLS {
        writer.push(0, call * 24_113_000, Event::Enter("MPI_Send"));
        writer.push(0, call * 24_113_000 + 1000, Event::Leave("MPI_Send"));
    }
    writer.push(0, 1_000_000_000, Event::Leave("main"));
    writer.finish().unwrap();
    program.text("plot timeline run --dpi 96 -o a.png");
    let file = std::fs::read(program.folder().join("a.png")).unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(file))
        .read_info()
        .unwrap();
    let mut most = 0;
    while let Some(line) = reader.next_row().unwrap() {
        // MPI is the only warm colour.
        let pixels = line.data().chunks(3);
        let is_warm: Vec<bool> = pixels
            .map(|rgb| rgb[0].saturating_sub(rgb[2]) > 30)
            .collect();
        most = most.max(is_warm.chunk_by(PartialEq::eq).filter(|run| run[0]).count());
    }
    assert_eq!(most, CALLS as usize);
}

#[test]
fn a_region_restricts_the_waits() {
    let program = Program::with_demo();
    let listed = |options: &str| {
        let list = program.text(&format!("waits trace --format csv --top 100000 {options}"));
        list.lines().skip(1).map(str::to_owned).collect::<Vec<_>>()
    };
    let mut expected = listed("");
    expected.retain(|line| line.contains("> exchange_halo > MPI_Waitall,"));
    assert!(!expected.is_empty());
    assert_eq!(listed("--region exchange_halo"), expected);
}

#[test]
fn a_saved_view_keeps_the_arrangement() {
    let program = with_hybrid();
    let options = "--fold processes --keep-open process:2 --order-in solve --show-idle --whole-run";
    let drawn = stretches(&program, &format!("run {options} --save-view a.rankscope"));
    assert_eq!(stretches(&program, "a.rankscope"), drawn);
}
