//! Caliper's and TAU's profiles.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::caliper::Records;
use crate::support::tau;
use crate::{Options, Outcome};

/// Each region calls this many others.
const FAN_OUT: usize = 4;

/// The names from the top down to a region, in a tree that is filled level by level.
fn path_of(region: usize) -> Vec<String> {
    let upwards = std::iter::successors(Some(region), |&it| Some(it.checked_sub(1)? / FAN_OUT));
    let mut names: Vec<String> = upwards.map(|it| format!("region{it}")).collect();
    names.reverse();
    names
}

/// A folder of `--runs` summaries, in groups of four. Every region takes a quarter of a second.
pub fn write_caliper(options: &Options, folder: &Path) -> Outcome<Value> {
    for run in 0..options.runs {
        let row = |region| (path_of(region).join("/"), vec![0.25]);
        let records = Records {
            attributes: vec!["sum#sum#time.duration"],
            rows: (0..options.contexts).map(row).collect(),
            metadata: vec![
                ("jobsize", options.ranks.to_string()),
                ("problem_size", (run / 4).to_string()),
                ("libraries", "/usr/lib/libm.so,".repeat(100)),
            ],
        };
        fs::write(folder.join(format!("run-{run}.cali")), records.to_cali())?;
    }
    Ok(json!({"runs": options.runs, "total": 0.25 * options.contexts as f64}))
}

/// Whole call paths, each of which takes a millisecond on the first process.
pub fn write_tau(options: &Options, folder: &Path) -> Outcome<Value> {
    let own = (0..options.contexts).map(|region| format!("region{region}"));
    let paths = (1..options.contexts).map(|region| path_of(region).join(" => "));
    let names: Vec<String> = own.chain(paths).collect();
    let lines: Vec<tau::Line<'_>> = names.iter().map(|name| (&**name, 1, 1e3, 1e3)).collect();
    tau::write_folder(folder, "TIME", &lines, options.ranks as u32)?;
    let factors = options.ranks * (options.ranks + 1) / 2;
    let total = 1e-3 * (options.contexts * factors) as f64;
    Ok(json!({"metrics": [{"name": "time", "total": total}]}))
}
