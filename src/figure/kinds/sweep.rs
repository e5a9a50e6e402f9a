//! One row's cost in many runs against a parameter. Runs that differ in another parameter make a line each, and
//! repetitions show as their range around it.

use super::distribution::Subject;
use super::forecast::ModelCurve;
use crate::analysis::studies::groups::brief;
use crate::figure::color::Rgb;
use crate::figure::number::Style::Typeset;
use crate::figure::{
    Axis, Canvas, Chart, Data, Datum, Figure, Key, Layer, Paint, Rect, Spot, Symbol, color,
};
use crate::model::ParameterValue;

/// An axis whose ends differ by this factor is logarithmic.
const WIDE_RANGE: f64 = 4.0;

/// With more values, the axis has round numbers in place of a tick at each.
const MOST_TICKS: usize = 12;

pub struct Sweep {
    pub subject: Subject,
    pub key: String,
    /// The parameter's values in order. Unless all are numbers, a run's x is a position among them.
    pub places: Vec<ParameterValue>,
    /// An item of the figure is a position among them.
    pub runs: Vec<SweptRun>,
    pub lines: Vec<SweepLine>,
    /// Why there are no lines, or no predictions.
    pub remark: Option<String>,
}

pub struct SweptRun {
    pub label: String,
    /// `None` where it lacks the parameter.
    pub place: Option<usize>,
    pub line: Option<usize>,
    pub value: f64,
}

pub struct SweepLine {
    /// Empty for the only one.
    pub label: String,
    /// Ascending.
    pub points: Vec<SweepPoint>,
    pub model: Option<ModelCurve>,
}

/// Of the repetitions in one place.
pub struct SweepPoint {
    pub place: usize,
    pub mean: f64,
    pub range: [f64; 2],
}

impl Sweep {
    /// For each place.
    fn positions(&self) -> Vec<f64> {
        let numbers: Option<Vec<f64>> = self.places.iter().map(ParameterValue::number).collect();
        numbers.unwrap_or_else(|| (0..self.places.len()).map(|place| place as f64).collect())
    }

    fn models(&self) -> impl Iterator<Item = (&SweepLine, &ModelCurve)> {
        let lines = self.lines.iter();
        lines.filter_map(|line| Some((line, line.model.as_ref()?)))
    }

    fn across(&self) -> Axis {
        if self.places.iter().any(|place| place.number().is_none()) {
            let labels: Vec<String> = self.places.iter().map(brief).collect();
            return Axis::items(&self.key, labels.len(), move |place| labels[place].clone());
        }
        let mut all = self.positions();
        let predicted = self.models().flat_map(|(_, model)| &model.predicted);
        all.extend(predicted.map(|own| own.at));
        all.sort_by(f64::total_cmp);
        all.dedup();
        let first = all[0];
        let last = all[all.len() - 1];
        let is_logarithmic = first > 0.0 && last >= WIDE_RANGE * first;
        let (low, high) = if is_logarithmic {
            let room = (last / first).powf(0.06);
            (first / room, last * room)
        } else {
            let room = if last > first {
                0.06 * (last - first)
            } else {
                1.0
            };
            (first - room, last + room)
        };
        let axis = if all.len() <= MOST_TICKS {
            let ticks = all.iter().map(|&x| (x, x.to_string())).collect();
            Axis::listed(&self.key, low, high, ticks)
        } else {
            Axis::span(&self.key, "", low, high)
        };
        if is_logarithmic {
            axis.logarithmic()
        } else {
            axis
        }
    }

    fn legend(&self, guide: Rgb) -> Vec<(Key, String)> {
        let mut legend = Vec::new();
        for (number, line) in self.lines.iter().enumerate() {
            if !line.label.is_empty() {
                let key = Key::Dot(color::series(number), Symbol::of_run(number));
                legend.push((key, line.label.clone()));
            }
        }
        match self.models().collect::<Vec<_>>()[..] {
            [] => {}
            [(_, only)] => legend.push((Key::Dashed(color::MEASURED), only.formula.clone())),
            _ => legend.push((Key::Dashed(guide), "models".to_owned())),
        }
        legend.extend(self.remark.clone().map(|remark| (Key::None, remark)));
        legend
    }

