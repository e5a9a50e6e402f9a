//! Reading expected values, and holding single numbers against them.

use rankscope::Context;
use serde_json::Value;

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text"))
}

/// The names from below the root down to the context.
pub fn path(context: Context<'_>) -> Vec<String> {
    let upwards = std::iter::successors(Some(context), |context| context.parent());
    let mut names: Vec<String> = upwards.map(|context| context.name().into_owned()).collect();
    names.pop();
    names.reverse();
    names
}

/// Within 1e-9 of the expected value, or of `scale` where that is larger. `None` is unknown.
#[track_caller]
pub fn assert_close(found: Option<f64>, expected: Option<f64>, scale: f64, what: &str) {
    let is_close = match (found, expected) {
        (Some(found), Some(expected)) => (found - expected).abs() <= 1e-9 * expected.abs().max(scale.abs()),
        _ => found == expected,
    };
    assert!(is_close, "{what} is {found:?}, not {expected:?}");
}
