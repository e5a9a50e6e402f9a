//! Numbers as people read them: one unit and precision per column, grouped digits and a true minus.

use crate::analysis::bound::Bound;
use crate::analysis::compare::changes::Change;
use crate::analysis::noise::Noise;
use crate::model::unit::{self, Dimension};

/// What stands for a value that is not known.
pub const UNKNOWN: &str = "?";
pub const UNDEFINED: &str = "n/a";

const TIME_UNITS: &[(&str, f64)] = &[("ns", 1e-9), ("µs", 1e-6), ("ms", 1e-3), ("s", 1.0)];
const BYTE_UNITS: &[(&str, f64)] = &[
    ("B", 1.0),
    ("kB", 1e3),
    ("MB", 1e6),
    ("GB", 1e9),
    ("TB", 1e12),
    ("PB", 1e15),
];

/// The characters that numbers are set in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Style {
    /// Thin spaces and a true minus, for the window and for figures.
    #[default]
    Typeset,
    /// Commas and a hyphen, for terminals: a number stays one word.
    Plain,
}

impl Style {
    /// A number's text, with a sign in front where it is not exact.
    pub fn bounded(self, text: String, bound: Option<Bound>) -> String {
        let sign = match (self, bound) {
            (_, None) => return text,
            (Self::Plain, Some(Bound::Upper)) => "<=",
            (Self::Plain, Some(Bound::Lower)) => ">=",
            (Self::Typeset, Some(Bound::Upper)) => "≤",
            (Self::Typeset, Some(Bound::Lower)) => "≥",
            (_, Some(Bound::Approximate)) => "~",
        };
        format!("{sign} {text}")
    }

    /// `−1 204.5`
    pub fn fixed(self, value: f64, decimals: usize) -> String {
        if !value.is_finite() {
            return UNKNOWN.to_owned();
        }
        let digits = format!("{:.decimals$}", value.abs());
        let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
        let is_negative = value < 0.0 && digits.contains(|digit| matches!(digit, '1'..='9'));
        let mut text = if is_negative {
            self.minus().to_owned()
        } else {
            String::new()
        };
        for (position, digit) in whole.chars().enumerate() {
            if position > 0 && (whole.len() - position).is_multiple_of(3) {
                text.push(self.pick('\u{2009}', ','));
            }
            text.push(digit);
        }
        text + fraction
    }

    /// `10 096`
    pub fn count(self, count: usize) -> String {
        self.fixed(count as f64, 0)
    }

    /// `1 rank`, `4 096 ranks`, `2 processes`
    pub fn counted(self, count: usize, noun: &str) -> String {
        let ending = match count {
            1 => "",
            _ if noun.ends_with('s') => "es",
            _ => "s",
        };
        format!("{} {noun}{ending}", self.count(count))
    }

    /// `81.4 %` for 0.814. A share that is too small for that reads `<0.1 %`, or below zero `≈0 %`.
    pub fn percent(self, fraction: f64) -> String {
        match fraction {
            _ if !fraction.is_finite() => UNKNOWN.to_owned(),
            _ if fraction > 0.0 && fraction < 0.0005 => format!("<{}", self.percent(0.001)),
            _ if fraction < 0.0 && fraction > -0.0005 => self.pick("≈0\u{2009}%", "~0%").to_owned(),
            _ => self.fixed(fraction * 100.0, 1) + self.pick("\u{2009}%", "%"),
        }
    }

    /// `+1.0 %` for 0.01.
    pub fn signed_percent(self, fraction: f64) -> String {
        let fraction = if fraction.abs() < 0.0005 {
            0.0
        } else {
            fraction
        };
        let sign = if fraction.is_finite() && fraction > 0.0 {
            "+"
        } else {
            ""
        };
        format!("{sign}{}", self.percent(fraction))
    }

    /// `+12.1 %`, `new` or `gone`; nothing for growth from zero.
    pub fn relative(self, change: Change) -> String {
        match change.0 {
            [None, _] => "new".to_owned(),
            [_, None] => "gone".to_owned(),
            _ => change
                .relative()
                .map(|fraction| self.signed_percent(fraction))
                .unwrap_or_default(),
        }
    }

    /// `+19.0% to +31.0%`, or nothing where the change has no interval.
    pub fn interval(self, noise: Option<Noise>) -> String {
        match noise.and_then(|noise| noise.interval) {
            Some([low, high]) => format!(
                "{} to {}",
                self.signed_percent(low),
                self.signed_percent(high)
            ),
            None => String::new(),
        }
    }

