//! How many messages there are of each size, and how many bytes they carry.

use std::ops::Range;

use super::distribution::Side;
use super::matrix::{Amount, TrafficKind};
use crate::analysis::sizes::{SizeBin, SizeHistogram, bin_limits, bin_name, bin_start};
use crate::figure::number::Style::Typeset;
use crate::figure::{Axis, Canvas, Data, Figure, Frame, Key, Layer, Look, Rect, Spot};

/// A few bins alone would be drawn as broad as the figure.
const LEAST_BINS: usize = 8;

/// In units of the font size.
const TICK_ROOM: f32 = 5.5;

pub struct Sizes {
    pub kind: TrafficKind,
    pub runs: Vec<(Side, SizeHistogram)>,
    /// The runs of a comparison that record no communication.
    pub untraced: Vec<Side>,
    pub is_comparison: bool,
}

fn height(bin: SizeBin, amount: Amount) -> f64 {
    match amount {
        Amount::Count => bin.count as f64,
        Amount::Bytes => bin.bytes as f64,
    }
}

impl Sizes {
    fn noun(&self) -> &'static str {
        match self.kind {
            TrafficKind::Messages => "message",
            TrafficKind::Rma => "access",
        }
    }

    /// From the first bin that any run fills to the last. `None` where there is none.
    fn bins(&self) -> Option<Range<usize>> {
        let filled = || self.runs.iter().flat_map(|(_, sizes)| sizes.filled());
        let first = filled().map(|(position, _)| position).min()?;
        let last = filled().map(|(position, _)| position).max()?;
        Some(first..last + 1)
    }

    fn legend(&self, look: &Look) -> Vec<(Key, String)> {
        let mut entries = Vec::new();
        for (side, sizes) in &self.runs {
            let total = sizes.total();
            let count = Typeset.counted(total.count as usize, self.noun());
            let mut text = format!("{count}, {}", Typeset.quantity(total.bytes as f64, "B"));
            if self.is_comparison {
                text = format!("{}, {text}", side.label);
            }
            entries.push((Key::fill(side.color()), text));
        }
        for side in &self.untraced {
            let text = format!("{}: no trace of communication", side.label);
            entries.push((Key::fill(look.ink.neutral()), text));
        }
        entries
    }

    /// Bin k lies between k and k + 1, so that a tick marks the size at which a bin starts.
    fn size_axis(bins: &Range<usize>, title: &str, most_ticks: usize) -> Axis {
        let first = bins
            .start
            .saturating_sub(LEAST_BINS.saturating_sub(bins.len()) / 2);
        let end = bins.end.max(first + LEAST_BINS);
        // These strides meet every unit.
        let fits = |stride: &usize| (end - first) / stride < most_ticks;
        let stride = [1, 2, 5].into_iter().find(fits).unwrap_or(10);
        let marked =
            (first..=end).filter(|position| (position + stride - 1).is_multiple_of(stride));
        let ticks = marked.map(|position| (position as f64, bin_start(position)));
        Axis::listed(title, first as f64, end as f64, ticks.collect())
    }

    fn amount_axis(&self, amount: Amount, look: &Look) -> Axis {
        let filled = self.runs.iter().flat_map(|(_, sizes)| sizes.filled());
        // A bar needs some height above the foot of a logarithmic axis.
        let heights = filled.flat_map(|(_, bin)| [height(bin, amount), 0.7 * height(bin, amount)]);
        match (amount, self.kind) {
            (Amount::Bytes, _) => Axis::values("Data", "B", heights, look.log),
            (_, TrafficKind::Messages) => Axis::values("Messages", "", heights, look.log).whole(),
            (_, TrafficKind::Rma) => Axis::values("Accesses", "", heights, look.log).whole(),
        }
    }

    fn draw_bars(&self, amount: Amount, frame: &Frame, canvas: &mut Canvas<'_>) {
        const GAP: f64 = 0.07;
        let width = (1.0 - 2.0 * GAP) / self.runs.len() as f64;
        // One large message among a million small ones must still show.
        let least = frame.y.value_at(frame.rect.bottom - 0.15 * canvas.em());
        for (lane, (side, sizes)) in self.runs.iter().enumerate() {
            let mut bars = Vec::new();
            for (position, bin) in sizes.filled() {
                let left = position as f64 + GAP + lane as f64 * width;
                let top = height(bin, amount);
                if top > 0.0 {
                    bars.push([[left, frame.y.low], [left + width, top.max(least)]]);
                }
                let low = [position as f64, frame.y.low];
                let high = [position as f64 + 1.0, frame.y.high];
                canvas.item(frame.rect_between(low, high), position);
            }
            canvas.layer(frame, &Layer::Bars(bars, side.color().into()));
        }
    }
}

/// Beside each other in a flat area, and otherwise one above the other.
fn halves(area: Rect, gap: f32) -> [Rect; 2] {
    let [x, y] = area.center();
    if area.width() > 2.0 * area.height() {
        [
            Rect {
                right: x - gap,
                ..area
            },
            Rect {
                left: x + gap,
                ..area
            },
        ]
    } else {
        [Rect { bottom: y, ..area }, Rect { top: y, ..area }]
    }
}

impl Figure for Sizes {
    fn title(&self) -> String {
        match self.kind {
            TrafficKind::Messages => "Message sizes".to_owned(),
            TrafficKind::Rma => "Sizes of one-sided accesses".to_owned(),
        }
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        let Some(bins) = self.bins() else {
            let noun = self.noun();
            return canvas.message(&format!("No {noun} starts in this range on these ranks"));
        };
        canvas.legend(&self.legend(canvas.look));
        let areas = halves(canvas.area, canvas.em());
        let most_ticks = (areas[0].width() / canvas.em() / TICK_ROOM) as usize;
        let x = Self::size_axis(&bins, &format!("Size of one {}", self.noun()), most_ticks);
        for (amount, area) in [Amount::Count, Amount::Bytes].into_iter().zip(areas) {
            canvas.area = area;
            let y = self.amount_axis(amount, canvas.look);
            let frame = canvas.axes(&x, &y);
            self.draw_bars(amount, &frame, canvas);
        }
    }

    fn describe(&self, spot: Spot) -> Option<String> {
        let position = spot.item?;
        let mut text = bin_name(position);
        for (side, sizes) in &self.runs {
            let bin = sizes.bin(position);
            let total = sizes.total();
            let share = |part: u64, whole: u64| Typeset.percent(part as f64 / whole.max(1) as f64);
            text.push('\n');
            if self.is_comparison {
                text += &format!("{}: ", side.label);
            }
            text += &format!(
                "{} ({}), {} ({})",
                Typeset.counted(bin.count as usize, self.noun()),
                share(bin.count, total.count),
                Typeset.quantity(bin.bytes as f64, "B"),
                share(bin.bytes, total.bytes)
            );
        }
        Some(text)
    }

    fn data(&self) -> Data<'_> {
        let bins = self.bins().unwrap_or_default();
        let rows = self.runs.iter().flat_map(move |(side, sizes)| {
            bins.clone().map(move |position| {
                let bin = sizes.bin(position);
                let [least, most] = bin_limits(position);
                let mut row = vec![side.label.as_str().into()];
                row.extend(
                    [least, most, bin.count, bin.bytes].map(|number| (number as f64).into()),
                );
                row
            })
        });
        Data::new(&["run", "min_bytes", "max_bytes", "count", "bytes"], rows)
    }
}
