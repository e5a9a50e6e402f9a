//! One stretch of the tree's XML, read without knowing what came before it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::header::SummaryColumn;
use super::matrix::known;
use super::summary::Cells;
use super::tags::{self, Cursor, Parsed, Tag, leading_number};
use crate::bytes::Bytes;
use crate::error::Result;

/// Room for the tag that crosses a chunk's end.
const OVERLAP: u64 = 4096;

const SMALL_IDS: usize = 256;

/// In place of an attribute that an element does not have.
pub const ABSENT: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Root,
    Frame,
    Inlined,
    Loop,
    Call,
    Statement,
}

impl Element {
    #[inline(always)]
    fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"S" => Self::Statement,
            b"C" => Self::Call,
            b"PF" => Self::Frame,
            b"L" => Self::Loop,
            b"Pr" => Self::Inlined,
            b"SecCallPathProfileData" => Self::Root,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy)]
pub struct Node {
    pub element: Element,
    pub id: u32,
    pub line: u32,
    pub procedure: u32,
    pub file: u32,
    pub module: u32,
    pub trace_id: u32,
}

impl Node {
    fn new(element: Element) -> Self {
        Self {
            element,
            id: ABSENT,
            line: 0,
            procedure: ABSENT,
            file: ABSENT,
            module: ABSENT,
            trace_id: ABSENT,
        }
    }

    #[inline(always)]
    fn set(&mut self, attribute: &[u8], number: u32) {
        match attribute {
            b"i" => self.id = number,
            b"l" => self.line = number,
            b"n" => self.procedure = number,
            b"f" => self.file = number,
            b"lm" => self.module = number,
            b"it" => self.trace_id = number,
            _ => {}
        }
    }
}

#[derive(Clone, Copy)]
pub enum Item {
    Open(Node),
    Close(Element),
    /// Stands for whichever node is open here, as the owner of the values that follow.
    Anchor,
}

#[derive(Default)]
pub struct Chunk {
    /// From where reading began to the end of its last tag.
    pub bytes: Range<u64>,
    pub items: Vec<Item>,
    /// The nodes among them that name a procedure.
    pub frames: Vec<Node>,
    /// For each summary column, its values by the position of their owner in `items`.
    pub columns: Vec<Cells>,
    pub has_undeclared_values: bool,
}

impl Chunk {
    #[inline(always)]
    fn add_node(&mut self, node: Node, is_closed: bool) {
        self.items.push(Item::Open(node));
        if matches!(node.element, Element::Frame | Element::Inlined) {
            self.frames.push(node);
        }
        if is_closed {
            self.items.push(Item::Close(node.element));
        }
    }
}

pub struct Scanner<'a> {
    file: &'a Bytes,
    column_count: usize,
    column_of_id: FxHashMap<u32, usize>,
    /// The same for the least ids, which are mostly all.
    column_of_small_id: [Option<u32>; SMALL_IDS],
}

impl<'a> Scanner<'a> {
    pub fn new(file: &'a Bytes, columns: &[SummaryColumn]) -> Self {
        let column_of_id: FxHashMap<u32, usize> = columns
            .iter()
            .enumerate()
            .map(|(index, column)| (column.id, index))
            .collect();
        let column = |id: usize| Some(*column_of_id.get(&(id as u32))? as u32);
        Self {
            file,
            column_count: columns.len(),
            column_of_small_id: std::array::from_fn(column),
            column_of_id,
        }
    }

