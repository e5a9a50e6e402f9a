//! `export`: the Parquet tables, read back.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use serde_json::Value;

use crate::program::{Program, assert_close};
use crate::support::otf2::{Event, Layout, Writer};

fn files_under(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.to_owned()];
    }
    let mut files: Vec<_> = fs::read_dir(path)
        .unwrap()
        .flat_map(|entry| files_under(&entry.unwrap().path()))
        .collect();
    files.sort();
    files
}

fn rows(program: &Program, table: &str) -> Vec<Value> {
    let mut rows = Vec::new();
    for file in files_under(&program.folder().join(table)) {
        let reader = SerializedFileReader::new(fs::File::open(file).unwrap()).unwrap();
        for row in reader.get_row_iter(None).unwrap() {
            let cells = row
                .unwrap()
                .into_columns()
                .into_iter()
                .map(|(name, field)| match field {
                    Field::Long(number) => (name, Value::from(number)),
                    Field::Double(number) => (name, number.into()),
                    Field::Str(text) => (name, text.into()),
                    _ => (name, Value::Null),
                });
            rows.push(cells.collect());
        }
    }
    rows
}

#[test]
fn own_costs_add_up_to_each_ranks_total() {
    let program = Program::with_demo();
    for (run, options) in [
        ("before", ""),
        ("trace", ""),
        ("before", "--hide 'MPI_*' --process 1-2"),
    ] {
        program.text(&format!("export {run} -o tables --metric time {options}"));
        let mut by_rank = BTreeMap::new();
        for row in rows(&program, "tables/values") {
            assert_ne!(row["own"], 0.0);
            *by_rank.entry(row["rank"].as_u64().unwrap()).or_insert(0.0) +=
                row["own"].as_f64().unwrap();
        }
        let expected = program.text(&format!(
            "ranks {run} --metric time --all-ranks --format csv {options}"
        ));
        let expected: Vec<f64> = expected
            .lines()
            .skip(1)
            .map(|line| line.rsplit(',').next().unwrap().parse().unwrap())
            .collect();
        assert_eq!(by_rank.len(), expected.len());
        assert_eq!(rows(&program, "tables/ranks.parquet").len(), expected.len());
        for (found, expected) in by_rank.into_values().zip(expected) {
            assert_close(found, expected);
        }
    }
}

#[test]
fn parts_fill_one_folder_with_the_files_of_one_command() {
    let program = Program::with_demo();
    program.text("export before trace -o whole");
    // An earlier and larger export, and a file of the user's.
    program.text("export before after trace -o parts");
    fs::write(program.folder().join("parts/values/mine.txt"), "").unwrap();
    for part in [2, 0, 1] {
        program.text(&format!("export before trace -o parts --part {part}/3"));
    }
    fs::remove_file(program.folder().join("parts/values/mine.txt")).unwrap();
    let contents = |folder: &str| -> Vec<Vec<u8>> {
        files_under(&program.folder().join(folder))
            .iter()
            .map(|file| fs::read(file).unwrap())
            .collect()
    };
    assert!(contents("parts") == contents("whole"));
    assert!(
        program
            .refusal("export before -o parts --part 3/3")
            .contains("K from 0")
    );
    assert!(
        program
            .refusal("export before -o parts --derive x=time/2 --metric x")
            .contains("does not add up")
    );
}

/// More calls than a block holds, so that `main` is under way across blocks.
#[test]
fn each_call_of_a_long_trace_is_written_once() {
    const CALLS: u64 = 270_000;
    let program = Program::in_empty_folder();
    let folder = program.folder().join("trace");
    fs::create_dir(&folder).unwrap();
    let mut writer = Writer::create(
        &folder,
        Layout {
            processes: 1,
            threads: 1,
            big_endian: false,
        },
    )
    .unwrap();
    writer.push(0, 0, Event::Enter("main"));
    for call in 0..CALLS {
        // Each begins at the moment at which the one before ends.
        writer.push(0, 10 * call, Event::Enter("step"));
        writer.push(0, 10 * call + 10, Event::Leave("step"));
    }
    writer.push(0, 10 * CALLS + 5, Event::Leave("main"));
    writer.finish().unwrap();

    program.text("export trace -o tables");
    let calls = rows(&program, "tables/calls");
    let times: Vec<_> = calls
        .iter()
        .map(|call| {
            (
                call["start_ns"].as_u64().unwrap(),
                call["end_ns"].as_u64().unwrap(),
            )
        })
        .collect();
    let expected = (0..CALLS)
        .map(|call| (10 * call, 10 * call + 10))
        .chain([(0, 10 * CALLS + 5)]);
    assert!(times.into_iter().eq(expected));
}

#[test]
fn the_messages_are_those_that_comms_counts() {
    let program = Program::with_demo();
    program.text("export trace -o tables");
    let messages = rows(&program, "tables/messages");
    let bytes: u64 = messages
        .iter()
        .map(|message| message["bytes"].as_u64().unwrap())
        .sum();
    let counted = &program.json("comms trace")["messages"];
    let pairs = counted["pairs"].as_array().unwrap();
    assert_eq!(counted["matched"], messages.len());
    assert_eq!(
        pairs
            .iter()
            .map(|pair| pair["bytes"].as_u64().unwrap())
            .sum::<u64>(),
        bytes
    );
}
