//! A JSON value that keeps duplicate keys, which a timer named `statistics` makes, and tells `1` from `1.0`
//! and from `1.000000`.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use super::document::SIX_ZEROS;

#[derive(Debug)]
pub enum Json {
    Null,
    Integer(i128),
    Float {
        value: f64,
        has_six_zeros: bool,
    },
    /// Also `true` and `false`.
    Text(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    /// The value that `text` starts with, and its length.
    pub fn at_start_of(text: &str) -> serde_json::Result<(Self, usize)> {
        let mut values = serde_json::Deserializer::from_str(text).into_iter();
        let mut value = values.next().unwrap_or(Ok(Self::Null))?;
        let source = &text[..values.byte_offset()];
        if source.contains(SIX_ZEROS) {
            value.mark_six_zeros(&mut number_words(source));
        }
        Ok((value, source.len()))
    }

    /// The parser does not say how a number was written. `words` are the source's numbers, in order.
    fn mark_six_zeros<'a>(&mut self, words: &mut impl Iterator<Item = &'a str>) {
        match self {
            Self::Null | Self::Text(_) => {}
            Self::Integer(_) => drop(words.next()),
            Self::Float { has_six_zeros, .. } => {
                *has_six_zeros = words.next().is_some_and(|word| word.ends_with(SIX_ZEROS));
            }
            Self::List(items) => items.iter_mut().for_each(|item| item.mark_six_zeros(words)),
            Self::Object(members) => members
                .iter_mut()
                .for_each(|(_, member)| member.mark_six_zeros(words)),
        }
    }

    /// Empty unless it is an object.
    pub fn members(&self) -> &[(String, Self)] {
        if let Self::Object(members) = self {
            members
        } else {
            &[]
        }
    }

    /// The first member of that name.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.members()
            .iter()
            .find(|(name, _)| name == key)
            .map(|(_, value)| value)
    }
}

/// The numbers of a valid JSON text, as they are written.
fn number_words(source: &str) -> impl Iterator<Item = &str> {
    let mut is_in_string = false;
    let mut is_escaped = false;
    let ends_word = move |letter: char| {
        if letter == '"' && !is_escaped {
            is_in_string = !is_in_string;
        }
        is_escaped = letter == '\\' && !is_escaped;
        is_in_string || !matches!(letter, '0'..='9' | '-' | '+' | '.' | 'e' | 'E')
    };
    source
        .split(ends_word)
        .filter(|word| word.ends_with(|last: char| last.is_ascii_digit()))
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(JsonVisitor)
    }
}

struct JsonVisitor;

impl<'de> Visitor<'de> for JsonVisitor {
    type Value = Json;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Json, E> {
        Ok(Json::Text(value.to_string()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Json, E> {
        Ok(Json::Integer(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Json, E> {
        Ok(Json::Integer(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Json, E> {
        Ok(Json::Float {
            value,
            has_six_zeros: false,
        })
    }

    fn visit_str<E>(self, value: &str) -> Result<Json, E> {
        Ok(Json::Text(value.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Json, A::Error> {
        std::iter::from_fn(|| access.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Json::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Json, A::Error> {
        std::iter::from_fn(|| access.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Json::Object)
    }
}
