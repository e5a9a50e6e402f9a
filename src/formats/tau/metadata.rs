//! What TAU recorded about the run.

use std::path::Path;

use super::profile::Metadata;
use crate::bytes::glance;
use crate::formats::common::paths::{file_name, folder_of};
use crate::model::{Origin, Parameters, base_name};

/// How the keys start that TAU itself writes about the machine, the moment and the measurement.
const INCIDENTAL_STARTS: [&str; 33] = [
    "BGP ",
    "BGQ ",
    "CPU",
    "CRAY_",
    "CUDA ",
    "CWD",
    "Cache Size",
    "Command Line",
    "Ending Timestamp",
    "Executable",
    "File Type ",
    "GPU",
    "Hostname",
    "Local Time",
    "MPI ",
    "Memories Allowed",
    "Memory Size",
    "Node Name",
    "OMP_NUM_PROCS",
    "OS ",
    "OpenMP Version",
    "PBS_",
    "ROCM_",
    "SLURM_",
    "Starting Timestamp",
    "TAU ",
    "TAU_",
    "Thread Type",
    "Timestamp",
    "UTC Time",
    "FUJITSU ",
    "ROCm ",
    "LSB_",
];

/// `path` is the run's folder, or its one file.
pub fn origin(metadata: &Metadata, path: &Path) -> Origin {
    let mut parameters = Parameters::default();
    for (key, value) in metadata {
        if key == "tid" || INCIDENTAL_STARTS.iter().any(|it| key.starts_with(it)) {
            parameters.set_incidental(key, value);
        } else {
            parameters.set_by_key(key, value);
        }
    }
    let started = metadata.get("Starting Timestamp");
    let microseconds = started.and_then(|text| text.trim().parse::<i64>().ok());
    parameters.date = microseconds.map(|microseconds| microseconds / 1_000_000);

    let mut facts = Vec::new();
    if let Some(version) = metadata.get("TAU Version") {
        facts.push(("Written by".to_owned(), format!("TAU {version}")));
    }
    for (key, label) in [("Command Line", "Command line"), ("Local Time", "Started")] {
        if let Some(text) = metadata.get(key) {
            facts.push((label.to_owned(), text.clone()));
        }
    }
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let folder = if glance::is_dir(&path) {
        &path
    } else {
        folder_of(&path)
    };
    let program = metadata.get("Executable");
    Origin {
        format: "tau",
        tool: "TAU",
        title: program.map_or_else(|| file_name(folder), |it| base_name(it).to_owned()),
        folder: folder.to_owned(),
        facts,
        parameters,
        ..Origin::default()
    }
}
