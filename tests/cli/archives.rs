//! Runs that are packed as tar or zip.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use flate2::Compression;
use flate2::write::GzEncoder;
use rankscope::internal::demo::files_in;
use serde_json::Value;
use tar::{EntryType, Header};
use zip::write::SimpleFileOptions;

use crate::program::Program;
use crate::support::caliper::per_rank;
use crate::support::tau;

/// A name and its content.
type Member = (String, Vec<u8>);

/// The folder as macOS packs it, under its own name.
fn members_of(program: &Program, name: &str) -> Vec<Member> {
    let folder = program.folder().join(name);
    let mut members = vec![(format!("._{name}"), b"\0\x05\x16\x07".to_vec())];
    for file in files_in(&folder).unwrap() {
        let content = fs::read(folder.join(&file)).unwrap();
        members.push((format!("{name}/{}", file.display()), content));
        members.push((format!("__MACOSX/{name}/{}", file.display()), vec![0]));
    }
    members
}

/// The library refuses to write a name that leads out of its folder.
fn header(name: &str, kind: EntryType, size: u64) -> Header {
    let mut header = Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header
}

fn as_tar(members: &[Member]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in members {
        let mut header = header("", EntryType::Regular, content.len() as u64);
        archive
            .append_data(&mut header, name, &content[..])
            .unwrap();
    }
    archive.into_inner().unwrap()
}

fn as_tgz(members: &[Member]) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(&as_tar(members)).unwrap();
    packer.finish().unwrap()
}

