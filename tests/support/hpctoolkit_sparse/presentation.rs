//! `metrics/default.yaml`: how the metrics are to be shown.

use std::fmt::Write;

use rankscope::internal::demo::recording::Recording;

pub fn yaml(recording: &Recording) -> String {
    let quoted = |text: &str| serde_json::Value::from(text);
    let mut inputs = String::new();
    let mut roots = String::new();
    for (number, (name, description)) in recording.metrics.iter().enumerate() {
        let name = quoted(name);
        let description = quoted(description);
        for scope in ["execution", "lex_aware", "function"] {
            let _ = writeln!(
                inputs,
                "  - &m{number}-{scope} {{metric: {name}, scope: {scope}, formula: $$, combine: sum}}"
            );
        }
        let _ = writeln!(
            roots,
            "  - name: {name}\n    description: {description}\n    variants:\n      Sum:\n        \
             render: [number, percent]\n        formula:\n          inclusive: {{standard: *m{number}-execution}}\n          \
             exclusive: {{custom: *m{number}-lex_aware, standard: *m{number}-function}}"
        );
    }
    format!("version: 0\ninputs:\n{inputs}roots:\n{roots}")
}
