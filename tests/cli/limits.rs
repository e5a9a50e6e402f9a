//! The program under the limits of a login node.
#![cfg(target_os = "linux")]

use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use crate::program::Program;

const COMMANDS: [&str; 3] = [
    "info before",
    "tree after --stats --format csv",
    "waits trace",
];

/// Asks for 64 threads under `ulimit` with these options, and expects the output that there is without a limit.
fn check_under(program: &Program, limit: &str, arguments: &str) {
    // No other process has this id, so a cap counts only the program's own threads.
    const UNUSED_ID: u32 = 54_321;
    let binary = program.folder().join("rankscope");
    if !binary.exists() {
        // Another user may not reach the build folder.
        assert!(
            Command::new("cp")
                .arg(env!("CARGO_BIN_EXE_rankscope"))
                .arg(&binary)
                .status()
                .unwrap()
                .success()
        );
        assert!(
            Command::new("chmod")
                .args(["-R", "a+rX"])
                .arg(program.folder())
                .status()
                .unwrap()
                .success()
        );
    }
    let mut command = Command::new("bash");
    command.args([
        "-c",
        &format!("ulimit {limit} && exec ./rankscope {arguments}"),
    ]);
    command
        .current_dir(program.folder())
        .env("RAYON_NUM_THREADS", "64")
        .env_remove("BASH_ENV");
    // Caps do not bind root.
    if program.folder().metadata().unwrap().uid() == 0 {
        command.uid(UNUSED_ID).gid(UNUSED_ID);
    }
    let ended = command.output().unwrap();
    let case = format!("ulimit {limit}; {arguments}");
    assert_eq!(
        String::from_utf8_lossy(&ended.stderr),
        program.run(arguments).errors,
        "{case}"
    );
    assert!(
        ended.status.success() && ended.stdout == program.text(arguments).as_bytes(),
        "{case}"
    );
}

#[test]
fn a_small_address_space_or_a_cap_on_processes_changes_no_answer() {
    let program = Program::with_demo();
    for limit in ["-v 2097152", "-u 1", "-u 2", "-u 20"] {
        for arguments in COMMANDS {
            check_under(&program, limit, arguments);
        }
    }
}

#[test]
fn a_file_that_is_too_large_to_map_is_read_by_position() {
    let program = Program::with_demo();
    let path = program.folder().join("run.cubex");
    crate::support::cubex::Report::synthetic(50, 4)
        .write(&path)
        .unwrap();
    append_hollow_member(&path, 3 << 30);
    check_under(&program, "-v 2097152", "ranks run.cubex --read mapped");
}

/// Adds a member to a tar archive that takes no room on the disk.
fn append_hollow_member(archive: &Path, size: u64) {
    let mut header = [0; 512];
    let mut put =
        |offset: usize, text: &str| header[offset..][..text.len()].copy_from_slice(text.as_bytes());
    put(0, "padding");
    put(124, &format!("{size:011o}"));
    // The checksum counts its own field as spaces. The type of a regular file follows it.
    put(148, "        0");
    put(257, "ustar");
    let checksum: u32 = header.iter().map(|&byte| u32::from(byte)).sum();
    header[148..155].copy_from_slice(format!("{checksum:06o}\0").as_bytes());
    let mut file = std::fs::File::options().append(true).open(archive).unwrap();
    file.write_all(&header).unwrap();
    file.set_len(file.metadata().unwrap().len() + size + 1024)
        .unwrap();
}
