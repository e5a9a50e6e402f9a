//! A row's value in each iteration, where the program recorded them apart.

use super::distribution::{Side, Subject};
use crate::figure::draw::reduce;
use crate::figure::draw::tips::FINEST_TIP;
use crate::figure::number::Style::Typeset;
use crate::figure::{Axis, Canvas, Data, Figure, Key, Layer, Scene, Spot, Symbol, Tip};

/// Beyond so many, iterations are a line without dots.
const MOST_DOTS: usize = 100;

pub struct Iterations {
    pub subject: Subject,
    pub series: Vec<(Side, Vec<f64>)>,
}

impl Figure for Iterations {
    fn title(&self) -> String {
        self.subject.row.clone()
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        let key = |(side, _): &(Side, _)| {
            (
                Key::Dot(side.color(), Symbol::of_run(side.run)),
                side.label.clone(),
            )
        };
        canvas.legend(&self.series.iter().map(key).collect::<Vec<_>>());
        let count = self
            .series
            .iter()
            .map(|(_, values)| values.len())
            .max()
            .unwrap_or(0);
        let values = self.series.iter().flat_map(|(_, values)| values).copied();
        let y = Axis::values(
            &self.subject.quantity,
            &self.subject.unit,
            values,
            canvas.look.log,
        );
        let frame = canvas.axes(
            &Axis::span("Iteration", "", 0.5, count as f64 + 0.5).whole(),
            &y,
        );
        for (side, values) in &self.series {
            // With a neighbour at each end, for the line to lead to.
            let shown = (frame.x.low as usize).saturating_sub(1)
                ..(frame.x.high as usize + 1).min(values.len());
            let line = reduce::line(
                shown.len(),
                canvas.look.pixels(frame.rect.width()),
                |step| [(shown.start + step + 1) as f64, values[shown.start + step]],
            );
            canvas.layer(&frame, &Layer::Line(line.clone(), side.color()));
            if shown.len() <= MOST_DOTS {
                canvas.layer(
                    &frame,
                    &Layer::Dots(line, side.color(), Symbol::of_run(side.run)),
                );
            }
        }
    }

    fn describe(&self, spot: Spot) -> Option<String> {
        let index = (spot.at?[0].round() as usize).checked_sub(1)?;
        let line = |(side, values): &(Side, Vec<f64>)| {
            Some(format!(
                "\n{}: {}",
                side.label,
                Typeset.amount(*values.get(index)?, &self.subject.unit)
            ))
        };
        Some(format!(
            "Iteration {}{}",
            index + 1,
            self.series.iter().filter_map(line).collect::<String>()
        ))
    }

    /// Of iterations that share a column, the one with the largest value is described.
    fn tips(&self, scene: &Scene) -> Vec<Tip> {
        let Some(frame) = scene.frames.first() else {
            return Vec::new();
        };
        let largest = |iteration: usize| {
            let series = self.series.iter();
            let values = series.filter_map(|(_, values)| values.get(iteration - 1));
            values.copied().fold(f64::NEG_INFINITY, f64::max)
        };
        let first = (frame.x.low.round() as usize).max(1);
        let shown: Vec<usize> = (first..=(frame.x.high - 0.5).ceil() as usize).collect();
        let columns = ((frame.rect.width() / FINEST_TIP) as usize).max(1);
        let tip = |column: &[usize]| {
            let chosen = column
                .iter()
                .max_by(|&&a, &&b| largest(a).total_cmp(&largest(b)))?;
            let area = frame.rect_between(
                [*column.first()? as f64 - 0.5, frame.y.low],
                [*column.last()? as f64 + 0.5, frame.y.high],
            );
            Tip::describing(self, 0, [*chosen as f64, frame.y.low], area)
        };
        let per_column = shown.len().div_ceil(columns).max(1);
        shown.chunks(per_column).filter_map(tip).collect()
    }

    fn data(&self) -> Data<'_> {
        let rows = self.series.iter().flat_map(move |(side, values)| {
            let row = move |(index, &value): (usize, &f64)| {
                vec![
                    side.label.as_str().into(),
                    (index + 1).into(),
                    value.into(),
                    self.subject.unit.as_str().into(),
                ]
            };
            values.iter().enumerate().map(row)
        });
        Data::new(&["run", "iteration", "value", "unit"], rows)
    }
}
