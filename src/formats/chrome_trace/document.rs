//! One pass over a file, in either of its forms: an array of events, or an object that holds one.

use super::counters::Counters;
use super::event::Event;
use super::header::Header;
use super::input::{Failure, Input, Outcome};
use super::slices::Slices;
use crate::bytes::Bytes;
use crate::error::Result;
use crate::progress::Progress;

/// A trace shows what it is within so much text, and within so many elements if it is an array.
const MOST_BYTES_TO_TELL: u64 = 16 << 20;
const MOST_ELEMENTS_TO_TELL: usize = 64;

pub struct Document {
    pub header: Header,
    pub slices: Slices,
    pub counters: Counters,
    pub is_cut: bool,
}

/// Whether the file is a trace, whole or not. It reads only as far as it takes to tell.
pub fn is_trace(file: &Bytes) -> bool {
    let progress = Progress::default();
    let start = Input::new(file, &progress).and_then(|mut input| shows_events(&mut input));
    start.unwrap_or(false)
}

fn shows_events(input: &mut Input<'_>) -> Outcome<bool> {
    if input.parse(|cursor| cursor.accept(b'['))? {
        for element in 0..MOST_ELEMENTS_TO_TELL {
            if !input.parse(|cursor| cursor.has_element(element == 0))? {
                break;
            }
            if input.parse(|cursor| Ok(Event::parse(cursor)?.phase().is_some()))? {
                return Ok(true);
            }
        }
    } else if input.parse(|cursor| cursor.accept(b'{'))? {
        let mut is_first = true;
        while input.position() < MOST_BYTES_TO_TELL
            && let Some(key) = next_key(input, is_first)?
        {
            if key == b"traceEvents" || Header::proves_trace(&key) {
                return Ok(true);
            }
            input.skip_value()?;
            is_first = false;
        }
    }
    Ok(false)
}

impl Document {
    /// Of a file that is cut short, it keeps the complete events.
    pub fn read(file: &Bytes, progress: &Progress) -> Result<Self> {
        let mut document = Self {
            header: Header::default(),
            slices: Slices::default(),
            counters: Counters::default(),
            is_cut: false,
        };
        let outcome = Input::new(file, progress).and_then(|mut input| document.parse(&mut input));
        match outcome {
            Ok(()) => {}
            Err(Failure::Cut) => document.is_cut = true,
            Err(Failure::Error(error)) => return Err(error),
        }
        Ok(document)
    }

    fn parse(&mut self, input: &mut Input<'_>) -> Outcome<()> {
        if input.parse(|cursor| cursor.accept(b'{'))? {
            self.parse_members(input)?;
            return input.expect_end();
        }
        match self.parse_events(input) {
            Ok(()) => input.expect_end(),
            // The format lets a writer leave its array open.
            Err(Failure::Cut) if input.ends_between_elements() => Ok(()),
            Err(failure) => Err(failure),
        }
    }

    fn parse_members(&mut self, input: &mut Input<'_>) -> Outcome<()> {
        let mut is_first = true;
        while let Some(key) = next_key(input, is_first)? {
            if key == b"traceEvents" {
                self.parse_events(input)?;
            } else if Header::wants(&key) {
                input.parse(|cursor| self.header.parse(&key, cursor))?;
            } else {
                input.skip_value()?;
            }
            is_first = false;
        }
        Ok(())
    }

    fn parse_events(&mut self, input: &mut Input<'_>) -> Outcome<()> {
        if !input.parse(|cursor| cursor.accept(b'['))? {
            return input.skip_value();
        }
        let mut is_first = true;
        while input.parse(|cursor| cursor.has_element(is_first))? {
            let added = input.parse(|cursor| Ok(self.add(&Event::parse(cursor)?)))?;
            added.map_err(Failure::Error)?;
            is_first = false;
        }
        Ok(())
    }

    #[inline]
    fn add(&mut self, event: &Event<'_>) -> Result<()> {
        match event.phase() {
            Some(b'C') => self.counters.add(event)?,
            Some(b'i') if event.name.raw() == Some(b"[memory]") => {
                self.counters.add_memory(event)?
            }
            _ => {}
        }
        self.slices.add(event)
    }
}

fn next_key(input: &mut Input<'_>, is_first: bool) -> Outcome<Option<Vec<u8>>> {
    input.parse(|cursor| Ok(cursor.next_key(is_first)?.map(<[u8]>::to_vec)))
}
