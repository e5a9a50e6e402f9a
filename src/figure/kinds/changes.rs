//! The functions whose cost changed most, as bars to either side of zero.

use crate::analysis::compare::changes::Change;
use crate::analysis::noise::Noise;
use crate::figure::color::{BETTER, WORSE};
use crate::figure::number::Style::Typeset;
use crate::figure::number::{NumberFormat, largest};
use crate::figure::{Align, Axis, Canvas, Data, Figure, Layer, Look, Rect, Spot, Stroke};

/// In units of the font size.
const ROW_HEIGHT: f32 = 1.75;
const GAP: f32 = 0.9;

pub struct ChangeChart {
    /// Such as `Time, exclusive`.
    pub quantity: String,
    pub unit: String,
    /// The baseline and the later run.
    pub runs: [String; 2],
    pub total: Change,
    /// Each is an item, by its position.
    pub functions: Vec<(String, Change)>,
    /// For each function, where the runs have repetitions. Otherwise empty.
    pub noise: Vec<Option<Noise>>,
    /// What the functions that are not listed add up to.
    pub rest: Option<(String, f64)>,
}

struct Bar<'a> {
    name: &'a str,
    difference: f64,
    remark: String,
}

impl ChangeChart {
    fn bars(&self) -> Vec<Bar<'_>> {
        let functions = self.functions.iter().map(|(name, change)| Bar {
            name,
            difference: change.difference(),
            remark: Typeset.relative(*change),
        });
        let rest = self.rest.iter().map(|(name, difference)| Bar {
            name,
            difference: *difference,
            remark: String::new(),
        });
        functions.chain(rest).collect()
    }

    fn noise_of(&self, function: usize) -> Option<Noise> {
        self.noise.get(function).copied().flatten()
    }

    /// The ends of the function's interval, as changes in the metric's unit.
    fn interval(&self, function: usize) -> Option<[f64; 2]> {
        let ends = self.noise_of(function)?.interval?;
        let (_, change) = self.functions.get(function)?;
        Some(ends.map(|end| end * change.before().abs()))
    }

    fn summary(&self) -> String {
        let ([a, b], total) = (
            &self.runs,
            Typeset.signed_quantity(self.total.difference(), &self.unit),
        );
        format!(
            "{total} in all ({}), from {a} to {b}",
            Typeset.relative(self.total)
        )
        .replace(" ()", "")
    }
}

