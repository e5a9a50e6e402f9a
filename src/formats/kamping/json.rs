//! Documents that are real JSON: those of `NLohmannJsonPrinter`, and any that another tool has reformatted.

use std::rc::Rc;

use super::budget::Search;
use super::document::{Damage, Document, Found, Instrument, Notation, Samples};
use super::json_value::Json;
use crate::error;

pub fn find(text: &str, search: &Search<'_>) -> error::Result<Found> {
    let mut found = Found::default();
    let mut at = 0;
    let mut line = 1;
    // Where the last value that went past `at` broke off.
    let mut broken: Option<(usize, serde_json::Error)> = None;
    while let Some(skipped) = text[at..].find(['{', '[', '"']) {
        search.progress.check()?;
        line += count_lines(&text[at..at + skipped]);
        at += skipped;
        let rest = &text[at..];
        if is_root_key(rest) {
            // Its object would have been parsed if it were whole. What follows may be a mere part of it.
            found
                .damage
                .push(match broken.filter(|(until, _)| *until >= line) {
                    Some((line, error)) => Damage {
                        line,
                        cause: explain(&error),
                    },
                    None => Damage {
                        line,
                        cause: "\"root\" is not inside a whole JSON object".into(),
                    },
                });
            break;
        }
        let mut length = 1;
        if !rest.starts_with('"') {
            match Json::at_start_of(rest) {
                Ok((value, parsed)) => {
                    collect(&value, line, &mut found, search)?;
                    length = parsed;
                }
                Err(error) => {
                    search.failed_attempts.spend(length_before(&error, rest))?;
                    broken = Some((line + error.line().saturating_sub(1), error));
                }
            }
        }
        line += count_lines(&rest[..length]);
        at += length;
    }
    Ok(found)
}

/// How much of the text the parser read before it failed.
fn length_before(error: &serde_json::Error, text: &str) -> usize {
    text.split_inclusive('\n')
        .take(error.line().saturating_sub(1))
        .map(str::len)
        .sum::<usize>()
        + error.column()
}

fn explain(error: &serde_json::Error) -> String {
    let message = error.to_string();
    // The parser's own place counts from the start of the value, not of the file.
    match message
        .rsplit_once(" at line ")
        .map_or(&*message, |(cause, _)| cause)
    {
        _ if error.is_eof() => "the text ends inside the timers".into(),
        "recursion limit exceeded" => {
            "the JSON is nested deeper than the limit of 127 levels".into()
        }
        "expected value" => {
            "the JSON has something that is no value, such as NaN or Infinity".into()
        }
        cause => format!("the JSON is damaged: {cause}"),
    }
}

/// Whether `text` starts with `"root":` and a node.
pub fn is_root_key(text: &str) -> bool {
    let value = text
        .strip_prefix("\"root\"")
        .and_then(|rest| rest.trim_start().strip_prefix(':'));
    value.is_some_and(|value| {
        value.trim_start().starts_with('{') || value.trim_start().starts_with("null")
    })
}

/// The settings in the JSON object that `text` starts with.
pub fn settings_at(text: &str, search: &Search<'_>) -> error::Result<Vec<(String, String)>> {
    Json::at_start_of(text)
        .map_or_else(|_| Ok(Vec::new()), |(value, _)| settings(&[&value], search))
}

fn count_lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

/// Every outermost object with a `root` is a document. It takes the settings of the objects around it.
fn collect(value: &Json, line: usize, found: &mut Found, search: &Search<'_>) -> error::Result<()> {
    let mut pending: Vec<(&str, &Json, Rc<[&Json]>)> = vec![("", value, Rc::default())];
    while let Some((key, value, mut around)) = pending.pop() {
        search.progress.check()?;
        let own = ["config", "info"].map(|key| value.get(key));
        if own.iter().any(Option::is_some) {
            around = own
                .into_iter()
                .flatten()
                .chain(around.iter().copied())
                .collect();
        }
        match (value, value.get("root")) {
            (_, Some(root @ (Json::Object(_) | Json::Null))) => match read_nodes(root) {
                Ok(document) => found.documents.push(Document {
                    config: settings(&around, search)?,
                    line,
                    declared_as: match key {
                        "timer" | "timers" => Some(Instrument::Timer),
                        "counter" | "counters" => Some(Instrument::Counter),
                        _ => None,
                    },
                    ..document
                }),
                Err(cause) => found.damage.push(Damage { line, cause }),
            },
            (Json::List(items), _) => {
                pending.extend(items.iter().rev().map(|item| (key, item, around.clone())))
            }
            _ => {
                let members = value
                    .members()
                    .iter()
                    .rev()
                    .filter(|(key, _)| key != "config" && key != "info");
                pending.extend(members.map(|(key, member)| (&**key, member, around.clone())));
            }
        }
    }
    Ok(())
}

