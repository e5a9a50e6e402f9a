//! `rankscope comms`

mod sizes;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use crate::analysis::traffic::Flow;
use crate::bytes::sink::Sink;
use crate::cli::options::{Format, StudyOptions};
use crate::cli::output::json::write_document;
use crate::cli::output::markdown::Markdown;
use crate::cli::output::text::{restrictions, write_restrictions};
use crate::cli::output::text_table::{Align, TextTable};
use crate::cli::session::Session;
use crate::error::Result;
use crate::figure::number::{NumberFormat, Style, largest};
use crate::model::communication::Series;
use crate::order::OrderBy;
use crate::protocol::traffic::{
    CollectiveInstance, CollectiveLine, TrafficDetails, TrafficDetailsOf, TrafficOf, TrafficReport,
};

const LISTED_IN_TEXT: usize = 20;
const LISTED_IN_MARKDOWN: usize = 5;
const INSTANCES_IN_JSON: usize = 50;

/// Print a trace's messages, one-sided accesses and collectives
#[derive(Args)]
pub struct Arguments {
    /// An OTF2 trace: its folder or its .otf2 file
    path: PathBuf,

    /// How to print it
    #[arg(long, default_value = "text")]
    format: Format,

    /// List the N largest lines of each table in text [default: 20] and Markdown [default: 5], the N first collectives in JSON [default: 50]
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    /// Count messages and accesses by their size, in bins that double, and not by who sends to whom. JSON has both
    #[arg(long)]
    sizes: bool,

    #[command(flatten)]
    study: StudyOptions,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    let study = arguments.study.study_of_events(&arguments.path)?;
    let summary = session.open(&study)?;
    let report = session.ask(TrafficOf {
        study: study.clone(),
        run: 0,
    })?;
    for caveat in &report.caveats {
        session.warn(&caveat.to_string());
    }
    let instances = match arguments.format {
        Format::Json => arguments.top.unwrap_or(INSTANCES_IN_JSON),
        _ => 0,
    };
    let details = session.ask(TrafficDetailsOf {
        study: study.clone(),
        instances,
    })?;
    let sections = |top| {
        if arguments.sizes {
            sections_by_size(&report, &details)
        } else {
            vec![
                messages(&report, top),
                accesses(&report, &details, top),
                collectives(&report.collectives, top),
            ]
        }
    };
    session.print(|out| match arguments.format {
        Format::Text => {
            let top = arguments.top.unwrap_or(LISTED_IN_TEXT);
            write_restrictions(&study, &summary, out)?;
            write_text(&sections(top), out)
        }
        Format::Csv if arguments.sizes => sizes::write_csv(&report, out),
        Format::Csv => write_csv(&report, &details, out),
        Format::Json => write_document(out, &document(&report, &details)),
        Format::Markdown => {
            let top = arguments.top.unwrap_or(LISTED_IN_MARKDOWN);
            let mut notes = restrictions(&study, &summary);
            notes.extend(report.caveats.iter().map(ToString::to_string));
            write_markdown(&sections(top), notes, out)
        }
    })
}

fn accesses_by_location(
    report: &TrafficReport,
    details: &TrafficDetails,
) -> BTreeMap<(u64, u64), Flow> {
    let mut accesses = BTreeMap::new();
    for ((origin, target), &flow) in &report.accesses {
        let origin = details.locations[origin.index()];
        let target = details.locations[target.index()];
        accesses.insert((origin, target), flow);
    }
    accesses
}

fn document(report: &TrafficReport, details: &TrafficDetails) -> Value {
    let messages = &report.messages;
    let pairs = messages.pairs.iter().map(|((sender, receiver), flow)| {
        json!({"sender": sender, "receiver": receiver, "count": flow.count, "bytes": flow.bytes})
    });
    let accesses = accesses_by_location(report, details);
    let rma = accesses.iter().map(|((origin, target), flow)| {
        json!({
            "origin": origin,
            "target": target,
            "count": flow.count,
            "bytes_put": flow.bytes,
            "bytes_get": flow.bytes_got,
        })
    });
    json!({
        "messages": {
            "matched": messages.matched,
            "unmatched_sends": messages.unmatched_sends,
            "unmatched_receives": messages.unmatched_receives,
            "pairs": pairs.collect::<Value>(),
            "sizes": sizes::document(&messages.sizes),
        },
        "rma": rma.collect::<Value>(),
        "rma_sizes": sizes::document(&report.access_sizes),
        "collectives": {
            "count": report.counts_by_operation(),
            "first": details.first_collectives.iter().map(instance).collect::<Value>(),
        },
    })
}

