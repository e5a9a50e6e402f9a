//! The command that remakes a figure.

use std::fmt::Display;
use std::path::Path;

use clap::ValueEnum;

use super::Setup;
use crate::analysis::filter::Hide;
use crate::analysis::metrics::formulas::Formula;
use crate::analysis::metrics::library::with_inputs;
use crate::analysis::ranks::groups::Grouping;
use crate::analysis::run::Counting;
use crate::analysis::table::Table;
use crate::analysis::view::ViewKind;
use crate::cli::options::effect::affects_plot;
use crate::engine::plot::{Plot, PlotKind};
use crate::engine::{Engine, Query};
use crate::error::{Error, Result};
use crate::figure::Size;
use crate::figure::file::DEFAULT_DPI;
use crate::model::Scope;
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::rows::PathsOf;

/// Arguments, not yet quoted, for a kind of plot.
#[derive(Clone, Debug, Default)]
pub struct Words(Vec<String>, PlotKind);

impl Words {
    fn flag(&mut self, name: &str, is_set: bool) {
        self.0.extend(is_set.then(|| format!("--{name}")));
    }

    fn option(&mut self, name: &str, value: Option<impl Display>) {
        match value.map(|value| value.to_string()) {
            // As a word of its own it would be taken for an option.
            Some(value) if value.starts_with('-') => self.0.push(format!("--{name}={value}")),
            Some(value) => self.0.extend([format!("--{name}"), value]),
            None => {}
        }
    }

    fn choice(&mut self, name: &str, value: Option<impl ValueEnum>) {
        self.option(name, value.map(|value| word(&value)));
    }

    /// Without the options that would draw a warning: the window keeps them from one kind of plot to the next.
    fn effective(&self) -> impl Iterator<Item = &str> {
        let given: Vec<&str> = self.0.iter().filter_map(|word| option_name(word)).collect();
        let mut is_kept = true;
        self.0.iter().map(String::as_str).filter(move |word| {
            is_kept =
                option_name(word).map_or(is_kept, |option| affects_plot(self.1, option, &given));
            is_kept
        })
    }
}

fn option_name(word: &str) -> Option<&str> {
    word.strip_prefix("--")?.split('=').next()
}

fn word(value: &impl ValueEnum) -> String {
    value
        .to_possible_value()
        .map(|value| value.get_name().to_owned())
        .unwrap_or_default()
}

/// The arguments that say what a plot shows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PlotWords(pub Plot);

impl Query for PlotWords {
    type Answer = Words;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Words> {
        let plot = &self.0;
        let mut words = Words(vec![word(&plot.kind)], plot.kind);
        for source in &plot.study.runs {
            words.0.push(absolute(&source.path)?);
        }
        let (table, _) = plot.locate(engine, progress)?;
        words.option("metric", Some(&plot.metric));
        row_words(plot, &mut words, engine, progress)?;
        words.flag("exclusive", plot.scope == Scope::Exclusive);
        content_words(plot, &mut words);
        study_words(&plot.study, &table, &mut words);
        let formulas = &plot.study.formulas;
        let plotted = formulas.iter().find(|formula| formula.name == plot.metric);
        for Formula { name, text } in plotted
            .iter()
            .flat_map(|it| with_inputs(it, formulas, &table.prepared.metrics))
        {
            words.option("derive", Some(format!("{name}={text}")));
        }
        Ok(words)
    }
}

/// Quoted for a POSIX shell.
pub fn command_line(plot: &Words, setup: &Setup, output: &Path) -> Result<String> {
    let mut words = plot.clone();
    setup_words(setup, &mut words);
    let output = absolute(output)?;
    let all = ["rankscope", "plot"]
        .into_iter()
        .chain(words.effective())
        .chain(["-o", &output]);
    shlex::try_join(all).map_err(|_| Error::new("a name holds a character that no command can"))
}

