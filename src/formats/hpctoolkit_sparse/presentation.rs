//! `metrics/default.yaml`: the order, names, descriptions and formulas of the columns.

use std::path::Path;

use serde_json::Value;

use crate::bytes::RunFiles;
use crate::error::{Error, Result};
use crate::model::Scope;

/// A database with 1,200 metrics has about one megabyte.
const LARGEST_FILE: u64 = 32 << 20;
const MOST_NODES: usize = 4_000_000;
/// Every entry below a heading gets a copy of it.
const LONGEST_HEADING: usize = 200;

/// One entry of the file that has values of its own.
pub struct Column {
    pub name: String,
    pub description: String,
    pub visible: bool,
    /// The name of the entry that it is nested in.
    pub heading: Option<String>,
    pub inclusive: Option<Formula>,
    pub exclusive: Option<Formula>,
}

/// A formula in the syntax that users type, where `$n` is `inputs[n]`.
#[derive(Default)]
pub struct Formula {
    pub text: String,
    pub inputs: Vec<(String, Scope)>,
}

impl Column {
    /// The stored metric that it shows unchanged.
    pub fn shown_metric(&self) -> Option<&str> {
        let formula = self.inclusive.as_ref().or(self.exclusive.as_ref())?;
        if formula.text == "$0" {
            Some(formula.inputs[0].0.as_str())
        } else {
            None
        }
    }
}

/// The columns in display order.
pub fn read(path: &Path, files: &RunFiles) -> Result<Vec<Column>> {
    let file = files.open_unmapped(path)?;
    if file.size() > LARGEST_FILE {
        return Err(file.error(format!(
            "it is larger than the limit of {} MiB",
            LARGEST_FILE >> 20
        )));
    }
    parse(&String::from_utf8_lossy(&file.all()?)).map_err(|error| error.about(path))
}

fn parse(text: &str) -> Result<Vec<Column>> {
    // With its aliases expanded, a real file has a node for every five bytes.
    let most_nodes = (text.len() + 4096).min(MOST_NODES);
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_nodes: most_nodes,
            max_events: 2 * most_nodes,
            max_aliases: most_nodes,
            max_anchors: most_nodes,
        },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: 2 * most_nodes },
        with_snippet: false,
    };
    let document: Value = serde_saphyr::from_str_with_options(text, options)
        .map_err(|cause| Error::new(cause.to_string()))?;
    let roots = document["roots"]
        .as_array()
        .ok_or_else(|| Error::new("it has no list of `roots`"))?;
    let mut columns = Vec::new();
    let mut pending: Vec<(&Value, Option<String>)> =
        roots.iter().rev().map(|root| (root, None)).collect();
    while let Some((entry, heading)) = pending.pop() {
        let name = scalar(&entry["name"]);
        // The writer's own spelling of its heading for everything else.
        let own_heading = Some(name.chars().take(LONGEST_HEADING).collect::<String>())
            .filter(|name| name != "Uncatagorized");
        let children = entry["children"].as_array().map_or(&[][..], Vec::as_slice);
        pending.extend(
            children
                .iter()
                .rev()
                .filter(|child| child.is_object())
                .map(|child| (child, own_heading.clone())),
        );
        columns.extend(column(entry, name, heading));
    }
    Ok(columns)
}

fn scalar(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    }
}

/// Other variants than the sum hold statistics over threads, which are computed from the threads instead.
fn column(entry: &Value, name: String, heading: Option<String>) -> Option<Column> {
    let variants = entry["variants"].as_object()?;
    let usual = ["Sum", ""].into_iter().filter_map(|key| variants.get(key));
    let (inclusive, exclusive) = usual.chain(variants.values()).find_map(|variant| {
        let formula = |scope: Scope| Formula::of(&variant["formula"][scope.name()]);
        Some((formula(Scope::Inclusive), formula(Scope::Exclusive)))
            .filter(|both| both.0.is_some() || both.1.is_some())
    })?;
    let visible = entry["visible by default"] != false;
    Some(Column {
        name,
        description: scalar(&entry["description"]),
        visible,
        heading,
        inclusive,
        exclusive,
    })
}

impl Formula {
    /// `standard` and `custom` differ in the name of the exclusive scope, which the reader chooses by itself.
    fn of(source: &Value) -> Option<Self> {
        let mut formula = Self::default();
        formula.write(
            source
                .get("standard")
                .or(source.get("custom"))
                .unwrap_or(source),
        )?;
        Some(formula)
    }

    /// Recurses no deeper than the YAML parser lets a document nest.
    fn write(&mut self, source: &Value) -> Option<()> {
        match source {
            Value::Number(_) | Value::String(_) if scalar(source).contains(['$', '@', '#']) => {
                return None;
            }
            Value::Number(_) | Value::String(_) => self.text += &scalar(source),
            Value::Array(infix) => self.write_list("(", " ", infix)?,
            Value::Object(input) if input.contains_key("metric") => self.write_input(source)?,
            Value::Object(call) if call.len() == 1 => {
                let (operator, arguments) = call.iter().next()?;
                let arguments = arguments
                    .as_array()
                    .map_or(std::slice::from_ref(arguments), Vec::as_slice);
                match operator.as_str() {
                    "-" if arguments.len() == 1 => self.write_list("(-", "", arguments)?,
                    "+" | "-" | "*" | "/" | "^" => self.write_list("(", operator, arguments)?,
                    function => self.write_list(&format!("{function}("), ",", arguments)?,
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn write_list(&mut self, opening: &str, separator: &str, items: &[Value]) -> Option<()> {
        self.text += opening;
        for (position, item) in items.iter().enumerate() {
            self.text += if position > 0 { separator } else { "" };
            self.write(item)?;
        }
        self.text.push(')');
        Some(())
    }

    fn write_input(&mut self, input: &Value) -> Option<()> {
        let scope = match input["scope"].as_str()? {
            "execution" => Scope::Inclusive,
            "function" | "lex_aware" => Scope::Exclusive,
            _ => return None,
        };
        if input["combine"] != "sum" || input.get("formula").is_some_and(|formula| formula != "$$")
        {
            return None;
        }
        self.text += &format!("${}", self.inputs.len());
        self.inputs.push((scalar(&input["metric"]), scope));
        Some(())
    }
}
