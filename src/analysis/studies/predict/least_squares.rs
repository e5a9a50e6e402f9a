//! Linear least squares for up to three unknowns, with what is needed to weigh the fit and to tell its error.

pub const MOST_UNKNOWNS: usize = 3;

/// The entries beyond the number of unknowns are zero.
pub type Row = [f64; MOST_UNKNOWNS];

pub struct Solution {
    pub unknowns: Row,
    pub squared_error: f64,
    /// Of the normal equations. The larger it is, the more exactly the unknowns had to be chosen.
    pub determinant: f64,
    inverse: [Row; MOST_UNKNOWNS],
}

pub fn dot(one: Row, other: Row) -> f64 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

/// `None` where the columns are as good as dependent. Their entries should be near 1 in size.
pub fn solve(rows: &[Row], targets: &[f64], unknown_count: usize) -> Option<Solution> {
    let mut normal = [[0.0; MOST_UNKNOWNS]; MOST_UNKNOWNS];
    let mut right = [0.0; MOST_UNKNOWNS];
    for (row, target) in rows.iter().zip(targets) {
        for (position, entry) in row.iter().enumerate() {
            right[position] += entry * target;
            for (sum, other) in normal[position].iter_mut().zip(row) {
                *sum += entry * other;
            }
        }
    }
    for (unused, row) in normal.iter_mut().enumerate().skip(unknown_count) {
        row[unused] = 1.0;
    }
    let cofactor = |row: usize, column: usize| {
        let entry = |down: usize, across: usize| normal[(row + down) % 3][(column + across) % 3];
        entry(1, 1) * entry(2, 2) - entry(1, 2) * entry(2, 1)
    };
    let determinant = dot(normal[0], [0, 1, 2].map(|column| cofactor(0, column)));
    if !determinant.is_finite() || determinant < 1e-10 {
        return None;
    }
    // The matrix is symmetric, so its cofactors need not be transposed.
    let inverse = [0, 1, 2].map(|row| [0, 1, 2].map(|column| cofactor(row, column) / determinant));
    let unknowns = inverse.map(|row| dot(row, right));
    let errors = rows.iter().zip(targets);
    Some(Solution {
        unknowns,
        squared_error: errors
            .map(|(&row, target)| (dot(row, unknowns) - target).powi(2))
            .sum(),
        determinant,
        inverse,
    })
}

impl Solution {
    /// The variance of the fitted value for this row, in units of one target's variance.
    pub fn leverage(&self, row: Row) -> f64 {
        dot(row, self.inverse.map(|own| dot(own, row)))
    }
}
