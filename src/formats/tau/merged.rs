//! `tauprofile.xml`: a series of `<profile_xml>` elements that hold all threads and metrics.

use std::collections::BTreeMap;
use std::path::Path;

use quick_xml::events::BytesStart;
use rustc_hash::FxHashMap;

use super::names::NameId;
use super::profile::{COPY_AGAIN, LARGEST_FILE, Line, Metadata, Profile, ThreadId};
use super::xml::{Xml, XmlResult, attribute};
use crate::error::{Error, Result};
use crate::formats::common::gzip::{GZIP_MAGIC, gunzip};
use crate::formats::common::limits::beyond;
use crate::formats::common::text::text_of;
use crate::formats::format::Request;
use crate::progress::Progress;

/// The name under which definitions hold for every thread.
const ALL_THREADS: &str = "*";

pub fn read(path: &Path, request: &Request<'_>) -> Result<Profile> {
    let progress = request.progress;
    progress.begin("Reading threads", 0);
    let file = request.files.open(path)?;
    if file.size() > LARGEST_FILE {
        return Err(beyond(format!(
            "it is larger than the limit of {LARGEST_FILE} bytes"
        )));
    }
    let mut bytes = file.all()?;
    if bytes.starts_with(GZIP_MAGIC) {
        bytes = gunzip(&bytes, file.size(), "the file", progress)?.into();
    }
    let text = text_of(&bytes)?;
    if !text.trim_start().starts_with("<profile_xml>") {
        return Err(Error::new("it does not start with <profile_xml>")
            .advise("Give a file that TAU wrote with TAU_PROFILE_FORMAT=merged."));
    }
    let mut parser = Parser {
        xml: Xml::new(&text),
        profile: Profile::default(),
        sections: BTreeMap::new(),
        progress,
    };
    let flaw = match parser.read_all() {
        Err(cause) => Some(format!("line {}: {cause}", parser.xml.line())),
        Ok(()) if !is_whole(&text) => Some("it ends before </profile_xml>".into()),
        Ok(()) => None,
    };
    progress.check()?;
    parser.finish(flaw)
}

fn is_whole(text: &str) -> bool {
    text.trim_end_matches(|letter: char| letter.is_whitespace() || letter == '\0')
        .ends_with("</profile_xml>")
}

/// What the file says under one thread's name.
#[derive(Default)]
struct Section<'a> {
    thread: Option<ThreadId>,
    /// By id.
    metrics: FxHashMap<String, String>,
    /// By id: the name and the groups.
    events: FxHashMap<String, [String; 2]>,
    /// The metrics' ids and the lines of the last `<profile>`, which has the totals.
    data: Option<(String, &'a str)>,
}

struct Parser<'a> {
    xml: Xml<'a>,
    profile: Profile,
    sections: BTreeMap<String, Section<'a>>,
    progress: &'a Progress,
}

impl<'a> Parser<'a> {
    fn read_all(&mut self) -> XmlResult<()> {
        while self.xml.child()?.is_some() {
            while let Some(element) = self.xml.child()? {
                if self.progress.check().is_err() {
                    return Ok(());
                }
                match element.name().0 {
                    "thread" => self.read_thread(&element)?,
                    "definitions" => self.read_definitions(&element)?,
                    "profile" => self.read_data(&element)?,
                    // Means and sums over the threads.
                    _ => _ = self.xml.content(&element)?,
                }
            }
        }
        Ok(())
    }

    fn read_thread(&mut self, element: &BytesStart<'_>) -> XmlResult<()> {
        let [node, context, thread] =
            ["node", "context", "thread"].map(|it| attribute(element, it));
        let id = ThreadId::parse(&node, &context, &thread);
        let mut metadata = Metadata::new();
        while let Some(child) = self.xml.child()? {
            match child.name().0 {
                "metadata" => self.xml.add_metadata(&mut metadata)?,
                _ => _ = self.xml.content(&child)?,
            }
        }
        if let Some(id) = id {
            self.sections
                .entry(attribute(element, "id"))
                .or_default()
                .thread = Some(id);
            self.profile.add_metadata(id, metadata);
        }
        Ok(())
    }

    fn read_definitions(&mut self, element: &BytesStart<'_>) -> XmlResult<()> {
        let section = self
            .sections
            .entry(attribute(element, "thread"))
            .or_default();
        while let Some(child) = self.xml.child()? {
            let [name, groups] = self.xml.texts(["name", "group"])?;
            let id = attribute(&child, "id");
            match child.name().0 {
                "metric" => _ = section.metrics.insert(id, name),
                "event" => _ = section.events.insert(id, [name, groups]),
                _ => {}
            }
        }
        Ok(())
    }

