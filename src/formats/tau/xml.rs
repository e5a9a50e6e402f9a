//! What both kinds of file need of XML: the text of an element, and a list of metadata.

use std::borrow::Cow;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, escape};

use super::profile::Metadata;

pub type XmlResult<T> = Result<T, quick_xml::Error>;

pub struct Xml<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
}

impl<'a> Xml<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().allow_dangling_amp = true;
        Self { text, reader }
    }

    pub fn line(&self) -> usize {
        let before = self
            .text
            .bytes()
            .take(self.reader.buffer_position() as usize);
        before.filter(|&byte| byte == b'\n').count() + 1
    }

    /// The next child of the element that is open, or `None` at its end. The caller must read the child to its end.
    pub fn child(&mut self) -> XmlResult<Option<BytesStart<'a>>> {
        loop {
            match self.reader.read_event()? {
                Event::Start(element) => return Ok(Some(element)),
                Event::End(_) | Event::Eof => return Ok(None),
                _ => {}
            }
        }
    }

    /// Reads to the element's end, and gives its content as it is written.
    pub fn content(&mut self, element: &BytesStart<'_>) -> XmlResult<&'a str> {
        let span = self.reader.read_to_end(element.name())?;
        let range = span.start as usize..span.end as usize;
        Ok(self.text.get(range).unwrap_or_default())
    }

    /// Reads the open element to its end, and gives the texts of two of its children.
    pub fn texts(&mut self, names: [&str; 2]) -> XmlResult<[String; 2]> {
        let mut texts = [String::new(), String::new()];
        while let Some(child) = self.child()? {
            let content = self.content(&child)?;
            if let Some(position) = names.iter().position(|name| *name == child.name().0) {
                texts[position] = decoded(content);
            }
        }
        Ok(texts)
    }

    /// Reads the open `<metadata>` to its end.
    pub fn add_metadata(&mut self, metadata: &mut Metadata) -> XmlResult<()> {
        while self.child()?.is_some() {
            let [key, value] = self.texts(["name", "value"])?;
            if !key.is_empty() && key != "Metric Name" {
                metadata.insert(key, value);
            }
        }
        Ok(())
    }
}

/// Empty where the element lacks it.
pub fn attribute(element: &BytesStart<'_>, key: &str) -> String {
    match element.try_get_attribute(key) {
        Ok(Some(found)) => unescaped(&found.value).into_owned(),
        _ => String::new(),
    }
}

fn decoded(content: &str) -> String {
    let mut text = String::new();
    let mut rest = content;
    while let Some((before, inside)) = rest.split_once("<![CDATA[") {
        let (literal, after) = inside.split_once("]]>").unwrap_or((inside, ""));
        text += &unescaped(before);
        text += literal;
        rest = after;
    }
    text + &unescaped(rest)
}

/// A stray `&` in a name is no reason to refuse a profile.
fn unescaped(raw: &str) -> Cow<'_, str> {
    escape::unescape(raw).unwrap_or(Cow::Borrowed(raw))
}
