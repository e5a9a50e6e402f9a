//! How each function's own cost changed: what explains a total change, and what fails the gate.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::comparison::Comparison;
use crate::analysis::noise::Samples;
use crate::analysis::table::{RowId, Table};
use crate::error::Result;
use crate::model::Scope;
use crate::order::OrderBy;
use crate::parallel;
use crate::progress::Progress;

/// A value in the baseline and in a later run: `None` where that run lacks the row, NaN where unknown.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change(pub [Option<f64>; 2]);

/// Sums of the same numbers in another order can differ by about this share.
const ROUNDING: f64 = 1e-12;

impl Change {
    pub fn before(self) -> f64 {
        self.0[0].unwrap_or(0.0)
    }

    pub fn after(self) -> f64 {
        self.0[1].unwrap_or(0.0)
    }

    pub fn values(self) -> [f64; 2] {
        [self.before(), self.after()]
    }

    pub fn difference(self) -> f64 {
        let difference = self.after() - self.before();
        if difference.abs() <= self.rounding() {
            0.0
        } else {
            difference
        }
    }

    /// As a fraction of the baseline's value.
    pub fn relative(self) -> Option<f64> {
        Some(self.difference() / self.before().abs()).filter(|fraction| fraction.is_finite())
    }

    /// Whether it grew by more than both `fraction` of its former value and `amount`.
    pub fn grew_by(self, fraction: f64, amount: f64) -> bool {
        self.difference() > (fraction * self.before().abs()).max(amount) + self.rounding()
    }

    /// The same for a fall. A row that is gone has not fallen.
    pub fn fell_by(self, fraction: f64, amount: f64) -> bool {
        self.0[1].is_some()
            && Self(self.0.map(|value| value.map(|value| -value))).grew_by(fraction, amount)
    }

    fn rounding(self) -> f64 {
        ROUNDING * self.before().abs().min(self.after().abs())
    }

    fn absorb(&mut self, other: Self) {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            *own = own.map(|own| own + other.unwrap_or(0.0)).or(other);
        }
    }
}

impl Table {
    /// Of the whole program, from the baseline to run `later`.
    pub fn total_change(&self, later: usize, metric: &str, progress: &Progress) -> Result<Change> {
        let before = self.total(0, metric, progress)?;
        let after = self.total(later, metric, progress)?;
        Ok(Change([Some(before), Some(after)]))
    }
}

/// Each function of the baseline or of run `later` with its value over all its contexts, the largest change
/// first. `table` is their flat view by function.
///
/// A copy that the compiler made in one run alone, such as `solve.part.0`, counts with its function.
pub fn by_function(
    table: &Table,
    comparison: &Comparison,
    later: usize,
    (metric, scope): (&str, Scope),
    progress: &Progress,
) -> Result<Vec<(RowId, Change)>> {
    let rows = table.rows.children(RowId::ROOT)?;
    let runs = [0, later];
    let values = |run| table.values(&rows, run, metric, scope, progress);
    let (before, after) = parallel::join(|| values(0), || values(later));
    let values = [before?, after?];
    let change = |index: usize| {
        Change([0, 1].map(|side| {
            table
                .rows
                .side(rows[index], runs[side])
                .map(|_| values[side][index])
        }))
    };
    let mut changes: Vec<(RowId, Change)> = (0..rows.len())
        .map(|index| (rows[index], change(index)))
        .collect();
    if absorbs_copies(table, metric, scope)? {
        for (copy, host) in copies(table, comparison, runs, &rows) {
            let absorbed = std::mem::replace(&mut changes[copy].1, Change([None; 2]));
            changes[host].1.absorb(absorbed);
        }
    }
    changes.retain(|(_, change)| change.0 != [None; 2]);
    // Of equal changes, those of functions that both runs have come first.
    changes.order_by_key(|(_, change)| change.0.contains(&None));
    let size = |change: &Change| {
        if change.difference().is_nan() {
            -1.0
        } else {
            change.difference().abs()
        }
    };
    changes.order_by(|a, b| size(&b.1).total_cmp(&size(&a.1)));
    Ok(changes)
}