    /// The item of a prediction comes after those of the runs.
    fn predictions(&self) -> impl Iterator<Item = (&SweepLine, &ModelCurve, usize)> {
        self.models()
            .flat_map(|(line, model)| (0..model.predicted.len()).map(move |at| (line, model, at)))
    }
}

impl Figure for Sweep {
    fn title(&self) -> String {
        self.subject.row.clone()
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        let positions = self.positions();
        let point = |run: &SweptRun| Some([positions[run.place?], run.value]);
        let mut layers = Vec::new();
        for (number, line) in self.lines.iter().enumerate() {
            let color = color::series(number);
            let means = line
                .points
                .iter()
                .map(|own| [positions[own.place], own.mean]);
            layers.push(Layer::Line(means.collect(), color));
            layers.extend(line.model.iter().flat_map(|model| model.layers(color)));
        }
        for line in std::iter::once(None).chain((0..self.lines.len()).map(Some)) {
            let own = self.runs.iter().filter(|run| run.line == line);
            let number = line.unwrap_or(0);
            let dots = own.filter_map(point).collect();
            layers.push(Layer::Dots(
                dots,
                color::series(number),
                Symbol::of_run(number),
            ));
        }
        let predicted = self.models().flat_map(|(_, model)| model.values());
        let values = self.runs.iter().map(|run| run.value).chain(predicted);
        let subject = &self.subject;
        let frame = canvas.chart(&Chart {
            x: self.across(),
            y: Axis::values(&subject.quantity, &subject.unit, values, canvas.look.log),
            legend: self.legend(canvas.look.ink.subdued),
            layers: Vec::new(),
        });

        let reach = 0.5 * canvas.em();
        for (number, line) in self.lines.iter().enumerate() {
            for own in line.points.iter().filter(|own| own.range[0] < own.range[1]) {
                let ends = own.range.map(|value| [positions[own.place], value]);
                if let Some([[x, from], [_, to]]) = frame.clipped(ends) {
                    let paint = Paint {
                        color: color::series(number),
                        opacity: 0.25,
                    };
                    canvas.rect(Rect::between([x - reach, from], [x + reach, to]), paint);
                }
            }
        }
        for layer in &layers {
            canvas.layer(&frame, layer);
        }
        let of_prediction = |(_, model, at): (_, &ModelCurve, usize)| {
            Some([model.predicted[at].at, model.predicted[at].value])
        };
        let marks = self
            .runs
            .iter()
            .map(point)
            .chain(self.predictions().map(of_prediction));
        for (item, mark) in marks.enumerate() {
            if let Some(mark) = mark.filter(|&mark| frame.contains(mark)) {
                let [x, y] = frame.point(mark);
                canvas.item(
                    Rect::between([x - reach, y - reach], [x + reach, y + reach]),
                    item,
                );
            }
        }
    }

    fn describe(&self, spot: Spot) -> Option<String> {
        let item = spot.item?;
        let unit = &self.subject.unit;
        let Some(run) = self.runs.get(item) else {
            let (_, model, at) = self.predictions().nth(item - self.runs.len())?;
            return Some(model.describe(&model.predicted[at], unit));
        };
        let place = brief(&self.places[run.place?]);
        let value = Typeset.amount(run.value, unit);
        Some(format!("{}\n{} {place}\n{value}", run.label, self.key))
    }

    fn data(&self) -> Data<'_> {
        let unit = self.subject.unit.as_str();
        let record = move |run: &str, line: &str, place: Datum, numbers: [f64; 3]| {
            let mut record = vec![run.into(), line.into(), place];
            record.extend(numbers.map(Datum::Number));
            record.push(unit.into());
            record
        };
        let measured = self.runs.iter().map(move |run| {
            let place = match run.place.map(|place| &self.places[place]) {
                Some(ParameterValue::Number(number)) => Datum::Number(*number),
                Some(ParameterValue::Text(text)) => text.as_str().into(),
                None => Datum::Number(f64::NAN),
            };
            let line = run.line.map_or("", |line| &self.lines[line].label);
            record(&run.label, line, place, [run.value, f64::NAN, f64::NAN])
        });
        let predicted = self.predictions().map(move |(line, model, at)| {
            let own = model.predicted[at];
            record(
                "predicted",
                &line.label,
                own.at.into(),
                [own.value, own.low, own.high],
            )
        });
        Data::new(
            &["run", "line", &self.key, "value", "low", "high", "unit"],
            measured.chain(predicted),
        )
    }
}
