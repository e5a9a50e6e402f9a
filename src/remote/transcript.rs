//! What ssh and the far side say beside the protocol: banners, a queue's messages, errors.

use std::collections::VecDeque;

const MOST_LINES: usize = 200;
const LONGEST_LINE: usize = 1000;

/// The last lines, of which the very last may be unfinished.
#[derive(Default)]
pub struct Transcript {
    lines: VecDeque<Vec<u8>>,
    is_line_open: bool,
    /// How many lines have been dropped from the front.
    dropped: usize,
    /// How many were said during a login that succeeded. They explain nothing that happens later.
    login_lines: usize,
}

impl Transcript {
    pub fn add(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if !self.is_line_open {
                self.begin_line();
            }
            if let Some(line) = self.lines.back_mut() {
                let room = LONGEST_LINE.saturating_sub(line.len());
                line.extend_from_slice(&piece[..piece.len().min(room)]);
            }
            self.is_line_open = !piece.ends_with(b"\n");
        }
    }

    fn begin_line(&mut self) {
        if self.lines.len() == MOST_LINES {
            self.lines.pop_front();
            self.dropped += 1;
        }
        self.lines.push_back(Vec::new());
    }

    pub fn end_line(&mut self) {
        self.is_line_open = false;
    }

    pub fn end_login(&mut self) {
        self.end_line();
        self.login_lines = self.finished();
    }

    /// The line that most likely says why ssh has ended.
    pub fn last_words(&self) -> Option<String> {
        self.lines_from(self.login_lines)
            .rfind(|line| !line.is_empty())
    }

    /// The number of lines that are finished.
    pub fn finished(&self) -> usize {
        self.dropped + self.lines.len() - usize::from(self.is_line_open)
    }

    /// From the line of that number on, as plain text.
    pub fn lines_from(&self, first: usize) -> impl DoubleEndedIterator<Item = String> {
        let kept = self.lines.iter().skip(first.saturating_sub(self.dropped));
        kept.map(|line| plain_text(line))
    }
}

/// Banners are often coloured.
fn plain_text(line: &[u8]) -> String {
    let text = String::from_utf8_lossy(line);
    let uncoloured = anstream::adapter::strip_str(&text).to_string();
    uncoloured.trim_end().replace(char::is_control, " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_joined_bounded_and_plain() {
        let mut transcript = Transcript::default();
        transcript.add(b"\x1b[31mWel");
        transcript.add(b"come\x1b[0m\r\nqueued");
        assert_eq!(
            transcript.lines_from(0).collect::<Vec<_>>(),
            ["Welcome", "queued"]
        );
        assert_eq!(transcript.finished(), 1);

        transcript.add(&[b'x'; 5000]);
        assert_eq!(transcript.lines_from(1).next().unwrap().len(), LONGEST_LINE);
        transcript.add(&[b'\n'; 5000]);
        assert_eq!(transcript.lines_from(0).count(), MOST_LINES);
    }
}