/// For some of the rows of `by_function`, the values in each repetition that their changes are the means of.
pub fn samples(
    table: &Table,
    comparison: &Comparison,
    later: usize,
    (metric, scope): (&str, Scope),
    wanted: &[RowId],
    progress: &Progress,
) -> Result<Vec<Samples>> {
    let rows = table.rows.children(RowId::ROOT)?;
    let mut all = table.samples(&rows, later, metric, scope, progress)?;
    if absorbs_copies(table, metric, scope)? {
        for (copy, host) in copies(table, comparison, [0, later], &rows) {
            let absorbed = std::mem::take(&mut all[copy]);
            all[host].absorb(&absorbed);
        }
    }
    let mut by_row: FxHashMap<RowId, Samples> = rows.into_iter().zip(all).collect();
    let take = |row| by_row.remove(row).unwrap_or_default();
    Ok(wanted.iter().map(take).collect())
}

fn absorbs_copies(table: &Table, metric: &str, scope: Scope) -> Result<bool> {
    Ok(scope == Scope::Exclusive && table.prepared.metrics.named(metric)?.metric.is_additive())
}

/// The position of each function that one run alone has, with that of the function in both runs that it is a copy of.
fn copies(
    table: &Table,
    comparison: &Comparison,
    runs: [usize; 2],
    rows: &[RowId],
) -> Vec<(usize, usize)> {
    let Some(sides) = comparison.sides(runs) else {
        return Vec::new();
    };
    let class = |row: RowId, side: usize| {
        let site = table.views[runs[side]].site(table.rows.side(row, runs[side])?);
        Some(sides[side].classes[site.site.function.index()])
    };
    let mut hosts = FxHashMap::default();
    let mut lonely = Vec::new();
    for (position, &row) in rows.iter().enumerate() {
        match [class(row, 0), class(row, 1)] {
            [Some(class), Some(_)] => {
                hosts.entry(class).or_insert(position);
            }
            [Some(class), None] | [None, Some(class)] => lonely.push((position, class)),
            [None, None] => {}
        }
    }
    let with_host = |(copy, class)| Some((copy, *hosts.get(&class)?));
    lonely.into_iter().filter_map(with_host).collect()
}

/// How many of the largest changes make up nearly all of the movement, up and down.
pub fn count_explaining(sizes: impl Iterator<Item = f64> + Clone) -> usize {
    const NEARLY_ALL: f64 = 0.9;
    /// Smaller than this share of the largest, a change is one of many and explains nothing.
    const NOTEWORTHY: f64 = 0.03;
    let sizes = sizes
        .filter(|size| size.is_finite() && *size != 0.0)
        .map(f64::abs);
    let movement = sizes.clone().sum::<f64>();
    let largest = sizes.clone().fold(0.0, f64::max);
    let mut explained = 0.0;
    let is_needed = |size: &f64| {
        explained += size;
        explained - size < NEARLY_ALL * movement && *size >= NOTEWORTHY * largest
    };
    sizes.take_while(is_needed).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::compare::tests::compared;
    use crate::analysis::view::{FlatLevel, ViewKind};
    use crate::model::fixture::experiment;

    #[test]
    fn a_function_that_the_compiler_split_has_not_grown() {
        let a = experiment("main\n solve 9\n old 2");
        let b = experiment("main\n solve 1\n  solve.part.0 8\n new 3");
        let (table, comparison) = compared(&[&a, &b], ViewKind::Flat(FlatLevel::Function));
        let changes = by_function(
            &table,
            &comparison,
            1,
            ("time", Scope::Exclusive),
            &Progress::default(),
        )
        .unwrap();
        let found: Vec<_> = changes
            .iter()
            .map(|(row, change)| format!("{} {}", table.name(*row), change.difference()))
            .collect();
        assert_eq!(found, ["new 3", "old -2", "main 0", "solve 0"]);
    }

    #[test]
    fn growth_must_exceed_both_thresholds() {
        let grew = |before, after| Change([before, Some(after)]).grew_by(0.05, 0.1);
        assert!(grew(Some(10.0), 10.6) && grew(None, 0.2));
        assert!(
            !grew(Some(10.0), 10.4)
                && !grew(Some(0.1), 0.19)
                && !grew(None, 0.1)
                && !grew(Some(9.0), 1.0)
        );
        assert!(
            !grew(Some(3.0), 3.0 * 1.05),
            "exactly the threshold is not above it"
        );
        assert!(Change([Some(16_777_216.0), Some(16_777_217.0)]).grew_by(0.0, 0.0));
    }

    #[test]
    fn noise_explains_nothing() {
        let sizes = [-50.0, 20.0].into_iter().chain([0.5; 100]);
        assert_eq!(count_explaining(sizes), 2);
    }
}
