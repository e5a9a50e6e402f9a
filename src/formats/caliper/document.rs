//! What both of Caliper's formats hold: records, each a list of attributes' values.

use std::borrow::Cow;
use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::error::Result;
use crate::formats::common::limits::{Allowance, at_most};

pub const COPY_AGAIN: &str = "The file is cut or damaged; copy it again.";
const MOST_VALUES_IN_RECORD: usize = 1 << 20;

#[derive(Default)]
pub struct Attribute {
    pub name: String,
    pub alias: Option<String>,
    pub unit: Option<String>,
    /// Its name is an alias, which says nothing of how the values were aggregated.
    pub is_aliased: bool,
    pub is_numeric: bool,
    /// Its values are regions.
    pub is_nested: bool,
    pub is_hidden: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Datum {
    Number(f64),
    /// A position in `Document::texts`.
    Text(u32),
}

#[derive(Clone, Copy)]
pub struct Pair {
    /// A position in `Document::attributes`.
    pub attribute: u32,
    pub datum: Datum,
}

/// A value that many records share. It stands for its ancestors' values too.
pub struct Node {
    pub pair: Pair,
    /// An earlier node.
    pub parent: Option<u32>,
}

#[derive(Clone, Copy)]
pub enum Entry {
    Node(u32),
    Pair(Pair),
}

pub struct Document {
    pub attributes: Vec<Attribute>,
    pub texts: IndexSet<String, FxBuildHasher>,
    pub nodes: Vec<Node>,
    /// Those of all records, end to end.
    pub entries: Vec<Entry>,
    pub record_ends: Vec<usize>,
    pub metadata: BTreeMap<String, String>,
    /// Its end is missing, and with that the metadata.
    pub is_cut: bool,
    /// Any number of records can refer to one long chain of nodes.
    steps: Allowance,
}

impl Document {
    pub fn for_file_of(size: usize) -> Self {
        Self {
            attributes: Vec::new(),
            texts: IndexSet::default(),
            nodes: Vec::new(),
            entries: Vec::new(),
            record_ends: Vec::new(),
            metadata: BTreeMap::new(),
            is_cut: false,
            steps: Allowance::new((1 << 25) + 16 * size as u64, "values in its records"),
        }
    }

    pub fn add_text(&mut self, text: &str) -> Datum {
        let position = match self.texts.get_index_of(text) {
            Some(position) => position,
            None => self.texts.insert_full(text.to_owned()).0,
        };
        Datum::Text(position as u32)
    }

    pub fn text(&self, datum: Datum) -> Cow<'_, str> {
        match datum {
            Datum::Number(number) => number.to_string().into(),
            Datum::Text(position) => self.texts[position as usize].as_str().into(),
        }
    }

    pub fn number(&self, datum: Datum) -> Option<f64> {
        match datum {
            Datum::Number(number) => Some(number),
            // No number is longer, and records can repeat a long text.
            Datum::Text(position) => {
                let text = &self.texts[position as usize];
                if text.len() > 400 {
                    None
                } else {
                    text.parse().ok()
                }
            }
        }
    }

    pub fn attribute(&self, pair: &Pair) -> &Attribute {
        &self.attributes[pair.attribute as usize]
    }

    pub fn records(&self) -> impl Iterator<Item = &[Entry]> {
        let starts = std::iter::once(0).chain(self.record_ends.iter().copied());
        starts
            .zip(&self.record_ends)
            .map(|(start, &end)| &self.entries[start..end])
    }

    /// Replaces `pairs` by all that the entries stand for, a node's ancestors before it.
    pub fn expand(&self, entries: &[Entry], pairs: &mut Vec<Pair>) -> Result<()> {
        pairs.clear();
        for &entry in entries {
            let start = pairs.len();
            match entry {
                Entry::Pair(pair) => pairs.push(pair),
                Entry::Node(node) => {
                    let upwards =
                        std::iter::successors(Some(node), |&it| self.nodes[it as usize].parent);
                    pairs.extend(upwards.map(|it| self.nodes[it as usize].pair));
                    pairs[start..].reverse();
                }
            }
            self.steps.spend(pairs.len() - start)?;
            at_most(MOST_VALUES_IN_RECORD, pairs.len(), "values in one record")?;
        }
        Ok(())
    }
}
