//! What is known of rows' spread where a run has no value for each rank: a band from the minimum to the maximum.

use super::distribution::{Side, Subject};
use crate::analysis::statistics::{Statistic, Statistics};
use crate::figure::number::Style::Typeset;
use crate::figure::{
    Axis, Canvas, Data, Figure, Frame, Key, Layer, Look, Paint, Scene, Spot, Symbol, Tip,
};

const OPACITY: f32 = 0.4;

pub struct Band {
    pub subject: Subject,
    pub sides: Vec<Side>,
    pub is_comparison: bool,
    /// Each row's name, and its statistics in each side.
    pub rows: Vec<(String, Vec<Statistics>)>,
}

impl Band {
    fn all(&self) -> impl Iterator<Item = &Statistics> {
        self.rows.iter().flat_map(|(_, sides)| sides)
    }

    /// Only what some row has.
    fn legend(&self, look: &Look) -> Vec<(Key, String)> {
        let color = if self.is_comparison {
            look.ink.subdued
        } else {
            self.sides[0].color()
        };
        let has = |test: fn(bool, bool, bool) -> bool| {
            self.all().any(|known| {
                test(
                    !known.min.is_nan(),
                    !known.mean.is_nan(),
                    !known.max.is_nan(),
                )
            })
        };
        let marks = [
            (
                has(|min, _, max| min && max),
                Key::Fill(Paint {
                    color,
                    opacity: OPACITY,
                }),
                "minimum to maximum",
            ),
            (
                has(|_, mean, _| mean),
                Key::Dot(color, Symbol::Circle),
                "mean",
            ),
            (
                has(|min, _, max| max && !min),
                Key::Dot(color, Symbol::Triangle),
                "maximum",
            ),
            (
                has(|min, _, max| min && !max),
                Key::Dot(color, Symbol::Diamond),
                "minimum",
            ),
        ];
        let runs = self
            .sides
            .iter()
            .filter(|_| self.is_comparison)
            .map(|side| (Key::fill(side.color()), side.label.clone()));
        runs.chain(
            marks
                .into_iter()
                .filter(|mark| mark.0)
                .map(|(_, key, label)| (key, label.to_owned())),
        )
        .collect()
    }

    fn draw_side(&self, lane: usize, frame: &Frame, canvas: &mut Canvas<'_>) {
        let lanes = self.sides.len() as f64;
        let row_height = f64::from(frame.rect.height()) / self.rows.len() as f64;
        let pitch = (0.76 / lanes).min(1.3 * f64::from(canvas.em()) / row_height);
        let color = self.sides[lane].color();
        for (row, (_, sides)) in self.rows.iter().enumerate() {
            let Statistics { min, mean, max, .. } = sides[lane];
            let y = row as f64 + (lane as f64 - (lanes - 1.0) / 2.0) * pitch;
            let bar = |from: f64, to: f64| [[from, y - 0.45 * pitch], [to, y + 0.45 * pitch]];
            match (min.is_nan(), max.is_nan()) {
                (false, false) => {
                    canvas.layer(
                        frame,
                        &Layer::Bars(
                            vec![bar(min, max)],
                            Paint {
                                color,
                                opacity: OPACITY,
                            },
                        ),
                    );
                    canvas.layer(
                        frame,
                        &Layer::Bars(vec![bar(min, min), bar(max, max)], color.into()),
                    );
                }
                (true, false) => {
                    canvas.layer(
                        frame,
                        &Layer::Guide(vec![[frame.x.low, y], [max, y]], color),
                    );
                    canvas.layer(frame, &Layer::Dots(vec![[max, y]], color, Symbol::Triangle));
                }
                (false, true) => {
                    canvas.layer(frame, &Layer::Dots(vec![[min, y]], color, Symbol::Diamond))
                }
                (true, true) => {}
            }
            canvas.layer(frame, &Layer::Dots(vec![[mean, y]], color, Symbol::Circle));
        }
    }
}

impl Figure for Band {
    fn title(&self) -> String {
        self.subject.row.clone()
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        canvas.legend(&self.legend(canvas.look));
        let values = self
            .all()
            .flat_map(|known| [known.min, known.mean, known.max]);
        let x = Axis::values(
            &format!("{}, per rank", self.subject.quantity),
            &self.subject.unit,
            values,
            canvas.look.log,
        );
        let label = |(name, sides): &(String, Vec<Statistics>)| {
            if sides.iter().any(|known| known.has_bounds()) {
                format!("{name} (bounds)")
            } else {
                name.clone()
            }
        };
        let names: Vec<String> = self.rows.iter().map(label).collect();
        let frame = canvas.axes(
            &x,
            &Axis::items("", names.len(), move |row| names[row].clone()).reversed(),
        );
        (0..self.sides.len()).for_each(|lane| self.draw_side(lane, &frame, canvas));
    }

    fn natural_height(&self, look: &Look) -> Option<f32> {
        Some(
            ((0.9 + 0.8 * self.sides.len() as f32) * self.rows.len() as f32 + 7.0) * look.font_size,
        )
    }

    fn describe(&self, spot: Spot) -> Option<String> {
        let (name, sides) = self.rows.get(spot.at?[1].round() as usize)?;
        let of_side = |(side, known): (&Side, &Statistics)| {
            let [min, mean, max] = [Statistic::Min, Statistic::Mean, Statistic::Max].map(|which| {
                Typeset.bounded(
                    Typeset.amount(known.get(which), &self.subject.unit),
                    known.bound(which),
                )
            });
            let run = if self.is_comparison {
                format!("\n{}", side.label)
            } else {
                String::new()
            };
            format!("{run}\nMinimum {min}\nMean {mean}\nMaximum {max}")
        };
        Some(
            name.clone()
                + &self
                    .sides
                    .iter()
                    .zip(sides)
                    .map(of_side)
                    .collect::<String>(),
        )
    }

    fn tips(&self, scene: &Scene) -> Vec<Tip> {
        let Some(frame) = scene.frames.first() else {
            return Vec::new();
        };
        let tip = |row: usize| {
            let y = row as f64;
            let area = frame.rect_between([frame.x.low, y - 0.5], [frame.x.high, y + 0.5]);
            Tip::describing(self, 0, [frame.x.low, y], area)
        };
        frame.y.items().filter_map(tip).collect()
    }

    fn data(&self) -> Data<'_> {
        let has_notes = self.all().any(|known| known.has_bounds());
        let rows = self.rows.iter().flat_map(move |(name, sides)| {
            self.sides.iter().zip(sides).map(move |(side, known)| {
                let mut fields = vec![
                    side.label.as_str().into(),
                    name.as_str().into(),
                    known.min.into(),
                    known.mean.into(),
                    known.max.into(),
                    self.subject.unit.as_str().into(),
                ];
                if has_notes {
                    fields.push(notes(known).into());
                }
                fields
            })
        });
        let last: &[&str] = if has_notes { &["notes"] } else { &[] };
        Data::new(
            &[&["run", "name", "min", "mean", "max", "unit"], last].concat(),
            rows,
        )
    }
}

/// `min=lower_bound; max=upper_bound`
fn notes(known: &Statistics) -> String {
    let note = |which: Statistic| Some(format!("{}={}", which.name(), known.bound(which)?.name()));
    [Statistic::Min, Statistic::Max]
        .into_iter()
        .filter_map(note)
        .collect::<Vec<_>>()
        .join("; ")
}
