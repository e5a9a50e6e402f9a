//! `anchor.xml`: the definitions of metrics, regions, call paths and locations.

use std::borrow::Cow;
use std::str::FromStr;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, escape};

use super::archive::COPY_AGAIN;
use crate::error::{Error, Result};
use crate::formats::common::limits::{MOST_METRICS, at_most};
use crate::progress::Progress;

/// Of elements that are not mere text. It bounds the memory that a gzipped anchor can ask for.
const MOST_ELEMENTS: usize = 1 << 24;

/// Every list is in document order, and a `parent` is a position in the same list.
#[derive(Default)]
pub struct Anchor {
    pub attributes: Vec<(String, String)>,
    pub metrics: Vec<MetricDefinition>,
    pub regions: Vec<Region>,
    pub call_paths: Vec<CallPath>,
    /// The names of machines, racks, nodes and the like.
    pub hosts: Vec<String>,
    pub groups: Vec<Group>,
    pub locations: Vec<Location>,
}

#[derive(Default)]
pub struct MetricDefinition {
    pub id: u32,
    pub parent: Option<usize>,
    /// `INCLUSIVE`, `EXCLUSIVE`, or a kind of derived metric.
    pub storage: String,
    pub is_ghost: bool,
    pub is_void: bool,
    pub name: String,
    pub title: String,
    pub value_type: String,
    pub unit: String,
    pub description: String,
    /// The CubePL of a derived metric.
    pub script: String,
    /// CubePL that runs once, before any metric is derived.
    pub initialisation: String,
    /// CubePL says how its values are combined.
    pub has_own_aggregation: bool,
}

impl MetricDefinition {
    pub fn is_derived(&self) -> bool {
        self.storage.contains("DERIVED")
    }
}

#[derive(Default)]
pub struct Region {
    pub id: u32,
    pub name: String,
    pub mangled_name: String,
    pub file: String,
    pub line: u32,
    pub paradigm: String,
    pub role: String,
}

pub struct CallPath {
    pub id: u32,
    pub parent: Option<usize>,
    pub region: u32,
    pub call_file: String,
    pub call_line: u32,
    pub parameters: Vec<String>,
}

/// A process, or the streams of an accelerator.
#[derive(Default)]
pub struct Group {
    pub host: Option<usize>,
    pub rank: u32,
    pub name: String,
    /// `process`, `accelerator` or `metrics`; empty in old reports.
    pub kind: String,
    /// The name of the group that made this accelerator context.
    pub creator: Option<String>,
}

pub struct Location {
    /// Its column in the data.
    pub id: u32,
    pub group: usize,
    pub rank: u32,
    /// `thread`, `gpu`, `accelerator stream` or `metric`; empty in old reports.
    pub kind: String,
    /// The program started it itself, so it is none of OpenMP's workers.
    pub is_pthread: bool,
}

/// An open element, with the position of what it defines.
#[derive(Clone, Copy)]
enum Open {
    Cube,
    Metric(usize),
    Region(usize),
    CallPath(usize),
    Host(usize),
    Group(usize),
    Location(usize),
    Other,
}

/// What is wrong, without the place.
type Parsed<T> = std::result::Result<T, String>;

pub fn parse(text: &str, progress: &Progress) -> Result<Anchor> {
    let text = text.trim_start_matches('\u{feff}');
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let mut parser = Parser {
        reader,
        open: Vec::new(),
        element_count: 0,
        anchor: Anchor::default(),
    };
    loop {
        progress.check()?;
        at_most(MOST_METRICS, parser.anchor.metrics.len(), "metrics")?;
        at_most(
            MOST_ELEMENTS,
            parser.element_count,
            "definitions in anchor.xml",
        )?;
        match parser.step() {
            Ok(true) => {}
            Ok(false) => return Ok(parser.anchor),
            Err(cause) => {
                let before = text.bytes().take(parser.reader.buffer_position() as usize);
                let line = before.filter(|&byte| byte == b'\n').count() + 1;
                return Err(
                    Error::new(format!("anchor.xml, line {line}: {cause}")).advise(COPY_AGAIN)
                );
            }
        }
    }
}

