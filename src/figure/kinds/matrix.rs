//! Who sends how much to whom.

use serde::{Deserialize, Serialize};

use crate::figure::draw::tips::TipGrid;
use crate::figure::number::Style::Typeset;
use crate::figure::number::{NumberFormat, largest};
use crate::figure::{Align, Axis, Canvas, Data, Figure, Frame, Look, Scene, Spot, Tip};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TrafficKind {
    /// Point-to-point messages
    Messages,
    /// One-sided puts, gets and atomics
    Rma,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::ValueEnum, Serialize, Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Amount {
    /// How much data moved
    #[default]
    Bytes,
    /// How many messages or accesses there were
    Count,
}

pub struct Entry {
    /// Positions among the labels.
    pub pair: [usize; 2],
    pub count: u64,
    pub bytes: u64,
}

pub struct Matrix {
    pub kind: TrafficKind,
    pub amount: Amount,
    pub labels: Vec<String>,
    /// By pair. Those without traffic are left out.
    pub entries: Vec<Entry>,
}

impl Matrix {
    fn ends(&self) -> [&'static str; 2] {
        match self.kind {
            TrafficKind::Messages => ["Sender", "Receiver"],
            TrafficKind::Rma => ["Origin", "Target"],
        }
    }

    /// What is shown, and its unit.
    fn quantity(&self) -> (&'static str, &'static str) {
        match (self.amount, self.kind) {
            (Amount::Bytes, _) => ("Data", "B"),
            (Amount::Count, TrafficKind::Messages) => ("Messages", ""),
            (Amount::Count, TrafficKind::Rma) => ("Accesses", ""),
        }
    }

    fn value(&self, entry: &Entry) -> f64 {
        (if self.amount == Amount::Bytes {
            entry.bytes
        } else {
            entry.count
        }) as f64
    }

    fn color_axis(&self, log: bool) -> Axis {
        let values = || self.entries.iter().map(|entry| self.value(entry));
        let ((title, unit), high) = (self.quantity(), largest(values()).max(1.0));
        let least = values().filter(|&value| value > 0.0).fold(high, f64::min);
        match log {
            true => Axis::span(title, unit, least.min(high / 10.0), high).logarithmic(),
            false if self.amount == Amount::Count => Axis::span(title, unit, 0.0, high).whole(),
            false => Axis::span(title, unit, 0.0, high),
        }
    }

    fn axis(&self, title: &str) -> Axis {
        let labels = self.labels.clone();
        Axis::items(title, labels.len(), move |position| {
            labels[position].clone()
        })
    }

    fn entries_in(&self, frame: &Frame) -> impl Iterator<Item = &Entry> {
        let senders = frame.y.items();
        let receivers = frame.x.items();
        self.entries.iter().filter(move |entry| {
            senders.contains(&entry.pair[0]) && receivers.contains(&entry.pair[1])
        })
    }

    /// Where pairs share a cell it shows the largest, so that none that stands out is lost.
    fn draw_cells(&self, frame: &Frame, scale: &Axis, canvas: &mut Canvas<'_>) {
        let senders = frame.y.items();
        let receivers = frame.x.items();
        let cells_along =
            |length: f32, items: usize| canvas.look.pixels(length).div_ceil(2).min(items).max(1);
        let rows = cells_along(frame.rect.height(), senders.len());
        let columns = cells_along(frame.rect.width(), receivers.len());
        let mut cells = vec![f64::NAN; rows * columns];
        for entry in self.entries_in(frame) {
            let row = (entry.pair[0] - senders.start) * rows / senders.len();
            let cell = &mut cells
                [row * columns + (entry.pair[1] - receivers.start) * columns / receivers.len()];
            *cell = cell.max(self.value(entry));
        }
        let color = |value| canvas.look.ink.heat(value, scale);
        canvas.cells(frame.rect, columns, cells.into_iter().map(color).collect());
    }

    fn draw_numbers(&self, frame: &Frame, scale: &Axis, canvas: &mut Canvas<'_>) {
        let [width, height] = [
            frame.rect.width() / frame.x.items().len() as f32,
            frame.rect.height() / frame.y.items().len() as f32,
        ];
        let text = |entry: &Entry| {
            let value = self.value(entry);
            NumberFormat::brief(self.quantity().1, value).with_unit(value)
        };
        if height < 1.4 * canvas.em()
            || self
                .entries_in(frame)
                .any(|it| canvas.font().width(&text(it)) > 0.9 * width)
        {
            return;
        }
        for entry in self.entries_in(frame) {
            let at = frame.point([entry.pair[1] as f64, entry.pair[0] as f64]);
            let fill = canvas.look.ink.magnitude(scale.fraction(self.value(entry)));
            canvas.text(&text(entry), at, Align::Middle, width, fill.ink());
        }
    }
}

impl Figure for Matrix {
    fn title(&self) -> String {
        match self.kind {
            TrafficKind::Messages => "Messages between ranks".into(),
            TrafficKind::Rma => "One-sided accesses between ranks".into(),
        }
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        if self.entries.is_empty() {
            return canvas.message(if self.kind == TrafficKind::Rma {
                "No one-sided accesses"
            } else {
                "No messages"
            });
        }
        let (scale, [from, to]) = (self.color_axis(canvas.look.log), self.ends());
        let look = canvas.look;
        canvas.color_bar(&scale, |fraction| look.ink.magnitude(fraction));
        let frame = canvas.axes(&self.axis(to), &self.axis(from).reversed());
        self.draw_cells(&frame, &scale, canvas);
        self.draw_numbers(&frame, &scale, canvas);
    }

    /// About square, unless that is much taller than was asked for.
    fn natural_height(&self, look: &Look) -> Option<f32> {
        Some((look.width - 6.0 * look.font_size).min(1.4 * look.height))
    }

    fn describe(&self, spot: Spot) -> Option<String> {
        let [to, from] = spot.at?.map(|value| value.round() as usize);
        let ends = self.ends();
        let labels = [self.labels.get(from)?, self.labels.get(to)?];
        let pair = format!(
            "{} {} to {} {}",
            ends[0],
            labels[0],
            ends[1].to_lowercase(),
            labels[1]
        );
        let Ok(position) = self
            .entries
            .binary_search_by_key(&[from, to], |entry| entry.pair)
        else {
            return Some(format!("{pair}\nNothing"));
        };
        let Entry { count, bytes, .. } = self.entries[position];
        let [all, mean] =
            [bytes as f64, bytes as f64 / count as f64].map(|bytes| Typeset.quantity(bytes, "B"));
        let noun = if self.kind == TrafficKind::Rma {
            "operation"
        } else {
            "message"
        };
        Some(format!(
            "{pair}\n{} with {all}, {mean} on average",
            Typeset.counted(count as usize, noun)
        ))
    }

    /// Of pairs that share a cell, the largest is described, as it is the one drawn.
    fn tips(&self, scene: &Scene) -> Vec<Tip> {
        let Some(&frame) = scene.frames.first() else {
            return Vec::new();
        };
        let grid = TipGrid::new(frame);
        let item_of = |entry: &Entry| [entry.pair[1], entry.pair[0]];
        let mut cells: Vec<Option<&Entry>> = vec![None; grid.cell_count()];
        for entry in &self.entries {
            if let Some(cell) = grid.cell_of(item_of(entry))
                && cells[cell].is_none_or(|largest| self.value(entry) > self.value(largest))
            {
                cells[cell] = Some(entry);
            }
        }
        let tip = |(cell, largest): (usize, Option<&Entry>)| {
            let item = largest.map_or(grid.first_item(cell), item_of);
            Tip::describing(self, 0, item.map(|index| index as f64), grid.area(cell))
        };
        cells.into_iter().enumerate().filter_map(tip).collect()
    }

    fn data(&self) -> Data<'_> {
        let rows = self.entries.iter().map(|entry| {
            let [from, to] = entry.pair.map(|end| self.labels[end].as_str().into());
            vec![
                from,
                to,
                (entry.count as f64).into(),
                (entry.bytes as f64).into(),
            ]
        });
        let [from, to] = self.ends().map(str::to_lowercase);
        Data::new(&[&from, &to, "count", "bytes"], rows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figure::{Drawing, Mark, Size, Stretch, color};

    #[test]
    fn one_heavy_pair_among_thousands_of_ranks_stays_visible() {
        let ring = (0..5000).map(|from| Entry {
            pair: [from, (from + 1) % 5000],
            count: 1,
            bytes: if from == 777 { 900 } else { 1 },
        });
        let labels = (0..5000).map(|rank: usize| rank.to_string()).collect();
        let matrix = Matrix {
            kind: TrafficKind::Messages,
            amount: Amount::Bytes,
            labels,
            entries: ring.collect(),
        };
        let scene = Scene::of(&matrix, &Look::print(Size::Column));
        assert!(scene.misplaced_labels().is_empty());
        let is_peak = |mark: &Mark| matches!(mark, Mark::Cells(cells) if cells.columns > 1 && cells.colors.contains(&color::ramp(1.0, false)));
        assert!(scene.marks.iter().any(is_peak));
        let pointer = scene.frames[0].point([778.0, 777.0]);
        let drawing = Drawing::new(&matrix, scene);
        assert!(drawing.tips.len() < 5000);
        let tip = drawing.tip_at(pointer).unwrap();
        assert!(tip.text.starts_with("Sender 777 to receiver 778"));

        let around = |first: f64| Stretch {
            from: first / 5000.0,
            to: (first + 4.0) / 5000.0,
        };
        // The senders run from the top down.
        let close = Look {
            zoom: [around(776.2), around(5000.0 - 780.0)],
            ..Look::print(Size::Column)
        };
        let scene = Scene::of(&matrix, &close);
        let peak = scene.texts().find(|text| text.text == "900 B").unwrap();
        assert_eq!(
            scene.spot(peak.at).at.unwrap().map(f64::round),
            [778.0, 777.0]
        );
        assert_eq!(
            [scene.frames[0].x.items(), scene.frames[0].y.items()],
            [776..780, 776..780]
        );
    }
}
