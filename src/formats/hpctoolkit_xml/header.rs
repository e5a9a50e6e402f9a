//! The tables that come before the tree in `experiment.xml`.

use std::str::FromStr;

use rustc_hash::FxHashMap;

use super::tags::{self, Cursor, Parsed, Stop, Tag};
use crate::bytes::Bytes;
use crate::error::Result;
use crate::formats::common::limits::MOST_METRICS;
use crate::model::Scope;

const FIRST_WINDOW: u64 = 4 << 20;

#[derive(Default)]
pub struct Header {
    pub version: String,
    pub title: String,
    /// The `NV` pairs of the `Header` element.
    pub facts: Vec<(String, String)>,
    pub metrics: Vec<SummaryColumn>,
    pub thread_columns: Vec<ThreadColumn>,
    pub trace: Option<TraceTable>,
    pub names: Names,
    /// The offset of the root's first child; `None` where the root closes itself.
    pub tree_start: Option<u64>,
}

/// By the ids of the file.
#[derive(Default)]
pub struct Names {
    pub modules: FxHashMap<u32, String>,
    pub files: FxHashMap<u32, String>,
    pub procedures: FxHashMap<u32, Procedure>,
}

pub struct Procedure {
    pub name: String,
    /// A placeholder at the top of the tree, such as `<program root>` or `<no activity>`.
    pub is_entry: bool,
}

/// A `Metric` element: one statistic of a metric in one scope.
#[derive(Default)]
pub struct SummaryColumn {
    pub id: u32,
    /// Without `(I)` or `(E)`.
    pub name: String,
    pub scope: Option<Scope>,
    pub is_raw: bool,
    pub show: u8,
    pub order: Option<usize>,
    pub description: String,
    pub combine: Option<String>,
    pub finalize: Option<String>,
    pub view: Option<String>,
    pub counts_samples: bool,
    pub period: Option<f64>,
}

/// A `MetricDB` element: one column of the per-thread files.
pub struct ThreadColumn {
    pub name: String,
    pub scope: Option<Scope>,
    pub pattern: String,
    pub index: u32,
    /// How many columns the files have.
    pub width: u32,
}

#[derive(Default)]
pub struct TraceTable {
    pub ticks_per_second: Option<u64>,
    pub first_time: Option<u64>,
    pub last_time: Option<u64>,
}

struct Attributes<'a>(Vec<(&'a [u8], &'a [u8])>);

impl Attributes<'_> {
    fn get(&self, wanted: &str) -> Option<&[u8]> {
        self.0
            .iter()
            .find(|(name, _)| *name == wanted.as_bytes())
            .map(|&(_, value)| value)
    }

    fn text(&self, name: &str) -> String {
        self.get(name).map(tags::text).unwrap_or_default()
    }

    fn number<T: FromStr>(&self, name: &str) -> Option<T> {
        str::from_utf8(self.get(name)?).ok()?.trim().parse().ok()
    }

    fn name_and_scope(&self) -> (String, Option<Scope>) {
        let name = self.text("n");
        let suffixes = [(" (I)", Scope::Inclusive), (" (E)", Scope::Exclusive)];
        if let Some((base, scope)) = suffixes
            .iter()
            .find_map(|&(end, scope)| Some((name.strip_suffix(end)?, scope)))
        {
            return (base.to_owned(), Some(scope));
        }
        (
            name,
            Scope::BOTH
                .into_iter()
                .find(|scope| self.get("t") == Some(scope.name().as_bytes())),
        )
    }
}

enum Outcome {
    Complete(Box<Header>),
    Unsupported { cause: String, advice: &'static str },
}

const GIVE_FOLDER: &str = "Give the database folder that hpcprof wrote.";
const CONVERT: &str =
    "Run a current hpcprof on the measurements to make a database that can be read.";

impl Header {
    pub fn read(file: &Bytes) -> Result<Self> {
        if let [0xFF, 0xFE] | [0xFE, 0xFF] = *file.range(0, file.size().min(2), "the encoding")? {
            return Err(file
                .error("the file was saved as UTF-16")
                .advise("Save it as UTF-8, as hpcprof wrote it."));
        }
        match tags::parse_at(file, 0, FIRST_WINDOW, parse)? {
            Outcome::Complete(header) => Ok(*header),
            Outcome::Unsupported { cause, advice } => Err(file.error(cause).advise(advice)),
        }
    }

