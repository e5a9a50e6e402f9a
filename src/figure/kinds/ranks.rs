//! A dot for each rank, in the ranks' own order, sorted by value, or kind after kind.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::distribution::{Distribution, Picked, RankChart, ValueAxis, guide_color, header};
use super::kind_bands::KindBands;
use crate::figure::draw::reduce;
use crate::figure::draw::tips::FINEST_TIP;
use crate::figure::{
    Axis, Canvas, Data, Figure, Frame, Key, Layer, Look, Rect, Scene, Symbol, Tip,
};
use crate::parallel;

/// Beyond so many, sorted ranks are a line without dots.
const MOST_SORTED_DOTS: usize = 160;

pub struct Ranks {
    distribution: Arc<Distribution>,
    only_run: Option<usize>,
    span: ValueAxis,
    order: Order,
}

enum Order {
    Own,
    /// For each series its points with a known value, smallest first.
    Sorted(Vec<Vec<u32>>),
    ByKind(KindBands),
}

impl Order {
    /// For each series, its points from left to right. `None` where they keep their own order.
    fn points(&self) -> Option<&[Vec<u32>]> {
        match self {
            Self::Own => None,
            Self::Sorted(orders) | Self::ByKind(KindBands { orders, .. }) => Some(orders),
        }
    }
}

impl Ranks {
    pub fn in_order(
        distribution: Arc<Distribution>,
        only_run: Option<usize>,
        span: ValueAxis,
    ) -> Self {
        Self {
            distribution,
            only_run,
            span,
            order: Order::Own,
        }
    }

    pub fn by_kind(
        distribution: Arc<Distribution>,
        only_run: Option<usize>,
        span: ValueAxis,
        bands: KindBands,
    ) -> Self {
        Self {
            distribution,
            only_run,
            span,
            order: Order::ByKind(bands),
        }
    }

    pub fn sorted(
        distribution: Arc<Distribution>,
        only_run: Option<usize>,
        span: ValueAxis,
    ) -> Self {
        let order = |values: &[f64]| {
            let mut known: Vec<(f64, u32)> = values
                .iter()
                .copied()
                .zip(0..)
                .filter(|(value, _)| !value.is_nan())
                .collect();
            known.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            known.into_iter().map(|(_, point)| point).collect()
        };
        let order = Order::Sorted(
            distribution
                .series
                .iter()
                .map(|series| order(&series.values))
                .collect(),
        );
        Self {
            distribution,
            only_run,
            span,
            order,
        }
    }

    fn count(&self, series: usize) -> usize {
        self.order
            .points()
            .map_or(self.distribution.series[series].values.len(), |orders| {
                orders[series].len()
            })
    }

    /// Which point is drawn as the series' `step`th from the left.
    #[inline]
    fn point(&self, series: usize, step: usize) -> usize {
        self.order
            .points()
            .map_or(step, |orders| orders[series][step] as usize)
    }

    /// Where each step of a series lies.
    fn placer(&self, position: usize) -> impl Fn(usize) -> [f64; 2] {
        let series = &self.distribution.series[position];
        let count = self.count(position) as f64;

        let by_share = self.distribution.counts_differ();
        move |step| {
            let x = match &self.order {
                Order::Own => f64::from(series.points.slots[step]),
                Order::Sorted(_) if by_share => (step as f64 + 0.5) / count * 100.0,
                Order::Sorted(_) => step as f64 + 1.0,
                Order::ByKind(kinds) => kinds
                    .of_step(position, step)
                    .map_or(f64::NAN, |band| band.x(step)),
            };
            [x, series.values[self.point(position, step)]]
        }
    }

    fn steps_between(&self, series: usize, low: f64, high: f64) -> Range<usize> {
        let place = self.placer(series);
        let first_where = |is_past: &dyn Fn(f64) -> bool| {
            let mut open = 0..self.count(series);
            while !open.is_empty() {
                let middle = open.start.midpoint(open.end);
                open = if is_past(place(middle)[0]) {
                    open.start..middle
                } else {
                    middle + 1..open.end
                };
            }
            open.start
        };
        first_where(&|x| x >= low)..first_where(&|x| x > high)
    }

