//! Every shape fitted to the points, with its Bayesian evidence.
//!
//! Errors are relative, since the noise of a time grows with the time. The evidence integrates over the coefficients
//! and over the unknown level of noise, so a second term wins only if it explains more than chance would.

use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

use super::least_squares::{MOST_UNKNOWNS, Row, Solution, solve};
use super::model::{Model, Term};

/// How probable each kind of model is before any point is seen. The power law leads, since it needs no guess at the
/// shape and errs least where the noise hides that.
const CONSTANT_PRIOR: f64 = 0.15;
const POWER_LAW_PRIOR: f64 = 0.6;
const ONE_TERM_PRIOR: f64 = 0.1;
const CONSTANT_AND_TERM_PRIOR: f64 = 0.12;
const FALL_AND_RISE_PRIOR: f64 = 0.03;

/// Half of all power laws are taken to have an exponent smaller than this in size.
const USUAL_EXPONENT: f64 = 1.5;

/// A cost that is a difference of terms is so much less probable than a sum.
const DIFFERENCE_PRIOR: f64 = 0.2;

const DIVIDED_WORK: Term = Term::new(-1.0, 0);
const TREE_DEPTH: Term = Term::new(0.0, 1);

/// The terms that parallel algorithms are known for, each with a weight for how common it is.
const TERMS: [(Term, f64); 18] = [
    (DIVIDED_WORK, 4.0),
    (Term::new(-1.0, 1), 0.5),
    (Term::new(-2.0 / 3.0, 0), 1.0),
    (Term::new(-0.5, 0), 1.0),
    (Term::new(-1.0 / 3.0, 0), 1.0),
    (TREE_DEPTH, 4.0),
    (Term::new(0.0, 2), 1.0),
    (Term::new(0.25, 0), 0.5),
    (Term::new(1.0 / 3.0, 0), 2.0),
    (Term::new(0.5, 0), 2.0),
    (Term::new(0.5, 1), 0.3),
    (Term::new(2.0 / 3.0, 0), 1.0),
    (Term::new(1.0, 0), 4.0),
    (Term::new(1.0, 1), 1.0),
    (Term::new(1.5, 0), 0.5),
    (Term::new(2.0, 0), 2.0),
    (Term::new(2.0, 1), 0.3),
    (Term::new(3.0, 0), 1.0),
];

/// What may overtake divided work, as communication does in strong scaling.
const OVERHEADS: [Term; 3] = [TREE_DEPTH, Term::new(0.5, 0), Term::new(1.0, 0)];

/// Levels of relative noise, as their logarithms, with the logarithm of each one's probability. Most lie around 5 %.
/// A thin tail reaches down to none at all, as counts have.
static NOISE_LEVELS: LazyLock<Vec<(f64, f64)>> = LazyLock::new(|| {
    const STEP: f64 = 0.4;
    const COUNT: i32 = 48;
    const TAIL: f64 = 0.02;
    let level = |step: i32| {
        let log_noise = 0.4 - STEP * f64::from(step);
        let usual = (-0.5 * (log_noise - 0.05_f64.ln()).powi(2)).exp() / TAU.sqrt();
        let probability = (1.0 - TAIL) * usual * STEP + TAIL / f64::from(COUNT);
        (log_noise, probability.ln())
    };
    (0..COUNT).map(level).collect()
});

pub struct Candidate {
    pub model: Model,
    /// The logarithm of its probability, up to a constant that all candidates share.
    pub evidence: f64,
    /// The expected relative variance of one measurement, if the model is true.
    noise: f64,
    solution: Solution,
    space: Space,
}

/// What the least squares were of.
enum Space {
    /// The terms, each divided by this to be near 1.
    Terms(Row),
    Logarithms,
}

impl Candidate {
    /// The variance of a new measurement at `x`, relative to `scale`, which is about its size.
    pub fn variance_at(&self, x: f64, scale: f64) -> f64 {
        let row = match self.space {
            Space::Logarithms => [1.0, x.ln(), 0.0],
            Space::Terms(norms) => {
                let mut row = [0.0; MOST_UNKNOWNS];
                for (position, (_, term)) in self.model.0.iter().enumerate() {
                    row[position] = term.at(x) / norms[position] / scale;
                }
                row
            }
        };
        self.noise * (1.0 + self.solution.leverage(row))
    }
}