fn read_nodes(root: &Json) -> Result<Document, String> {
    let is_simple = matches!(root.get("statistics"), Some(Json::Object(modes)) if modes.is_empty());
    let mut document = Document::default();
    let mut pending = vec![(None, root)];
    while let Some((node, value)) = pending.pop() {
        let statistics = if is_simple {
            value.get("statistics")
        } else {
            None
        };
        let mut modes: Vec<&(String, Json)> =
            statistics.map_or(&[][..], Json::members).iter().collect();
        for member in value
            .members()
            .iter()
            .filter(|(_, value)| !statistics.is_some_and(|own| std::ptr::eq(own, value)))
        {
            match &member.1 {
                Json::List(_) if !is_simple => modes.push(member),
                child @ (Json::Object(_) | Json::Null) => {
                    pending.push((Some(document.add(node, &member.0)), child))
                }
                _ => {
                    return Err(format!(
                        "{:?} is neither a timer nor a list of values",
                        member.0
                    ));
                }
            }
        }
        for (mode, list) in modes {
            let node = &mut document.nodes
                [node.ok_or("\"root\" has values of its own, so it is no timer's")?];
            read_mode(&mut node.samples, mode, list).ok_or_else(|| {
                format!(
                    "{mode:?} of {:?} is no list of minima, maxima, sums or gathered values",
                    node.name
                )
            })?;
        }
    }
    Ok(document)
}

fn read_mode(samples: &mut Samples, mode: &str, list: &Json) -> Option<()> {
    let mut notation = samples.notation;
    let mut numbers = |list: &Json| -> Option<Vec<f64>> {
        let Json::List(items) = list else { return None };
        let number = |item: &Json| {
            let (value, written) = match *item {
                Json::Integer(value) => (value as f64, Notation::Integer),
                Json::Float {
                    value,
                    has_six_zeros,
                } => (value, Notation::of_decimal(value, has_six_zeros)),
                // It says nothing of how the others are written.
                Json::Null => (f64::NAN, Notation::Integer),
                _ => return None,
            };
            notation = notation.max(written);
            Some(value)
        };
        items.iter().map(number).collect()
    };
    match (mode, list) {
        ("gather", Json::List(rows)) => {
            samples.gather = rows.iter().map(numbers).collect::<Option<_>>()?
        }
        _ => *samples.list(mode)? = numbers(list)?,
    }
    samples.notation = notation;
    Some(())
}

/// Nested settings get names such as `graph.type`.
fn settings(objects: &[&Json], search: &Search<'_>) -> error::Result<Vec<(String, String)>> {
    let mut found = Vec::new();
    let mut pending = Vec::new();
    for (key, value) in objects.iter().flat_map(|object| object.members()).rev() {
        pending.push((search.keep(key.clone())?, value));
    }
    while let Some((key, value)) = pending.pop() {
        match value {
            Json::Null => {}
            Json::Integer(number) => found.push((key, number.to_string())),
            Json::Float { value, .. } => found.push((key, value.to_string())),
            Json::Text(text) => found.push((key, search.keep(text.clone())?)),
            Json::List(items) => {
                for (at, item) in items.iter().enumerate().rev() {
                    pending.push((search.keep(format!("{key}.{at}"))?, item));
                }
            }
            Json::Object(members) => {
                for (name, item) in members.iter().rev() {
                    pending.push((search.keep(format!("{key}.{name}"))?, item));
                }
            }
        }
    }
    Ok(found)
}
