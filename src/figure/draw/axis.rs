//! What an axis measures, and where along it a value lies.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::figure::Stretch;
use crate::figure::number::NumberFormat;
use crate::figure::number::Style::Typeset;

/// Labels are made only for the ticks that are shown.
pub type Labeller = Arc<dyn Fn(usize) -> String + Send + Sync>;

#[derive(Clone)]
pub(in crate::figure) enum Marking {
    /// Round numbers in the unit that suits the range. It holds the file's unit.
    Numbers {
        unit: String,
        whole: bool,
    },
    /// Item i is centred on i. Ticks prefer multiples of `period`.
    Items {
        count: usize,
        period: usize,
        label: Labeller,
    },
    Listed(Vec<(f64, String)>),
}

#[derive(Clone)]
pub struct Axis {
    pub(in crate::figure) title: String,
    pub(in crate::figure) marking: Marking,
    pub low: f64,
    pub high: f64,
    pub log: bool,
    pub(in crate::figure) reversed: bool,
    pub(in crate::figure) grid: bool,
    /// A zoom cuts no item in two.
    snaps: bool,
}

impl Axis {
    /// Exactly this range of values in the file's `unit`, such as a stretch of time. The title gains the unit.
    pub fn span(title: &str, unit: &str, low: f64, high: f64) -> Self {
        let (low, high) = match (low, high) {
            _ if !(high - low).is_finite() => (0.0, 1.0),
            _ if high > low => (low, high),
            _ => (low, low + if low == 0.0 { 1.0 } else { low.abs() }),
        };
        let marking = Marking::Numbers {
            unit: unit.to_owned(),
            whole: false,
        };
        Self {
            title: title.to_owned(),
            marking,
            low,
            high,
            log: false,
            reversed: false,
            grid: false,
            snaps: false,
        }
    }

    /// With a grid and room around all these values: from zero, or with `log` around the positive ones.
    pub fn values(
        title: &str,
        unit: &str,
        values: impl IntoIterator<Item = f64>,
        log: bool,
    ) -> Self {
        let shown = values
            .into_iter()
            .filter(|&value| value.is_finite() && (!log || value > 0.0));
        let (low, high) = shown.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| {
            (value.min(low), value.max(high))
        });
        let axis = if log && low <= high {
            let room = (high / low).powf(0.06).clamp(1.25, 1e3);
            Self::span(title, unit, low / room, high * room).logarithmic()
        } else {
            let low = low.min(0.0);
            let high = high.max(0.0);
            let room = |end: f64| if end == 0.0 { 0.0 } else { (high - low) * 0.06 };
            Self::span(title, unit, low - room(low), high + room(high))
        };
        Self { grid: true, ..axis }
    }

    /// With a grid, and only as wide as these values are spread. Equal values lie in its middle.
    pub fn spread(title: &str, unit: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let mut low = f64::INFINITY;
        let mut high = f64::NEG_INFINITY;
        for value in values.into_iter().filter(|value| value.is_finite()) {
            low = low.min(value);
            high = high.max(value);
        }
        let size = low.abs().max(high.abs());
        // Magnified, the rounding of a sum would look like an imbalance.
        let room = if high - low > size * 1e-9 {
            (high - low) * 0.08
        } else {
            size * 0.01
        };
        let start = if low >= 0.0 {
            (low - room).max(0.0)
        } else {
            low - room
        };
        Self {
            grid: true,
            ..Self::span(title, unit, start, high + room)
        }
    }

    /// Things side by side, such as ranks or rows. Item i is centred on i, and labels are thinned to fit.
    pub fn items(
        title: &str,
        count: usize,
        label: impl Fn(usize) -> String + Send + Sync + 'static,
    ) -> Self {
        let marking = Marking::Items {
            count,
            period: 1,
            label: Arc::new(label),
        };
        Self {
            marking,
            snaps: true,
            ..Self::span(title, "", -0.5, count as f64 - 0.5)
        }
    }

    /// With these ticks, in ascending order, as far as their labels fit.
    pub fn listed(title: &str, low: f64, high: f64, ticks: Vec<(f64, String)>) -> Self {
        Self {
            marking: Marking::Listed(ticks),
            ..Self::span(title, "", low, high)
        }
    }

    /// It has no effect unless the range is positive.
    pub fn logarithmic(self) -> Self {
        Self {
            log: self.low > 0.0,
            ..self
        }
    }

    /// Wider by a share of the range at both ends, so that marks there stay clear of the edge.
    pub fn padded(self, share: f64) -> Self {
        let room = (self.high - self.low) * share;
        Self {
            low: self.low - room,
            high: self.high + room,
            snaps: false,
            ..self
        }
    }

    pub fn part(self, stretch: Stretch) -> Self {
        if stretch == Stretch::default() {
            return self;
        }
        let Stretch { from, to } = stretch;
        let fractions = if self.reversed {
            [1.0 - to, 1.0 - from]
        } else {
            [from, to]
        };
        let [low, high] = fractions.map(|fraction| self.scale(0.0, 1.0).value_of(fraction));
        if !self.snaps {
            return Self { low, high, ..self };
        }
        let count = (high - low).round().max(1.0);
        let low = ((low + 0.5).round() - 0.5).min(self.high - count);
        Self {
            low,
            high: low + count,
            ..self
        }
    }

    pub fn extent(&self) -> AxisExtent {
        let unit = match &self.marking {
            Marking::Numbers { unit, whole: false } => Some(unit.clone()),
            _ => None,
        };
        let least_share = match self.marking {
            Marking::Items { count, .. } => (2.0 / count as f64).min(1.0),
            _ => Stretch::NARROWEST,
        };
        AxisExtent {
            title: self.title.clone(),
            unit,
            scale: self.scale(0.0, 1.0),
            least_share,
        }
    }

    /// From the top down, or from the right.
    pub fn reversed(self) -> Self {
        Self {
            reversed: true,
            ..self
        }
    }

    /// Ticks only at whole numbers.
    pub fn whole(mut self) -> Self {
        if let Marking::Numbers { whole, .. } = &mut self.marking {
            *whole = true;
        }
        self
    }

    /// For items that come in groups of this size, such as the threads of processes.
    pub fn in_groups_of(mut self, size: usize) -> Self {
        if let Marking::Items { period, .. } = &mut self.marking {
            *period = size.max(1);
        }
        self
    }

    /// The title with the unit of the ticks.
    pub fn heading(&self) -> String {
        match &self.marking {
            Marking::Numbers { unit, .. } if !self.title.is_empty() => {
                self.format(unit).header(&self.title)
            }
            _ => self.title.clone(),
        }
    }

    pub(in crate::figure) fn format(&self, unit: &str) -> NumberFormat {
        NumberFormat::brief(unit, self.low.abs().max(self.high.abs()))
    }

    /// Lays the range between two positions.
    pub fn scale(&self, start: f32, end: f32) -> Scale {
        let (start, end) = if self.reversed {
            (end, start)
        } else {
            (start, end)
        };
        Scale {
            low: self.low,
            high: self.high,
            log: self.log,
            start,
            end,
        }
    }

    /// Where a value lies, from 0 to 1: its colour on a colour bar.
    pub fn fraction(&self, value: f64) -> f64 {
        self.scale(0.0, 1.0).fraction(value)
    }
}

