//! `rankscope comms`

use std::cmp::Reverse;
use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use crate::analysis::traffic::Flow;
use crate::bytes::sink::Sink;
use crate::cli::options::{Format, StudyOptions};
use crate::cli::output::text::write_restrictions;
use crate::cli::output::text_table::{Align, TextTable};
use crate::cli::session::Session;
use crate::engine::study::ResolvedStudy;
use crate::engine::trace::Traced;
use crate::error::Result;
use crate::figure::number::{NumberFormat, Style, largest};
use crate::model::communication::{Collective, Member, Series};
use crate::protocol::traffic::{CollectiveLine, TrafficOf, TrafficReport};

const LISTED_IN_TEXT: usize = 20;
const INSTANCES_IN_JSON: usize = 50;

/// Print a trace's messages, one-sided accesses and collectives
#[derive(Args)]
pub struct Arguments {
    /// An OTF2 trace: its folder or its .otf2 file
    path: PathBuf,

    /// How to print it
    #[arg(long, default_value = "text")]
    format: Format,

    /// List the N largest lines of each table in text [default: 20], the N first collectives in JSON [default: 50]
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    #[command(flatten)]
    study: StudyOptions,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    let study = arguments.study.study_of_events(&arguments.path)?;
    session.open(&study)?;
    let runs = session.get(&ResolvedStudy(study.clone()))?;
    let traced = Traced::new(&study, &runs, 0, &session.progress)?;
    let report = session.get(&TrafficOf {
        study: study.clone(),
        run: 0,
    })?;
    for caveat in &report.caveats {
        session.warn(&caveat.to_string());
    }
    session.print(|out| match arguments.format {
        Format::Text => {
            write_restrictions(&study, &runs.runs, out)?;
            write_text(
                &traced,
                &report,
                arguments.top.unwrap_or(LISTED_IN_TEXT),
                out,
            )
        }
        Format::Csv => write_csv(&traced, &report, out),
        Format::Json => {
            out.json(&document(
                &traced,
                &report,
                arguments.top.unwrap_or(INSTANCES_IN_JSON),
            ))?;
            out.put("\n")
        }
    })
}

fn document(traced: &Traced<'_>, report: &TrafficReport, instances: usize) -> Value {
    let messages = &report.messages;
    let pairs = messages.pairs.iter().map(|((sender, receiver), flow)| {
        json!({"sender": sender, "receiver": receiver, "count": flow.count, "bytes": flow.bytes})
    });
    let rma = report.accesses_by_location(traced).into_iter().map(|((origin, target), Flow { count, bytes, bytes_got })| {
        json!({"origin": origin, "target": target, "count": count, "bytes_put": bytes, "bytes_get": bytes_got})
    });
    let traffic = traced.traffic();
    let first = traced.first_collectives(&traffic, instances);
    json!({
        "messages": {
            "matched": messages.matched,
            "unmatched_sends": messages.unmatched_sends,
            "unmatched_receives": messages.unmatched_receives,
            "pairs": pairs.collect::<Value>(),
        },
        "rma": rma.collect::<Value>(),
        "collectives": {
            "count": report.counts_by_operation(),
            "first": first.iter().map(|collective| instance(traced, collective)).collect::<Value>(),
        },
    })
}

fn instance(traced: &Traced<'_>, collective: &Collective) -> Value {
    let mut members = collective.members.to_vec();
    members.sort_by_key(|member| traced.location(member.row));
    let member = |Member {
                      row,
                      start,
                      end,
                      sent,
                      received,
                      ..
                  }| {
        let [start, end] = [start, end].map(|time| traced.seconds(time as f64));
        json!({"location": traced.location(row), "start": start, "end": end, "sent": sent, "received": received})
    };
    let (scope, id) = match collective.series {
        Series::Blocking(id) | Series::NonBlocking(id) => ("comm", id.0),
        Series::Rma(id) => ("window", id.0),
    };
    json!({
        "family": collective.series.family(),
        "op": collective.operation.name(),
        scope: id,
        "root": collective.root.map(|row| traced.location(row)),
        "members": members.into_iter().map(member).collect::<Value>(),
    })
}

