//! What the names of files and folders say about a run: its parameters.

use crate::model::{ParameterValue, Parameters};

/// Extensions that look like a key and a number.
const EXTENSIONS: [&str; 4] = ["otf2", "bz2", "lz4", "hdf5"];

/// The keys under which names count repetitions, or tell the day or the job.
const INCIDENTAL_KEYS: [&str; 11] = [
    "r",
    "rep",
    "repeat",
    "repetition",
    "run",
    "trial",
    "seed",
    "job",
    "jobid",
    "pid",
    "date",
];

/// PBS and Grid Engine name a job's output `NAME.o123456`. Fewer digits may be a level of optimisation.
const LEAST_JOB_DIGITS: usize = 4;

/// Each whole part between dots that is letters and then a number: `lulesh.p27.r1` has `p` and `r`. A later name
/// overrules an earlier one.
pub fn parameters_in<'a>(names: impl IntoIterator<Item = &'a str>) -> Parameters {
    let mut parameters = Parameters::default();
    for part in names.into_iter().flat_map(|name| name.split('.')) {
        let key = part.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let digits = &part[key.len()..];
        let is_word = !key.is_empty() && key.chars().all(char::is_alphabetic);
        if !is_word || digits.is_empty() || EXTENSIONS.contains(&part) {
            continue;
        }
        let is_job = matches!(key, "o" | "e") && digits.len() >= LEAST_JOB_DIGITS;
        let is_incidental = is_job || INCIDENTAL_KEYS.contains(&&*key.to_lowercase());
        parameters.insert(key, ParameterValue::parse(digits), is_incidental);
    }
    parameters
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_parts_of_letters_and_a_number_count() {
        let found = parameters_in(["n8", "run-7.x_3.a1b2.p27.r2.o123456.otf2"]);
        let listed: Vec<String> = found
            .iter()
            .map(|(key, own)| format!("{key}={} {}", own.value, own.is_incidental))
            .collect();
        assert_eq!(
            listed,
            ["n=8 false", "o=123456 true", "p=27 false", "r=2 true"]
        );
    }
}