/// What zooming and measuring need to know of an axis that is already drawn.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AxisExtent {
    title: String,
    /// `None` where things lie along it, rather than amounts.
    unit: Option<String>,
    /// Laid between 0 and 1.
    pub scale: Scale,
    /// How far a zoom can narrow it.
    pub least_share: f64,
}

impl AxisExtent {
    pub fn counts(&self) -> bool {
        self.unit.is_none()
    }

    /// `Δ Time: 3.10 ms`, for a distance that the user measures. An axis without a title measures nothing.
    pub fn describe_span(&self, low: f64, high: f64) -> Option<String> {
        if self.title.is_empty() {
            return None;
        }
        let distance = match &self.unit {
            Some(unit) => Typeset.quantity(high - low, unit),
            None => Typeset.fixed(high.floor() - low.floor(), 0),
        };
        Some(format!("Δ {}: {distance}", self.title))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
    pub log: bool,
    start: f32,
    end: f32,
}

impl Scale {
    /// The position of a value. One outside the range stays at its end.
    pub fn at(&self, value: f64) -> f32 {
        self.start + (self.end - self.start) * self.fraction(value) as f32
    }

    pub fn value_at(&self, position: f32) -> f64 {
        self.value_of(f64::from((position - self.start) / (self.end - self.start)))
    }

    pub(in crate::figure) fn value_of(&self, fraction: f64) -> f64 {
        if self.log {
            self.low * (self.high / self.low).powf(fraction)
        } else {
            self.low + (self.high - self.low) * fraction
        }
    }

    pub fn contains(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// Those that an axis of items shows.
    pub fn items(&self) -> Range<usize> {
        (self.low + 0.5).round() as usize..(self.high + 0.5).round() as usize
    }

    #[inline]
    pub(in crate::figure) fn fraction(&self, value: f64) -> f64 {
        let fraction = self.unbounded_fraction(value);
        if fraction.is_nan() {
            0.0
        } else {
            fraction.clamp(0.0, 1.0)
        }
    }

    #[inline]
    pub(in crate::figure) fn unbounded_fraction(&self, value: f64) -> f64 {
        if self.log {
            (value / self.low).ln() / (self.high / self.low).ln()
        } else {
            (value - self.low) / (self.high - self.low)
        }
    }
}