fn instance(collective: &CollectiveInstance) -> Value {
    let (scope, id) = match collective.series {
        Series::Blocking(id) | Series::NonBlocking(id) => ("comm", id.0),
        Series::Rma(id) => ("window", id.0),
    };
    json!({
        "family": collective.series.family(),
        "op": collective.operation.name(),
        scope: id,
        "root": collective.root,
        "members": collective.members,
    })
}

fn write_csv(report: &TrafficReport, details: &TrafficDetails, out: &mut Sink<'_>) -> Result<()> {
    let mut csv = out.csv(b',');
    csv.header([
        "kind",
        "from",
        "to",
        "operation",
        "call",
        "scope",
        "count",
        "bytes",
        "bytes_get",
        "seconds",
    ])?;
    let mut write_flow = |kind: &str, from: u64, to: u64, flow: Flow, got: Option<u64>| {
        csv.text(kind)?;
        csv.integer(Some(from))?;
        csv.integer(Some(to))?;
        for number in [
            None,
            None,
            None,
            Some(flow.count),
            Some(flow.bytes),
            got,
            None,
        ] {
            csv.integer(number)?;
        }
        csv.end_record()
    };
    for (&(from, to), &flow) in &report.messages.pairs {
        write_flow("message", from.into(), to.into(), flow, None)?;
    }
    for ((from, to), flow) in accesses_by_location(report, details) {
        write_flow("rma", from, to, flow, Some(flow.bytes_got))?;
    }
    for line in &report.collectives {
        let operation = line.operation_key();
        for text in ["collective", "", "", &operation, &line.title, &line.scope] {
            csv.text(text)?;
        }
        for number in [Some(line.total.count), Some(line.total.bytes_sent), None] {
            csv.integer(number)?;
        }
        csv.number(line.seconds)?;
        csv.end_record()?;
    }
    csv.finish()
}

fn count(count: u64) -> String {
    Style::Plain.count(count as usize)
}

fn size(bytes: u64) -> String {
    Style::Plain.quantity(bytes as f64, "B")
}

/// One kind of communication, for people.
struct Section {
    title: &'static str,
    totals: String,
    /// The largest lines.
    table: TextTable,
    /// How many lines the table leaves out.
    unlisted: usize,
}

impl Section {
    fn headline(&self) -> String {
        format!("{}: {}", self.title, self.totals)
    }

    fn has_lines(&self) -> bool {
        self.table.line_count() > 1
    }

    fn rest(&self) -> Option<String> {
        if self.unlisted == 0 {
            return None;
        }
        let unlisted = Style::Plain.count(self.unlisted);
        Some(format!("and {unlisted} more; --format csv gives all"))
    }
}

fn sections_by_size(report: &TrafficReport, details: &TrafficDetails) -> Vec<Section> {
    vec![
        Section {
            table: sizes::table(&report.messages.sizes, "Messages"),
            unlisted: 0,
            ..messages(report, 0)
        },
        Section {
            table: sizes::table(&report.access_sizes, "Accesses"),
            unlisted: 0,
            ..accesses(report, details, 0)
        },
    ]
}

fn write_text(sections: &[Section], out: &mut Sink<'_>) -> Result<()> {
    for (index, section) in sections.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        writeln!(out, "{}", section.headline())?;
        if section.has_lines() {
            section.table.write(out)?;
        }
        if let Some(rest) = section.rest() {
            writeln!(out, "{rest}")?;
        }
    }
    Ok(())
}

