//! What a scaling study predicts for sizes that were not run.

use std::hash::{Hash, Hasher};
use std::str::FromStr;

use clap::Args;
use serde::{Deserialize, Serialize};

use super::rows::Label;
use super::study::Study;
use crate::analysis::studies::predict::{Fit, LEAST_POINTS, Prediction};
use crate::figure::number::Style;
use crate::model::{Metric, Scope, WORKERS, unit};

/// With fewer, the noise cannot be told from the shape.
const ENOUGH_POINTS: usize = 4;

/// A prediction further out than this factor beyond the measured sizes gets a warning.
const SAFE_REACH: f64 = 8.0;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
pub struct Predict {
    /// Fit a model, and predict the cost per worker at this value of the axis; repeatable
    #[arg(
        long,
        value_name = "X",
        value_delimiter = ',',
        help_heading = "Scaling"
    )]
    pub predict: Vec<Size>,
}

impl Predict {
    pub fn sizes(&self) -> Vec<f64> {
        self.predict.iter().map(|&size| size.into()).collect()
    }
}

/// What a model's formula calls the axis.
pub fn variable(key: &str) -> &str {
    if key == WORKERS { "p" } else { key }
}

/// A value of an axis at which a cost is predicted. It is positive and finite.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(into = "f64", try_from = "f64")]
pub struct Size(f64);

impl TryFrom<f64> for Size {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Self, Self::Error> {
        if number > 0.0 && number.is_finite() {
            Ok(Self(number))
        } else {
            Err("expected a number above 0")
        }
    }
}

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::try_from(text.trim().parse().unwrap_or(f64::NAN))
    }
}

impl From<Size> for f64 {
    fn from(size: Size) -> Self {
        size.0
    }
}

impl PartialEq for Size {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Size {}

impl Hash for Size {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct OutlookOf {
    /// As `PointsOf` gives it.
    pub study: Study,
    pub metric: String,
    pub at: Vec<Size>,
    pub most: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outlook {
    pub metric: Metric,
    /// Of the axis.
    pub key: String,
    /// For each run, its value on the axis.
    pub places: Vec<f64>,
    /// Ascending.
    pub distinct_places: Vec<f64>,
    /// For each run, what turns its values into those of one worker.
    pub divisors: Vec<f64>,
    pub at: Vec<f64>,
    /// `None` where the points are too few.
    pub total: Option<Forecast>,
    pub total_points: Vec<(f64, f64)>,
    /// Exclusive, unless the metric has no exclusive values.
    pub scope: Scope,
    /// Rows of the flat view, by their cost at the largest size that was asked for.
    pub functions: Vec<(Label, Forecast)>,
}

/// One row's model, and its mean per worker at each size that was asked for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Forecast {
    pub model: String,
    pub predicted: Vec<Prediction>,
}

impl Forecast {
    /// At the largest size.
    pub fn last(&self) -> Option<&Prediction> {
        self.predicted.iter().max_by(|a, b| a.at.total_cmp(&b.at))
    }

    pub fn farthest(&self) -> f64 {
        self.last().map_or(0.0, |prediction| prediction.value)
    }
}

impl Outlook {
    /// From a row's value in each run.
    pub fn points(&self, values: impl Iterator<Item = f64>) -> Vec<(f64, f64)> {
        let per_worker = values
            .zip(&self.divisors)
            .map(|(value, workers)| value / workers);
        self.places.iter().copied().zip(per_worker).collect()
    }

    /// Of any row, from its value in each run. `None` where too few are known.
    pub fn forecast(&self, values: impl Iterator<Item = f64>) -> Option<Forecast> {
        let points = self.points(values);
        // A row such as `main` is the whole program, whose model may come from its parts.
        let is_same = |(own, total): (&(f64, f64), &(f64, f64))| {
            (own.1 - total.1).abs() <= 1e-4 * total.1.abs()
        };
        if self.total.is_some() && points.iter().zip(&self.total_points).all(is_same) {
            return self.total.clone();
        }
        self.forecast_of(&Fit::of(&points)?)
    }

    pub fn forecast_of(&self, fit: &Fit) -> Option<Forecast> {
        Some(Forecast {
            model: fit.text(variable(&self.key)),
            predicted: self
                .at
                .iter()
                .map(|&at| fit.at(at))
                .collect::<Option<_>>()?,
        })
    }

    /// `512 workers`, or `size 60`.
    pub fn place_text(&self, at: f64) -> String {
        match &*self.key {
            WORKERS => format!("{at} workers"),
            key => format!("{key} {at}"),
        }
    }

    /// `6.9 s (6.6 s to 7.3 s)`
    pub fn prediction_text(&self, prediction: &Prediction, style: Style) -> String {
        let [value, low, high] = [prediction.value, prediction.low, prediction.high]
            .map(|value| style.quantity(value, &self.metric.unit));
        format!("{value} ({low} to {high})")
    }

    /// `time per worker`, or the name of what is no sum over workers.
    pub fn quantity(&self) -> String {
        let name = unit::split_suffix(&self.metric.name).0;
        if self.divisors.iter().all(|&divisor| divisor == 1.0) {
            return name.to_owned();
        }
        format!("{name} per worker")
    }

    /// A sentence for each size.
    pub fn headlines(&self, style: Style) -> Vec<String> {
        let predicted = self.total.iter().flat_map(|total| &total.predicted);
        let sentence = |prediction: &Prediction| {
            let place = self.place_text(prediction.at);
            let value = self.prediction_text(prediction, style);
            format!(
                "At {place}, {} is predicted to be {value}.",
                self.quantity()
            )
        };
        predicted.map(sentence).collect()
    }

    /// Why there is no prediction, or why it deserves less trust than its interval says.
    pub fn doubt(&self) -> Option<String> {
        let places = &self.distinct_places;
        let count = places.len();
        let key = &self.key;
        if count < LEAST_POINTS {
            return Some(format!(
                "The points are too few for a model: it takes {LEAST_POINTS} values of {key}, and the runs have {count}."
            ));
        }
        if count < ENOUGH_POINTS {
            return Some(format!(
                "{count} points are too few to tell a model's shape from noise, so the predictions are rough."
            ));
        }
        let largest = places[count - 1];
        let farthest = self.at.iter().copied().fold(f64::MIN, f64::max);
        if largest > 0.0 && farthest > SAFE_REACH * largest {
            return Some(format!(
                "{} is {:.0} times the largest run. A cost that is too small to see in these runs may dominate there.",
                self.place_text(farthest),
                farthest / largest
            ));
        }
        None
    }
}
