//! One row's cost per worker against the number of workers, with the line that ideal scaling would follow.

use super::distribution::Subject;
use crate::analysis::table::Scaling;
use crate::figure::number::Style::Typeset;
use crate::figure::{Axis, Canvas, Chart, Data, Figure, Key, Layer, Rect, Spot, Symbol, color};

pub struct ScalingCurve {
    pub subject: Subject,
    pub scaling: Scaling,
    /// A ratio is not divided by the workers, and would ideally stay as it is.
    pub is_ratio: bool,
    /// For each run, its label and the row's value per worker, if it has the row.
    pub runs: Vec<(String, Option<f64>)>,
}

impl ScalingCurve {
    /// A row that a run lacks has no cost there.
    fn point(&self, run: usize) -> [f64; 2] {
        [
            self.scaling.workers[run] as f64,
            self.runs[run].1.unwrap_or(0.0),
        ]
    }

    fn ideal(&self, workers: f64) -> f64 {
        let in_smallest = self.point(self.scaling.extremes().0)[1];
        if self.is_ratio {
            in_smallest
        } else {
            self.scaling.ideal(in_smallest, workers)
        }
    }

    fn per_worker(&self) -> &'static str {
        if self.is_ratio { "" } else { " per worker" }
    }

    fn by_workers(&self) -> Vec<usize> {
        let mut runs: Vec<usize> = (0..self.runs.len()).collect();
        runs.sort_by_key(|&run| self.scaling.workers[run]);
        runs
    }
}

impl Figure for ScalingCurve {
    fn title(&self) -> String {
        self.subject.row.clone()
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        const IDEAL_STEPS: u32 = 48;
        let runs = self.by_workers();
        let points: Vec<[f64; 2]> = runs.iter().map(|&run| self.point(run)).collect();
        let fewest = points[0][0];
        let most = points[points.len() - 1][0];
        let steps = (0..=IDEAL_STEPS)
            .map(|step| fewest * (most / fewest).powf(f64::from(step) / f64::from(IDEAL_STEPS)));
        let ideal: Vec<[f64; 2]> = steps
            .map(|workers| [workers, self.ideal(workers)])
            .collect();

        let mut ticks: Vec<(f64, String)> = points
            .iter()
            .map(|&[workers, _]| (workers, Typeset.count(workers as usize)))
            .collect();
        ticks.dedup();
        let room = (most / fewest).powf(0.06).max(1.04);
        let values = points.iter().chain(&ideal).map(|point| point[1]);
        let measured = color::run(0);
        let guide = canvas.look.ink.subdued;
        let frame = canvas.chart(&Chart {
            x: Axis::listed("Workers", fewest / room, most * room, ticks).logarithmic(),
            y: Axis::values(
                &format!("{}{}", self.subject.quantity, self.per_worker()),
                &self.subject.unit,
                values,
                canvas.look.log,
            ),
            legend: vec![
                (Key::Dot(measured, Symbol::Circle), "measured".to_owned()),
                (
                    Key::Dashed(guide),
                    format!("ideal {} scaling", self.scaling.kind.name()),
                ),
            ],
            layers: vec![
                Layer::Guide(ideal, guide),
                Layer::Line(points.clone(), measured),
                Layer::Dots(points.clone(), measured, Symbol::Circle),
            ],
        });
        for (run, [workers, _]) in runs
            .into_iter()
            .zip(points)
            .filter(|(_, [workers, _])| frame.x.contains(*workers))
        {
            let x = frame.x.at(workers);
            let reach = 1.5 * canvas.em();
            canvas.item(
                Rect::between([x - reach, frame.rect.top], [x + reach, frame.rect.bottom]),
                run,
            );
        }
    }

    fn describe(&self, spot: Spot) -> Option<String> {
        let run = spot.item?;
        let unit = &self.subject.unit;
        let ((label, value), workers) = (self.runs.get(run)?, self.scaling.workers[run]);
        let value = value.map_or("Absent from this run".to_owned(), |value| {
            Typeset.exact_quantity(value, unit) + self.per_worker()
        });
        let ideal = Typeset.quantity(self.ideal(workers as f64), unit);
        Some(format!(
            "{label}, {}\n{value}\nIdeal {ideal}",
            Typeset.counted(workers, "worker")
        ))
    }

    fn data(&self) -> Data<'_> {
        let row = |run: usize| {
            let ([workers, value], label) = (self.point(run), self.runs[run].0.as_str());
            vec![
                label.into(),
                workers.into(),
                value.into(),
                self.ideal(workers).into(),
                self.subject.unit.as_str().into(),
            ]
        };
        Data::new(
            &["run", "workers", "per_worker", "ideal", "unit"],
            self.by_workers().into_iter().map(row),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::table::ScalingKind;
    use crate::figure::{Datum, Look, Scene, Size};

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
            },
            is_ratio: false,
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
