//! The tags of `experiment.xml`, whose data is all in attributes.
//!
//! A general XML parser must start at the top of the file. This one starts at any tag, so that the tree can be read
//! in parallel. It skips declarations and never expands an entity that the file defines.

use memchr::{memchr, memmem};

use crate::bytes::Bytes;
use crate::error::{Error, Result};

/// No tag, comment or table of names is longer. It bounds the memory of positioned reads.
const LARGEST_WINDOW: u64 = 1 << 30;

/// Why reading ended early.
#[derive(Debug)]
pub enum Stop {
    /// The bytes at hand end in the middle of something.
    Cut,
    Malformed(Box<(usize, String)>),
}

pub type Parsed<T> = std::result::Result<T, Stop>;

pub enum Tag<'a> {
    /// Its attributes come next.
    Open(&'a [u8]),
    Close(&'a [u8]),
    /// A comment or a declaration.
    Other,
}

pub struct Cursor<'a> {
    pub text: &'a [u8],
    pub position: usize,
}

/// Parses from byte `start`, with at least `length` bytes at hand and with more whenever `parse` runs out.
pub fn parse_at<T>(
    file: &Bytes,
    start: u64,
    mut length: u64,
    parse: impl Fn(Cursor<'_>) -> Parsed<T>,
) -> Result<T> {
    let left = file.size().saturating_sub(start);
    loop {
        let text = file.range(start, length.min(left), "the XML")?;
        match parse(Cursor {
            text: &text,
            position: 0,
        }) {
            Ok(parsed) => return Ok(parsed),
            Err(Stop::Malformed(fault)) => {
                return Err(malformed(file, start + fault.0 as u64, &fault.1));
            }
            Err(Stop::Cut) if length >= left => return Err(cut(file)),
            Err(Stop::Cut) if length >= LARGEST_WINDOW => {
                return Err(malformed(
                    file,
                    start,
                    "a table or tag is longer than the limit of 1 GiB",
                ));
            }
            Err(Stop::Cut) => length = (length * 4).min(LARGEST_WINDOW),
        }
    }
}

pub fn malformed(file: &Bytes, offset: u64, cause: &str) -> Error {
    file.error(format!("{cause}, at byte {offset}"))
        .advise("The file is damaged; copy it again or run hpcprof again.")
}

pub fn cut(file: &Bytes) -> Error {
    file.error(format!(
        "the file ends at byte {}, before its calling-context tree is complete",
        file.size()
    ))
    .advise("It is cut; copy it again or run hpcprof again.")
}

impl<'a> Cursor<'a> {
    /// Moves to the next `<`, and says whether there is one.
    #[inline]
    pub fn seek_tag(&mut self) -> bool {
        let rest = self.rest();
        let distance = match rest {
            [b'<', ..] => Some(0),
            [_, b'<', ..] => Some(1),
            _ => memchr(b'<', rest),
        };
        self.position += distance.unwrap_or(rest.len());
        distance.is_some()
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.position..]
    }

    /// Reads the start of the tag at the cursor.
    #[inline]
    pub fn tag(&mut self) -> Parsed<Tag<'a>> {
        self.position += 1;
        match self.peek()? {
            b'!' | b'?' => self.skip_declaration().map(|()| Tag::Other),
            b'/' => {
                self.position += 1;
                let name = self.name()?;
                self.expect(b'>')?;
                Ok(Tag::Close(name))
            }
            _ => self.name().map(Tag::Open),
        }
    }

    /// Visits the attributes of the tag just opened, and says whether it closes itself.
    #[inline]
    pub fn attributes(&mut self, mut visit: impl FnMut(&'a [u8], &'a [u8])) -> Parsed<bool> {
        loop {
            match self.skip_space()? {
                b'>' => return self.expect(b'>').map(|()| false),
                b'/' => {
                    self.position += 1;
                    return self.expect(b'>').map(|()| true);
                }
                _ => {
                    let name = self.name()?;
                    self.expect(b'=')?;
                    visit(name, self.quoted()?);
                }
            }
        }
    }

    #[cold]
    pub fn fault(&self, cause: impl Into<String>) -> Stop {
        Stop::Malformed(Box::new((self.position, cause.into())))
    }

    #[inline]
    fn peek(&self) -> Parsed<u8> {
        self.text.get(self.position).copied().ok_or(Stop::Cut)
    }

    #[inline]
    fn skip_space(&mut self) -> Parsed<u8> {
        while self.peek()?.is_ascii_whitespace() {
            self.position += 1;
        }
        self.peek()
    }

    #[inline]
    fn expect(&mut self, wanted: u8) -> Parsed<()> {
        if self.peek()? != wanted && self.skip_space()? != wanted {
            return Err(self.fault(format!(
                "the XML is malformed: expected `{}`",
                char::from(wanted)
            )));
        }
        self.position += 1;
        Ok(())
    }

    #[inline]
    fn name(&mut self) -> Parsed<&'a [u8]> {
        let is_end = |&byte: &u8| byte < b'A' && !matches!(byte, b'-' | b'.' | b'0'..=b':');
        let rest = self.rest();
        match rest.iter().position(is_end).ok_or(Stop::Cut)? {
            0 => Err(self.fault("the XML is malformed: expected a name")),
            length => {
                self.position += length;
                Ok(&rest[..length])
            }
        }
    }

    #[inline]
    fn quoted(&mut self) -> Parsed<&'a [u8]> {
        let quote = self.skip_space()?;
        if !matches!(quote, b'"' | b'\'') {
            return Err(self.fault("the XML is malformed: expected a quoted value"));
        }
        let rest = &self.rest()[1..];
        let length = rest
            .iter()
            .position(|&byte| byte == quote)
            .ok_or(Stop::Cut)?;
        self.position += length + 2;
        Ok(&rest[..length])
    }

    /// The `[` of a DOCTYPE ends it here, so the declarations inside are skipped one by one.
    fn skip_declaration(&mut self) -> Parsed<()> {
        let enclosures: [(&[u8], &[u8]); 3] =
            [(b"!--", b"-->"), (b"![CDATA[", b"]]>"), (b"?", b"?>")];
        if let Some((_, end)) = enclosures
            .iter()
            .find(|(start, _)| self.rest().starts_with(start))
        {
            self.position += memmem::find(self.rest(), end).ok_or(Stop::Cut)? + end.len();
            return Ok(());
        }
        loop {
            match self.peek()? {
                b'"' | b'\'' => drop(self.quoted()?),
                b'>' | b'[' => return Ok(()),
                _ => self.position += 1,
            }
        }
    }
}