fn as_zip(members: &[Member]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        archive
            .start_file(name, SimpleFileOptions::default())
            .unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn write(program: &Program, name: &str, content: &[u8]) {
    fs::write(program.folder().join(name), content).unwrap();
}

/// The command, and the empty folder for its temporary files.
fn with_own_tmp(program: &Program, arguments: &str) -> (Command, PathBuf) {
    let tmp = program.folder().join("private/tmp");
    fs::create_dir_all(&tmp).unwrap();
    let mut command = program.command(arguments);
    command.env("TMPDIR", &tmp);
    (command, tmp)
}

fn is_empty(folder: &Path) -> bool {
    folder.read_dir().unwrap().next().is_none()
}

/// The exit code and all that was printed. Nothing may be left behind, and no temporary path be named.
fn run_cleanly(program: &Program, arguments: &str) -> (i32, String) {
    let (mut command, tmp) = with_own_tmp(program, arguments);
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(
        is_empty(&tmp) && !printed.contains("private/tmp"),
        "{printed}"
    );
    (output.status.code().unwrap(), printed)
}

#[test]
fn every_kind_of_archive_gives_what_its_folder_does() {
    let program = Program::with_demo();
    let members = members_of(&program, "before");
    let expected = program.text("tree before --stats --format csv");
    for (name, content) in [
        ("a.tar.gz", as_tgz(&members)),
        ("inflated.tgz", as_tar(&members)),
        ("A.ZIP", as_zip(&members)),
    ] {
        write(&program, name, &content);
        let found = run_cleanly(&program, &format!("tree {name} --stats --format csv"));
        assert_eq!(found, (0, expected.clone()), "{name}");
    }
    program.text("info a.tar.gz/before --save-view inside.rankscope");
    assert_eq!(
        program.text("tree inside.rankscope --stats --format csv"),
        expected
    );
    assert_eq!(
        run_cleanly(&program, "plot flame A.ZIP -o A.ZIP --format svg").0,
        2
    );
}

#[test]
fn a_packed_folder_of_runs_is_a_study_whose_paths_lead_into_the_archive() {
    let program = Program::in_empty_folder();
    let cali = per_rank().to_cali().into_bytes();
    let members =
        ["n1.r1", "n1.r2", "n2.r1"].map(|name| (format!("study/{name}.cali"), cali.clone()));
    let damaged = ("study/n2.r2.cali".to_owned(), b"text".to_vec());
    write(
        &program,
        "study.zip",
        &as_zip(&[&members[..], &[damaged]].concat()),
    );
    let (_, printed) = run_cleanly(&program, "runs study.zip");
    assert!(
        printed.contains("study.zip/study/n2.r2.cali is left out"),
        "{printed}"
    );
    let runs: Value = program.json("runs study.zip");
    assert_eq!(runs["groups"].as_array().unwrap().len(), 2);
    assert_eq!(runs["runs"][2]["path"], "study.zip/study/n2.r1.cali");
    for path in ["study.zip/study/n2.r1.cali", "study.zip --where n=1"] {
        let tree = program.json(&format!("tree {path}"));
        assert_eq!(tree["rows"][0]["inclusive"]["time"], 11.0);
    }
}

#[test]
fn no_member_lands_outside_the_temporary_folder() {
    let program = Program::in_empty_folder();
    let outside = program.folder().join("outside");
    fs::create_dir(&outside).unwrap();
    let mut archive = tar::Builder::new(Vec::new());
    for (name, kind) in [("link", EntryType::Symlink), ("hard", EntryType::Link)] {
        let mut link = header("", kind, 0);
        archive.append_link(&mut link, name, &outside).unwrap();
    }
    let table = tau::table("TIME", tau::FLAT, 1.0);
    let absolute = format!("{}/absolute", outside.display());
    for name in [
        "../profile.0.0.0",
        "link/through",
        "../../../../outside/up",
        &absolute,
    ] {
        let header = header(name, EntryType::Regular, table.len() as u64);
        archive.append(&header, table.as_bytes()).unwrap();
    }
    write(&program, "run.tar", &archive.into_inner().unwrap());
    let (code, printed) = run_cleanly(&program, "info run.tar");
    assert_eq!(code, 0, "{printed}");
    assert!(
        printed.contains("the link link and 1 more are left out"),
        "{printed}"
    );
    assert!(is_empty(&outside));
}

#[test]
fn what_cannot_be_unpacked_or_read_is_refused_under_the_archives_name() {
    let program = Program::with_demo();
    let members = members_of(&program, "before");
    let tar = as_tar(&members);
    let half = |whole: Vec<u8>| whole[..whole.len() / 2].to_vec();
    let huge = |kind| header("huge", kind, 1 << 40).as_bytes().to_vec();
    let deep = [("a/".repeat(70) + "file", vec![])];
    for (name, content, cause) in [
        ("cut.tgz", half(as_tgz(&members)), "cannot unpack"),
        ("cut.zip", half(as_zip(&members)), "cannot unpack"),
        (
            "cut.tar",
            tar[..tar.len() - 1024].to_vec(),
            "its end is missing",
        ),
        ("letter.zip", b"Dear all".to_vec(), "no tar, gzip or zip"),
        ("bomb.tar", huge(EntryType::Regular), "more than the limit"),
        (
            "name.tar",
            [huge(EntryType::GNULongName), vec![b'a'; 2 << 20]].concat(),
            "limit of 1 MiB",
        ),
        ("deep.zip", as_zip(&deep), "limit of 64"),
        ("empty.zip", as_zip(&[]), "no experiment found"),
        (
            "bad.zip",
            as_zip(&[("x/run.cali".into(), b"text".to_vec())]),
            "bad.zip/x/run.cali: it does not start",
        ),
        ("run.tar.xz", b"\xfd7zXZ\0".to_vec(), "Unpack it"),
    ] {
        write(&program, name, &content);
        let (code, printed) = run_cleanly(&program, &format!("info {name}"));
        assert!(
            code == 2 && printed.contains(name) && printed.contains(cause),
            "{printed}"
        );
    }
}

#[test]
#[cfg(unix)]
fn a_signal_leaves_no_temporary_files() {
    use std::io::Read;
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::ExitStatusExt;

    let program = Program::in_empty_folder();
    let names: Vec<String> = (0..20_000)
        .map(|number| format!("function{number}"))
        .collect();
    let lines: Vec<tau::Line<'_>> = names.iter().map(|name| (&**name, 1, 1.0, 1.0)).collect();
    let table = tau::table("TIME", &lines, 1.0).into_bytes();
    write(
        &program,
        "run.tgz",
        &as_tgz(&[("profile.0.0.0".into(), table)]),
    );
    // The table is more than a pipe holds, so the program stays in the middle of printing it.
    let (mut command, tmp) = with_own_tmp(&program, "tree run.tgz --format csv");
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut output = child.stdout.take().unwrap();
    output.read_exact(&mut [0]).unwrap();
    let unpacked = tmp.read_dir().unwrap().next().unwrap().unwrap();
    assert_eq!(
        unpacked.metadata().unwrap().permissions().mode() & 0o777,
        0o700
    );
    Command::new("kill")
        .arg(child.id().to_string())
        .status()
        .unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(15));
    assert!(is_empty(&tmp));
}