fn write_markdown(sections: &[Section], notes: Vec<String>, out: &mut Sink<'_>) -> Result<()> {
    let headlines: Vec<String> = sections.iter().map(Section::headline).collect();
    let mut markdown = Markdown::new(out);
    markdown.verdict(&format!("{}.", headlines.join(". ")))?;
    markdown.bullets(notes)?;
    for section in sections.iter().filter(|section| section.has_lines()) {
        markdown.heading(section.title)?;
        markdown.table(&section.table)?;
        if let Some(rest) = section.rest() {
            markdown.paragraph(&rest)?;
        }
    }
    Ok(())
}

fn messages(report: &TrafficReport, top: usize) -> Section {
    let messages = &report.messages;
    let totals = format!(
        "{} matched, {}, {}; {}",
        count(messages.matched),
        Style::Plain.counted(messages.unmatched_sends as usize, "unmatched send"),
        Style::Plain.counted(messages.unmatched_receives as usize, "unmatched receive"),
        size(report.sent.bytes)
    );
    let headings = ["Sender", "Receiver", "Messages", "Sent"];
    Section {
        title: "Messages",
        totals,
        table: flows_table(&headings, &messages.pairs, ToString::to_string, top),
        unlisted: messages.pairs.len().saturating_sub(top),
    }
}

fn accesses(report: &TrafficReport, details: &TrafficDetails, top: usize) -> Section {
    let accessed = report.accessed;
    let totals = format!(
        "{}; {} put, {} got",
        count(accessed.count),
        size(accessed.bytes),
        size(accessed.bytes_got)
    );
    let headings = ["Origin", "Target", "Accesses", "Put", "Got"];
    let labels = &details.short_labels;
    Section {
        title: "One-sided accesses",
        totals,
        table: flows_table(
            &headings,
            &report.accesses,
            |row| labels[row.index()].clone(),
            top,
        ),
        unlisted: report.accesses.len().saturating_sub(top),
    }
}

/// It has as many of these columns as there are headings: from, to, count, bytes, and bytes got.
fn flows_table<End>(
    headings: &[&str],
    flows: &BTreeMap<(End, End), Flow>,
    label: impl Fn(&End) -> String,
    top: usize,
) -> TextTable {
    let mut flows: Vec<_> = flows.iter().collect();
    flows
        .order_by_key(|(_, flow)| Reverse((flow.bytes.saturating_add(flow.bytes_got), flow.count)));
    let mut lines = Vec::new();
    for ((from, to), flow) in flows.into_iter().take(top) {
        lines.push([
            label(from),
            label(to),
            count(flow.count),
            size(flow.bytes),
            size(flow.bytes_got),
        ]);
    }
    let mut table = TextTable::default();
    for (column, heading) in headings.iter().enumerate() {
        let texts = lines.iter().map(|line| line[column].clone());
        table.column(*heading, Align::Right, texts);
    }
    table
}

fn collectives(all: &[CollectiveLine], top: usize) -> Section {
    let lines = &all[..top.min(all.len())];
    let longest = largest(lines.iter().map(|line| line.seconds));
    let format = NumberFormat::new("s", longest).styled(Style::Plain);
    let mut table = TextTable::default();
    let mut add = |heading: &str, align, text: &dyn Fn(&CollectiveLine) -> String| {
        table.column(heading, align, lines.iter().map(text));
    };
    add(&format.header("Time"), Align::Right, &|line| {
        format.value(line.seconds)
    });
    add("Count", Align::Right, &|line| count(line.total.count));
    if lines.iter().any(|line| line.total.incomplete > 0) {
        add("Incomplete", Align::Right, &|line| {
            count(line.total.incomplete)
        });
    }
    add("Ranks", Align::Right, &|line| {
        count(line.total.most_members as u64)
    });
    add("Sent", Align::Right, &|line| size(line.total.bytes_sent));
    add("Operation", Align::Left, &|line| line.title.clone());
    add("On", Align::Left, &|line| line.scope.clone());
    Section {
        title: "Collectives",
        totals: count(all.iter().map(|line| line.total.count).sum()),
        table,
        unlisted: all.len() - lines.len(),
    }
}
