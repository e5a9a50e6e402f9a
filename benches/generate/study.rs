//! A folder of many small reports: five sizes, each with a fifth of the runs.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::studies::write_profile;

const SIZES: [usize; 5] = [1, 2, 4, 8, 16];

/// The work is divided among the processes, and `kernel_0` is twice as slow from the middle of each size's runs on.
pub fn write(run_count: usize, function_count: usize, folder: &Path) -> Value {
    let names: Vec<String> = (0..function_count)
        .map(|number| format!("kernel_{number}"))
        .collect();
    let repetitions = run_count / SIZES.len();
    let mut total = 0.0;
    for processes in SIZES {
        for repetition in 0..repetitions {
            let mut functions: Vec<(&str, f64, f64)> = names
                .iter()
                .map(|name| (name.as_str(), 16.0 / processes as f64, 1.0))
                .collect();
            if repetition >= repetitions / 2 {
                functions[0].1 *= 2.0;
            }
            total += functions
                .iter()
                .map(|own| own.1 * processes as f64)
                .sum::<f64>();
            write_profile(
                &folder.join(format!("app.p{processes}.r{repetition}")),
                processes,
                &functions,
            );
        }
    }
    json!({"runs": repetitions * SIZES.len(), "total": total, "slower_from": repetitions / 2})
}