    fn read_data(&mut self, element: &BytesStart<'_>) -> XmlResult<()> {
        let section = self
            .sections
            .entry(attribute(element, "thread"))
            .or_default();
        while let Some(child) = self.xml.child()? {
            let content = self.xml.content(&child)?;
            if child.name().0 == "interval_data" {
                section.data = Some((attribute(&child, "metrics"), content));
            }
        }
        Ok(())
    }

    /// The threads that came before a flaw count.
    fn finish(self, flaw: Option<String>) -> Result<Profile> {
        let mut profile = self.profile;
        let nothing = Section::default();
        let shared = self.sections.get(ALL_THREADS).unwrap_or(&nothing);
        let mut shared_names = FxHashMap::default();
        let mut measured = BTreeMap::new();
        for (name, section) in &self.sections {
            self.progress.check()?;
            if section.data.is_none() {
                continue;
            }
            let in_thread = |cause: &str| Error::new(format!("thread {name}: {cause}"));
            let id = section
                .thread
                .ok_or_else(|| in_thread("it is not declared"));
            let lines = lines(section, shared, &mut shared_names, &mut profile);
            let lines = lines.map_err(|error| in_thread(error.cause()).advise(COPY_AGAIN))?;
            measured.insert(id.map_err(|error| error.advise(COPY_AGAIN))?, lines);
        }
        if measured.is_empty() {
            let cause = flaw.unwrap_or_else(|| "it holds no thread's profile".into());
            return Err(Error::new(cause).advise(COPY_AGAIN));
        }
        let declared = profile.threads.len();
        let whole = measured.len();
        for (id, thread) in &mut profile.threads {
            match measured.remove(id) {
                Some(lines) => thread.lines = lines,
                None => thread.is_damaged = true,
            }
        }
        if let Some(flaw) = flaw {
            profile.losses.push(format!(
                "The file is cut or damaged ({flaw}). Any threads after the first {whole} are left out."
            ));
        } else if whole < declared {
            let lacking = declared - whole;
            let warning =
                format!("{lacking} of {declared} threads have no values, and are left out.");
            profile.losses.push(warning);
        }
        Ok(profile)
    }
}

/// A line has an event's id, its calls, the calls that it made, and then two values for each metric.
fn lines<'a>(
    section: &Section<'a>,
    shared: &Section<'_>,
    shared_names: &mut FxHashMap<&'a str, Option<NameId>>,
    profile: &mut Profile,
) -> Result<Vec<Line>> {
    let Some((metric_ids, data)) = &section.data else {
        return Ok(Vec::new());
    };
    let mut metrics = Vec::new();
    for id in metric_ids.split_ascii_whitespace() {
        let name = section.metrics.get(id).or(shared.metrics.get(id));
        let name = name.ok_or_else(|| Error::new(format!("metric {id:.20} is not defined")))?;
        metrics.push(profile.add_metric(name)?);
    }
    // Events without lines add no function, so a name is added when it is first used.
    let mut own_names = FxHashMap::default();
    let mut lines = Vec::new();
    for text in data.split(['\n', '\r']) {
        let mut fields = text.split_ascii_whitespace();
        let Some(event) = fields.next() else {
            continue;
        };
        let mut number = || {
            let parsed = fields
                .next()
                .and_then(|it| fast_float2::parse::<f64, _>(it).ok());
            parsed.ok_or_else(|| Error::new(format!("event {event:.20} lacks a number")))
        };
        let calls = number()?;
        let _calls_made = number()?;
        if calls == 0.0 {
            continue;
        }
        let (known, [name, groups]) = match (section.events.get(event), shared.events.get(event)) {
            (Some(defined), _) => (&mut own_names, defined),
            (None, Some(defined)) => (&mut *shared_names, defined),
            (None, None) => return Err(Error::new(format!("event {event:.20} is not defined"))),
        };
        let name = *known
            .entry(event)
            .or_insert_with(|| profile.names.add(name, groups));
        let Some(name) = name else {
            continue;
        };
        for &metric in &metrics {
            lines.push(Line {
                name,
                metric,
                calls,
                exclusive: number()?,
                inclusive: number()?,
            });
        }
        if fields.next().is_some() {
            return Err(Error::new(format!(
                "event {event:.20} has too many numbers"
            )));
        }
    }
    Ok(lines)
}
