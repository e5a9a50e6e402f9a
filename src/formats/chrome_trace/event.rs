//! The fields of one event that are used, borrowed from the text.

use super::json::{Cursor, Parsed, Scalar};

#[derive(Default)]
pub struct Event<'a> {
    pub phase: Scalar<'a>,
    pub category: Scalar<'a>,
    pub name: Scalar<'a>,
    /// It tells apart counters of one name.
    pub id: Scalar<'a>,
    pub pid: Scalar<'a>,
    pub tid: Scalar<'a>,
    pub time: Scalar<'a>,
    pub duration: Scalar<'a>,
    pub arguments: Arguments<'a>,
}

#[derive(Default)]
pub struct Arguments<'a> {
    /// All of them, for a counter, whose keys are its own.
    pub text: &'a [u8],
    /// What a metadata event calls a process or a thread.
    pub name: Scalar<'a>,
    /// Equal in a GPU's operation and the call that launched it.
    pub correlation: Scalar<'a>,
    /// Tools that merge the files of several processes add it.
    pub rank: Scalar<'a>,
    pub bytes: Scalar<'a>,
    /// In percent.
    pub occupancy: Scalar<'a>,
    /// Only clang's summary rows have one.
    pub has_average: bool,
}

impl<'a> Event<'a> {
    #[inline]
    pub fn parse(cursor: &mut Cursor<'a>) -> Parsed<Self> {
        let mut event = Self::default();
        cursor.members(|cursor, key| {
            if key == b"args" {
                return event.arguments.parse(cursor);
            }
            let value = cursor.scalar()?;
            match key {
                b"ph" => event.phase = value,
                b"cat" => event.category = value,
                b"name" => event.name = value,
                b"id" => event.id = value,
                b"pid" => event.pid = value,
                b"tid" => event.tid = value,
                b"ts" => event.time = value,
                b"dur" => event.duration = value,
                _ => {}
            }
            Ok(())
        })?;
        Ok(event)
    }

    /// The letter that says what kind of event it is. Other JSON has none.
    #[inline]
    pub fn phase(&self) -> Option<u8> {
        match self.phase {
            Scalar::Quoted(&[letter]) => Some(letter),
            _ => None,
        }
    }
}

impl<'a> Arguments<'a> {
    #[inline]
    fn parse(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let start = cursor.at;
        cursor.members(|cursor, key| {
            let value = cursor.scalar()?;
            match key {
                b"name" => self.name = value,
                b"correlation" => self.correlation = value,
                b"rank" => self.rank = value,
                b"bytes" => self.bytes = value,
                b"est. achieved occupancy %" => self.occupancy = value,
                b"avg ms" => self.has_average = true,
                _ => {}
            }
            Ok(())
        })?;
        self.text = cursor.since(start);
        Ok(())
    }
}
