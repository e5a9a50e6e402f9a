//! What is known of a number that is not exact.
//!
//! A sum of maxima over ranks is at least the maximum of the sums, since another rank may be the slowest in each
//! part. Likewise a sum of minima is at most the minimum of the sums.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Bound {
    /// The true value is this or less.
    Upper,
    /// The true value is this or more.
    Lower,
    /// It is computed from bounds, and may be off either way.
    Approximate,
}

impl Bound {
    /// The word for it in CSV and JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Upper => "upper_bound",
            Self::Lower => "lower_bound",
            Self::Approximate => "approximate",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Upper => "upper bound",
            Self::Lower => "lower bound",
            Self::Approximate => "approximate",
        }
    }

    /// Of a sum of two numbers. `None` is exact.
    pub fn of_sum(one: Option<Self>, other: Option<Self>) -> Option<Self> {
        match (one, other) {
            (Some(one), Some(other)) if one != other => Some(Self::Approximate),
            _ => one.or(other),
        }
    }

    /// Of `first - second`, or of `first / second` where both are positive.
    pub fn of_difference(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        let negated = second.map(|bound| match bound {
            Self::Upper => Self::Lower,
            Self::Lower => Self::Upper,
            Self::Approximate => Self::Approximate,
        });
        Self::of_sum(first, negated)
    }
}