    /// `None` where the element lacks a number that it needs.
    fn add(&mut self, element: &[u8], parent: &[u8], attributes: &Attributes<'_>) -> Option<()> {
        let id = || attributes.number::<u32>("i");
        let name = || attributes.text("n");
        match element {
            b"Header" | b"SecCallPathProfile" if self.title.is_empty() => self.title = name(),
            b"LoadModule" => drop(self.names.modules.insert(id()?, name())),
            b"File" => drop(self.names.files.insert(id()?, name())),
            b"Procedure" => {
                let is_entry = matches!(attributes.get("f"), Some(b"3" | b"4"));
                self.names.procedures.insert(
                    id()?,
                    Procedure {
                        name: name(),
                        is_entry,
                    },
                );
            }
            b"Metric" => self.metrics.push(summary_column(attributes)?),
            b"MetricFormula" | b"NV" if parent == b"Metric" => {
                self.metrics.last_mut()?.add_detail(attributes)
            }
            b"NV" if parent == b"Header" => self.facts.push((name(), attributes.text("v"))),
            b"MetricDB" => {
                let (name, scope) = attributes.name_and_scope();
                let index = attributes.number("db-id");
                let width = attributes.number("db-num-metrics");
                if let Some((index, width)) =
                    index.zip(width).filter(|(index, width)| index < width)
                {
                    let pattern = attributes
                        .get("db-glob")
                        .map_or("*.metric-db".into(), tags::text);
                    self.thread_columns.push(ThreadColumn {
                        name,
                        scope,
                        pattern,
                        index,
                        width,
                    });
                }
            }
            b"TraceDB" => {
                self.trace = Some(TraceTable {
                    ticks_per_second: attributes.number("u").filter(|&ticks| ticks > 0),
                    first_time: attributes.number("db-min-time"),
                    last_time: attributes.number("db-max-time"),
                });
            }
            _ => {}
        }
        Some(())
    }
}

fn parse(mut cursor: Cursor<'_>) -> Parsed<Outcome> {
    let mut header = Header::default();
    let mut attributes = Attributes(Vec::new());
    let mut is_root = true;
    // The open `Metric` or `Header`, which formulas and `NV` pairs belong to.
    let mut parent: &[u8] = b"";
    while cursor.seek_tag() {
        let element = match cursor.tag()? {
            Tag::Open(element) => element,
            Tag::Close(element) if element == parent => {
                parent = b"";
                continue;
            }
            _ => continue,
        };
        attributes.0.clear();
        let is_closed = cursor.attributes(|name, value| attributes.0.push((name, value)))?;
        if std::mem::take(&mut is_root) {
            header.version = attributes.text("version");
            if let Some(refusal) = refusal(element, &header.version) {
                return Ok(refusal);
            }
        }
        match element {
            b"SecCallPathProfileData" => {
                header.tree_start = if is_closed {
                    None
                } else {
                    Some(cursor.position as u64)
                };
                return Ok(Outcome::Complete(Box::new(header)));
            }
            b"SecFlatProfile" => {
                let cause =
                    "this is a flat profile from hpcprof-flat, which has no calling contexts"
                        .into();
                return Ok(Outcome::Unsupported {
                    cause,
                    advice: "Measure the program with hpcrun and hpcprof.",
                });
            }
            b"PF" | b"M" => {
                return Err(cursor.fault("the tree begins without `SecCallPathProfileData`"));
            }
            b"Metric" | b"Header" if !is_closed => parent = element,
            _ => {}
        }
        if header.add(element, parent, &attributes).is_none() {
            return Err(cursor.fault(format!(
                "a `{}` element has no valid id",
                tags::text(element)
            )));
        }
        if header.metrics.len().max(header.thread_columns.len()) > MOST_METRICS {
            return Err(cursor.fault(format!(
                "the file has more than the limit of {MOST_METRICS} metric columns"
            )));
        }
    }
    if is_root && !cursor.text.is_empty() && !cursor.text.contains(&b'<') {
        return Ok(Outcome::Unsupported {
            cause: "the content is not XML".into(),
            advice: GIVE_FOLDER,
        });
    }
    Err(Stop::Cut)
}

fn refusal(root: &[u8], version: &str) -> Option<Outcome> {
    let (cause, advice) = match root {
        b"HPCToolkitExperiment" if version.starts_with('4') => (
            format!(
                "version {version} is a development format of HPCToolkit, with no values in this file"
            ),
            CONVERT,
        ),
        b"HPCToolkitExperiment" if version.starts_with('2') || version.is_empty() => return None,
        b"HPCToolkitExperiment" => (
            format!("version {version} is not supported; 2.0 to 2.2 are"),
            CONVERT,
        ),
        b"HPCVIEWER" | b"CSPROFILE" => (
            "this format is older than version 2.0 and is not supported".into(),
            CONVERT,
        ),
        _ => (
            format!(
                "the root element is `{}`, not `HPCToolkitExperiment`",
                tags::text(root)
            ),
            GIVE_FOLDER,
        ),
    };
    Some(Outcome::Unsupported { cause, advice })
}

fn summary_column(attributes: &Attributes<'_>) -> Option<SummaryColumn> {
    let (name, scope) = attributes.name_and_scope();
    Some(SummaryColumn {
        id: attributes.number("i")?,
        name,
        scope,
        is_raw: matches!(attributes.get("v"), None | Some(b"raw")),
        show: attributes.number("show").unwrap_or(1),
        order: attributes.number("o"),
        description: attributes.text("md"),
        ..SummaryColumn::default()
    })
}

impl SummaryColumn {
    /// Takes a `MetricFormula` or an `NV`.
    fn add_detail(&mut self, attributes: &Attributes<'_>) {
        let formula = || Some(attributes.text("frm")).filter(|formula| !formula.trim().is_empty());
        match attributes
            .get("t")
            .or(attributes.get("n"))
            .unwrap_or_default()
        {
            b"combine" => self.combine = formula(),
            b"finalize" => self.finalize = formula(),
            b"view" => self.view = formula(),
            b"units" => self.counts_samples = !attributes.text("v").starts_with('e'),
            b"period" => self.period = attributes.number("v").filter(|&period: &f64| period > 0.0),
            _ => {}
        }
    }
}