    /// Reads the tags that begin within `bytes`.
    pub fn scan(&self, bytes: Range<u64>) -> Result<Chunk> {
        let length = bytes.end.saturating_sub(bytes.start) as usize;
        tags::parse_at(
            self.file,
            bytes.start,
            length as u64 + OVERLAP,
            |mut cursor| {
                let expected_cells = length / 32 / self.column_count.max(1);
                let columns = (0..self.column_count)
                    .map(|_| Cells::with_capacity(expected_cells))
                    .collect();
                let mut chunk = Chunk {
                    columns,
                    items: Vec::with_capacity(length / 48),
                    ..Chunk::default()
                };
                let mut end = 0;
                while cursor.seek_tag() && cursor.position < length {
                    let room = length - cursor.position;
                    let size = self.read_usual_tags(cursor.rest(), room, &mut chunk);
                    if size > 0 {
                        cursor.position += size;
                    } else {
                        self.read_any_tag(&mut cursor, &mut chunk)?;
                    }
                    end = cursor.position;
                    if matches!(chunk.items.last(), Some(Item::Close(Element::Root))) {
                        break;
                    }
                }
                chunk.bytes = bytes.start..bytes.start + end as u64;
                Ok(chunk)
            },
        )
    }

    /// Nearly every tag is spelled as hpcprof spells it. Reads those that come next and begin within `room` bytes,
    /// and gives their size.
    #[inline(never)]
    fn read_usual_tags(&self, text: &[u8], room: usize, chunk: &mut Chunk) -> usize {
        let least_rest = text.len().saturating_sub(room);
        let mut after_last = text;
        let mut next = text;
        while next.len() > least_rest
            && let Some(rest) = self.read_usual_tag(next, chunk)
        {
            after_last = rest;
            next = rest.strip_prefix(b"\n").unwrap_or(rest);
        }
        text.len() - after_last.len()
    }

    /// Gives the text after it.
    #[inline(always)]
    fn read_usual_tag<'t>(&self, text: &'t [u8], chunk: &mut Chunk) -> Option<&'t [u8]> {
        match text {
            [b'<', b'M', b' ', b'n', b'=', b'"', rest @ ..] => {
                let (metric, value, rest) = usual_value(rest)?;
                self.add_value(metric, value, chunk);
                Some(rest)
            }
            [b'<', b'/', rest @ ..] => {
                let (element, rest) = usual_name(rest)?;
                let rest = rest.strip_prefix(b">")?;
                chunk.items.push(Item::Close(element));
                Some(rest)
            }
            [b'<', rest @ ..] => {
                let (element, rest) = usual_name(rest)?;
                let (node, is_closed, rest) = usual_attributes(Node::new(element), rest)?;
                chunk.add_node(node, is_closed);
                Some(rest)
            }
            _ => None,
        }
    }

    fn read_any_tag(&self, cursor: &mut Cursor<'_>, chunk: &mut Chunk) -> Parsed<()> {
        match cursor.tag()? {
            Tag::Open(b"M") => {
                let (metric, value) = any_value(cursor)?;
                self.add_value(metric, value, chunk);
            }
            Tag::Open(name) => match Element::named(name) {
                Some(Element::Root) => return Err(cursor.fault("the tree has a second root")),
                Some(element) => {
                    let mut node = Node::new(element);
                    let is_closed = cursor.attributes(|name, text| {
                        // A line can be a range, `12-20`.
                        let first = || leading_number(text).map_or(0, |(line, _)| line);
                        node.set(
                            name,
                            if name == b"l" {
                                first()
                            } else {
                                whole_number(text).unwrap_or(ABSENT)
                            },
                        );
                    })?;
                    chunk.add_node(node, is_closed);
                }
                None => drop(cursor.attributes(|_, _| {})?),
            },
            Tag::Close(name) => chunk.items.extend(Element::named(name).map(Item::Close)),
            Tag::Other => {}
        }
        Ok(())
    }

    #[inline(always)]
    fn add_value(&self, metric: u32, value: f64, chunk: &mut Chunk) {
        let column = match self.column_of_small_id.get(metric as usize) {
            Some(column) => column.map(|column| column as usize),
            None => self.column_of_id.get(&metric).copied(),
        };
        let Some(column) = column else {
            chunk.has_undeclared_values = true;
            return;
        };
        if matches!(chunk.items.last(), None | Some(Item::Close(_))) {
            chunk.items.push(Item::Anchor);
        }
        chunk.columns[column].push(chunk.items.len() as u32 - 1, value);
    }
}

