//! The `.cali` format: a record a line, whose fields are separated by `,` and their values by `=`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::document::{Attribute, COPY_AGAIN, Datum, Document, Entry, Node, Pair};
use crate::error::{Error, Result};
use crate::formats::common::limits::Allowance;
use crate::progress::Progress;

/// The ids of the attributes that describe attributes.
const NAME: u64 = 8;
const TYPE: u64 = 9;
const FLAGS: u64 = 10;

/// The built-in nodes of the attribute `TYPE`.
const TYPES: [(u64, &str); 9] = [
    (0, "usr"),
    (1, "int"),
    (2, "uint"),
    (3, "string"),
    (4, "addr"),
    (5, "double"),
    (6, "bool"),
    (7, "type"),
    (11, "ptr"),
];

const IS_HIDDEN: u64 = 128;
const IS_NESTED: u64 = 256;

pub fn parse(text: &str, progress: &Progress) -> Result<Document> {
    if text.trim().is_empty() {
        return Err(Error::new("the file is empty").advise(COPY_AGAIN));
    }
    if !text.trim_start().starts_with("__rec=") {
        return Err(
            Error::new("it does not start with __rec=, as Caliper's files do")
                .advise("Give a .cali or json-split file that Caliper wrote."),
        );
    }
    let mut parser = Parser::new(text.len());
    let mut has_globals = false;
    for (number, whole_line) in (1..).zip(text.split_inclusive('\n')) {
        progress.check()?;
        let line = Line::split(whole_line.trim_end_matches(['\n', '\r']));
        let is_globals = line.kind == "globals";
        // The last number of a line that was cut would look whole.
        if !whole_line.ends_with('\n') && !is_globals {
            break;
        }
        has_globals |= is_globals;
        parser.add(&line).map_err(|error| match error.advice() {
            Some(_) => error,
            None => Error::new(format!("line {number}: {}", error.cause())).advise(COPY_AGAIN),
        })?;
    }
    parser.document.is_cut = !has_globals;
    Ok(parser.document)
}

/// The values of a line's fields, still escaped.
#[derive(Default)]
struct Line<'a> {
    kind: &'a str,
    id: Option<&'a str>,
    parent: Option<&'a str>,
    references: Option<&'a str>,
    attributes: Option<&'a str>,
    data: Option<&'a str>,
}

impl<'a> Line<'a> {
    fn split(text: &'a str) -> Self {
        let mut line = Self::default();
        for field in split_unescaped(text.trim_start(), ',') {
            match field.split_once('=') {
                Some(("__rec", kind)) => line.kind = kind,
                Some(("id", id)) => line.id = Some(id),
                Some(("parent", id)) => line.parent = Some(id),
                Some(("ref", ids)) => line.references = Some(ids),
                Some(("attr", ids)) => line.attributes = Some(ids),
                Some(("data", values)) => line.data = Some(values),
                _ => {}
            }
        }
        line
    }
}

fn split_unescaped(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut is_escaped = false;
    text.split(move |letter| {
        let separates = letter == separator && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        separates
    })
}

fn values(field: Option<&str>) -> impl Iterator<Item = &str> {
    field.into_iter().flat_map(|it| split_unescaped(it, '='))
}

fn unescape(value: &str) -> Cow<'_, str> {
    if !value.contains('\\') {
        return value.into();
    }
    let mut plain = String::with_capacity(value.len());
    let mut letters = value.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => plain.extend(letters.next().map(|it| if it == 'n' { '\n' } else { it })),
            _ => plain.push(letter),
        }
    }
    plain.into()
}

fn id(text: &str) -> Result<u64> {
    let id = text.trim().parse();
    id.map_err(|_| Error::new(format!("the id \"{text:.20}\" is no whole number")))
}

struct Parser {
    document: Document,
    /// Positions in the document, by the file's ids.
    nodes: FxHashMap<u64, u32>,
    attributes: FxHashMap<u64, u32>,
    /// Room for an expanded chain.
    pairs: Vec<Pair>,
    names: Allowance,
}

impl Parser {
    fn new(size: usize) -> Self {
        let mut parser = Self {
            document: Document::for_file_of(size),
            nodes: FxHashMap::default(),
            attributes: FxHashMap::default(),
            pairs: Vec::new(),
            names: Allowance::for_names(size as u64),
        };
        for (id, name) in [
            (NAME, "cali.attribute.name"),
            (TYPE, "cali.attribute.type"),
            (FLAGS, "cali.attribute.prop"),
        ] {
            let attribute = Attribute {
                name: name.into(),
                ..Attribute::default()
            };
            parser.define_attribute(id, attribute);
        }
        for (id, name) in TYPES {
            let pair = Pair {
                attribute: parser.attributes[&TYPE],
                datum: parser.document.add_text(name),
            };
            parser.define_node(id, Node { pair, parent: None });
        }
        parser
    }

