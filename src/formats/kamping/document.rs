//! What a printer wrote for one timer or one counter, before it has a meaning.

/// The four ways in which KaMPIng reduces a measurement over ranks.
pub const MODES: [&str; 4] = ["min", "max", "sum", "gather"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    /// A parent comes before its children.
    pub nodes: Vec<Node>,
    pub config: Vec<(String, String)>,
    /// Where it starts in its file, counting from 1.
    pub line: usize,
    /// What its wrapper calls it. That still holds after a JSON tool has respelt its numbers.
    pub declared_as: Option<Instrument>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instrument {
    Timer,
    Counter,
}

/// How numbers are written, which is all that tells a timer from a counter. Of several numbers, the greatest counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Notation {
    /// `5`
    #[default]
    Integer,
    /// `5.0`, as a JSON tool may write a count.
    Whole,
    /// `5.25`, or `5.000000` with the timer's six decimals.
    Seconds,
}

/// How the timer ends a whole number of seconds.
pub const SIX_ZEROS: &str = ".000000";

impl Notation {
    /// Of a number that has a point or an exponent.
    pub fn of_decimal(value: f64, has_six_decimals: bool) -> Self {
        if value.fract() == 0.0 && !has_six_decimals {
            Self::Whole
        } else {
            Self::Seconds
        }
    }

    fn of_word(word: &str, value: f64) -> Self {
        if word
            .bytes()
            .all(|byte| byte == b'-' || byte.is_ascii_digit())
        {
            return Self::Integer;
        }
        Self::of_decimal(value, word.ends_with(SIX_ZEROS))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    pub parent: Option<usize>,
    pub name: String,
    pub samples: Samples,
}

/// A number per sample, and for `gather` per sample and rank. A mode that was not printed is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Samples {
    pub min: Vec<f64>,
    pub max: Vec<f64>,
    pub sum: Vec<f64>,
    pub gather: Vec<Vec<f64>>,
    pub notation: Notation,
}

/// The documents of a file, as far as it is whole.
#[derive(Debug, Default)]
pub struct Found {
    pub documents: Vec<Document>,
    pub damage: Vec<Damage>,
}

#[derive(Debug)]
pub struct Damage {
    pub line: usize,
    pub cause: String,
}

impl Document {
    pub fn add(&mut self, parent: Option<usize>, name: &str) -> usize {
        self.nodes.push(Node {
            parent,
            name: name.into(),
            samples: Samples::default(),
        });
        self.nodes.len() - 1
    }

    pub fn is_counter(&self) -> bool {
        if let Some(instrument) = self.declared_as {
            return instrument == Instrument::Counter;
        }
        let mut numbers = self.nodes.iter().flat_map(|node| node.samples.numbers());
        match self.nodes.iter().map(|node| node.samples.notation).max() {
            Some(Notation::Integer) => numbers.any(|number| !number.is_nan()),
            // Counters are never nested, and a timer's smallest values round to zero.
            Some(Notation::Whole) => {
                self.nodes.iter().all(|node| node.parent.is_none())
                    && numbers.any(|number| number != 0.0)
            }
            Some(Notation::Seconds) | None => false,
        }
    }
}

impl Samples {
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        [&self.min, &self.max, &self.sum]
            .into_iter()
            .chain(&self.gather)
            .flatten()
            .copied()
    }

    /// The list of a mode other than `gather`.
    pub fn list(&mut self, mode: &str) -> Option<&mut Vec<f64>> {
        match mode {
            "min" => Some(&mut self.min),
            "max" => Some(&mut self.max),
            "sum" => Some(&mut self.sum),
            _ => None,
        }
    }

    /// Takes the list that `text` starts with, as KaMPIng's own printers write it, and gives what follows it.
    pub fn read<'a>(&mut self, mode: &str, text: &'a str) -> Result<&'a str, String> {
        if mode != "gather" {
            let (numbers, rest) = self.read_numbers(text)?;
            *self
                .list(mode)
                .ok_or_else(|| format!("{mode:?} is none of min, max, sum and gather"))? = numbers;
            return Ok(rest);
        }
        self.gather.clear();
        let mut rest = text
            .strip_prefix('[')
            .ok_or("a list of numbers is expected")?
            .trim_start();
        while !rest.starts_with(']') {
            let (row, after) = self.read_numbers(rest)?;
            self.gather.push(row);
            rest = after.trim_start_matches([',', ' ']);
        }
        Ok(&rest[1..])
    }

    fn read_numbers<'a>(&mut self, text: &'a str) -> Result<(Vec<f64>, &'a str), String> {
        let list = text.strip_prefix('[').and_then(|list| list.split_once(']'));
        let (list, rest) = list.ok_or("a list of numbers is missing or does not end")?;
        let mut numbers = Vec::new();
        if list.trim().is_empty() {
            return Ok((numbers, rest));
        }
        // A locale with a decimal comma makes `0,5, 0,7`, which must not become four numbers.
        for word in list.split(", ").map(str::trim) {
            let number = word
                .parse()
                .map_err(|_| format!("`{word:.40}` is not a number"))?;
            self.notation = self.notation.max(Notation::of_word(word, number));
            numbers.push(number);
        }
        Ok((numbers, rest))
    }
}
