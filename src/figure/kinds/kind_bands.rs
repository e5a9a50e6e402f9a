//! The axis of a rank plot on which each kind of rank has a stretch of its own.

use std::ops::Range;

use super::distribution::{Distribution, Series};
use crate::figure::color::{self, Rgb};
use crate::figure::number::Style::Typeset;
use crate::figure::{Axis, Key, Look, Symbol};
use crate::model::RankId;

/// Both are shares of all ranks. One odd rank among thousands needs room to be seen and named.
const LEAST_WIDTH: f64 = 0.12;
const GAP: f64 = 0.04;

/// The ranks of one kind in one run.
pub struct KindBand {
    /// Position among the distribution's series.
    pub series: usize,
    /// `None` for the ranks that are plotted but of no kind, such as GPU streams.
    pub kind: Option<usize>,
    /// Among the series' points, in the order of `KindBands::orders`.
    pub steps: Range<usize>,
    pub across: Range<f64>,
    pub mean: f64,
}

pub struct KindBands {
    /// For each series its points, kind after kind.
    pub orders: Vec<Vec<u32>>,
    /// From the left.
    pub bands: Vec<KindBand>,
}

impl KindBands {
    /// `kinds` has the ascending members of each kind, for the series at each of these positions.
    pub fn new(distribution: &Distribution, kinds: &[(usize, Vec<&[RankId]>)]) -> Self {
        let mut orders = vec![Vec::new(); distribution.series.len()];
        let mut bands: Vec<KindBand> = Vec::new();
        for (position, members) in kinds {
            let series = &distribution.series[*position];
            let order = &mut orders[*position];
            for (kind, points) in points_by_kind(series, members).into_iter().enumerate() {
                if points.is_empty() {
                    continue;
                }
                let share = points.len() as f64 / series.values.len() as f64;
                let left = bands.last().map_or(0.0, |before| before.across.end + GAP);
                let values = points.iter().map(|&point| series.values[point as usize]);
                bands.push(KindBand {
                    series: *position,
                    kind: (kind < members.len()).then_some(kind),
                    steps: order.len()..order.len() + points.len(),
                    across: left..left + share.max(LEAST_WIDTH),
                    mean: values.sum::<f64>() / points.len() as f64,
                });
                order.extend(points);
            }
        }
        Self { orders, bands }
    }

    pub fn of_step(&self, series: usize, step: usize) -> Option<&KindBand> {
        let holds = |band: &&KindBand| band.series == series && band.steps.contains(&step);
        self.bands.iter().find(holds)
    }

    pub fn axis(&self) -> Axis {
        let tick = |band: &KindBand| {
            let label = band
                .kind
                .map_or("Other".to_owned(), |kind| (kind + 1).to_string());
            (band.across.start.midpoint(band.across.end), label)
        };
        let end = self.bands.last().map_or(1.0, |last| last.across.end);
        Axis::listed(
            "Ranks, by kind",
            0.0,
            end,
            self.bands.iter().map(tick).collect(),
        )
    }

    /// Of one run. In a comparison, colours stand for the runs.
    pub fn legend(&self, look: &Look) -> Vec<(Key, String)> {
        let entry = |band: &KindBand| {
            let key = Key::Dot(band.color(look), band.symbol());
            let count = Typeset.counted(band.steps.len(), "rank");
            (key, format!("{}, {count}", band.name()))
        };
        let mut entries: Vec<_> = self.bands.iter().map(entry).collect();
        entries.push((Key::Dashed(look.ink.subdued), "mean".to_owned()));
        entries
    }
}

impl KindBand {
    pub fn x(&self, step: usize) -> f64 {
        let share = ((step - self.steps.start) as f64 + 0.5) / self.steps.len() as f64;
        self.across.start + share * (self.across.end - self.across.start)
    }

    pub fn name(&self) -> String {
        self.kind
            .map_or("Of no kind".to_owned(), |kind| format!("Kind {}", kind + 1))
    }

    pub fn color(&self, look: &Look) -> Rgb {
        self.kind.map_or(look.ink.subdued, color::series)
    }

    pub fn symbol(&self) -> Symbol {
        Symbol::of_run(self.kind.unwrap_or(0))
    }
}

/// Those with a known value. The last list has the points of no kind.
fn points_by_kind(series: &Series, kinds: &[&[RankId]]) -> Vec<Vec<u32>> {
    let mut kind_of = vec![kinds.len(); series.points.table.len()];
    for (kind, members) in kinds.iter().enumerate() {
        for rank in *members {
            kind_of[rank.index()] = kind;
        }
    }
    let mut points = vec![Vec::new(); kinds.len() + 1];
    for (point, rank) in series.points.groups.all_members().iter().enumerate() {
        if !series.values[point].is_nan() {
            points[kind_of[rank.index()]].push(point as u32);
        }
    }
    points
}
