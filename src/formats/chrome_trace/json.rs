//! A scanner for the JSON of traces, most of which is skipped.
//!
//! A general parser does not do: profilers write raw control characters in strings and bare words such as `N/A`, and
//! times have more digits than a float holds.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The text ends before the value does.
    Incomplete,
    /// With what was expected there.
    Malformed(&'static str),
}

pub type Parsed<T> = Result<T, Stop>;

/// The text of a value as it stands in the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scalar<'a> {
    /// Between its quotes, with its escapes.
    Quoted(&'a [u8]),
    Bare(&'a [u8]),
    /// Also for `null`, an object and an array.
    #[default]
    Missing,
}

impl<'a> Scalar<'a> {
    /// Writers quote numbers or not as they like, so both kinds are read alike.
    pub fn raw(self) -> Option<&'a [u8]> {
        match self {
            Self::Quoted(raw) | Self::Bare(raw) => Some(raw),
            Self::Missing => None,
        }
    }

    /// The name of a host, a device or a thread. Any number of ranks can repeat it, so it is kept short.
    pub fn label(self) -> Option<String> {
        const MOST_LETTERS: usize = 200;
        let text = decode(self.raw()?);
        Some(text.trim().chars().take(MOST_LETTERS).collect())
    }
}

pub struct Cursor<'a> {
    text: &'a [u8],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8], at: usize) -> Self {
        Self { text, at }
    }

    /// What it has passed since it was at `start`.
    #[inline(always)]
    pub fn since(&self, start: usize) -> &'a [u8] {
        &self.text[start..self.at]
    }

    /// The next byte that is no white space.
    #[inline(always)]
    pub fn peek(&mut self) -> Parsed<u8> {
        loop {
            match self.text.get(self.at) {
                Some(b' ' | b'\n' | b'\t' | b'\r') => self.at += 1,
                Some(&byte) => return Ok(byte),
                None => return Err(Stop::Incomplete),
            }
        }
    }

    /// Passes the byte if it comes next.
    #[inline(always)]
    pub fn accept(&mut self, byte: u8) -> Parsed<bool> {
        let is_next = self.peek()? == byte;
        self.at += usize::from(is_next);
        Ok(is_next)
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8, expected: &'static str) -> Parsed<()> {
        if self.accept(byte)? {
            Ok(())
        } else {
            Err(Stop::Malformed(expected))
        }
    }

    /// The rest of a string whose opening quote is passed.
    #[inline(always)]
    fn rest_of_string(&mut self) -> Parsed<&'a [u8]> {
        let start = self.at;
        let mut from = start;
        loop {
            let mark = next_quote_or_backslash(self.text, from).ok_or(Stop::Incomplete)?;
            if self.text[mark] == b'"' {
                self.at = mark + 1;
                return Ok(&self.text[start..mark]);
            }
            from = mark + 2;
        }
    }

    #[inline(always)]
    fn word(&mut self) -> Parsed<&'a [u8]> {
        let rest = &self.text[self.at..];
        let is_after = |&byte: &u8| byte <= b' ' || matches!(byte, b',' | b'}' | b']' | b'"');
        let length = rest.iter().position(is_after).ok_or(Stop::Incomplete)?;
        if length == 0 {
            return Err(Stop::Malformed("a value"));
        }
        self.at += length;
        Ok(&rest[..length])
    }

    /// Any value. An object or an array is skipped.
    #[inline(always)]
    pub fn scalar(&mut self) -> Parsed<Scalar<'a>> {
        match self.peek()? {
            b'"' => {
                self.at += 1;
                Ok(Scalar::Quoted(self.rest_of_string()?))
            }
            b'{' | b'[' => {
                let mut depth = self.next_bracket()?;
                while depth > 0 {
                    depth += self.next_bracket()?;
                }
                Ok(Scalar::Missing)
            }
            _ => match self.word()? {
                b"null" => Ok(Scalar::Missing),
                word => Ok(Scalar::Bare(word)),
            },
        }
    }

    /// Passes all up to and with the next bracket outside a string: 1 for one that opens, and -1 for one that closes.
    #[inline]
    pub fn next_bracket(&mut self) -> Parsed<i64> {
        loop {
            let byte = *self.text.get(self.at).ok_or(Stop::Incomplete)?;
            self.at += 1;
            match byte {
                b'{' | b'[' => return Ok(1),
                b'}' | b']' => return Ok(-1),
                b'"' => {
                    self.rest_of_string()?;
                }
                _ => {}
            }
        }
    }

    /// Inside an object, the next key and its colon. `None` once the object is closed.
    #[inline(always)]
    pub fn next_key(&mut self, is_first: bool) -> Parsed<Option<&'a [u8]>> {
        let may_go_on = is_first || self.accept(b',')?;
        if self.accept(b'}')? {
            return Ok(None);
        }
        if !may_go_on {
            return Err(Stop::Malformed("a comma or }"));
        }
        self.expect(b'"', "a key in quotes")?;
        let key = self.rest_of_string()?;
        self.expect(b':', "a colon")?;
        Ok(Some(key))
    }

    /// Inside an array, whether another element follows. A comma may come last.
    #[inline(always)]
    pub fn has_element(&mut self, is_first: bool) -> Parsed<bool> {
        let may_go_on = is_first || self.accept(b',')?;
        if self.accept(b']')? {
            return Ok(false);
        }
        if !may_go_on {
            return Err(Stop::Malformed("a comma or ]"));
        }
        Ok(true)
    }

    /// Calls `member` with each key of an object, and it must read the value. Any other value is skipped.
    #[inline(always)]
    pub fn members(
        &mut self,
        mut member: impl FnMut(&mut Self, &'a [u8]) -> Parsed<()>,
    ) -> Parsed<()> {
        if !self.accept(b'{')? {
            return self.scalar().map(drop);
        }
        let mut is_first = true;
        while let Some(key) = self.next_key(is_first)? {
            member(self, key)?;
            is_first = false;
        }
        Ok(())
    }

    /// The same for the elements of an array.
    pub fn elements(&mut self, mut element: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        if !self.accept(b'[')? {
            return self.scalar().map(drop);
        }
        let mut is_first = true;
        while self.has_element(is_first)? {
            element(self)?;
            is_first = false;
        }
        Ok(())
    }
}