fn write_csv(traced: &Traced<'_>, report: &TrafficReport, out: &mut Sink<'_>) -> Result<()> {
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
    let messages = report
        .messages
        .pairs
        .iter()
        .map(|(&(from, to), &flow)| ("message", (from.into(), to.into()), flow));
    let accesses = report
        .accesses_by_location(traced)
        .into_iter()
        .map(|(pair, flow)| ("rma", pair, flow));
    for (kind, (from, to), flow) in messages.chain(accesses) {
        csv.text(kind)?;
        let got = if kind == "rma" {
            Some(flow.bytes_got)
        } else {
            None
        };
        let numbers = [
            Some(from),
            Some(to),
            None,
            None,
            None,
            Some(flow.count),
            Some(flow.bytes),
            got,
            None,
        ];
        numbers
            .into_iter()
            .try_for_each(|number| csv.integer(number))?;
        csv.end_record()?;
    }
    for line in &report.collectives {
        let operation = line.operation_key();
        ["collective", "", "", &operation, &line.title, &line.scope]
            .into_iter()
            .try_for_each(|text| csv.text(text))?;
        [Some(line.total.count), Some(line.total.bytes_sent), None]
            .into_iter()
            .try_for_each(|it| csv.integer(it))?;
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

fn write_text(
    traced: &Traced<'_>,
    report: &TrafficReport,
    top: usize,
    out: &mut Sink<'_>,
) -> Result<()> {
    let TrafficReport {
        messages,
        sent,
        accessed,
        collectives,
        ..
    } = report;
    let matched = count(messages.matched);
    let sends = Style::Plain.counted(messages.unmatched_sends as usize, "unmatched send");
    let receives = Style::Plain.counted(messages.unmatched_receives as usize, "unmatched receive");
    writeln!(
        out,
        "Messages: {matched} matched, {sends}, {receives}; {}",
        size(sent.bytes)
    )?;
    let pairs = messages
        .pairs
        .iter()
        .map(|((from, to), &flow)| (from.to_string(), to.to_string(), flow));
    write_flows(
        &["Sender", "Receiver", "Messages", "Sent"],
        pairs.collect(),
        top,
        out,
    )?;

    let [put, got] = [accessed.bytes, accessed.bytes_got].map(size);
    writeln!(
        out,
        "\nOne-sided accesses: {}; {put} put, {got} got",
        count(accessed.count)
    )?;
    let pairs = report
        .accesses
        .iter()
        .map(|(&(from, to), &flow)| (traced.short_label(from), traced.short_label(to), flow));
    write_flows(
        &["Origin", "Target", "Accesses", "Put", "Got"],
        pairs.collect(),
        top,
        out,
    )?;

    writeln!(
        out,
        "\nCollectives: {}",
        count(collectives.iter().map(|line| line.total.count).sum())
    )?;
    write_collectives(&collectives[..top.min(collectives.len())], out)?;
    write_rest(collectives.len(), top, out)
}

fn write_flows(
    headings: &[&str],
    mut flows: Vec<(String, String, Flow)>,
    top: usize,
    out: &mut Sink<'_>,
) -> Result<()> {
    flows
        .sort_by_key(|(.., flow)| Reverse((flow.bytes.saturating_add(flow.bytes_got), flow.count)));
    let shown = flows.iter().take(top);
    let lines: Vec<[String; 5]> = shown
        .map(|(from, to, it)| {
            [
                from.clone(),
                to.clone(),
                count(it.count),
                size(it.bytes),
                size(it.bytes_got),
            ]
        })
        .collect();
    if !lines.is_empty() {
        let mut table = TextTable::default();
        for (column, heading) in headings.iter().enumerate() {
            table.column(
                *heading,
                Align::Right,
                lines.iter().map(|line| line[column].clone()),
            );
        }
        table.write(out)?;
    }
    write_rest(flows.len(), top, out)
}

fn write_collectives(lines: &[CollectiveLine], out: &mut Sink<'_>) -> Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    let format =
        NumberFormat::new("s", largest(lines.iter().map(|line| line.seconds))).styled(Style::Plain);
    let mut table = TextTable::default();
    table
        .column(
            format.header("Time"),
            Align::Right,
            lines.iter().map(|line| format.value(line.seconds)),
        )
        .column(
            "Count",
            Align::Right,
            lines.iter().map(|line| count(line.total.count)),
        );
    if lines.iter().any(|line| line.total.incomplete > 0) {
        table.column(
            "Incomplete",
            Align::Right,
            lines.iter().map(|line| count(line.total.incomplete)),
        );
    }
    table
        .column(
            "Ranks",
            Align::Right,
            lines
                .iter()
                .map(|line| count(line.total.most_members as u64)),
        )
        .column(
            "Sent",
            Align::Right,
            lines.iter().map(|line| size(line.total.bytes_sent)),
        )
        .column(
            "Operation",
            Align::Left,
            lines.iter().map(|line| line.title.clone()),
        )
        .column(
            "On",
            Align::Left,
            lines.iter().map(|line| line.scope.clone()),
        )
        .write(out)
}

fn write_rest(all: usize, top: usize, out: &mut Sink<'_>) -> Result<()> {
    if all > top {
        writeln!(
            out,
            "and {} more; --format csv gives all",
            count((all - top) as u64)
        )
    } else {
        Ok(())
    }
}
