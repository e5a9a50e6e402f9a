//! Options that are written rather than parsed: for saved views, and for the commands that the window shows.

use std::fmt::Display;
use std::path::Path;

use clap::ValueEnum;

use super::invocation::Invocation;
use crate::analysis::filter::Hide;
use crate::analysis::run::Counting;
use crate::analysis::table::ScalingKind;
use crate::error::{Error, Result};
use crate::protocol::study::TimeRange;
use crate::protocol::summary::Summary;
use crate::protocol::{Source, Study};
use crate::view::saved::{OptionValue, Options};

/// Options that only restate a default are left out.
#[derive(Default)]
pub struct OptionList(pub Options);

impl OptionList {
    pub fn flag(&mut self, name: &str, is_set: bool) {
        if is_set {
            self.0.insert(name.to_owned(), OptionValue::Flag(true));
        }
    }

    pub fn values(&mut self, name: &str, values: impl IntoIterator<Item = impl Display>) {
        self.texts(
            name,
            values.into_iter().map(|value| value.to_string()).collect(),
        );
    }

    fn texts(&mut self, name: &str, values: Vec<String>) {
        if !values.is_empty() {
            self.0.insert(name.to_owned(), OptionValue::of(values));
        }
    }

    pub fn choices(&mut self, name: &str, choices: impl IntoIterator<Item = impl ValueEnum>) {
        let possible = choices
            .into_iter()
            .filter_map(|choice| choice.to_possible_value());
        self.values(name, possible.map(|value| value.get_name().to_owned()));
    }

    pub fn choice_unless<T: ValueEnum + PartialEq>(
        &mut self,
        name: &str,
        choice: Option<T>,
        default: T,
    ) {
        self.choices(name, choice.filter(|choice| *choice != default));
    }

    pub fn add_study(&mut self, study: &Study, summary: &Summary) {
        let given = study.given_runs();
        // Runs that are compared are the means of their repetitions unasked, but a file alone gives its first.
        let is_lone_mean = matches!(&summary.runs[..], [only] if only.repetitions > 1)
            && given.iter().all(|source| source.group.is_some())
            && study.choice().is_everything();
        if is_lone_mean || given.iter().any(|source| source.run.is_some()) {
            let which = |source: &&Source| match source.run {
                None if source.group.is_some() => "mean".to_owned(),
                run => run.unwrap_or(0).to_string(),
            };
            self.values("run", given.iter().map(which));
        }
        self.values("time", study.time.map(range_text));
        self.values("region", &study.region);
        self.values("ranks", &study.ranks.positions);
        self.values("process", &study.ranks.processes);
        self.values("thread", &study.ranks.threads);
        self.flag("all-ranks", study.counting == Counting::All);
        self.flag("raw-clocks", study.raw_clocks);
        self.flag("per-process", study.per_process);
        self.values("per-call", &study.per_call);
        let choice = study.choice();
        self.values("where", &choice.conditions);
        self.values("group-by", &choice.group_by);
        self.values("over", &study.over);
        if let (Some(choice), Some(scaling)) = (&study.scaling, &summary.scaling) {
            self.flag(scaling.kind.name(), scaling.kind != ScalingKind::Sweep);
            if !choice.workers.is_empty() && given.len() == scaling.workers.len() {
                self.values("workers", &scaling.workers);
            }
        }
        for (name, hide) in [
            ("hide", Hide::RowAndCallees),
            ("hide-frame", Hide::Row),
            ("hide-callees", Hide::Callees),
        ] {
            self.values(
                name,
                study
                    .filters
                    .iter()
                    .filter(|filter| filter.hide == hide)
                    .map(|filter| &filter.pattern),
            );
        }
        let literal = study
            .filters
            .iter()
            .filter(|filter| filter.literal && filter.pattern.contains(['*', '?']));
        self.values("literal", literal.map(|filter| &filter.pattern));
        self.values(
            "pair",
            study
                .metric_pairs
                .iter()
                .map(|[one, other]| format!("{one}={other}")),
        );
        self.values(
            "derive",
            study
                .formulas
                .iter()
                .map(|formula| format!("{}={}", formula.name, formula.text)),
        );
    }
}

pub fn range_text(range: TimeRange) -> String {
    if range.to.is_finite() {
        format!("{}..{}", range.from, range.to)
    } else {
        format!("{}..", range.from)
    }
}

/// Quoted for a POSIX shell.
pub fn shell_line(command: &Invocation) -> Result<String> {
    let mut words = Vec::new();
    for word in command.words() {
        let not_unicode = |word| {
            Error::in_file(
                Path::new(&word),
                "this name is not Unicode, so no command can be shown",
            )
        };
        words.push(word.into_string().map_err(not_unicode)?);
    }
    shlex::try_join(words.iter().map(String::as_str))
        .map_err(|_| Error::new("a name holds a character that no command can"))
}