    /// `1.01`, with fewer decimals from 100 on.
    pub fn ratio(self, ratio: f64) -> String {
        match ratio.abs() {
            size if size > 0.0 && size < 0.005 => self.scientific(ratio, 0),
            size if size < 100.0 => self.fixed(ratio, 2),
            size if size < 1e6 => self.fixed(ratio, 0),
            _ => self.scientific(ratio, 1),
        }
    }

    /// One value in the unit that suits it: `12.3 ms`.
    pub fn quantity(self, value: f64, unit: &str) -> String {
        NumberFormat::brief(unit, value)
            .styled(self)
            .with_unit(value)
    }

    /// `+12.3 ms`
    pub fn signed_quantity(self, value: f64, unit: &str) -> String {
        let sign = if value.is_finite() && value > 0.0 {
            "+"
        } else {
            ""
        };
        format!("{sign}{}", self.quantity(value, unit))
    }

    /// For hovers: a quantity, but a count with all its digits.
    pub fn amount(self, value: f64, unit: &str) -> String {
        let is_count = unit::parse(unit).is_none() && value.fract() == 0.0 && value.abs() < 1e15;
        if !value.is_finite() {
            "unknown".to_owned()
        } else if is_count && unit::is_count(unit) {
            self.fixed(value, 0)
        } else if is_count {
            format!("{} {unit}", self.fixed(value, 0))
                .trim_end()
                .to_owned()
        } else {
            self.quantity(value, unit)
        }
    }

    /// `1.2e−7`
    pub fn scientific(self, value: f64, decimals: usize) -> String {
        if value.is_finite() {
            format!("{value:.decimals$e}").replace('-', self.minus())
        } else {
            UNKNOWN.to_owned()
        }
    }

    /// `10⁹`
    pub fn power_of_ten(self, exponent: i32) -> String {
        const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
        let raise = |letter: char| {
            letter
                .to_digit(10)
                .map_or('⁻', |digit| RAISED[digit as usize])
        };
        match self {
            Self::Typeset => "10"
                .chars()
                .chain(exponent.to_string().chars().map(raise))
                .collect(),
            Self::Plain => format!("1e{exponent}"),
        }
    }

    fn minus(self) -> &'static str {
        self.pick("−", "-")
    }

    fn pick<T>(self, typeset: T, plain: T) -> T {
        if self == Self::Typeset {
            typeset
        } else {
            plain
        }
    }
}

/// The unit and precision that all values of a column or an axis share.
#[derive(Clone, Debug, PartialEq)]
pub struct NumberFormat {
    /// How many of the file's units make a shown one.
    divisor: f64,
    stored_unit: String,
    unit: String,
    /// The power of ten taken out of values whose unit has no larger or smaller sibling.
    exponent: i32,
    decimals: usize,
    /// The values count things, so whole ones need no decimals.
    counts: bool,
    style: Style,
}

impl NumberFormat {
    /// For values in the file's `unit` whose largest magnitude is `largest`.
    pub fn new(unit: &str, largest: f64) -> Self {
        Self::with_digits(unit, largest, 5)
    }

    /// The same with three significant digits, for sentences and labels.
    pub fn brief(unit: &str, largest: f64) -> Self {
        Self::with_digits(unit, largest, 3)
    }

    pub fn with_digits(stored_unit: &str, largest: f64, digits: i32) -> Self {
        let largest = if largest.is_finite() {
            largest.abs()
        } else {
            0.0
        };
        let parsed = unit::parse(stored_unit);
        let (unit, divisor, exponent) = match parsed {
            Some((dimension, size)) => {
                let units = if dimension == Dimension::Time {
                    TIME_UNITS
                } else {
                    BYTE_UNITS
                };
                let amount = if largest == 0.0 { 1.0 } else { largest * size };
                let &(name, shown_size) = units
                    .iter()
                    .rfind(|(_, shown)| amount >= *shown)
                    .unwrap_or(&units[0]);
                (name, shown_size / size, 0)
            }
            None => {
                let exponent = match magnitude(largest) {
                    large @ 6.. if digits <= 4 => large / 3 * 3,
                    large @ 9.. => (large / 3 - 1) * 3,
                    small @ ..-3 => (small.div_euclid(3) * 3).max(-300),
                    _ => 0,
                };
                (
                    if unit::is_count(stored_unit) {
                        ""
                    } else {
                        stored_unit
                    },
                    10f64.powi(exponent),
                    exponent,
                )
            }
        };
        let shown = magnitude(largest / divisor);
        let is_time = matches!(parsed, Some((Dimension::Time, _)));
        // A sum over many ranks is large, but a second of it still matters.
        let fewest = i32::from(is_time && digits > 3 && shown < 6);
        let decimals = (digits - 1 - shown).clamp(fewest, if shown < 0 { 5 } else { 3 }) as usize;
        let counts = !is_time && divisor == 1.0 && largest.fract() == 0.0;
        Self {
            divisor,
            stored_unit: stored_unit.to_owned(),
            unit: unit.to_owned(),
            exponent,
            decimals,
            counts,
            style: Style::Typeset,
        }
    }

