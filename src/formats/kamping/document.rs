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
    /// Its wrapper calls it a counter, which still holds after a JSON tool has turned `46` into `46.0`.
    pub is_under_counters: bool,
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
    /// Some number is not written as an integer, which alone tells a timer from a counter.
    pub has_fractions: bool,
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
        self.nodes.push(Node { parent, name: name.into(), samples: Samples::default() });
        self.nodes.len() - 1
    }

    pub fn is_counter(&self) -> bool {
        let samples = || self.nodes.iter().map(|node| &node.samples);
        let has_values = samples().any(|samples| samples.numbers().next().is_some());
        self.is_under_counters || has_values && !samples().any(|samples| samples.has_fractions)
    }
}

impl Samples {
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        [&self.min, &self.max, &self.sum].into_iter().chain(&self.gather).flatten().copied()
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
            *self.list(mode).ok_or_else(|| format!("{mode:?} is none of min, max, sum and gather"))? = numbers;
            return Ok(rest);
        }
        self.gather.clear();
        let mut rest = text.strip_prefix('[').ok_or("a list of numbers is expected")?.trim_start();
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
        // A locale with a decimal comma makes `0,5, 0,7`, which must not become four numbers.
        for word in list.split(", ").map(str::trim).filter(|_| !list.trim().is_empty()) {
            self.has_fractions |= !word.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit());
            numbers.push(word.parse().map_err(|_| format!("`{word:.40}` is not a number"))?);
        }
        Ok((numbers, rest))
    }
}
