//! One row's cost per worker against the number of workers, with the line that ideal scaling would follow.

use super::distribution::Subject;
use super::forecast::ModelCurve;
use crate::analysis::studies::groups::brief;
use crate::analysis::studies::predict::Prediction;
use crate::analysis::table::{Scaling, ScalingKind};
use crate::figure::number::Style::Typeset;
use crate::figure::{
    Axis, Canvas, Chart, Data, Datum, Figure, Key, Layer, Rect, Spot, Symbol, color,
};
use crate::order::OrderBy;

pub struct ScalingCurve {
    pub subject: Subject,
    pub scaling: Scaling,
    /// A ratio is not divided by the workers, and would ideally stay as it is.
    pub is_ratio: bool,
    /// For each run, its label and the row's value per worker, if it has the row.
    pub runs: Vec<(String, Option<f64>)>,
    pub model: Option<ModelCurve>,
}

impl ScalingCurve {
    /// A row that a run lacks has no cost there.
    fn value(&self, run: usize) -> f64 {
        self.runs[run].1.unwrap_or(0.0)
    }

    /// NaN where the study has no ideal.
    fn ideal(&self, workers: f64) -> f64 {
        let in_smallest = self.value(self.scaling.extremes().0);
        match self.scaling.kind {
            ScalingKind::Sweep => f64::NAN,
            _ if self.is_ratio => in_smallest,
            _ => self.scaling.ideal(in_smallest, workers),
        }
    }

    fn per_worker(&self) -> &'static str {
        if self.is_ratio { "" } else { " per worker" }
    }

    fn in_order(&self) -> Vec<usize> {
        let mut runs: Vec<usize> = (0..self.runs.len()).collect();
        runs.order_by_key(|&run| self.scaling.place(run));
        runs
    }

    fn predictions(&self) -> &[Prediction] {
        self.model.as_ref().map_or(&[], |model| &model.predicted)
    }

    /// With a tick at each of these, which are ascending. Values that are no numbers stand at their positions.
    fn across(&self, runs: &[usize], places: &[f64]) -> Axis {
        let label = |run: usize| match self.scaling.axis {
            Some(_) => brief(&self.scaling.place(run)),
            None => Typeset.count(self.scaling.workers[run]),
        };
        let measured = places.iter().zip(runs).map(|(&x, &run)| (x, label(run)));
        let predicted = self
            .predictions()
            .iter()
            .map(|own| (own.at, own.at.to_string()));
        let mut ticks: Vec<(f64, String)> = measured.chain(predicted).collect();
        ticks.order_by(|a, b| a.0.total_cmp(&b.0));
        ticks.dedup_by(|a, b| a.0 == b.0);
        let first = ticks[0].0;
        let last = ticks[ticks.len() - 1].0;
        let title = self.scaling.axis.as_ref().map_or("Workers", |(key, _)| key);
        if first <= 0.0 {
            return Axis::listed(title, first, last, ticks).padded(0.06);
        }
        let room = (last / first).powf(0.06).max(1.04);
        Axis::listed(title, first / room, last * room, ticks).logarithmic()
    }

    fn ideal_line(&self, runs: &[usize], places: &[f64]) -> Vec<[f64; 2]> {
        const STEPS: u32 = 48;
        if self.scaling.axis.is_some() {
            let of_run =
                |(&run, &x): (&usize, &f64)| [x, self.ideal(self.scaling.workers[run] as f64)];
            return runs.iter().zip(places).map(of_run).collect();
        }
        let growth = places[places.len() - 1] / places[0];
        (0..=STEPS)
            .map(|step| places[0] * growth.powf(f64::from(step) / f64::from(STEPS)))
            .map(|workers| [workers, self.ideal(workers)])
            .collect()
    }
}

