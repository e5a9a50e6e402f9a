//! Derives the protocol number from the sources that define and answer requests.
//!
//! Messages carry no field names, so a build that lays one out differently would misread it, and one that computes
//! differently would not give the answers of a local run. A checksum tells such builds apart, and nobody can forget to
//! count it up.

use std::io;
use std::path::{Path, PathBuf};

/// The client's own code, on which no answer depends.
const CLIENT_MODULES: [&str; 4] = ["app", "cli", "settings", "view"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    let mut files = source_files(Path::new("src"))?;
    files.sort();
    let mut checksum = crc32fast::Hasher::new();
    for file in files {
        // A checkout on Windows has other line ends.
        for line in std::fs::read_to_string(file)?.lines() {
            checksum.update(line.as_bytes());
        }
    }
    println!("cargo::rustc-env=PROTOCOL_NUMBER={}", checksum.finalize());
    Ok(())
}

fn source_files(root: &Path) -> io::Result<Vec<PathBuf>> {
    let client_folders = CLIENT_MODULES.map(|module| root.join(module));
    let mut files = Vec::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir()? {
            let path = entry?.path();
            if path.is_dir() && !client_folders.contains(&path) {
                folders.push(path);
            } else if path.is_file() && path.extension() == Some("rs".as_ref()) {
                files.push(path);
            }
        }
    }
    Ok(files)
}