/// So that the command works from any folder.
fn absolute(path: &Path) -> Result<String> {
    let absolute = std::path::absolute(path).map_err(|cause| Error::in_file(path, cause))?;
    absolute
        .into_os_string()
        .into_string()
        .map_err(|_| Error::in_file(path, "this name is not Unicode, so no command can be shown"))
}

/// An id would name another row in the next measurement, and a path names the same one or none.
fn row_words(plot: &Plot, words: &mut Words, engine: &Engine, progress: &Progress) -> Result<()> {
    let paths = engine.get(
        &PathsOf {
            study: plot.study.clone(),
            rows: vec![(plot.view, plot.row)],
        },
        progress,
    )?;
    words.option(
        "row",
        paths.iter().flatten().find(|path| !path.steps.is_empty()),
    );
    Ok(())
}

fn content_words(plot: &Plot, words: &mut Words) {
    words.choice(
        "group",
        Some(plot.grouping).filter(|&grouping| grouping != Grouping::Rank),
    );
    words.option("bins", plot.bins);
    words.choice("map", plot.map);
    words.option("top", plot.top);
    words.flag(
        "inverted",
        plot.kind == PlotKind::Flame && plot.view == ViewKind::BottomUp,
    );
    words.option(
        "highlight",
        Some(&plot.highlight).filter(|text| !text.is_empty()),
    );
    words.choice("traffic", plot.traffic);
    words.choice(
        "amount",
        Some(plot.amount).filter(|&amount| amount != Default::default()),
    );
    words.option("only", plot.only_run);
    words.option("depth", plot.timeline.depth);
    words.option("unfold", plot.timeline.unfold.as_ref());
    plot.timeline
        .counters
        .iter()
        .for_each(|name| words.option("counter", Some(name)));
    plot.timeline
        .without
        .iter()
        .for_each(|&layer| words.choice("without", Some(layer)));
}

fn study_words(study: &Study, table: &Table, words: &mut Words) {
    if study.runs.iter().any(|source| source.run.is_some()) {
        table
            .runs()
            .iter()
            .for_each(|run| words.option("run", Some(run.whole.origin.run)));
    }
    words.option(
        "time",
        study
            .time
            .map(|range| format!("{}..{}", range.from, range.to)),
    );
    words.option("ranks", study.ranks.positions.as_ref());
    words.option("process", study.ranks.processes.as_ref());
    words.option("thread", study.ranks.threads.as_ref());
    words.flag("all-ranks", study.counting == Counting::All);
    words.flag("per-process", study.per_process);
    if let Some(scaling) = &table.prepared.scaling {
        words.flag(scaling.kind.name(), true);
        let is_corrected = study
            .scaling
            .as_ref()
            .is_some_and(|choice| !choice.workers.is_empty());
        let counts: Vec<String> = scaling.workers.iter().map(usize::to_string).collect();
        words.option("workers", is_corrected.then(|| counts.join(",")));
    }
    for filter in &study.filters {
        let name = match filter.hide {
            Hide::RowAndCallees => "hide",
            Hide::Row => "hide-frame",
            Hide::Callees => "hide-callees",
        };
        words.option(name, Some(&filter.pattern));
        words.option(
            "literal",
            Some(&filter.pattern).filter(|pattern| filter.literal && pattern.contains(['*', '?'])),
        );
    }
    study
        .metric_pairs
        .iter()
        .for_each(|[one, other]| words.option("pair", Some(format!("{one}={other}"))));
}

fn setup_words(setup: &Setup, words: &mut Words) {
    words.choice(
        "size",
        Some(setup.size).filter(|&size| size != Size::default()),
    );
    words.option("width", setup.width);
    words.option("height", setup.height);
    words.option("font-size", setup.font_size);
    words.option("title", setup.title.as_ref());
    words.option("x-label", setup.x_label.as_ref());
    words.option("y-label", setup.y_label.as_ref());
    words.flag("log", setup.log);
    words.option("x-zoom", setup.x_zoom);
    words.option("y-zoom", setup.y_zoom);
    words.option("dpi", Some(setup.dpi).filter(|&dpi| dpi != DEFAULT_DPI));
}
