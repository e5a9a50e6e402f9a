//! The one model that is reported, and its predictions with their intervals.

use serde::{Deserialize, Serialize};

use super::candidates::{self, Candidate};
use super::model::{Model, Term};
use crate::order::OrderBy;

/// Two points fit every shape.
pub const LEAST_POINTS: usize = 3;

/// An interval reaches so many standard deviations to each side. That holds about 95 % of a spread whose tails are as
/// heavy as those of a few points.
const REACH: f64 = 2.2;

/// No candidate counts as further off than this logarithm of a factor, so that an absurd one decides nothing.
const FARTHEST: f64 = 2.0;

/// A more probable candidate is reported in place of the most central one if its expected error is at most so many
/// times as large.
const TOLERANCE: f64 = 1.15;

/// As a share of the whole's smallest point.
const NEGLIGIBLE_PART: f64 = 1e-4;

/// The parts must exceed the whole by this factor, so that rounding decides nothing.
const PARTS_MARGIN: f64 = 1.05;

const NEGLIGIBLE_WEIGHT: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    pub at: f64,
    pub value: f64,
    /// A measurement there should lie from `low` to `high`.
    pub low: f64,
    pub high: f64,
}

pub struct Fit {
    model: Model,
    /// Each with its probability.
    candidates: Vec<(f64, Candidate)>,
    /// No point is negative, so no prediction is.
    is_cost: bool,
    /// The size of the largest point, and of the smallest that is not zero.
    largest: f64,
    smallest: f64,
    /// Well beyond the last point.
    far: f64,
    /// If there are any, they are the model.
    parts: Vec<Fit>,
}

impl Fit {
    /// `points` are (x, value). Unknown values are left out, and those at one x count as their mean. `None` with too
    /// few distinct x.
    pub fn of(points: &[(f64, f64)]) -> Option<Self> {
        let points = merged(points);
        if points.len() < LEAST_POINTS {
            return None;
        }
        let sizes = points.iter().map(|(_, y)| y.abs());
        let mut fit = Self {
            model: Model(vec![(0.0, Term::CONSTANT)]),
            candidates: Vec::new(),
            far: horizon(&points) * horizon(&points) / points[points.len() - 1].0,
            parts: Vec::new(),
            is_cost: points.iter().all(|&(_, y)| y >= 0.0),
            largest: sizes.clone().fold(0.0, f64::max),
            smallest: sizes.filter(|&size| size > 0.0).fold(f64::MAX, f64::min),
        };
        if fit.largest == 0.0 {
            return Some(fit);
        }
        fit.candidates = with_probabilities(candidates::all(&points));
        fit.model = fit.central_model(horizon(&points))?;
        Some(fit)
    }

    /// For a whole, with the points of each of its parts. A part that grows fast can be too small to shape the whole's
    /// points. Where the parts will surely cost more than the whole's own model says, their sum takes its place.
    pub fn with_parts(mut self, parts: impl Iterator<Item = Vec<(f64, f64)>>) -> Self {
        let least = NEGLIGIBLE_PART * self.smallest;
        let parts = parts.filter(|points| points.iter().any(|&(_, y)| y > least));
        let parts: Vec<Self> = parts.filter_map(|points| Self::of(&points)).collect();
        let lows = parts.iter().filter_map(|part| part.at(self.far));
        let least_sum: f64 = lows.map(|found| found.low).sum();
        if self.is_cost && least_sum > PARTS_MARGIN * self.value(&self.model, self.far) {
            self.parts = parts;
        }
        self
    }

    /// The model with the least expected relative error at the horizon.
    fn central_model(&self, horizon: f64) -> Option<Model> {
        let expected_error = |chosen: &Candidate| -> f64 {
            let value = self.value(&chosen.model, horizon);
            let errors = self.candidates.iter().map(|(probability, truth)| {
                let truth = self.value(&truth.model, horizon);
                probability * ((value - truth).abs() / self.scale(truth)).min(FARTHEST)
            });
            errors.sum()
        };
        let errors: Vec<f64> = self
            .candidates
            .iter()
            .map(|(_, own)| expected_error(own))
            .collect();
        let least = errors.iter().copied().fold(f64::MAX, f64::min);
        let central = self
            .candidates
            .iter()
            .zip(errors)
            .filter(|(_, error)| *error <= least * TOLERANCE + NEGLIGIBLE_WEIGHT);
        let ((_, chosen), _) = central.max_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
        Some(chosen.model.clone())
    }

