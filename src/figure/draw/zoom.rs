//! The part of a figure's axes that is shown.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Across and up.
pub type Zoom = [Stretch; 2];

/// Fractions of a whole axis, counted from the left or from the bottom.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    pub from: f64,
    pub to: f64,
}

impl Default for Stretch {
    fn default() -> Self {
        Self { from: 0.0, to: 1.0 }
    }
}

impl Hash for Stretch {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        [self.from, self.to].map(f64::to_bits).hash(hasher);
    }
}

impl fmt::Display for Stretch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}..{}", self.from, self.to)
    }
}

impl FromStr for Stretch {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let ends = text
            .split_once("..")
            .and_then(|(from, to)| from.parse().ok().zip(to.parse().ok()));
        let stretch = ends.map(|(from, to)| Self { from, to });
        stretch
            .filter(|stretch| stretch.from >= 0.0 && stretch.to <= 1.0 && stretch.width() >= Self::NARROWEST / 2.0)
            .ok_or("expected two rising fractions of the axis, at least a millionth apart, such as 0.25..0.5")
    }
}

impl Stretch {
    pub const NARROWEST: f64 = 1e-6;

    /// To digits that a command can show, which moves neither end by more than a thousandth of the width.
    pub fn rounded(self) -> Self {
        let steps = 10f64.powf((3.0 - self.width().log10()).ceil());
        Self {
            from: (self.from * steps).round() / steps,
            to: (self.to * steps).round() / steps,
        }
    }

    pub fn width(self) -> f64 {
        self.to - self.from
    }

    pub fn overlaps(self, from: f64, to: f64) -> bool {
        from < self.to && to > self.from
    }

    /// The part between two fractions of this one. It stays within the whole, and is no narrower than `least` of that.
    pub fn part(self, from: f64, to: f64, least: f64) -> Self {
        let width = ((to - from) * self.width()).max(least);
        // Zooming in and out again must end at the whole, whatever the rounding.
        if width > 1.0 - 1e-9 {
            return Self::default();
        }
        let from =
            (self.from + from.midpoint(to) * self.width() - width / 2.0).clamp(0.0, 1.0 - width);
        Self {
            from,
            to: from + width,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_stays_within_the_whole_and_above_its_least_width() {
        let half = Stretch::default().part(0.5, 1.0, 0.0);
        assert_eq!(half.part(0.5, 1.5, 0.0), half);
        assert_eq!(half.part(-4.0, 9.0, 0.0), Stretch::default());
        assert_eq!(
            half.part(0.5, 0.5, 0.25),
            Stretch {
                from: 0.625,
                to: 0.875
            }
        );
    }

    #[test]
    fn a_rounded_stretch_is_short_and_is_read_back() {
        let stretch = Stretch {
            from: 1.0 / 3.0,
            to: 0.35,
        }
        .rounded();
        assert_eq!(
            (stretch.to_string(), "0.33333..0.35".parse()),
            ("0.33333..0.35".into(), Ok(stretch))
        );
        assert!(
            ["0.5..0.5", "0..2", "-1..1", "nan..1", "0.5"]
                .iter()
                .all(|text| text.parse::<Stretch>().is_err())
        );
    }
}
