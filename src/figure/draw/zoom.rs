//! The part of a figure's axes that is shown.

use std::hash::{Hash, Hasher};

/// Across and up.
pub type Zoom = [Stretch; 2];

/// Fractions of a whole axis, counted from the left or from the bottom.
#[derive(Clone, Copy, Debug, PartialEq)]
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

impl Stretch {
    pub fn width(self) -> f64 {
        self.to - self.from
    }

    pub fn overlaps(self, from: f64, to: f64) -> bool {
        from < self.to && to > self.from
    }

    /// The part between two fractions of this one. It stays within the whole, and is no narrower than `least` of that.
    #[cfg(any(feature = "gui", test))]
    pub fn part(self, from: f64, to: f64, least: f64) -> Self {
        let width = ((to - from) * self.width()).max(least).min(1.0);
        let from = (self.from + from.midpoint(to) * self.width() - width / 2.0).clamp(0.0, 1.0 - width);
        Self { from, to: from + width }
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
        assert_eq!(half.part(0.5, 0.5, 0.25), Stretch { from: 0.625, to: 0.875 });
    }
}