    fn value(&self, model: &Model, x: f64) -> f64 {
        let value = model.at(x);
        if self.is_cost && value < 0.0 {
            0.0
        } else {
            value
        }
    }

    /// What an error of this value is relative to.
    fn scale(&self, value: f64) -> f64 {
        match value {
            _ if !self.is_cost => value.abs().max(self.largest),
            0.0 => self.smallest,
            _ => value,
        }
    }

    /// The formula, with `key` for x.
    pub fn text(&self, key: &str) -> String {
        if !self.parts.is_empty() {
            return "the sum of the functions".into();
        }
        self.model.text(key)
    }

    /// `None` where the model has no finite value.
    pub fn at(&self, x: f64) -> Option<Prediction> {
        if !self.parts.is_empty() {
            let parts = self.parts.iter().map(|part| part.at(x));
            let parts: Vec<Prediction> = parts.collect::<Option<_>>()?;
            return Some(Prediction {
                at: x,
                value: parts.iter().map(|part| part.value).sum(),
                low: parts.iter().map(|part| part.low).sum(),
                high: parts.iter().map(|part| part.high).sum(),
            });
        }
        let value = self.value(&self.model, x);
        let is_positive = self.is_cost && value > 0.0;
        let mut variance = 0.0;
        for (probability, candidate) in &self.candidates {
            let other = self.value(&candidate.model, x);
            let distance = if is_positive {
                (other / value).ln()
            } else {
                (other - value) / self.scale(value)
            };
            let own = candidate.variance_at(x, self.scale(other));
            let most = FARTHEST * FARTHEST;
            variance += probability * (own.min(most) + distance.powi(2).min(most));
        }
        let reach = REACH * variance.sqrt();
        let (low, high) = if is_positive {
            (value / reach.exp(), value * reach.exp())
        } else if self.is_cost {
            (0.0, reach * self.smallest)
        } else {
            let width = reach * self.scale(value);
            (value - width, value + width)
        };
        (value.is_finite() && high.is_finite()).then_some(Prediction {
            at: x,
            value,
            low,
            high,
        })
    }
}

/// Ascending, with one point for each x.
fn merged(points: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let mut known = points.to_vec();
    known.retain(|(x, y)| x.is_finite() && y.is_finite());
    known.order_by(|a, b| a.0.total_cmp(&b.0));
    let mean = |same: &[(f64, f64)]| {
        let sum: f64 = same.iter().map(|(_, y)| y).sum();
        (same[0].0, sum / same.len() as f64)
    };
    known.chunk_by(|a, b| a.0 == b.0).map(mean).collect()
}

/// Where models are compared: a step beyond the last point. It does not depend on what is asked, so one model answers
/// every question.
fn horizon(points: &[(f64, f64)]) -> f64 {
    let first = points[0].0;
    let last = points[points.len() - 1].0;
    if first <= 0.0 {
        return last + (last - first) / 2.0;
    }
    last * (last / first).sqrt().min(2.0)
}

fn with_probabilities(mut candidates: Vec<Candidate>) -> Vec<(f64, Candidate)> {
    candidates.retain(|own| own.evidence.is_finite());
    let best = candidates
        .iter()
        .map(|own| own.evidence)
        .fold(f64::MIN, f64::max);
    let weight = |own: &Candidate| (own.evidence - best).exp();
    candidates.retain(|own| weight(own) > NEGLIGIBLE_WEIGHT);
    let total: f64 = candidates.iter().map(weight).sum();
    let with_probability = |own: Candidate| (weight(&own) / total, own);
    candidates.into_iter().map(with_probability).collect()
}
