//! What Caliper and Adiak recorded about the run.

use std::collections::BTreeMap;

use crate::model::Parameters;

/// They differ between repetitions. Only some runs of a study may have `mpi.world.size`, and `processes` has it too.
const INCIDENTAL_KEYS: [&str; 21] = [
    "cmdline",
    "cputime",
    "elapsed_time",
    "endtime",
    "executablepath",
    "figure_of_merit",
    "hostlist",
    "hostname",
    "launchdate",
    "launchday",
    "libraries",
    "mpi.rank",
    "mpi.world.size",
    "numhosts",
    "starttime",
    "systime",
    "uid",
    "user",
    "walltime",
    "workdir",
    "working_directory",
];
const INCIDENTAL_STARTS: [&str; 4] = ["cali.", "spot.", "spot:", "starttime."];

pub fn parameters(metadata: &BTreeMap<String, String>) -> Parameters {
    let mut parameters = Parameters::default();
    for (key, value) in metadata {
        if INCIDENTAL_KEYS.contains(&&**key)
            || INCIDENTAL_STARTS.iter().any(|it| key.starts_with(it))
        {
            parameters.set_incidental(key, value);
        } else {
            parameters.set_by_key(key, value);
        }
    }
    parameters.date = ["launchdate", "launchday"]
        .iter()
        .find_map(|&key| metadata.get(key)?.trim().parse().ok());
    parameters
}

pub fn process_count(metadata: &BTreeMap<String, String>) -> Option<u32> {
    ["mpi.world.size", "jobsize"]
        .iter()
        .filter_map(|&key| metadata.get(key)?.trim().parse::<f64>().ok())
        .map(|count| count as u32)
        .find(|&count| count > 0)
}