struct Parser<'a> {
    reader: Reader<&'a [u8]>,
    open: Vec<Open>,
    element_count: usize,
    anchor: Anchor,
}

impl Parser<'_> {
    /// Takes one event, and says whether more are to come.
    fn step(&mut self) -> Parsed<bool> {
        match self
            .reader
            .read_event()
            .map_err(|cause| cause.to_string())?
        {
            Event::Start(element) if is_text(&element) => {
                let text = self
                    .reader
                    .read_text(element.name())
                    .map_err(|cause| cause.to_string())?;
                self.set_text(element.name().0, unescaped(&text).trim())?;
            }
            Event::Start(element) => {
                let opened = self.start(&element)?;
                self.open.push(opened);
                self.element_count += 1;
            }
            Event::End(_) => {
                self.open.pop();
                return Ok(!self.open.is_empty());
            }
            Event::Eof => return Err("the text ends before </cube>".into()),
            _ => {}
        }
        Ok(true)
    }

    fn start(&mut self, element: &BytesStart<'_>) -> Parsed<Open> {
        let anchor = &mut self.anchor;
        let text = |key| attribute(element, key).unwrap_or_default();
        let line = |key| text(key).parse().unwrap_or(0);
        let above = self.open.last().copied();
        Ok(match (element.name().0, above) {
            ("cube", None) => Open::Cube,
            (other, None) => return Err(format!("it starts with <{other}>, not with <cube>")),
            ("attr", Some(Open::Cube)) => {
                anchor.attributes.push((text("key"), text("value")));
                Open::Other
            }
            ("metric", _) => {
                let definition = MetricDefinition {
                    id: number(element, "id")?,
                    parent: if let Some(Open::Metric(parent)) = above {
                        Some(parent)
                    } else {
                        None
                    },
                    storage: text("type"),
                    is_ghost: text("viztype") == "GHOST",
                    ..MetricDefinition::default()
                };
                Open::Metric(add(&mut anchor.metrics, definition))
            }
            ("region", _) => {
                let region = Region {
                    id: number(element, "id")?,
                    file: text("mod"),
                    line: line("begin"),
                    ..Region::default()
                };
                Open::Region(add(&mut anchor.regions, region))
            }
            ("cnode", _) => {
                let path = CallPath {
                    id: number(element, "id")?,
                    parent: if let Some(Open::CallPath(parent)) = above {
                        Some(parent)
                    } else {
                        None
                    },
                    region: number(element, "calleeId")?,
                    call_file: text("mod"),
                    call_line: line("line"),
                    parameters: Vec::new(),
                };
                Open::CallPath(add(&mut anchor.call_paths, path))
            }
            ("parameter", Some(Open::CallPath(path))) => {
                anchor.call_paths[path].parameters.push(format!(
                    "{}={}",
                    text("parkey"),
                    text("parvalue")
                ));
                Open::Other
            }
            ("systemtreenode" | "machine" | "node", _) => {
                Open::Host(add(&mut anchor.hosts, String::new()))
            }
            ("locationgroup" | "process", _) => {
                let host = if let Some(Open::Host(host)) = above {
                    Some(host)
                } else {
                    None
                };
                Open::Group(add(
                    &mut anchor.groups,
                    Group {
                        host,
                        ..Group::default()
                    },
                ))
            }
            ("attr", Some(Open::Group(group))) if text("key") == "Creating location group" => {
                anchor.groups[group].creator = Some(text("value"));
                Open::Other
            }
            ("location" | "thread", Some(Open::Group(group))) => {
                let location = Location {
                    id: number(element, "Id")?,
                    group,
                    rank: 0,
                    kind: String::new(),
                    is_pthread: false,
                };
                Open::Location(add(&mut anchor.locations, location))
            }
            _ => Open::Other,
        })
    }

    fn set_text(&mut self, name: &str, text: &str) -> Parsed<()> {
        let anchor = &mut self.anchor;
        let Some(&above) = self.open.last() else {
            return Ok(());
        };
        match (above, name) {
            (Open::Metric(at), "uniq_name") => anchor.metrics[at].name = text.into(),
            (Open::Metric(at), "disp_name") => anchor.metrics[at].title = text.into(),
            (Open::Metric(at), "dtype") => anchor.metrics[at].value_type = text.into(),
            (Open::Metric(at), "uom") => anchor.metrics[at].unit = text.into(),
            (Open::Metric(at), "descr") => anchor.metrics[at].description = text.into(),
            (Open::Metric(at), "val") => anchor.metrics[at].is_void = text == "VOID",
            (Open::Metric(at), "cubepl") => anchor.metrics[at].script = without_cdata(text).into(),
            (Open::Metric(at), "cubeplinit") => {
                anchor.metrics[at].initialisation = without_cdata(text).into()
            }
            (Open::Metric(at), "cubeplaggr") => {
                anchor.metrics[at].has_own_aggregation |= !text.is_empty()
            }
            (Open::Region(at), "mangled_name") => anchor.regions[at].mangled_name = text.into(),
            (Open::Location(at), "name") => {
                anchor.locations[at].is_pthread =
                    text.starts_with("Pthread") || text.starts_with("Orphan");
            }
            (Open::Region(at), "name") => anchor.regions[at].name = text.into(),
            (Open::Region(at), "paradigm") => anchor.regions[at].paradigm = text.into(),
            (Open::Region(at), "role") => anchor.regions[at].role = text.into(),
            (Open::Host(at), "name") => anchor.hosts[at] = text.into(),
            (Open::Group(at), "rank") => anchor.groups[at].rank = parsed(text, "<rank>")?,
            (Open::Location(at), "rank") => anchor.locations[at].rank = parsed(text, "<rank>")?,
            (Open::Location(at), "type") => anchor.locations[at].kind = text.into(),
            (Open::Group(at), "name") => anchor.groups[at].name = text.into(),
            (Open::Group(at), "type") => anchor.groups[at].kind = text.into(),
            _ => {}
        }
        Ok(())
    }
}

