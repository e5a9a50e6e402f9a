//! The names that could continue what is being typed in a formula.

use std::ops::Range;

use super::formulas::spelling;
use super::shared::SharedMetrics;
use crate::model::formula::Operator;
use crate::order::OrderBy;

const MOST_OFFERED: usize = 6;

#[derive(Debug, PartialEq)]
pub struct Completion {
    pub text: String,
    pub note: String,
}

/// The bytes of the name that ends at `cursor`, with its opening quote.
pub fn name_before(text: &str, cursor: usize) -> Range<usize> {
    let before = &text[..cursor];
    let start = match before.rfind('"') {
        Some(quote) if before.matches('"').count() % 2 == 1 => quote,
        _ => before
            .trim_end_matches(|letter: char| {
                letter.is_alphanumeric() || matches!(letter, '_' | ':')
            })
            .len(),
    };
    start..cursor
}

/// Those that begin with it come first. There are none for a number or a name that is complete.
pub fn complete(typed: &str, metrics: &SharedMetrics) -> Vec<Completion> {
    let is_complete = metrics.0.iter().any(|shared| shared.metric.name == typed);
    if is_complete || !typed.starts_with(|first: char| first == '"' || first.is_alphabetic()) {
        return Vec::new();
    }
    let typed = typed.trim_start_matches('"').to_lowercase();
    let usable = metrics
        .0
        .iter()
        .enumerate()
        .filter(|(_, shared)| shared.metric.has_values());
    let of_metrics =
        usable.filter(|(_, shared)| shared.metric.name.to_lowercase().contains(&typed));
    let of_metrics = of_metrics.map(|(number, shared)| Completion {
        text: spelling(&shared.metric.name),
        note: format!("${number}"),
    });
    let functions = Operator::FUNCTIONS
        .iter()
        .filter(|(name, ..)| !typed.is_empty() && name.starts_with(&typed));
    let mut found: Vec<Completion> = of_metrics
        .chain(functions.map(|(name, ..)| Completion {
            text: format!("{name}("),
            note: "function".into(),
        }))
        .collect();
    found.order_by_key(|completion| {
        !completion
            .text
            .trim_start_matches('"')
            .to_lowercase()
            .starts_with(&typed)
    });
    found.truncate(MOST_OFFERED);
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::metrics::SharedMetric;
    use crate::model::Metric;

    #[test]
    fn a_name_is_completed_inside_and_outside_quotes() {
        let metric = |name: &str| SharedMetric {
            across_runs: None,
            metric: Metric {
                name: name.into(),
                ..Metric::default()
            },
            runs: Vec::new(),
        };
        let metrics = SharedMetrics::from(Vec::from(
            ["PAPI_TOT_CYC", "cycles", "CPUTIME (sec)", "GKER:COUNT"].map(metric),
        ));
        let offered = |text: &str| -> Vec<String> {
            complete(&text[name_before(text, text.len())], &metrics)
                .into_iter()
                .map(|completion| completion.text)
                .collect()
        };
        assert_eq!(offered("2 * cy"), ["cycles", "PAPI_TOT_CYC"]);
        assert_eq!(offered("\"é\" / \"CPUTIME (s"), ["\"CPUTIME (sec)\""]);
        assert_eq!(name_before("2 * GKER:CO", 11), 4..11);
        assert_eq!(offered("2 * GKER:CO"), ["\"GKER:COUNT\""]);
        assert_eq!(offered("sq"), ["sqrt("]);
        assert!(
            offered("2 * cycles").is_empty()
                && offered("1e").is_empty()
                && offered("\"cycles\"").is_empty()
        );
    }
}
