//! The output of `FlatPrinter`: items such as ` root.solve.assemble:max=[0.120094]`, all on one line.

use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::Search;
use super::document::{Damage, Document, Found, MODES, Notation, Samples};
use crate::error;

const ITEM: &str = " root.";
/// Finding a timer's parent tries every dot of its path.
const MOST_LEVELS: usize = 1000;

pub fn find(text: &str, search: &Search<'_>) -> error::Result<Found> {
    let mut found = Found::default();
    for (line, number) in text.lines().zip(1..) {
        search.progress.check()?;
        if !has_item(line) {
            continue;
        }
        // An editor may have trimmed the space before the first item.
        let line = format!(" {line}");
        let mut pieces = line.split(ITEM);
        let words = pieces.next().unwrap_or_default().split_whitespace();
        let settings: Vec<(&str, &str)> = words.filter_map(|word| word.split_once('=')).collect();
        let documents = read_items(pieces).unwrap_or_else(|cause| {
            found.damage.push(Damage {
                line: number,
                cause,
            });
            Vec::new()
        });
        for document in documents {
            let config = settings
                .iter()
                .map(|&(key, value)| Ok((search.keep(key.into())?, search.keep(value.into())?)));
            found.documents.push(Document {
                config: config.collect::<error::Result<_>>()?,
                line: number,
                ..document
            });
        }
    }
    Ok(found)
}

pub fn has_item(line: &str) -> bool {
    line.contains("=[")
        && line
            .split_once("root.")
            .is_some_and(|(_, rest)| split_item(rest).is_some())
}

/// The path, the mode, and the text from the list on. A name can look like an item, so the last mode counts.
fn split_item(item: &str) -> Option<(&str, &str, &str)> {
    item.rmatch_indices("=[").find_map(|(at, _)| {
        let mode = MODES.into_iter().find(|mode| item[..at].ends_with(mode))?;
        Some((
            item[..at - mode.len()].strip_suffix(':')?,
            mode,
            &item[at + 1..],
        ))
    })
}

fn read_items<'a>(pieces: impl Iterator<Item = &'a str>) -> Result<Vec<Document>, String> {
    let mut documents = Vec::new();
    let mut nodes = FxHashMap::default();
    let mut seen = FxHashSet::default();
    let mut were_integers = None;
    for piece in pieces {
        let (path, mode, list) =
            split_item(piece).ok_or_else(|| format!("`root.{piece:.40}` has no values"))?;
        if path.matches('.').count() >= MOST_LEVELS {
            return Err(format!(
                "a timer is nested deeper than the limit of {MOST_LEVELS} levels"
            ));
        }
        let mut alone = Samples::default();
        alone.read(mode, list)?;
        let mut changes_notation = false;
        if alone.numbers().next().is_some() {
            let are_integers = alone.notation == Notation::Integer;
            changes_notation = were_integers == Some(!are_integers);
            were_integers = Some(are_integers);
        }
        // The printer ends no line, so the counters or the next repetition can follow directly.
        if documents.is_empty() || seen.contains(&(path, mode)) || changes_notation {
            documents.push(Document::default());
            nodes.clear();
            seen.clear();
        }
        seen.insert((path, mode));
        let last = documents.len() - 1;
        let node = node_at(path, &mut nodes, &mut documents[last]);
        documents[last].nodes[node].samples.read(mode, list)?;
    }
    Ok(documents)
}

/// Names may hold dots, so the parent is the longest known path that the new one continues.
fn node_at<'a>(
    path: &'a str,
    nodes: &mut FxHashMap<&'a str, usize>,
    document: &mut Document,
) -> usize {
    if let Some(&node) = nodes.get(path) {
        return node;
    }
    let below = path
        .rmatch_indices('.')
        .find_map(|(dot, _)| Some((Some(*nodes.get(&path[..dot])?), &path[dot + 1..])));
    let (parent, name) = below.unwrap_or((None, path));
    let node = document.add(parent, name);
    nodes.insert(path, node);
    node
}