fn is_text(element: &BytesStart<'_>) -> bool {
    matches!(
        element.name().0,
        "name"
            | "uniq_name"
            | "disp_name"
            | "dtype"
            | "uom"
            | "descr"
            | "val"
            | "cubepl"
            | "cubeplinit"
            | "cubeplaggr"
            | "mangled_name"
            | "paradigm"
            | "role"
            | "rank"
            | "type"
    )
}

fn without_cdata(text: &str) -> &str {
    let inside = text
        .strip_prefix("<![CDATA[")
        .and_then(|rest| rest.strip_suffix("]]>"));
    inside.unwrap_or(text)
}

fn add<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

/// A stray `&` in a name is no reason to refuse a report.
fn unescaped(raw: &str) -> Cow<'_, str> {
    escape::unescape(raw).unwrap_or(Cow::Borrowed(raw))
}

fn attribute(element: &BytesStart<'_>, key: &str) -> Option<String> {
    let found = element.try_get_attribute(key).ok()??;
    Some(unescaped(&found.value).into_owned())
}

fn number(element: &BytesStart<'_>, key: &str) -> Parsed<u32> {
    parsed(
        &attribute(element, key).ok_or_else(|| format!("<{}> has no {key}", element.name().0))?,
        key,
    )
}

fn parsed<T: FromStr>(text: &str, what: &str) -> Parsed<T> {
    text.parse()
        .map_err(|_| format!("{what} is {text:?}, not a whole number"))
}