impl Figure for ScalingCurve {
    fn title(&self) -> String {
        self.subject.row.clone()
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        let runs = self.in_order();
        let places: Vec<f64> = match self.scaling.places() {
            Some(numbers) => runs.iter().map(|&run| numbers[run]).collect(),
            None => (0..runs.len()).map(|position| position as f64).collect(),
        };
        let points: Vec<[f64; 2]> = runs
            .iter()
            .zip(&places)
            .map(|(&run, &x)| [x, self.value(run)])
            .collect();
        let ideal = self.ideal_line(&runs, &places);
        let mut values: Vec<f64> = points.iter().chain(&ideal).map(|point| point[1]).collect();

        let measured = color::MEASURED;
        let guide = canvas.look.ink.subdued;
        let mut legend = vec![(Key::Dot(measured, Symbol::Circle), "measured".to_owned())];
        if self.scaling.kind != ScalingKind::Sweep {
            let meaning = format!("ideal {} scaling", self.scaling.kind.name());
            legend.push((Key::Dashed(guide), meaning));
        }
        let mut layers = vec![Layer::Guide(ideal, guide)];
        if let Some(model) = &self.model {
            legend.push((Key::Dashed(color::MEASURED), model.formula.clone()));
            layers.extend(model.layers(color::MEASURED));
            values.extend(model.values());
        }
        layers.push(Layer::Line(points.clone(), measured));
        layers.push(Layer::Dots(points, measured, Symbol::Circle));
        let quantity = format!("{}{}", self.subject.quantity, self.per_worker());
        let frame = canvas.chart(&Chart {
            x: self.across(&runs, &places),
            y: Axis::values(&quantity, &self.subject.unit, values, canvas.look.log),
            legend,
            layers,
        });
        // The item of a prediction comes after those of the runs.
        let predicted = self
            .predictions()
            .iter()
            .map(|own| own.at)
            .zip(self.runs.len()..);
        for (place, item) in places.into_iter().zip(runs).chain(predicted) {
            if frame.x.contains(place) {
                let x = frame.x.at(place);
                let reach = 1.5 * canvas.em();
                let area =
                    Rect::between([x - reach, frame.rect.top], [x + reach, frame.rect.bottom]);
                canvas.item(area, item);
            }
        }
    }

    fn describe(&self, spot: Spot) -> Option<String> {
        let run = spot.item?;
        let unit = &self.subject.unit;
        let Some((label, value)) = self.runs.get(run) else {
            let prediction = self.predictions().get(run - self.runs.len())?;
            return Some(self.model.as_ref()?.describe(prediction, unit));
        };
        let workers = self.scaling.workers[run];
        let value = value.map_or("Absent from this run".to_owned(), |value| {
            Typeset.amount(value, unit) + self.per_worker()
        });
        let mut text = format!("{label}, {}\n{value}", Typeset.counted(workers, "worker"));
        let ideal = self.ideal(workers as f64);
        if ideal.is_finite() {
            text += &format!("\nIdeal {}", Typeset.quantity(ideal, unit));
        }
        Some(text)
    }

    fn data(&self) -> Data<'_> {
        let unit = self.subject.unit.as_str();
        let has_axis = self.scaling.axis.is_some();
        let mut header = vec!["run", "workers", "per_worker", "ideal", "unit"];
        let mut records: Vec<Vec<Datum>> = Vec::new();
        for run in self.in_order() {
            let workers = self.scaling.workers[run] as f64;
            let numbers = [workers, self.value(run), self.ideal(workers)].map(Datum::Number);
            let mut record = vec![self.runs[run].0.as_str().into()];
            record.extend(numbers.into_iter().chain([unit.into()]));
            if has_axis {
                let place = self.scaling.place(run);
                record.push(
                    place
                        .number()
                        .map_or(place.to_string().into(), Datum::Number),
                );
            }
            if self.model.is_some() {
                record.extend([f64::NAN; 2].map(Datum::Number));
            }
            records.push(record);
        }
        for own in self.predictions() {
            let workers = if has_axis { f64::NAN } else { own.at };
            let numbers = [workers, own.value, self.ideal(workers)].map(Datum::Number);
            let mut record = vec!["predicted".into()];
            record.extend(numbers.into_iter().chain([unit.into()]));
            record.extend(has_axis.then_some(Datum::Number(own.at)));
            record.extend([own.low, own.high].map(Datum::Number));
            records.push(record);
        }
        header.extend(has_axis.then_some(self.scaling.key()));
        if self.model.is_some() {
            header.extend(["low", "high"]);
        }
        Data::new(&header, records.into_iter())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figure::{Look, Scene, Size};

    #[test]
    fn the_ideal_starts_at_the_smallest_run_in_any_order() {
        let curve = |kind| ScalingCurve {
            subject: Subject {
                row: "solve".into(),
                quantity: "time, inclusive".into(),
                unit: "s".into(),
            },
            scaling: Scaling {
                kind,
                workers: vec![16, 4],
                chosen_workers: vec![16, 4],
                axis: None,
            },
            is_ratio: false,
            model: None,
            runs: vec![("p16".into(), Some(40.0)), ("p4".into(), Some(100.0))],
        };
        let ideals = |kind| {
            curve(kind)
                .data()
                .rows
                .map(|row| row[3].clone())
                .collect::<Vec<_>>()
        };
        assert_eq!(
            ideals(ScalingKind::Strong),
            [100.0, 25.0].map(Datum::Number)
        );
        assert_eq!(ideals(ScalingKind::Weak), [100.0, 100.0].map(Datum::Number));
        assert_eq!(
            Scene::of(&curve(ScalingKind::Strong), &Look::print(Size::Column)).misplaced_labels(),
            [""; 0]
        );
    }
}
