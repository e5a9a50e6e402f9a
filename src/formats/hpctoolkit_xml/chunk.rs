//! One stretch of the tree's XML, read without knowing what came before it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::header::SummaryColumn;
use super::summary::Cells;
use super::tags::{self, Cursor, Parsed, Tag, leading_number};
use crate::bytes::Bytes;
use crate::error::Result;

/// Room for the tag that crosses a chunk's end.
const OVERLAP: u64 = 4096;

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
    #[inline]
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
    /// For each summary column, its values by the position of their owner in `items`.
    pub columns: Vec<Cells>,
    pub has_undeclared_values: bool,
}

pub struct Scanner<'a> {
    file: &'a Bytes,
    columns: &'a [SummaryColumn],
    column_of_id: FxHashMap<u32, usize>,
}

impl<'a> Scanner<'a> {
    pub fn new(file: &'a Bytes, columns: &'a [SummaryColumn]) -> Self {
        let column_of_id = columns.iter().enumerate().map(|(index, column)| (column.id, index)).collect();
        Self { file, columns, column_of_id }
    }

    /// Reads the tags that begin within `bytes`.
    pub fn scan(&self, bytes: Range<u64>) -> Result<Chunk> {
        let length = bytes.end.saturating_sub(bytes.start) as usize;
        tags::parse_at(self.file, bytes.start, length as u64 + OVERLAP, |mut cursor| {
            let columns = vec![Cells::default(); self.columns.len()];
            let mut chunk = Chunk { columns, items: Vec::with_capacity(length / 48), ..Chunk::default() };
            let mut end = 0;
            while cursor.seek_tag() && cursor.position < length {
                self.read_tag(&mut cursor, &mut chunk)?;
                end = cursor.position;
                if matches!(chunk.items.last(), Some(Item::Close(Element::Root))) {
                    break;
                }
            }
            chunk.bytes = bytes.start..bytes.start + end as u64;
            Ok(chunk)
        })
    }

    #[inline]
    fn read_tag(&self, cursor: &mut Cursor<'_>, chunk: &mut Chunk) -> Parsed<()> {
        if let Some((metric, value, length)) = usual_value(cursor.rest()) {
            cursor.position += length;
            self.add_value(metric, value, chunk);
            return Ok(());
        }
        match cursor.tag()? {
            Tag::Open(b"M") => {
                let (metric, value) = any_value(cursor)?;
                self.add_value(metric, value, chunk);
            }
            Tag::Open(name) => match Element::named(name) {
                Some(element) => read_node(element, cursor, &mut chunk.items)?,
                None => drop(cursor.attributes(|_, _| {})?),
            },
            Tag::Close(name) => chunk.items.extend(Element::named(name).map(Item::Close)),
            Tag::Other => {}
        }
        Ok(())
    }

    #[inline]
    fn add_value(&self, metric: u32, value: f64, chunk: &mut Chunk) {
        let Some(&column) = self.column_of_id.get(&metric) else {
            chunk.has_undeclared_values = true;
            return;
        };
        if matches!(chunk.items.last(), None | Some(Item::Close(_))) {
            chunk.items.push(Item::Anchor);
        }
        chunk.columns[column].push(chunk.items.len() as u32 - 1, if value.is_finite() { value } else { f64::NAN });
    }
}

/// Most of the file is `<M n="4" v="1.5"/>`, spelled just so. Gives the metric, the value and the tag's length.
#[inline]
fn usual_value(text: &[u8]) -> Option<(u32, f64, usize)> {
    let rest = text.strip_prefix(b"<M n=\"")?;
    let (metric, digits) = leading_number(rest)?;
    let rest = rest[digits..].strip_prefix(b"\" v=\"")?;
    let (value, digits) = fast_float2::parse_partial(rest).ok()?;
    let rest = rest[digits..].strip_prefix(b"\"/>")?;
    Some((metric, value, text.len() - rest.len()))
}

fn any_value(cursor: &mut Cursor<'_>) -> Parsed<(u32, f64)> {
    let (mut metric, mut value) = (None, None);
    cursor.attributes(|name, text| match name {
        b"n" => metric = whole_number(text),
        b"v" => value = fast_float2::parse(text.trim_ascii()).ok(),
        _ => {}
    })?;
    metric.zip(value).ok_or_else(|| cursor.fault("an `M` element lacks a metric id or a valid number"))
}

#[inline]
fn read_node(element: Element, cursor: &mut Cursor<'_>, items: &mut Vec<Item>) -> Parsed<()> {
    let mut node =
        Node { element, id: ABSENT, line: 0, procedure: ABSENT, file: ABSENT, module: ABSENT, trace_id: ABSENT };
    let is_closed = cursor.attributes(|name, text| {
        let field = match name {
            b"i" => &mut node.id,
            b"n" => &mut node.procedure,
            b"f" => &mut node.file,
            b"lm" => &mut node.module,
            b"it" => &mut node.trace_id,
            // It can be a range, `12-20`.
            b"l" => return node.line = leading_number(text).map_or(0, |(line, _)| line),
            _ => return,
        };
        *field = whole_number(text).unwrap_or(ABSENT);
    })?;
    if element == Element::Root {
        return Err(cursor.fault("the tree has a second root"));
    }
    items.push(Item::Open(node));
    if is_closed {
        items.push(Item::Close(element));
    }
    Ok(())
}

#[inline]
fn whole_number(text: &[u8]) -> Option<u32> {
    leading_number(text).filter(|&(_, digits)| digits == text.len()).map(|(number, _)| number)
}