    pub fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// For smaller values beside these, such as statistics beside sums. They keep the unit while that leaves them two
    /// digits: 350 ms next to 61 s would look like the larger number.
    pub fn beside(&self, stored_unit: &str, largest: f64) -> Self {
        match self.scale(largest) {
            shown if shown == 0.0 || shown >= 0.02 => Self {
                decimals: (4 - magnitude(shown)).clamp(0, 3) as usize,
                ..self.clone()
            },
            _ => Self::new(stored_unit, largest),
        }
    }

    /// Keeps the decimals of whole values too, for a column of means or ratios.
    pub fn fractional(self) -> Self {
        Self {
            counts: false,
            ..self
        }
    }

    /// The unit that values are shown in: `ms`, `×10⁹`, or nothing.
    pub fn unit(&self) -> String {
        if self.exponent == 0 {
            return self.unit.clone();
        }
        let power = self.style.power_of_ten(self.exponent);
        format!("{}{power} {}", self.style.pick("×", "x"), self.unit)
            .trim_end()
            .to_owned()
    }

    /// `Time (ms)`. A unit that the metric's name ends in gives way to the one shown.
    pub fn header(&self, title: &str) -> String {
        match self.unit() {
            shown if shown.is_empty() => title.to_owned(),
            shown => format!("{} ({shown})", unit::split_suffix(title).0),
        }
    }

    /// A value of the file in the unit that is shown.
    pub fn scale(&self, value: f64) -> f64 {
        value / self.divisor
    }

    /// `1 204.5`. What is too small for the precision reads `<0.1`, never as zero.
    pub fn value(&self, value: f64) -> String {
        let shown = self.scale(value);
        let decimals = if self.counts && shown.fract() == 0.0 {
            0
        } else {
            self.decimals
        };
        let step = 10f64.powi(-(decimals as i32));
        match shown.abs() {
            size if size > 0.0 && size <= step / 2.0 => {
                let sign = if shown < 0.0 { self.style.minus() } else { "" };
                format!("{sign}<{}", self.style.fixed(step, decimals))
            }
            size if size >= 1e15 => self.style.scientific(shown, 2),
            _ => self.style.fixed(shown, decimals),
        }
    }

    /// `+12.1`, `−2.8`, or `≈0` for a change too small for the precision.
    pub fn signed(&self, change: f64) -> String {
        let sign = if change.is_finite() && change > 0.0 {
            "+"
        } else {
            ""
        };
        match self.value(change) {
            tiny if tiny.contains('<') => self.style.pick("≈0", "~0").to_owned(),
            digits => format!("{sign}{digits}"),
        }
    }

    /// One value in a unit of its own, for hovers.
    pub fn amount(&self, value: f64) -> String {
        self.style.amount(value, &self.stored_unit)
    }

    /// What tells a value apart that is too small for the precision: `31 µs` among seconds, or `3e−5`.
    pub fn tiny(&self, value: f64) -> Option<String> {
        let size = self.scale(value).abs();
        let is_tiny = size > 0.0 && size < 0.95 * 10f64.powi(-(self.decimals as i32));
        if !is_tiny {
            return None;
        }
        if unit::parse(&self.stored_unit).is_some() {
            let own = Self::with_digits(&self.stored_unit, value, 2).styled(self.style);
            if own.unit != self.unit {
                return Some(own.with_unit(value));
            }
        }
        Some(self.style.scientific(self.scale(value), 0))
    }

    /// `1 204.5 s`
    pub fn with_unit(&self, value: f64) -> String {
        match self.unit() {
            unit if unit.is_empty() || !value.is_finite() => self.value(value),
            unit => format!("{} {unit}", self.value(value)),
        }
    }
}

/// The largest magnitude among the known values; 0 where there is none.
pub fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values
        .into_iter()
        .filter(|value| value.is_finite())
        .fold(0.0, |largest, value| value.abs().max(largest))
}

/// The exponent of a positive number's first digit; 0 for zero.
fn magnitude(size: f64) -> i32 {
    if size > 0.0 {
        size.log10().floor() as i32
    } else {
        0
    }
}

#[cfg(test)]
mod tests;
