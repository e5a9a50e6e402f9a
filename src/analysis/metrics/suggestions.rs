//! Formulas that are useful with whichever counters a run happens to have.

use super::formulas::{Formula, spelling};
use super::shared::SharedMetrics;

/// What stands for a metric in `FORMULAS`, and the names that profilers give that metric.
const INPUTS: [(&str, &[&str]); 9] = [
    (
        "{cycles}",
        &[
            "cycles",
            "PAPI_TOT_CYC",
            "perf::cycles",
            "cpu-cycles",
            "perf::cpu-cycles",
        ],
    ),
    (
        "{instructions}",
        &["instructions", "PAPI_TOT_INS", "perf::instructions"],
    ),
    (
        "{flops}",
        &["flops", "PAPI_DP_OPS", "PAPI_FP_OPS", "PAPI_FP_INS"],
    ),
    (
        "{misses}",
        &[
            "PAPI_L3_TCM",
            "PAPI_L2_TCM",
            "PAPI_L2_DCM",
            "PAPI_L1_DCM",
            "cache-misses",
        ],
    ),
    ("{time}", &["time", "REALTIME", "CPUTIME", "WALLCLOCK"]),
    ("{visits}", &["visits"]),
    ("{sent}", &["bytes_sent"]),
    ("{kernels}", &["GKER"]),
    ("{copies}", &["GXCOPY"]),
];

/// 16 is the flops per cycle of a core with two AVX2 FMA units, for the user to correct.
const FORMULAS: [(&str, &str); 8] = [
    ("waste", "16 * {cycles} - {flops}"),
    ("efficiency", "{flops} / (16 * {cycles})"),
    ("instructions per cycle", "{instructions} / {cycles}"),
    (
        "misses per 1000 instructions",
        "1000 * {misses} / {instructions}",
    ),
    ("time per visit", "{time} / {visits}"),
    ("bytes sent per visit", "{sent} / {visits}"),
    ("copy share", "{copies} / ({copies} + {kernels})"),
    ("percent of time", "100 * {time} / @{time}"),
];

/// Those whose inputs are all there.
pub fn suggestions(metrics: &SharedMetrics) -> Vec<Formula> {
    let find = |name: &&str| {
        metrics
            .position(name)
            .map(|position| &metrics.0[position].metric)
            .filter(|metric| metric.has_values())
    };
    let fill = |text: &str| {
        INPUTS
            .iter()
            .filter(|(mark, _)| text.contains(mark))
            .try_fold(text.to_owned(), |text, (mark, names)| {
                Some(text.replace(mark, &spelling(&names.iter().find_map(find)?.name)))
            })
    };
    FORMULAS
        .iter()
        .filter_map(|&(name, text)| {
            Some(Formula {
                name: name.into(),
                text: fill(text)?,
            })
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::metrics::SharedMetric;
    use crate::analysis::metrics::formulas::parse;
    use crate::model::Metric;

    #[test]
    fn suggestions_use_the_names_of_the_run_and_parse() {
        let metric = |name: &str| SharedMetric {
            across_runs: None,
            metric: Metric {
                name: name.into(),
                ..Metric::default()
            },
            runs: Vec::new(),
        };
        let metrics = SharedMetrics::from(Vec::from(
            ["CPUTIME (sec)", "PAPI_TOT_CYC", "PAPI_TOT_INS"].map(metric),
        ));
        let texts: Vec<String> = suggestions(&metrics)
            .into_iter()
            .map(|formula| formula.text)
            .collect();
        assert_eq!(
            texts,
            [
                "PAPI_TOT_INS / PAPI_TOT_CYC",
                "100 * \"CPUTIME (sec)\" / @\"CPUTIME (sec)\""
            ]
        );
        assert!(texts.iter().all(|text| parse(text, &metrics).is_ok()));
    }
}
