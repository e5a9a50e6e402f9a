//! The line that each end sends first. Its form never changes, so that any two versions can tell that they differ.

use std::fmt;
use std::io::{BufRead, Read};

use crate::error::{Error, Result};

/// No banner has this byte, so the text before it can be shown as it arrives.
const MARK: u8 = 1;

const LONGEST_LINE: u64 = 200;

/// How much a login may print before the server's greeting.
pub const MOST_BANNER_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Greeting {
    pub version: String,
    pub protocol: String,
}

impl Greeting {
    pub fn ours() -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION").into(),
            protocol: env!("PROTOCOL_NUMBER").into(),
        }
    }

    pub fn line(&self) -> Vec<u8> {
        let text = format!("rankscope {} protocol {}\n", self.version, self.protocol);
        [&[MARK], text.as_bytes()].concat()
    }

    /// Passes all that precedes the greeting to `banner`. `None` if the input ends without one.
    pub fn find(input: &mut impl BufRead, mut banner: impl FnMut(&[u8])) -> Result<Option<Self>> {
        let mut skipped = 0;
        while skipped <= MOST_BANNER_BYTES {
            let Ok(arrived @ [_, ..]) = input.fill_buf() else {
                return Ok(None);
            };
            let text_length = memchr::memchr(MARK, arrived).unwrap_or(arrived.len());
            if text_length > 0 {
                banner(&arrived[..text_length]);
                input.consume(text_length);
                skipped += text_length;
                continue;
            }
            input.consume(1);
            let mut line = Vec::new();
            if input
                .take(LONGEST_LINE)
                .read_until(b'\n', &mut line)
                .is_err()
            {
                return Ok(None);
            }
            if let Some(greeting) = Self::parse(&line) {
                return Ok(Some(greeting));
            }
            banner(&line);
            skipped += line.len() + 1;
        }
        Err(Error::new(format!(
            "the other end sent more than {} MiB without starting rankscope's protocol",
            MOST_BANNER_BYTES >> 20
        )))
    }

    fn parse(line: &[u8]) -> Option<Self> {
        let words: Vec<&str> = str::from_utf8(line).ok()?.split_whitespace().collect();
        let ["rankscope", version, "protocol", protocol] = words[..] else {
            return None;
        };
        Some(Self {
            version: version.into(),
            protocol: protocol.into(),
        })
    }
}

impl fmt::Display for Greeting {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "rankscope {} (protocol {})",
            self.version, self.protocol
        )
    }
}