/// `points` are (x, cost), with distinct x and some cost that is not zero.
pub fn all(points: &[(f64, f64)]) -> Vec<Candidate> {
    let total_weight: f64 = TERMS.iter().map(|(_, weight)| weight).sum();
    let mut found = Vec::new();
    found.extend(sum_of(&[Term::CONSTANT], CONSTANT_PRIOR, points));
    found.extend(power_law(points));
    for (term, weight) in TERMS {
        let share = weight / total_weight;
        found.extend(sum_of(&[term], ONE_TERM_PRIOR * share, points));
        // A steep term overtakes the constant within a short stretch, which is unlikely to be the measured one.
        let prior = CONSTANT_AND_TERM_PRIOR * share / term.power.max(1.0).powi(2);
        found.extend(sum_of(&[Term::CONSTANT, term], prior, points));
    }
    let prior = FALL_AND_RISE_PRIOR / (2 * OVERHEADS.len()) as f64;
    for overhead in OVERHEADS {
        found.extend(sum_of(&[DIVIDED_WORK, overhead], prior, points));
        let with_constant = [Term::CONSTANT, DIVIDED_WORK, overhead];
        found.extend(sum_of(&with_constant, prior, points));
    }
    found
}

fn sum_of(terms: &[Term], mut prior: f64, points: &[(f64, f64)]) -> Option<Candidate> {
    if terms.len() >= points.len() {
        return None;
    }
    let largest = points.iter().map(|(_, y)| y.abs()).fold(0.0, f64::max);
    let size = |y: f64| if y == 0.0 { largest } else { y.abs() };
    let mut rows = vec![[0.0; MOST_UNKNOWNS]; points.len()];
    let mut norms = [1.0; MOST_UNKNOWNS];
    for (position, term) in terms.iter().enumerate() {
        for (row, &(x, y)) in rows.iter_mut().zip(points) {
            row[position] = term.at(x) / size(y);
        }
        norms[position] = rows
            .iter()
            .map(|row| row[position].abs())
            .fold(0.0, f64::max);
        for row in &mut rows {
            row[position] /= norms[position];
        }
    }
    let targets: Vec<f64> = points.iter().map(|&(_, y)| y / size(y)).collect();
    let solution = solve(&rows, &targets, terms.len())?;
    let coefficient = |position: usize| solution.unknowns[position] / norms[position];
    let model = Model(
        (0..terms.len())
            .map(coefficient)
            .zip(terms.iter().copied())
            .collect(),
    );

    let is_cost = points.iter().all(|&(_, y)| y >= 0.0);
    if is_cost && model.0.iter().any(|(factor, _)| *factor < 0.0) {
        // Only beside a constant, and only if the term that wins in the end is positive.
        let [(constant, Term::CONSTANT), (factor, term)] = model.0[..] else {
            return None;
        };
        let lasting = if term > Term::CONSTANT {
            factor
        } else {
            constant
        };
        if lasting < 0.0 {
            return None;
        }
        // Beside a logarithm, the constant's sign depends on the unit of x.
        if term != TREE_DEPTH {
            prior *= DIFFERENCE_PRIOR;
        }
    }
    let space = Space::Terms(norms);
    Some(weighed(
        model,
        prior,
        solution,
        space,
        points.len(),
        terms.len(),
    ))
}

fn power_law(points: &[(f64, f64)]) -> Option<Candidate> {
    if points.iter().any(|&(x, y)| x <= 0.0 || y <= 0.0) {
        return None;
    }
    let rows: Vec<Row> = points.iter().map(|(x, _)| [1.0, x.ln(), 0.0]).collect();
    let targets: Vec<f64> = points.iter().map(|(_, y)| y.ln()).collect();
    let solution = solve(&rows, &targets, 2)?;
    let [log_factor, power, _] = solution.unknowns;
    let model = Model(vec![(log_factor.exp(), Term::new(power, 0))]);
    // Cauchy's density of the exponent.
    let density = 1.0 / (PI * USUAL_EXPONENT * (1.0 + (power / USUAL_EXPONENT).powi(2)));
    let prior = POWER_LAW_PRIOR * density;
    Some(weighed(
        model,
        prior,
        solution,
        Space::Logarithms,
        points.len(),
        2,
    ))
}

fn weighed(
    model: Model,
    prior: f64,
    solution: Solution,
    space: Space,
    point_count: usize,
    unknown_count: usize,
) -> Candidate {
    let freedom = (point_count - unknown_count) as f64;
    let by_level = NOISE_LEVELS.iter().map(|&(log_noise, log_probability)| {
        let variance = (2.0 * log_noise).exp();
        let fit = -freedom * log_noise - solution.squared_error / (2.0 * variance);
        (log_probability + fit, variance)
    });
    let by_level: Vec<(f64, f64)> = by_level.collect();
    let best = by_level.iter().map(|own| own.0).fold(f64::MIN, f64::max);
    let mut likelihood = 0.0;
    let mut noise = 0.0;
    for (log_likelihood, variance) in by_level {
        let weight = (log_likelihood - best).exp();
        likelihood += weight;
        noise += weight * variance;
    }
    let room = 0.5 * (unknown_count as f64 * TAU.ln() - solution.determinant.ln());
    Candidate {
        model,
        evidence: prior.ln() + best + likelihood.ln() + room,
        noise: noise / likelihood,
        solution,
        space,
    }
}
