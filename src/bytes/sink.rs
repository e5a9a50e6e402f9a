//! Where answers are written: a file or standard output, as text, JSON or CSV.

use std::borrow::Cow;
use std::fmt;
use std::io;
use std::io::{BufWriter, Write};
use std::path::Path;

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::write;
use crate::error::{Error, Result};

/// A buffered writer with our errors, for `write!`. A closed pipe counts as cancellation.
pub struct Sink<'a>(BufWriter<&'a mut dyn Write>);

impl Sink<'_> {
    /// Lends a sink to `fill`, and flushes it.
    pub fn over<T>(
        target: &mut dyn Write,
        fill: impl FnOnce(&mut Sink<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut sink = Sink(BufWriter::with_capacity(1 << 16, target));
        let result = fill(&mut sink)?;
        sink.0.flush().map_err(failure)?;
        Ok(result)
    }

    pub fn write_fmt(&mut self, text: fmt::Arguments<'_>) -> Result<()> {
        self.0.write_fmt(text).map_err(failure)
    }

    pub fn put(&mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.0.write_all(bytes.as_ref()).map_err(failure)
    }

    /// Compact, without a line end. A number that is not finite becomes `null`.
    pub fn json(&mut self, value: &(impl Serialize + ?Sized)) -> Result<()> {
        value
            .serialize(&mut Serializer::with_formatter(&mut self.0, NoControls))
            .map_err(|error| failure(error.into()))
    }

    pub fn csv(&mut self, delimiter: u8) -> Csv<'_> {
        Csv(csv::WriterBuilder::new()
            .delimiter(delimiter)
            .from_writer(&mut self.0))
    }
}

/// JSON lets DEL and the C1 control characters stand as they are, and a terminal obeys them.
struct NoControls;

impl Formatter for NoControls {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        if text.bytes().all(|byte| byte < 0x7f) {
            return out.write_all(text.as_bytes());
        }
        text.chars().try_for_each(|letter| {
            if letter.is_control() {
                write!(out, "\\u{:04x}", u32::from(letter))
            } else {
                write!(out, "{letter}")
            }
        })
    }
}

/// Records, a field at a time.
pub struct Csv<'a>(csv::Writer<&'a mut dyn Write>);

impl Csv<'_> {
    /// It stays text in a spreadsheet, and cannot command a terminal.
    pub fn text(&mut self, text: &str) -> Result<()> {
        let text = printable(text);
        if text.trim_start().starts_with(['=', '+', '-', '@']) {
            self.field(&format!("'{text}"))
        } else {
            self.field(&text)
        }
    }

    /// At full precision, and empty where it is not finite.
    pub fn number(&mut self, number: f64) -> Result<()> {
        let mut digits = ryu::Buffer::new();
        let text = if number.is_finite() {
            digits.format_finite(number + 0.0)
        } else {
            ""
        };
        self.field(text.strip_suffix(".0").unwrap_or(text))
    }

    pub fn integer(&mut self, integer: Option<impl itoa::Integer>) -> Result<()> {
        let mut digits = itoa::Buffer::new();
        self.field(integer.map_or("", |integer| digits.format(integer)))
    }

    pub fn end_record(&mut self) -> Result<()> {
        self.0.write_record(None::<&[u8]>).map_err(csv_failure)
    }

    pub fn header(&mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        names
            .into_iter()
            .try_for_each(|name| self.text(name.as_ref()))?;
        self.end_record()
    }

    pub fn finish(mut self) -> Result<()> {
        self.0.flush().map_err(failure)
    }

    fn field(&mut self, field: &str) -> Result<()> {
        self.0.write_field(field).map_err(csv_failure)
    }
}

/// With control characters spelt out, as `\u{1b}`.
pub fn printable(text: &str) -> Cow<'_, str> {
    // Every control character has one of these bytes, and a search without an early end vectorises.
    let is_suspect = text.bytes().fold(false, |found, byte| {
        found | (byte < b' ') | matches!(byte, 0x7F | 0xC2)
    });
    if !is_suspect || !text.contains(char::is_control) {
        return Cow::Borrowed(text);
    }
    text.chars()
        .map(|letter| {
            if letter.is_control() {
                letter.escape_debug().to_string()
            } else {
                letter.into()
            }
        })
        .collect()
}

/// Writes as `cp` would, and only once `fill` has succeeded.
pub fn write_file<T>(path: &Path, fill: impl FnOnce(&mut Sink<'_>) -> Result<T>) -> Result<T> {
    write::write_file(path, |file| Sink::over(file, fill))
}

fn failure(cause: io::Error) -> Error {
    if cause.kind() == io::ErrorKind::BrokenPipe {
        Error::cancelled()
    } else {
        Error::new(format!("cannot write: {cause}"))
    }
}

fn csv_failure(cause: csv::Error) -> Error {
    match cause.into_kind() {
        csv::ErrorKind::Io(cause) => failure(cause),
        other => Error::new(format!("cannot write CSV: {other:?}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_and_numbers_keep_every_digit() {
        let mut bytes = Vec::new();
        Sink::over(&mut bytes, |out| {
            let mut csv = out.csv(b',');
            csv.header(["=cmd()", "f(a, \"b\")", "\x1b[2J", "@x"])?;
            [16_777_217.0, -0.1, f64::NAN, -0.0]
                .into_iter()
                .try_for_each(|number| csv.number(number))?;
            csv.end_record()?;
            csv.finish()
        })
        .unwrap();
        assert_eq!(
            String::from_utf8(bytes).unwrap(),
            "'=cmd(),\"f(a, \"\"b\"\")\",\\u{1b}[2J,'@x\n16777217,-0.1,,0\n"
        );
    }
}