/// The number that `text` begins with, and how many digits it has.
#[inline(always)]
pub fn leading_number(text: &[u8]) -> Option<(u32, usize)> {
    const IN_EACH_BYTE: u64 = u64::MAX / 0xFF;
    let Some(&word) = text.first_chunk() else {
        return long_leading_number(text);
    };
    // Eight bytes are read at once, since the number of digits is too erratic to branch on.
    let values = u64::from_le_bytes(word) ^ (IN_EACH_BYTE * u64::from(b'0'));
    let above_nine = (values.wrapping_add(IN_EACH_BYTE * 6) | values) & (IN_EACH_BYTE * 0xF0);
    let digits = above_nine.trailing_zeros() / 8;
    if !(1..8).contains(&digits) {
        return long_leading_number(text);
    }
    // With zeros before it, neighbours are joined into numbers of two, four and eight digits.
    let ones = values << (64 - 8 * digits);
    let twos = (ones * 10 + (ones >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_FFFF_0000_FFFF;
    let number = fours.wrapping_mul(10_000).wrapping_add(fours >> 32);
    Some((number as u32, digits as usize))
}

#[cold]
fn long_leading_number(text: &[u8]) -> Option<(u32, usize)> {
    let mut number = 0u64;
    let mut digits = 0;
    while let Some(digit @ 0..=9) = text.get(digits).map(|byte| byte.wrapping_sub(b'0')) {
        number = number.wrapping_mul(10).wrapping_add(digit.into());
        digits += 1;
    }
    if !(1..20).contains(&digits) {
        return None;
    }
    Some((u32::try_from(number).ok()?, digits))
}

/// An attribute's value as text. One with an entity that XML does not predefine stays as it is written.
pub fn text(value: &[u8]) -> String {
    let raw = String::from_utf8_lossy(value);
    quick_xml::escape::unescape(&raw).map_or_else(|_| raw.to_string(), String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_leading_number_of_any_length_ends_at_any_other_byte() {
        for digits in ["9999999999", "4294967295", "1020304050", "0000000007"] {
            for length in 0..=digits.len() {
                let expected = digits[..length].parse().ok().map(|it| (it, length));
                for end in (0..=255).filter(|byte: &u8| !byte.is_ascii_digit()) {
                    for rest in [&b""[..], b"12345678"] {
                        let text = [&digits.as_bytes()[..length], &[end], rest].concat();
                        assert_eq!(leading_number(&text), expected, "{text:?}");
                    }
                }
            }
        }
    }
}