/// Reads `4" v="1.5"/>`.
#[inline(always)]
fn usual_value(text: &[u8]) -> Option<(u32, f64, &[u8])> {
    let (metric, digits) = leading_metric(text)?;
    let rest = text[digits..].strip_prefix(b"\" v=\"")?;
    let (value, digits) = match leading_number(rest) {
        Some((whole, digits)) if rest.get(digits) == Some(&b'"') => (whole.into(), digits),
        _ => {
            let (value, digits) = fast_float2::parse_partial(rest).ok()?;
            (known(value), digits)
        }
    };
    Some((metric, value, rest[digits..].strip_prefix(b"\"/>")?))
}

/// As `leading_number`, and quicker for the one or two digits that most metrics' ids have.
#[inline(always)]
fn leading_metric(text: &[u8]) -> Option<(u32, usize)> {
    let digit = |byte: u8| u32::from(byte - b'0');
    match *text {
        [ones @ b'0'..=b'9', b'"', ..] => Some((digit(ones), 1)),
        [tens @ b'0'..=b'9', ones @ b'0'..=b'9', b'"', ..] => {
            Some((10 * digit(tens) + digit(ones), 2))
        }
        _ => leading_number(text),
    }
}

#[inline(always)]
fn usual_name(text: &[u8]) -> Option<(Element, &[u8])> {
    let (name, rest) = text.split_at_checked(if text.first() == Some(&b'P') { 2 } else { 1 })?;
    Some((Element::named(name)?, rest))
}

/// Reads ` i="7" lm="2" v="0x40">`, and says whether the tag closes itself.
#[inline(always)]
fn usual_attributes(mut node: Node, mut text: &[u8]) -> Option<(Node, bool, &[u8])> {
    // Nearly every node begins with these three.
    if let Some((id, rest)) = number_after(b" i=\"", text)
        && let Some((_, rest)) = number_after(b"\" s=\"", rest)
        && let Some((line, [b'"', rest @ ..])) = number_after(b"\" l=\"", rest)
    {
        node.id = id;
        node.line = line;
        text = rest;
    }
    loop {
        let (name, value) = match text {
            [b'>', rest @ ..] => return Some((node, false, rest)),
            [b'/', b'>', rest @ ..] => return Some((node, true, rest)),
            [b' ', b's' | b'v', b'=', b'"', value @ ..] => {
                text = &value[value.iter().position(|&byte| byte == b'"')? + 1..];
                continue;
            }
            [b' ', b'a'..=b'z', b'=', b'"', value @ ..] => (&text[1..2], value),
            [b' ', b'a'..=b'z', b'a'..=b'z', b'=', b'"', value @ ..] => (&text[1..3], value),
            _ => return None,
        };
        let (number, digits) = leading_number(value)?;
        node.set(name, number);
        text = value[digits..].strip_prefix(b"\"")?;
    }
}

/// Gives it with the text after it.
#[inline(always)]
fn number_after<'t, const N: usize>(start: &[u8; N], text: &'t [u8]) -> Option<(u32, &'t [u8])> {
    let text = text.strip_prefix(start)?;
    let (number, digits) = leading_number(text)?;
    Some((number, &text[digits..]))
}

fn any_value(cursor: &mut Cursor<'_>) -> Parsed<(u32, f64)> {
    let mut metric = None;
    let mut value = None;
    cursor.attributes(|name, text| match name {
        b"n" => metric = whole_number(text),
        b"v" => value = fast_float2::parse(text.trim_ascii()).ok().map(known),
        _ => {}
    })?;
    metric
        .zip(value)
        .ok_or_else(|| cursor.fault("an `M` element lacks a metric id or a valid number"))
}

#[inline]
fn whole_number(text: &[u8]) -> Option<u32> {
    leading_number(text)
        .filter(|&(_, digits)| digits == text.len())
        .map(|(number, _)| number)
}
