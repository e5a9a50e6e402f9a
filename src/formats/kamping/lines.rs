//! The output of `SimpleJsonPrinter`. It escapes nothing and so is often no JSON, but its layout is fixed.

use super::budget::Search;
use super::document::{Damage, Document, Found};
use super::json;
use crate::error;

const STATISTICS: &str = "\"statistics\": {";

pub fn find(text: &str, search: &Search<'_>) -> error::Result<Found> {
    let mut found = Found::default();
    let mut lines = Lines {
        rest: text,
        number: 0,
    };
    while let Some(line) = lines.next() {
        search.progress.check()?;
        let mut ahead = lines;
        if !(line.ends_with("\"root\": {")
            && ahead.next() == Some(STATISTICS)
            && ahead.next() == Some("}"))
        {
            continue;
        }
        let mut document = Document {
            line: lines.number,
            ..Document::default()
        };
        lines = ahead;
        match read_nodes(&mut lines, &mut document)
            .and_then(|()| read_config(&mut lines, &mut document))
        {
            Ok(()) => {
                if let Some(info) = info_at(lines.rest) {
                    document.config.extend(json::settings_at(info, search)?);
                }
                found.documents.push(document);
            }
            Err(cause) => found.damage.push(Damage {
                line: lines.number,
                cause,
            }),
        }
    }
    Ok(found)
}

/// Lines without their indentation and final comma. Blank ones are skipped.
#[derive(Clone, Copy)]
struct Lines<'a> {
    rest: &'a str,
    /// Of the line that was taken last.
    number: usize,
}

impl<'a> Lines<'a> {
    fn next(&mut self) -> Option<&'a str> {
        while !self.rest.is_empty() {
            let line;
            (line, self.rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
            self.number += 1;
            let line = line.trim();
            if !line.is_empty() {
                return Some(line.strip_suffix(',').unwrap_or(line));
            }
        }
        None
    }

    fn required(&mut self) -> Result<&'a str, String> {
        self.next()
            .ok_or_else(|| "the text ends inside the timers".into())
    }
}

fn read_nodes(lines: &mut Lines<'_>, document: &mut Document) -> Result<(), String> {
    let mut open: Option<usize> = None;
    loop {
        let line = lines.required()?;
        if line.starts_with('}') {
            let Some(node) = open else { return Ok(()) };
            open = document.nodes[node].parent;
            continue;
        }
        let name = line
            .strip_prefix('"')
            .and_then(|line| line.strip_suffix("\": {"));
        let node = document.add(
            open,
            name.ok_or("a timer's name or a closing brace is expected")?,
        );
        open = Some(node);
        if lines.required()? != STATISTICS {
            return Err("\"statistics\" is expected".into());
        }
        loop {
            let line = lines.required()?;
            if line == "}" {
                break;
            }
            let mode = line
                .strip_prefix('"')
                .and_then(|line| line.split_once("\": "));
            let (mode, list) = mode.ok_or("min, max, sum or gather is expected")?;
            document.nodes[node].samples.read(mode, list)?;
        }
    }
}

fn read_config(lines: &mut Lines<'_>, document: &mut Document) -> Result<(), String> {
    let mut ahead = *lines;
    if ahead.next() == Some("}") && ahead.next() == Some("\"config\": {") {
        *lines = ahead;
        loop {
            let line = lines.required()?;
            if line.starts_with('}') {
                break;
            }
            let pair = line
                .strip_prefix('"')
                .and_then(|line| line.strip_suffix('"')?.split_once("\":\""));
            document
                .config
                .extend(pair.map(|(key, value)| (key.into(), value.into())));
        }
    }
    Ok(())
}

/// The text from the value of the `info` that programs put after a document.
fn info_at(text: &str) -> Option<&str> {
    let is_filler = |letter: char| letter.is_whitespace() || matches!(letter, '}' | ',');
    let rest = text
        .trim_start_matches(is_filler)
        .trim_start_matches("\"config\": {}")
        .trim_start_matches(is_filler);
    rest.strip_prefix("\"info\":")
}