    fn define_attribute(&mut self, id: u64, attribute: Attribute) {
        let position = self.document.attributes.len() as u32;
        self.attributes.insert(id, position);
        self.document.attributes.push(attribute);
    }

    fn define_node(&mut self, id: u64, node: Node) {
        self.nodes.insert(id, self.document.nodes.len() as u32);
        self.document.nodes.push(node);
    }

    fn node(&self, text: &str) -> Result<u32> {
        let found = self.nodes.get(&id(text)?).copied();
        found.ok_or_else(|| Error::new(format!("node {text} is not defined")))
    }

    fn attribute(&self, text: &str) -> Result<u32> {
        let found = self.attributes.get(&id(text)?).copied();
        found.ok_or_else(|| Error::new(format!("attribute {text} is not defined")))
    }

    fn add(&mut self, line: &Line<'_>) -> Result<()> {
        match line.kind {
            "node" => self.add_node(line),
            "ctx" => {
                self.add_entries(line, true)?;
                self.document.record_ends.push(self.document.entries.len());
                Ok(())
            }
            "globals" => self.add_globals(line),
            _ => Ok(()),
        }
    }

    fn add_node(&mut self, line: &Line<'_>) -> Result<()> {
        let own_id = id(line.id.unwrap_or_default())?;
        let attribute = self.attribute(line.attributes.unwrap_or_default())?;
        let parent = line.parent.map(|parent| self.node(parent)).transpose()?;
        let value = unescape(line.data.unwrap_or_default());
        let datum = self.document.add_text(&value);
        let pair = Pair { attribute, datum };
        self.define_node(own_id, Node { pair, parent });
        // Old files spell out the built-in attributes.
        if attribute == self.attributes[&NAME] && ![NAME, TYPE, FLAGS].contains(&own_id) {
            let attribute = self.describe(&value, parent)?;
            self.define_attribute(own_id, attribute);
        }
        Ok(())
    }

    /// The ancestors of an attribute's node hold its properties.
    fn describe(&mut self, name: &str, parent: Option<u32>) -> Result<Attribute> {
        let mut attribute = Attribute {
            name: name.into(),
            ..Attribute::default()
        };
        let document = &self.document;
        document.expand(parent.map(Entry::Node).as_slice(), &mut self.pairs)?;
        for pair in &self.pairs {
            let value = document.text(pair.datum);
            self.names.spend(value.len())?;
            match &*document.attribute(pair).name {
                "cali.attribute.type" => {
                    attribute.is_numeric = matches!(&*value, "int" | "uint" | "double");
                }
                "cali.attribute.prop" => {
                    let flags = id(&value)?;
                    attribute.is_hidden = flags & IS_HIDDEN != 0;
                    attribute.is_nested = flags & IS_NESTED != 0;
                }
                "attribute.alias" => attribute.alias = Some(value.into_owned()),
                "attribute.unit" | "time.unit" => attribute.unit = Some(value.into_owned()),
                _ => {}
            }
        }
        Ok(attribute)
    }

    /// Metadata keeps its numbers as they are spelt.
    fn add_entries(&mut self, line: &Line<'_>, parses_numbers: bool) -> Result<()> {
        for reference in values(line.references) {
            let node = self.node(reference)?;
            self.document.entries.push(Entry::Node(node));
        }
        let mut data = values(line.data);
        for attribute in values(line.attributes) {
            let attribute = self.attribute(attribute)?;
            let value = data.next();
            let value = value.ok_or_else(|| Error::new("it has fewer values than attributes"))?;
            let described = &self.document.attributes[attribute as usize];
            let datum = if parses_numbers && described.is_numeric && !described.is_nested {
                Datum::Number(number(value)?)
            } else {
                self.document.add_text(&unescape(value))
            };
            let pair = Pair { attribute, datum };
            self.document.entries.push(Entry::Pair(pair));
        }
        Ok(())
    }

    fn add_globals(&mut self, line: &Line<'_>) -> Result<()> {
        let start = self.document.entries.len();
        self.add_entries(line, false)?;
        let entries = self.document.entries.split_off(start);
        self.document.expand(&entries, &mut self.pairs)?;
        let mut found = BTreeMap::<String, String>::new();
        for pair in &self.pairs {
            let attribute = self.document.attribute(pair);
            let value = self.document.text(pair.datum);
            self.names.spend(attribute.name.len() + value.len())?;
            if !attribute.is_hidden {
                found
                    .entry(attribute.name.clone())
                    .and_modify(|earlier| *earlier += &format!("/{value}"))
                    .or_insert_with(|| value.into_owned());
            }
        }
        self.document.metadata.extend(found);
        Ok(())
    }
}

/// An empty value is unknown.
fn number(text: &str) -> Result<f64> {
    if text.trim().is_empty() {
        return Ok(f64::NAN);
    }
    fast_float2::parse(text.trim()).map_err(|_| Error::new(format!("\"{text:.20}\" is no number")))
}