    /// The steps that can be told apart: all of a few, and in a crowd the one furthest from the mean in each cell.
    fn distinct_steps(&self, position: usize, steps: Range<usize>, frame: &Frame) -> Vec<usize> {
        let place = self.placer(position);
        let is_few = steps.len() as f32 <= frame.rect.width();
        let visible = steps.filter(|&step| frame.y.contains(place(step)[1]));
        if is_few {
            return visible.collect();
        }
        let mean = self.distribution.series[position].statistics.mean;
        let columns = f64::from(frame.rect.width() / FINEST_TIP).clamp(1.0, 256.0);
        let rows = f64::from(frame.rect.height() / FINEST_TIP / 2.0).clamp(1.0, 48.0);
        let row_length = columns as usize + 1;
        let mut cells: Vec<Option<(usize, f64)>> = vec![None; row_length * (rows as usize + 1)];
        for step in visible {
            let [x, y] = place(step);
            let column = (frame.x.fraction(x) * columns) as usize;
            let row = (frame.y.fraction(y) * rows) as usize;
            let cell = &mut cells[row * row_length + column];
            let distance = (y - mean).abs();
            if cell.is_none_or(|(_, furthest)| distance > furthest) {
                *cell = Some((step, distance));
            }
        }
        cells.into_iter().flatten().map(|(step, _)| step).collect()
    }

    fn layers_by_kind(&self, kinds: &KindBands, frame: &Frame, look: &Look) -> Vec<Layer> {
        let mut layers = Vec::new();
        for band in &kinds.bands {
            let side = self.distribution.series[band.series].side();
            let (color, symbol) = if self.distribution.is_comparison() {
                (side.color(), Symbol::of_run(side.run))
            } else {
                (band.color(look), band.symbol())
            };
            let in_view = self.steps_between(band.series, frame.x.low, frame.x.high);
            let steps = in_view.start.max(band.steps.start)..in_view.end.min(band.steps.end);
            let points = steps.map(self.placer(band.series));
            layers.extend(reduce::scatter(points, frame, look, (color, symbol), 1.0));
            let ends = [band.across.start, band.across.end].map(|x| [x, band.mean]);
            layers.push(Layer::Guide(ends.into(), color.mix(look.ink.text, 0.45)));
        }
        layers
    }

    fn tips_of_series(&self, position: usize, frame: &Frame) -> Vec<Tip> {
        const LEAST_REACH: f32 = 8.0;
        let series = &self.distribution.series[position];
        let place = self.placer(position);
        let steps = self.steps_between(position, frame.x.low, frame.x.high);
        // Where ranks are sparse, the nearest is further off.
        let reach = LEAST_REACH.max(frame.rect.width() / steps.len().max(1) as f32 / 2.0);
        let tip = |step: usize| {
            let [x, y] = frame.point(place(step));
            Tip {
                area: Rect::between(
                    [x - reach, frame.rect.top - LEAST_REACH],
                    [x + reach, frame.rect.bottom + LEAST_REACH],
                ),
                marker: Some([x, y]),
                text: self
                    .distribution
                    .describe(series, self.point(position, step)),
            }
        };
        let distinct = self.distinct_steps(position, steps, frame);
        parallel::map(distinct, tip)
    }
}

impl RankChart for Ranks {
    fn axes(&self, look: &Look) -> (Axis, Axis) {
        let title = format!("{}, sorted", self.distribution.plural());
        let x = match &self.order {
            Order::Own => self.distribution.slots.axis(),
            Order::ByKind(kinds) => kinds.axis(),
            Order::Sorted(_) if self.distribution.counts_differ() => {
                Axis::span(&title, "%", 0.0, 100.0)
            }
            Order::Sorted(orders) => Axis::span(
                &title,
                "",
                0.5,
                orders.iter().map(Vec::len).max().unwrap_or(0) as f64 + 0.5,
            )
            .whole(),
        };
        (
            x.padded(0.012),
            self.distribution.value_axis(self.span, look),
        )
    }

    fn heap_bytes(&self) -> usize {
        let orders = self.order.points().into_iter().flatten();
        orders.map(|order| size_of_val(&order[..])).sum()
    }

