//! The formulas that the user keeps between starts.

use super::formulas::{Formula, MOST_FORMULAS, add_formulas, parse};
use super::shared::SharedMetrics;

const ROOM_FOR_NEW: usize = 10;

/// Takes out those that runs with these metrics can compute, each after the ones that it uses.
pub fn take_usable(formulas: &mut Vec<Formula>, metrics: &SharedMetrics) -> Vec<Formula> {
    let mut metrics = metrics.clone();
    let mut usable = Vec::new();
    loop {
        let known = usable.len();
        let is_added = |formula: &mut Formula| {
            add_formulas(std::slice::from_ref(formula), &mut metrics, &mut []).is_ok()
        };
        usable.extend(
            formulas
                .extract_if(.., is_added)
                .take(MOST_FORMULAS - ROOM_FOR_NEW - known),
        );
        if usable.len() == known {
            return usable;
        }
    }
}

/// The formula and those in use that it needs, without which saving it would be of no use.
pub fn with_inputs(formula: &Formula, in_use: &[Formula], metrics: &SharedMetrics) -> Vec<Formula> {
    let mut needed = vec![formula.clone()];
    for earlier in in_use
        .iter()
        .rev()
        .filter(|other| other.name != formula.name)
    {
        let uses_it = |user: &Formula| {
            let inputs = parse(&user.text, metrics)
                .map(|parsed| parsed.inputs())
                .unwrap_or_default();
            inputs
                .into_iter()
                .any(|input| metrics.0[input.index()].metric.name == earlier.name)
        };
        if needed.iter().any(uses_it) {
            needed.insert(0, earlier.clone());
        }
    }
    needed
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixture::experiment;

    #[test]
    fn a_formula_comes_with_its_inputs_or_not_at_all() {
        let saved = [
            ("waste", "peak * time"),
            ("other", "2 * flops"),
            ("time", "1"),
            ("peak", "16"),
            ("spare", "3"),
        ];
        let saved = saved.map(|(name, text)| Formula {
            name: name.into(),
            text: text.into(),
        });
        let mut metrics = SharedMetrics::pair(&[&experiment("main 1")], &[]).unwrap();
        let in_use = take_usable(&mut saved.to_vec(), &metrics);
        assert_eq!(in_use, [3, 4, 0].map(|position| saved[position].clone()));
        add_formulas(&in_use, &mut metrics, &mut []).unwrap();
        assert_eq!(
            with_inputs(&saved[0], &in_use, &metrics),
            [saved[3].clone(), saved[0].clone()]
        );
    }
}
