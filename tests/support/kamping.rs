//! Prints timers and counters as KaMPIng's three printers do.

use serde_json::{Map, Value, json};

/// One timer or counter.
#[derive(Clone, Debug)]
pub struct Node {
    /// 0 at the top.
    pub depth: usize,
    /// Printed as it is, unless the printer escapes.
    pub name: String,
    /// Of `min`, `max`, `sum` and `gather`.
    pub modes: Vec<&'static str>,
    /// By sample, then by rank.
    pub samples: Vec<Vec<f64>>,
}

/// What a program prints at once.
#[derive(Clone, Debug)]
pub struct Document {
    /// In pre-order.
    pub nodes: Vec<Node>,
    /// Its numbers are integers.
    pub is_counter: bool,
    /// As (key, value).
    pub config: Vec<(String, String)>,
}

impl Document {
    /// As `SimpleJsonPrinter` does: without escaping, and without a line end after it.
    pub fn simple_json(&self) -> String {
        let mut text =
            "{\n  \"data\": {\n    \"root\": {\n      \"statistics\": {\n      }".to_owned();
        let indent = |depth: usize| " ".repeat(6 + 2 * depth.min(40));
        let close = |depths: std::ops::Range<usize>| {
            depths
                .rev()
                .map(|depth| format!("\n{}}}", indent(depth)))
                .collect::<String>()
        };
        let mut open = 0;
        for node in &self.nodes {
            let pad = indent(node.depth);
            let modes: Vec<String> = node
                .modes
                .iter()
                .map(|mode| format!("\n{pad}    \"{mode}\": {}", self.list(node, mode)))
                .collect();
            text += &close(node.depth..open);
            text += &format!(
                ",\n{pad}\"{}\": {{\n{pad}  \"statistics\": {{{}\n{pad}  }}",
                node.name,
                modes.join(",")
            );
            open = node.depth + 1;
        }
        let config: Vec<String> = self
            .config
            .iter()
            .map(|(key, value)| format!("\n    \"{key}\":\"{value}\""))
            .collect();
        let config = if config.is_empty() {
            String::new()
        } else {
            config.join(",") + "\n  "
        };
        format!(
            "{text}{}\n    }}\n  }},\n  \"config\": {{{config}}}\n}}",
            close(0..open)
        )
    }

    /// As `FlatPrinter` does, after a `RESULT` with the configuration.
    pub fn flat(&self) -> String {
        let mut text = self
            .config
            .iter()
            .fold("RESULT".to_owned(), |text, (key, value)| {
                format!("{text} {key}={value}")
            });
        for (node, path) in self.paths() {
            text.extend(
                node.modes
                    .iter()
                    .map(|mode| format!(" {}:{mode}={}", path.join("."), self.list(node, mode))),
            );
        }
        text
    }

    /// As `NLohmannJsonPrinter` does, inside the wrapper that holds the configuration.
    pub fn nlohmann(&self) -> String {
        let mut timer = json!({"root": null});
        for (node, path) in self.paths() {
            let own = path
                .iter()
                .fold(&mut timer, |above, name| &mut above[*name]);
            for mode in &node.modes {
                own[*mode] = serde_json::from_str(&self.list(node, mode)).unwrap_or(json!([null]));
            }
        }
        let config: Map<String, Value> = self
            .config
            .iter()
            .map(|(key, value)| (key.clone(), json!(value)))
            .collect();
        json!({"config": config, "timer": [timer]}).to_string()
    }

    /// Each node, with the names from the root down to its own.
    fn paths(&self) -> impl Iterator<Item = (&Node, Vec<&str>)> {
        self.nodes.iter().scan(vec!["root"], |path, node| {
            path.truncate(node.depth + 1);
            path.push(&node.name);
            Some((node, path.clone()))
        })
    }

    fn list(&self, node: &Node, mode: &str) -> String {
        let number = |value: f64| {
            if self.is_counter {
                format!("{value:.0}")
            } else {
                format!("{value:.6}").to_lowercase()
            }
        };
        let bracketed = |items: Vec<String>| format!("[{}]", items.join(", "));
        let reduce = |ranks: &Vec<f64>| match mode {
            "gather" => bracketed(ranks.iter().copied().map(number).collect()),
            "min" => number(ranks.iter().copied().fold(f64::NAN, f64::min)),
            "max" => number(ranks.iter().copied().fold(f64::NAN, f64::max)),
            _ => number(ranks.iter().sum()),
        };
        bracketed(node.samples.iter().map(reduce).collect())
    }
}
