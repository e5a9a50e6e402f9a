//! What a study leaves out, in words.

use super::Study;
use super::study::TimeRange;
use crate::analysis::names::{demangle, shorten};
use crate::figure::number::NumberFormat;
use crate::figure::number::Style::Typeset;
use crate::figure::words::capitalised;

impl Study {
    /// `Only process 0-3 · 3.78 s to 4.10 s · 1 filter`, or nothing.
    pub fn describe_restrictions(&self) -> String {
        let sets = [
            ("rank", &self.ranks.positions),
            ("process", &self.ranks.processes),
            ("thread", &self.ranks.threads),
        ];
        let named: Vec<_> = sets
            .iter()
            .filter_map(|(noun, set)| Some(format!("{noun} {}", set.as_ref()?)))
            .collect();
        let ranks = (!named.is_empty()).then(|| format!("only {}", named.join("; ")));
        let filters =
            (!self.filters.is_empty()).then(|| Typeset.counted(self.filters.len(), "filter"));
        let per_call = self
            .per_call
            .as_ref()
            .map(|name| format!("per call of {name}"));
        let region = self
            .region
            .as_ref()
            .map(|name| format!("within {}", shorten(&demangle(name))));
        let parts: Vec<String> = [
            ranks,
            region,
            self.time.map(TimeRange::describe),
            filters,
            per_call,
        ]
        .into_iter()
        .flatten()
        .collect();
        capitalised(&parts.join(" · "))
    }
}

impl TimeRange {
    pub fn describe(self) -> String {
        let Self { from, to } = self;
        let (length, format) = (
            to - from,
            NumberFormat::new("s", if to.is_finite() { to } else { from }),
        );
        if !to.is_finite() {
            return format!("{} to the end", format.with_unit(from));
        }
        if length > to / 100.0 {
            return format!("{} to {}", format.with_unit(from), format.with_unit(to));
        }
        // The two ends would read alike.
        let decimals = (2.0 - length.log10().floor()).clamp(0.0, 9.0) as usize;
        format!(
            "{} from {} s",
            Typeset.quantity(length, "s"),
            Typeset.fixed(from, decimals)
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_range_late_in_the_run_is_told_by_its_length() {
        let mut study = Study {
            time: Some(TimeRange {
                from: 1.552854,
                to: 1.553363,
            }),
            ..Study::default()
        };
        study.ranks.processes = Some("0-3".parse().unwrap());
        let text = study
            .describe_restrictions()
            .replace(char::is_whitespace, " ");
        assert_eq!(text, "Only process 0-3 · 509 µs from 1.552854 s");
        assert_eq!(Study::default().describe_restrictions(), "");
    }
}
