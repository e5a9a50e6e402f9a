//! One row's cost in a series of runs, with the levels between which it steps.

use super::distribution::Subject;
use crate::analysis::studies::steps::Step;
use crate::figure::number::Style::Typeset;
use crate::figure::{Axis, Canvas, Chart, Data, Figure, Key, Layer, Rect, Spot, Symbol, color};

pub struct HistoryCurve {
    pub subject: Subject,
    /// What orders the runs.
    pub key: String,
    /// In order. An item of the figure is a position among them.
    pub runs: Vec<RunInHistory>,
    pub steps: Vec<Step>,
    /// Of all runs, which is their level where there is no step.
    pub median: f64,
}

pub struct RunInHistory {
    pub label: String,
    /// Its label on the axis.
    pub tick: String,
    pub value: f64,
    /// What differs from the run before it.
    pub differences: Vec<String>,
}

impl HistoryCurve {
    fn level(&self, run: usize) -> f64 {
        match self.steps.partition_point(|step| step.at <= run) {
            0 => self.steps.first().map_or(self.median, |step| step.before),
            passed => self.steps[passed - 1].after,
        }
    }

    fn levels(&self) -> Vec<[f64; 2]> {
        let last = self.runs.len() - 1;
        let mut line = vec![[0.0, self.level(0)]];
        for step in &self.steps {
            let x = step.at as f64 - 0.5;
            line.extend([[x, step.before], [x, step.after]]);
        }
        line.push([last as f64, self.level(last)]);
        line
    }
}

impl Figure for HistoryCurve {
    fn title(&self) -> String {
        self.subject.row.clone()
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        let ticks: Vec<String> = self.runs.iter().map(|run| run.tick.clone()).collect();
        let values = self.runs.iter().map(|run| run.value);
        let dots = values
            .clone()
            .enumerate()
            .map(|(run, value)| [run as f64, value]);
        let measured = color::MEASURED;
        let level = canvas.look.ink.subdued;
        let meaning = match self.steps.len() {
            0 => "median; no change stands out".to_owned(),
            count => format!("level, with {}", Typeset.counted(count, "change")),
        };
        let subject = &self.subject;
        let frame = canvas.chart(&Chart {
            x: Axis::items(&self.key, ticks.len(), move |run| ticks[run].clone()),
            y: Axis::values(&subject.quantity, &subject.unit, values, canvas.look.log),
            legend: vec![
                (Key::Dot(measured, Symbol::Circle), "run".to_owned()),
                (Key::Line(level), meaning),
            ],
            layers: vec![
                Layer::Dots(dots.collect(), measured, Symbol::Circle),
                Layer::Line(self.levels(), level),
            ],
        });
        for step in &self.steps {
            let x = step.at as f64 - 0.5;
            let color = if step.after > step.before {
                color::WORSE
            } else {
                color::BETTER
            };
            canvas.layer(
                &frame,
                &Layer::Line(vec![[x, step.before], [x, step.after]], color),
            );
        }
        for run in frame.x.items() {
            let [left, right] = [-0.5, 0.5].map(|side| frame.x.at(run as f64 + side));
            canvas.item(
                Rect::between([left, frame.rect.top], [right, frame.rect.bottom]),
                run,
            );
        }
    }

    fn describe(&self, spot: Spot) -> Option<String> {
        let position = spot.item?;
        let run = self.runs.get(position)?;
        let unit = &self.subject.unit;
        let mut lines = vec![run.label.clone(), Typeset.amount(run.value, unit)];
        if let Some(step) = self.steps.iter().find(|step| step.at == position) {
            let [before, after] = [step.before, step.after].map(|own| Typeset.quantity(own, unit));
            lines.push(format!("The level goes from {before} to {after} here"));
        }
        lines.extend(run.differences.iter().cloned());
        Some(lines.join("\n"))
    }

    fn data(&self) -> Data<'_> {
        let record = |(position, run): (usize, &RunInHistory)| {
            vec![
                position.into(),
                run.label.as_str().into(),
                run.value.into(),
                self.level(position).into(),
                self.subject.unit.as_str().into(),
            ]
        };
        Data::new(
            &["position", "run", "value", "level", "unit"],
            self.runs.iter().enumerate().map(record),
        )
    }
}
