//! Logs in which the launcher has put the rank before every line:
//!
//! ```text
//!  0: text               srun --label
//! [1,0]<stdout>:text     Open MPI's --tag-output
//! [0] text               MPICH's -prepend-rank
//! ```
//!
//! Other ranks' lines fall between those of a document, so each label's lines are read on their own.

use std::collections::BTreeMap;

/// All that was printed under one label, without the label.
#[derive(Default)]
pub struct Stream {
    pub text: String,
    /// For each line of `text`, the line of the log in which it starts.
    log_lines: Vec<usize>,
}

impl Stream {
    /// The log's number of a line of `text`. Both count from 1.
    pub fn line_in_log(&self, line: usize) -> usize {
        let found = self
            .log_lines
            .get(line.saturating_sub(1))
            .or(self.log_lines.last());
        found.copied().unwrap_or(line)
    }

    fn push(&mut self, piece: &str, log_line: usize) {
        if self.text.is_empty() || self.text.ends_with('\n') {
            self.log_lines.push(log_line);
        }
        self.text.push_str(piece);
    }
}

/// The streams of a log, of which one has the lines without a label. `None` where no timer is under a label.
pub fn split(log: &str) -> Option<Vec<Stream>> {
    let has_labelled_timers = log
        .lines()
        .any(|line| line.contains("root") && take_label(line).is_some());
    if !has_labelled_timers {
        return None;
    }
    let mut streams: BTreeMap<&str, Stream> = BTreeMap::new();
    for (line, number) in log.split_inclusive('\n').zip(1..) {
        let (mut label, mut rest) = take_label(line).unwrap_or(("", line));
        // Open MPI tags each piece as it arrives, so a tag can stand in the middle of a line.
        while let Some((before, next_label, after)) = split_at_tag(rest) {
            streams.entry(label).or_default().push(before, number);
            label = next_label;
            rest = after;
        }
        streams.entry(label).or_default().push(rest, number);
    }
    Some(streams.into_values().collect())
}

/// A line's label and its text.
fn take_label(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start_matches([' ', '\0']);
    if let Some(numbered) = take_rank(line) {
        return Some(numbered);
    }
    // With --timestamp-output, the time comes before the tag.
    let (before, label, text) = split_at_tag(line)?;
    if before.contains(['"', '{', '}']) {
        return None;
    }
    Some((label, text))
}

/// The label of `srun` or MPICH.
fn take_rank(line: &str) -> Option<(&str, &str)> {
    let (number, end) = match line.strip_prefix('[') {
        Some(number) => (number, ']'),
        None => (line, ':'),
    };
    let (rank, rest) = number.split_at(number.bytes().take_while(u8::is_ascii_digit).count());
    let text = rest.strip_prefix(end)?;
    if rank.is_empty() || !text.starts_with([' ', '\r', '\n']) {
        return None;
    }
    Some((rank, text.strip_prefix(' ').unwrap_or(text)))
}

/// The text before the first of Open MPI's tags, that tag, and the text after it.
fn split_at_tag(text: &str) -> Option<(&str, &str, &str)> {
    let channel = text.find("]<std")?;
    let start = text[..channel].rfind('[')?;
    let after = ["]<stdout>:", "]<stderr>:"]
        .iter()
        .find_map(|end| text[channel..].strip_prefix(end))?;
    Some((
        &text[..start],
        &text[start..text.len() - after.len()],
        after,
    ))
}
