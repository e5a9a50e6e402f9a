//! `rankscope comms --sizes`

use serde_json::{Value, json};

use crate::analysis::sizes::{SizeHistogram, bin_limits, bin_name};
use crate::bytes::sink::Sink;
use crate::cli::output::text_table::{Align, TextTable};
use crate::error::Result;
use crate::figure::number::Style::Plain;
use crate::protocol::traffic::TrafficReport;

pub fn document(sizes: &SizeHistogram) -> Value {
    let bins = sizes.filled().map(|(position, bin)| {
        let [least, most] = bin_limits(position);
        json!({"min_bytes": least, "max_bytes": most, "count": bin.count, "bytes": bin.bytes})
    });
    bins.collect()
}

pub fn write_csv(report: &TrafficReport, out: &mut Sink<'_>) -> Result<()> {
    let mut csv = out.csv(b',');
    csv.header(["kind", "min_bytes", "max_bytes", "count", "bytes"])?;
    for (kind, sizes) in [
        ("message", &report.messages.sizes),
        ("rma", &report.access_sizes),
    ] {
        for (position, bin) in sizes.filled() {
            let [least, most] = bin_limits(position);
            csv.text(kind)?;
            for number in [least, most, bin.count, bin.bytes] {
                csv.integer(Some(number))?;
            }
            csv.end_record()?;
        }
    }
    csv.finish()
}

pub fn table(sizes: &SizeHistogram, counted: &str) -> TextTable {
    let total = sizes.total();
    let share = |part: u64, whole: u64| Plain.percent(part as f64 / whole.max(1) as f64);
    let mut lines = Vec::new();
    for (position, bin) in sizes.filled() {
        lines.push([
            bin_name(position),
            Plain.count(bin.count as usize),
            share(bin.count, total.count),
            Plain.quantity(bin.bytes as f64, "B"),
            share(bin.bytes, total.bytes),
        ]);
    }
    let mut table = TextTable::default();
    for (column, heading) in ["Size", counted, "Share", "Data", "Share"]
        .into_iter()
        .enumerate()
    {
        let align = if column == 0 {
            Align::Left
        } else {
            Align::Right
        };
        table.column(
            heading,
            align,
            lines.iter().map(|line| line[column].clone()),
        );
    }
    table
}
