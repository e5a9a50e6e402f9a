//! How many ranks have a value in each of some equal steps.

use std::sync::Arc;

use super::distribution::{Distribution, Picked, RankChart, guide_color};
use crate::figure::draw::ticks::round_steps;
use crate::figure::number::NumberFormat;
use crate::figure::number::Style::Typeset;
use crate::figure::{Axis, Canvas, Data, Figure, Frame, Key, Layer, Look, Scene, Tip};

pub struct Histogram {
    distribution: Arc<Distribution>,
    only_run: Option<usize>,
    /// Ascending. A bin holds its lower edge, and the last one its upper edge too.
    edges: Vec<f64>,
    /// For each series and bin.
    counts: Vec<Vec<usize>>,
}

impl Histogram {
    /// Without a number of bins, their edges are round.
    pub fn new(
        distribution: Arc<Distribution>,
        only_run: Option<usize>,
        bins: Option<usize>,
    ) -> Self {
        let all = || distribution.series.iter();
        let low = all()
            .map(|series| series.statistics.min)
            .fold(f64::NAN, f64::min);
        let high = all()
            .map(|series| series.statistics.max)
            .fold(f64::NAN, f64::max);
        let most_points = all().map(|series| series.values.len()).max().unwrap_or(0);
        let is_whole = all().all(|series| {
            series
                .values
                .iter()
                .all(|value| value.is_nan() || value.fract() == 0.0)
        });
        let edges = match bins {
            Some(bins) if high > low => (0..=bins)
                .map(|edge| {
                    if edge == bins {
                        high
                    } else {
                        low + (high - low) * edge as f64 / bins as f64
                    }
                })
                .collect(),
            _ => round_edges(
                low,
                high,
                (most_points as f64).sqrt().mul_add(2.0, 8.0).min(48.0),
                is_whole,
            ),
        };
        let mut histogram = Self {
            distribution: distribution.clone(),
            only_run,
            edges,
            counts: Vec::new(),
        };
        for series in all() {
            let mut counts = vec![0; histogram.edges.len() - 1];
            series
                .values
                .iter()
                .filter_map(|&value| histogram.bin_of(value))
                .for_each(|bin| counts[bin] += 1);
            histogram.counts.push(counts);
        }
        histogram
    }

    fn bin_of(&self, value: f64) -> Option<usize> {
        let last = self.edges.len() - 1;
        (self.edges[0]..=self.edges[last])
            .contains(&value)
            .then(|| self.edges[1..last].partition_point(|&edge| edge <= value))
    }

    /// A count, or a percentage where the runs have different numbers of ranks.
    fn height(&self, series: usize, bin: usize) -> f64 {
        let count = self.counts[series][bin] as f64;
        if self.distribution.counts_differ() {
            count / self.distribution.series[series].values.len() as f64 * 100.0
        } else {
            count
        }
    }

    fn bins(&self) -> std::ops::Range<usize> {
        0..self.edges.len() - 1
    }

    /// `None` for an empty bin, and for one that is out of view.
    fn tip(&self, bin: usize, frame: &Frame) -> Option<Tip> {
        let low = self.edges[bin];
        let high = self.edges[bin + 1];
        let format = NumberFormat::new(&self.distribution.subject.unit, low.abs().max(high.abs()));
        let mut text = format!("{} to {}", format.value(low), format.with_unit(high));
        let mut top = 0.0;
        for (position, series) in self.distribution.shown(self.only_run) {
            text.push('\n');
            if self.distribution.is_comparison() {
                text += &format!("{}: ", series.side().label);
            }
            text += &Typeset.counted(
                self.counts[position][bin],
                self.distribution.grouping.noun(),
            );
            top = self.height(position, bin).max(top);
        }
        if top == 0.0 || high < frame.x.low || low > frame.x.high {
            return None;
        }
        Some(Tip {
            area: frame.rect_between([low, frame.y.low], [high, frame.y.high]),
            marker: Some(frame.point([low.midpoint(high), top])),
            text,
        })
    }
}

/// At most about `most` bins that cover the range.
fn round_edges(low: f64, high: f64, most: f64, is_whole: bool) -> Vec<f64> {
    let (low, high) = if (high - low).is_finite() {
        (low, high)
    } else {
        (0.0, 0.0)
    };
    let size = low.abs().max(high.abs());
    let spread = if high - low > size * 1e-9 {
        high - low
    } else if size > 0.0 {
        size
    } else {
        1.0
    };
    let step = round_steps((spread / most).max(if is_whole { 1.0 } else { 0.0 }))
        .next()
        .unwrap_or(spread);
    // Dividing by a whole number gives 0.3 where multiplying by 0.1 gives 0.30000000000000004.
    let edge = |index: f64| {
        if step < 1.0 {
            index / step.recip().round()
        } else {
            index * step
        }
    };
    let index_of = |value: f64| {
        let near = (value / step).round();
        if edge(near) > value { near - 1.0 } else { near }
    };
    let first = index_of(low);
    (0..=(index_of(high) - first) as usize + 1)
        .map(|offset| edge(first + offset as f64))
        .collect()
}

