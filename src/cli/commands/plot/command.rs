//! The command that remakes a figure.

use std::fmt::Display;
use std::path::Path;

use clap::ValueEnum;

use super::Setup;
use super::row::RowAddress;
use crate::analysis::filter::Hide;
use crate::analysis::metrics::formulas::Formula;
use crate::analysis::metrics::library::with_inputs;
use crate::analysis::ranks::groups::Grouping;
use crate::analysis::run::Counting;
use crate::analysis::table::{RowId, Table};
use crate::analysis::view::ViewKind;
use crate::cli::options::effect::affects_plot;
use crate::engine::plot::{Plot, PlotKind};
use crate::engine::study::TableOf;
use crate::engine::{Engine, Query};
use crate::error::{Error, Result};
use crate::figure::Size;
use crate::figure::file::DEFAULT_DPI;
use crate::model::Scope;
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::rows::{FindRow, Target};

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
            is_kept = option_name(word).map_or(is_kept, |option| affects_plot(self.1, option, &given));
            is_kept
        })
    }
}

fn option_name(word: &str) -> Option<&str> {
    word.strip_prefix("--")?.split('=').next()
}

fn word(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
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
        let (table, row) = plot.locate(engine, progress)?;
        words.option("metric", Some(&plot.metric));
        row_words(plot, &table, row, &mut words, engine, progress)?;
        words.flag("exclusive", plot.scope == Scope::Exclusive);
        content_words(plot, &mut words);
        study_words(&plot.study, &table, &mut words);
        let formulas = &plot.study.formulas;
        let plotted = formulas.iter().find(|formula| formula.name == plot.metric);
        for Formula { name, text } in plotted.iter().flat_map(|it| with_inputs(it, formulas, &table.prepared.metrics)) {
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
    let all = ["rankscope", "plot"].into_iter().chain(words.effective()).chain(["-o", &output]);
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

/// The plainest option that leads to the row.
fn row_words(
    plot: &Plot,
    table: &Table,
    row: RowId,
    words: &mut Words,
    engine: &Engine,
    progress: &Progress,
) -> Result<()> {
    if row == RowId::ROOT {
        return Ok(());
    }
    let stands_alone = matches!(plot.kind, PlotKind::Ranks | PlotKind::Sorted | PlotKind::Histogram);
    let (name, value, target) = match table.stored_id(row, 0) {
        Some(id) => ("context", id.0.to_string(), Target::Context(id.0)),
        None => ("function", table.name(row).into_owned(), Target::Function(table.name(row).into_owned())),
    };
    let is_same = match engine.get(&FindRow(plot.study.clone(), target), progress).as_deref() {
        Ok(&(view, key)) if view == plot.view || stands_alone => {
            let other = engine.get(&TableOf(plot.study.clone(), view), progress)?;
            let is_twin =
                |twin| contexts(&other, twin) == contexts(table, row) && other.detail(twin) == table.detail(row);
            other.locate(key)?.is_some_and(is_twin)
        }
        _ => false,
    };
    match is_same {
        true => words.option(name, Some(value)),
        false => words.option("row", Some(RowAddress::of(&plot.study, plot.view, table.key(row)))),
    }
    Ok(())
}

/// What the row's values are made of, in each run and scope.
fn contexts(table: &Table, row: RowId) -> Vec<Vec<crate::model::ContextId>> {
    let of_run = |run: usize| {
        Scope::BOTH.map(|scope| {
            let mut contexts = Vec::new();
            table.rows.side(row, run).inspect(|&side| table.views[run].contexts(side, scope, &mut contexts));
            contexts
        })
    };
    (0..table.views.len()).flat_map(of_run).collect()
}

fn content_words(plot: &Plot, words: &mut Words) {
    words.choice("group", Some(plot.grouping).filter(|&grouping| grouping != Grouping::Rank));
    words.option("bins", plot.bins);
    words.choice("map", plot.map);
    words.option("top", plot.top);
    words.flag("inverted", plot.kind == PlotKind::Flame && plot.view == ViewKind::BottomUp);
    words.option("highlight", Some(&plot.highlight).filter(|text| !text.is_empty()));
    words.choice("traffic", plot.traffic);
    words.choice("amount", Some(plot.amount).filter(|&amount| amount != Default::default()));
    words.option("only", plot.only_run);
    words.option("depth", plot.timeline.depth);
    words.option("unfold", plot.timeline.unfold.as_ref());
    plot.timeline.counters.iter().for_each(|name| words.option("counter", Some(name)));
    plot.timeline.without.iter().for_each(|&layer| words.choice("without", Some(layer)));
}

fn study_words(study: &Study, table: &Table, words: &mut Words) {
    if study.runs.iter().any(|source| source.run.is_some()) {
        table.runs().iter().for_each(|run| words.option("run", Some(run.whole.origin.run)));
    }
    words.option("time", study.time.map(|range| format!("{}..{}", range.from, range.to)));
    words.option("ranks", study.ranks.positions.as_ref());
    words.option("process", study.ranks.processes.as_ref());
    words.option("thread", study.ranks.threads.as_ref());
    words.flag("all-ranks", study.counting == Counting::All);
    words.flag("per-process", study.per_process);
    if let Some(scaling) = &table.prepared.scaling {
        words.flag(scaling.kind.name(), true);
        let is_corrected = study.scaling.as_ref().is_some_and(|choice| !choice.workers.is_empty());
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
        words.option("literal", Some(&filter.pattern).filter(|pattern| filter.literal && pattern.contains(['*', '?'])));
    }
    study.metric_pairs.iter().for_each(|[one, other]| words.option("pair", Some(format!("{one}={other}"))));
}

fn setup_words(setup: &Setup, words: &mut Words) {
    words.choice("size", Some(setup.size).filter(|&size| size != Size::default()));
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
