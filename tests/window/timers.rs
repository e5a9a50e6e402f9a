//! Small runs with round numbers, as KaMPIng timers.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

/// With the six decimals that tell whole seconds from a count.
fn write(path: PathBuf, root: Value) -> PathBuf {
    std::fs::write(
        &path,
        json!({"data": {"root": root}, "config": {}})
            .to_string()
            .replace(".0,", ".000000,")
            .replace(".0]", ".000000]"),
    )
    .unwrap();
    path
}

/// One that takes 10 s, as each of `ranks` measured it or, with none, as their maximum.
pub fn timer(folder: &Path, name: &str, ranks: usize) -> PathBuf {
    let statistics = if ranks > 0 {
        json!({"gather": [vec![10.0; ranks]]})
    } else {
        json!({"max": [10.0]})
    };
    write(
        folder.join(format!("{name}-{ranks}.json")),
        json!({"statistics": {}, name: {"statistics": statistics}}),
    )
}

/// On 4, 8 and 16 ranks. A rank's time grows from 100 s to 125 s: by 20 s in `exchange`, and by 5 s in `reduce`.
pub fn weak_scaling(folder: &Path) -> [PathBuf; 3] {
    [(4, 10.0, 2.0), (8, 17.0, 4.0), (16, 30.0, 7.0)].map(|(ranks, exchange, reduce)| {
        let each = |seconds: f64| json!({"statistics": {"gather": [vec![seconds; ranks]]}});
        let mut step = each(88.0 + exchange + reduce);
        (step["compute"], step["exchange"], step["reduce"]) =
            (each(88.0), each(exchange), each(reduce));
        write(
            folder.join(format!("weak-{ranks}.json")),
            json!({"statistics": {}, "step": step}),
        )
    })
}