impl RankChart for Histogram {
    fn axes(&self, look: &Look) -> (Axis, Axis) {
        let Distribution {
            subject, series, ..
        } = &*self.distribution;
        let x = Axis::span(
            &subject.quantity,
            &subject.unit,
            self.edges[0],
            self.edges[self.bins().end],
        );
        let heights = (0..series.len())
            .flat_map(|series| self.bins().map(move |bin| self.height(series, bin)));
        // A bar needs some height above the foot of a logarithmic axis.
        let heights = heights.flat_map(|height| [height, height * 0.7]);
        let y = if self.distribution.counts_differ() {
            Axis::values(self.distribution.plural(), "%", heights, look.log)
        } else {
            Axis::values(self.distribution.plural(), "", heights, look.log).whole()
        };
        (x.padded(if self.bins().len() < 4 { 1.5 } else { 0.02 }), y)
    }

    fn legend(&self, only_run: Option<usize>, look: &Look) -> Vec<(Key, String)> {
        self.distribution
            .legend(only_run, look, |side| Key::fill(side.color()))
    }

    fn layers(&self, only_run: Option<usize>, frame: &Frame, look: &Look) -> Vec<Layer> {
        const GAP: f64 = 0.06;
        let mut layers = Vec::new();
        let mut means = Vec::new();
        let shown = || self.distribution.shown(only_run);
        for (position, series) in shown() {
            let bar = |bin: usize| {
                // Only the runs that have ranks in a bin share it, so a bar alone stands over all its values.
                let sharing = || shown().filter(|&(other, _)| self.counts[other][bin] > 0);
                let lane = sharing().filter(|&(other, _)| other < position).count();
                let lanes = sharing().count() as f64;
                let low = self.edges[bin];
                let width = self.edges[bin + 1] - self.edges[bin];
                let x = |lane: usize| low + width * (GAP + (1.0 - 2.0 * GAP) * lane as f64 / lanes);
                // One slow rank among a million must still show.
                let least = frame.y.value_at(frame.rect.bottom - 0.2 * look.font_size);
                [
                    [x(lane), frame.y.low],
                    [x(lane + 1), self.height(position, bin).max(least)],
                ]
            };
            let filled = self
                .bins()
                .filter(|&bin| self.counts[position][bin] > 0)
                .map(bar);
            let bars = filled
                .filter(|[left, right]| right[0] > frame.x.low && left[0] < frame.x.high)
                .collect();
            layers.push(Layer::Bars(bars, series.side().color().into()));
            let mean = series.statistics.mean;
            if frame.x.contains(mean) {
                means.push(Layer::Guide(
                    vec![[mean, frame.y.low], [mean, frame.y.high]],
                    guide_color(series.side(), look),
                ));
            }
        }
        layers.extend(means);
        layers
    }

    fn picks_by_height(&self) -> bool {
        false
    }

    /// Every bin that the range touches, whole.
    fn within(&self, only_run: Option<usize>, [low, high]: [[f64; 2]; 2]) -> Picked<'_> {
        let is_touched = |bin: usize| self.edges[bin + 1] > low[0] && self.edges[bin] <= high[0];
        let picked = self.distribution.series.iter().map(|series| {
            let is_shown = only_run.is_none_or(|run| series.side().run == run);
            let points = (0..series.values.len()).filter(|&point| {
                is_shown && self.bin_of(series.values[point]).is_some_and(is_touched)
            });
            (&*series.points, points.collect())
        });
        picked.collect()
    }
}

impl Figure for Histogram {
    fn title(&self) -> String {
        self.distribution.title(self.only_run)
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        self.draw_whole(self.only_run, canvas);
    }

    fn tips(&self, scene: &Scene) -> Vec<Tip> {
        let Some(frame) = scene.frames.first() else {
            return Vec::new();
        };
        self.bins().filter_map(|bin| self.tip(bin, frame)).collect()
    }

    fn data(&self) -> Data<'_> {
        let unit = self.distribution.subject.unit.as_str();
        let rows = self
            .distribution
            .shown(self.only_run)
            .flat_map(move |(position, series)| {
                self.bins().map(move |bin| {
                    let run = series.side().label.as_str();
                    let count = self.counts[position][bin];
                    vec![
                        run.into(),
                        self.edges[bin].into(),
                        self.edges[bin + 1].into(),
                        unit.into(),
                        count.into(),
                    ]
                })
            });
        Data::new(&["run", "from", "to", "unit", "count"], rows)
    }
}