    fn legend(&self, only_run: Option<usize>, look: &Look) -> Vec<(Key, String)> {
        let mut legend = self.distribution.legend(only_run, look, |side| {
            Key::Dot(side.color(), Symbol::of_run(side.run))
        });
        if let Order::ByKind(kinds) = &self.order
            && !self.distribution.is_comparison()
        {
            legend = kinds.legend(look);
        }
        let shown = || self.distribution.shown(only_run).map(|(_, series)| series);
        if look.log
            && shown().any(|series| series.statistics.min <= 0.0 && series.statistics.max > 0.0)
        {
            legend.push((Key::None, "values ≤ 0 are not shown".to_owned()));
        }
        if shown().any(|series| series.unknown > 0) {
            legend.push((
                Key::None,
                format!(
                    "{} unknown",
                    shown().map(|series| series.unknown).sum::<usize>()
                ),
            ));
        }
        legend
    }

    fn layers(&self, only_run: Option<usize>, frame: &Frame, look: &Look) -> Vec<Layer> {
        if let Order::ByKind(kinds) = &self.order {
            return self.layers_by_kind(kinds, frame, look);
        }
        let mut layers = Vec::new();
        let mut means = Vec::new();
        let opacity = if self.distribution.shown(only_run).count() > 1 {
            0.65
        } else {
            1.0
        };
        for (position, series) in self.distribution.shown(only_run) {
            let steps = self.steps_between(position, frame.x.low, frame.x.high);
            let place = self.placer(position);
            let color = series.side().color();
            let symbol = Symbol::of_run(series.side().run);
            if let Order::Own = self.order {
                layers.extend(reduce::scatter(
                    steps.map(place),
                    frame,
                    look,
                    (color, symbol),
                    opacity,
                ));
            } else {
                let line = reduce::line(steps.len(), look.pixels(frame.rect.width()), |step| {
                    place(steps.start + step)
                });
                let ends = || {
                    line.first()
                        .into_iter()
                        .chain(line.last())
                        .copied()
                        .collect()
                };
                let dots = if steps.len() <= MOST_SORTED_DOTS {
                    line.clone()
                } else {
                    ends()
                };
                layers.extend([Layer::Line(line, color), Layer::Dots(dots, color, symbol)]);
            }
            let mean = series.statistics.mean;
            if frame.y.contains(mean) {
                means.push(Layer::Guide(
                    vec![[frame.x.low, mean], [frame.x.high, mean]],
                    guide_color(series.side(), look),
                ));
            }
        }
        layers.extend(means);
        layers
    }

    fn within(&self, only_run: Option<usize>, [low, high]: [[f64; 2]; 2]) -> Picked<'_> {
        let picked = (self.distribution.series.iter().enumerate()).map(|(position, series)| {
            let is_shown = only_run.is_none_or(|run| series.side().run == run);
            let points = self
                .steps_between(position, low[0], high[0])
                .map(|step| self.point(position, step));
            (
                &*series.points,
                points
                    .filter(|&point| is_shown && (low[1]..=high[1]).contains(&series.values[point]))
                    .collect(),
            )
        });
        picked.collect()
    }
}

impl Figure for Ranks {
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
        let shown = self.distribution.shown(self.only_run);
        shown
            .flat_map(|(position, _)| self.tips_of_series(position, frame))
            .collect()
    }

    fn data(&self) -> Data<'_> {
        let rows = self
            .distribution
            .shown(self.only_run)
            .flat_map(move |(position, series)| {
                (0..self.count(position)).map(move |step| {
                    let point = self.point(position, step);
                    let value = [
                        series.values[point].into(),
                        self.distribution.subject.unit.as_str().into(),
                    ];
                    let mut row = series.points.fields(point);
                    row.extend(value);
                    if let Order::ByKind(kinds) = &self.order {
                        let kind = kinds.of_step(position, step).and_then(|band| band.kind);
                        row.push(kind.map_or(f64::NAN, |kind| kind as f64 + 1.0).into());
                    }
                    row
                })
            });
        let columns: &[&str] = match self.order {
            Order::ByKind(_) => &["value", "unit", "kind"],
            Order::Own | Order::Sorted(_) => &["value", "unit"],
        };
        Data::new(&header(self.distribution.grouping, columns), rows)
    }
}
