//! A scroll position that counts whole rows, since `f32` pixels lose single rows beyond a million.

use crate::app::theme::ROW;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scroll {
    pub first_row: usize,
    /// How much of the first row lies above the top edge.
    pub hidden: f32,
}

impl Scroll {
    pub fn at(rows: f64) -> Self {
        let rows = rows.max(0.0);
        Self {
            first_row: rows as usize,
            hidden: rows.fract() as f32 * ROW,
        }
    }

    pub fn rows(self) -> f64 {
        self.first_row as f64 + f64::from(self.hidden / ROW)
    }

    pub fn moved(self, pixels: f32) -> Self {
        Self::at(self.rows() + f64::from(pixels / ROW))
    }

    /// `visible` rows fit on the screen.
    pub fn clamped(self, count: usize, visible: f32) -> Self {
        let last = count as f64 - f64::from(visible) + 0.5;
        if self.rows() > last {
            Self::at(last)
        } else {
            self
        }
    }

    /// Moves as little as possible for a row nearby, and puts a distant row a little below the middle.
    pub fn showing(self, row: usize, visible: f32) -> Self {
        let row = row as f64;
        let top = self.rows();
        let visible = f64::from(visible);
        match row - top {
            above if (-2.0..0.0).contains(&above) => Self::at(row),
            inside if (0.0..=visible - 1.0).contains(&inside) => self,
            below if (0.0..visible + 1.0).contains(&below) => Self::at(row + 1.5 - visible),
            _ => Self::at((row - visible * 0.6).round()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_steps_add_up_exactly_far_down() {
        let scrolled = (0..20).fold(Scroll::at(4e6), |scroll, _| scroll.moved(3.0));
        assert!((scrolled.rows() - 4_000_003.0).abs() < 1e-4);
    }

    #[test]
    fn a_row_is_brought_into_view_and_a_visible_one_moves_nothing() {
        let scroll = Scroll::at(100.0);
        assert_eq!(scroll.showing(110, 20.0), scroll);
        assert_eq!(scroll.showing(99, 20.0).first_row, 99);
        assert_eq!(scroll.showing(120, 20.0).first_row, 101);
        assert_eq!(scroll.showing(5000, 20.0).first_row, 4988);
        assert_eq!(scroll.clamped(10, 20.0), Scroll::default());
    }
}
