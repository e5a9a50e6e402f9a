//! The bytes of a text file as text.

use std::borrow::Cow;

use crate::error::{Error, Result};

/// Without a byte-order mark. Programs can give their regions any bytes for a name.
pub fn text_of(bytes: &[u8]) -> Result<Cow<'_, str>> {
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Err(Error::new("the text is in UTF-16").advise("Save it as UTF-8."));
    }
    let unmarked = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    Ok(String::from_utf8_lossy(unmarked))
}
