//! A fitted model beside the points that it was fitted to, with the interval of each prediction.

use crate::analysis::studies::predict::{Fit, Prediction};
use crate::figure::color::Rgb;
use crate::figure::number::Style::Typeset;
use crate::figure::{Layer, Symbol};

const STEPS: u32 = 48;

pub struct ModelCurve {
    pub formula: String,
    curve: Vec<[f64; 2]>,
    pub predicted: Vec<Prediction>,
}

impl ModelCurve {
    /// `None` where nothing is asked, or the points are too few. Only the whole program has `parts`.
    pub fn fit(
        points: &[(f64, f64)],
        parts: impl Iterator<Item = Vec<(f64, f64)>>,
        key: &str,
        at: &[f64],
    ) -> Option<Self> {
        if at.is_empty() {
            return None;
        }
        let fit = Fit::of(points)?.with_parts(parts);
        let places = points.iter().map(|point| point.0).chain(at.iter().copied());
        let first = places.clone().fold(f64::MAX, f64::min);
        let last = places.fold(f64::MIN, f64::max);
        let place = |step: u32| {
            let share = f64::from(step) / f64::from(STEPS);
            if first > 0.0 {
                first * (last / first).powf(share)
            } else {
                first + (last - first) * share
            }
        };
        let on_curve = (0..=STEPS).filter_map(|step| fit.at(place(step)));
        Some(Self {
            formula: fit.text(key),
            curve: on_curve.map(|found| [found.at, found.value]).collect(),
            predicted: at.iter().filter_map(|&at| fit.at(at)).collect(),
        })
    }

    /// Those that the axis of values must hold. An interval may run off it, or a wide one would flatten the points.
    pub fn values(&self) -> impl Iterator<Item = f64> {
        let reach = |own: &Prediction| [own.value, own.high.min(2.0 * own.value.abs())];
        self.predicted.iter().flat_map(reach)
    }

    pub fn layers(&self, color: Rgb) -> Vec<Layer> {
        let interval =
            |own: &Prediction| Layer::Line(vec![[own.at, own.low], [own.at, own.high]], color);
        let centres = self
            .predicted
            .iter()
            .map(|own| [own.at, own.value])
            .collect();
        let mut layers = vec![Layer::Guide(self.curve.clone(), color)];
        layers.extend(self.predicted.iter().map(interval));
        layers.push(Layer::Dots(centres, color, Symbol::Diamond));
        layers
    }

    pub fn describe(&self, prediction: &Prediction, unit: &str) -> String {
        let [value, low, high] = [prediction.value, prediction.low, prediction.high]
            .map(|value| Typeset.quantity(value, unit));
        format!(
            "Predicted at {}: {value}\nLikely {low} to {high}\n{}",
            prediction.at, self.formula
        )
    }
}