impl Figure for ChangeChart {
    fn title(&self) -> String {
        "Largest changes".to_owned()
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        if canvas.look.title.as_deref() != Some("") {
            let mut note = self.summary();
            if !self.noise.is_empty() {
                note += ", with 95\u{2009}% intervals";
            }
            canvas.note(&note);
        }
        let bars = self.bars();
        let ink = canvas.look.ink;
        let em = canvas.em();
        if bars.is_empty() {
            return canvas.message("No function changed");
        }
        let format =
            NumberFormat::brief(&self.unit, largest(bars.iter().map(|bar| bar.difference)));
        let amounts: Vec<String> = bars
            .iter()
            .map(|bar| format.signed(bar.difference))
            .collect();
        let widest = |texts: &mut dyn Iterator<Item = &String>| {
            texts
                .map(|text| canvas.font().width(text))
                .fold(0.0, f32::max)
        };
        let widths = [
            widest(&mut amounts.iter()),
            widest(&mut bars.iter().map(|bar| &bar.remark)),
        ];
        let whole = canvas.area;
        canvas.area.right -= widths[0] + widths[1] + 2.0 * GAP * em;

        let mut extents: Vec<f64> = bars.iter().map(|bar| bar.difference).collect();
        extents.extend(
            (0..bars.len())
                .filter_map(|row| self.interval(row))
                .flatten(),
        );
        let x = Axis::values(
            &format!("Change in {}", self.quantity),
            &self.unit,
            extents.iter().copied(),
            false,
        );
        let frame = {
            let names: Vec<String> = bars.iter().map(|bar| bar.name.to_owned()).collect();
            canvas.axes(
                &x,
                &Axis::items("", names.len(), move |row| names[row].clone()).reversed(),
            )
        };
        let pitch = frame.rect.height() / bars.len() as f32;
        let half = f64::from((0.55 * em / pitch).min(0.36));
        for (row, (bar, amount)) in bars.iter().zip(&amounts).enumerate() {
            let y = row as f64;
            let is_function = row < self.functions.len();
            let color = if bar.difference > 0.0 { WORSE } else { BETTER };
            let is_noise = self.noise_of(row).is_some_and(|noise| !noise.is_distinct);
            let color = if is_function && !is_noise {
                color
            } else {
                color.mix(ink.paper, 0.55)
            };
            canvas.layer(
                &frame,
                &Layer::Bars(
                    vec![[[0.0, y - half], [bar.difference, y + half]]],
                    color.into(),
                ),
            );
            let middle = frame.y.at(y);
            if let Some(ends) = self.interval(row) {
                let points = ends.map(|end| [frame.x.at(end), middle]);
                canvas.line(points, Stroke::solid(ink.text, canvas.hairline()));
            }
            if pitch >= em {
                canvas.text(
                    amount,
                    [whole.right - widths[1] - GAP * em, middle],
                    Align::End,
                    f32::INFINITY,
                    ink.text,
                );
                canvas.text(
                    &bar.remark,
                    [whole.right, middle],
                    Align::End,
                    f32::INFINITY,
                    ink.subdued,
                );
            }
            if is_function {
                canvas.item(
                    Rect::between(
                        [whole.left, middle - pitch / 2.0],
                        [whole.right, middle + pitch / 2.0],
                    ),
                    row,
                );
            }
        }
        let zero = frame.x.at(0.0);
        canvas.line(
            [[zero, frame.rect.top], [zero, frame.rect.bottom]],
            Stroke::solid(ink.subdued, canvas.hairline()),
        );
    }

    fn natural_height(&self, look: &Look) -> Option<f32> {
        Some((ROW_HEIGHT * self.bars().len() as f32 + 5.2) * look.font_size)
    }

    fn describe(&self, spot: Spot) -> Option<String> {
        let (name, change) = self.functions.get(spot.item?)?;
        let of_run = |(run, value): (&String, Option<f64>)| {
            format!(
                "\n{run}: {}",
                value.map_or("absent".to_owned(), |value| Typeset
                    .amount(value, &self.unit))
            )
        };
        Some(
            name.clone()
                + &self
                    .runs
                    .iter()
                    .zip(change.0)
                    .map(of_run)
                    .collect::<String>(),
        )
    }

    fn data(&self) -> Data<'_> {
        let rest = self
            .rest
            .iter()
            .map(|(name, difference)| (name, [None; 2], *difference));
        let rows = self
            .functions
            .iter()
            .map(|(name, change)| (name, change.0, change.difference()))
            .chain(rest);
        let row = |(name, values, difference): (&String, [Option<f64>; 2], f64)| {
            let [a, b] = values.map(|value| value.unwrap_or(f64::NAN).into());
            vec![
                name.as_str().into(),
                a,
                b,
                difference.into(),
                self.unit.as_str().into(),
            ]
        };
        Data::new(&["name", "a", "b", "delta", "unit"], rows.map(row))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figure::{Scene, Size};

    #[test]
    fn every_bar_has_its_signed_amount_and_nothing_overlaps() {
        let chart = ChangeChart {
            quantity: "time, exclusive".into(),
            unit: "s".into(),
            runs: ["before".into(), "after".into()],
            total: Change([Some(100.0), Some(108.0)]),
            functions: vec![
                ("a_long_name_".repeat(9), Change([None, Some(12.0)])),
                ("dot".into(), Change([Some(8.0), Some(3.0)])),
            ],
            noise: Vec::new(),
            rest: Some(("7 other functions".into(), 1.0)),
        };
        let scene = Scene::of(&chart, &Look::print(Size::Column));
        assert_eq!(scene.misplaced_labels(), [""; 0]);
        for wanted in ["+12", "new", "−5", "dot", "+1"] {
            assert!(
                scene.texts().any(|text| text.text.starts_with(wanted)),
                "{wanted}"
            );
        }
    }
}
