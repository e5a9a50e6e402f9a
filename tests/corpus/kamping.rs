//! KaMPIng's output against the library's own aggregated tree.

use std::path::Path;

use rankscope::Experiment;
use serde_json::Value;

use crate::cells::{assert_close, list, path, text};

pub fn check(folder: &Path, expected: &Value) {
    let run = Experiment::open(folder).unwrap();
    assert_eq!(run.format(), "kamping");
    assert_eq!(run.ranks().collect::<Vec<_>>(), list(&expected["ranks"]).iter().map(text).collect::<Vec<_>>());
    assert_close(run.root().inclusive("time").unwrap(), expected["metrics"][0]["total"].as_f64(), 0.0, "the total");
    assert_eq!(run.contexts().count() - 1, list(&expected["contexts"]).len());
    let context = |row: &Value| {
        let names: Vec<&str> = list(&row["path"]).iter().map(text).collect();
        run.contexts().find(|&context| path(context) == names).unwrap_or_else(|| panic!("{names:?} is missing"))
    };
    for row in list(&expected["contexts"]) {
        for metric in ["time", "time.min", "time.max"] {
            let what = format!("{metric} of {}", row["path"]);
            assert_close(context(row).inclusive(metric).unwrap(), row["inclusive"][metric].as_f64(), 1.0, &what);
            assert_close(context(row).exclusive(metric).unwrap(), row["exclusive"][metric].as_f64(), 1.0, &what);
        }
    }
    for row in list(&expected["per_rank"]) {
        let found = if row["scope"] == "inclusive" {
            context(row).inclusive_by_rank("time")
        } else {
            context(row).exclusive_by_rank("time")
        };
        for (found, value) in found.unwrap().into_iter().zip(list(&row["values"])) {
            assert_close(found, value.as_f64(), 1.0, &format!("a rank of {}", row["path"]));
        }
    }
}