/// Most strings are keys of a few bytes, for which a look at one word is several times quicker than `memchr2`.
#[inline(always)]
fn next_quote_or_backslash(text: &[u8], from: usize) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let mut at = from;
    while let Some(&chunk) = text.get(at..)?.first_chunk::<8>() {
        let word = u64::from_le_bytes(chunk);
        // The lowest bit that is set lies in the first byte that equals `byte`.
        let marks_of = |byte: u8| {
            let difference = word ^ (ONES * u64::from(byte));
            difference.wrapping_sub(ONES) & !difference & (ONES << 7)
        };
        let marks = marks_of(b'"') | marks_of(b'\\');
        if marks != 0 {
            return Some(at + marks.trailing_zeros() as usize / 8);
        }
        at += 8;
    }
    memchr::memchr2(b'"', b'\\', &text[at..]).map(|offset| at + offset)
}

/// The text of a string. What is no UTF-8 is replaced, and a backslash that starts no escape stays, as in the paths
/// that profilers write on Windows.
pub fn decode(raw: &[u8]) -> Cow<'_, str> {
    let text = String::from_utf8_lossy(raw);
    if !text.contains('\\') {
        return text;
    }
    let mut units: Vec<u16> = Vec::new();
    let mut rest = &*text;
    while let Some((plain, escaped)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let (unit, length) = escape(escaped).unwrap_or((u16::from(b'\\'), 0));
        units.push(unit);
        rest = &escaped[length..];
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units).into()
}

/// What the text after a backslash stands for, and how many of its bytes say so.
fn escape(text: &str) -> Option<(u16, usize)> {
    let byte = match text.bytes().next()? {
        b'u' => return Some((u16::from_str_radix(text.get(1..5)?, 16).ok()?, 5)),
        b'n' => b'\n',
        b't' => b'\t',
        b'r' => b'\r',
        b'b' => 0x08,
        b'f' => 0x0c,
        same @ (b'"' | b'\\' | b'/') => same,
        _ => return None,
    };
    Some((u16::from(byte), 1))
}
