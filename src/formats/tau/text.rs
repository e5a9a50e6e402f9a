//! `profile.N.C.T`: one thread's table of one metric.

use super::profile::Metadata;
use super::xml::Xml;

pub struct Table<'a> {
    pub metric: &'a str,
    pub metadata: Metadata,
    pub timers: Vec<Timer<'a>>,
}

pub struct Timer<'a> {
    pub name: &'a str,
    pub groups: &'a str,
    pub calls: f64,
    pub exclusive: f64,
    pub inclusive: f64,
}

/// The error says what is wrong. User events follow the timers, and are not read.
pub fn parse(text: &str) -> Result<Table<'_>, String> {
    let mut lines = (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty());
    let (_, first) = lines.next().ok_or("the file is empty")?;
    let (count, metric) = heading(first).ok_or("its first line is not that of a TAU profile")?;
    let mut table = Table {
        metric,
        metadata: lines.next().map(|(_, it)| metadata(it)).unwrap_or_default(),
        timers: Vec::new(),
    };
    while table.timers.len() < count {
        let read = table.timers.len();
        let (number, line) = lines
            .next()
            .ok_or_else(|| format!("it ends after {read} of {count} timers"))?;
        let timer = timer(line).ok_or_else(|| format!("line {number} is no whole timer"))?;
        table.timers.push(timer);
    }
    Ok(table)
}

/// The number of timers, and the metric.
fn heading(line: &str) -> Option<(usize, &str)> {
    let (count, kind) = line.split_once(char::is_whitespace)?;
    let rest = kind.trim_start().strip_prefix("templated_functions")?;
    let metric = rest.strip_prefix("_MULTI_").unwrap_or("TIME");
    Some((count.parse().ok()?, metric))
}

/// Old versions escape nothing, so what comes before a flaw is kept.
fn metadata(line: &str) -> Metadata {
    let mut metadata = Metadata::new();
    if let Some(start) = line.find("<metadata>") {
        let mut xml = Xml::new(&line[start..]);
        _ = xml.child().and_then(|_| xml.add_metadata(&mut metadata));
    }
    metadata
}

/// Nothing in the name is escaped, so the fields are taken from the right.
fn timer(line: &str) -> Option<Timer<'_>> {
    let (line, groups) = match line.strip_suffix('"') {
        Some(line) => line.rsplit_once("GROUP=\"")?,
        None => (line, ""),
    };
    let (name, numbers) = line.strip_prefix('"')?.rsplit_once('"')?;
    let mut numbers = numbers.split_ascii_whitespace();
    let mut next = || fast_float2::parse::<f64, _>(numbers.next()?).ok();
    let calls = next()?;
    let _calls_made = next()?;
    let exclusive = next()?;
    let inclusive = next()?;
    // A line that was cut in the inclusive value would look whole without this field.
    let _profiled_calls = next()?;
    Some(Timer {
        name,
        groups,
        calls,
        exclusive,
        inclusive,
    })
}
