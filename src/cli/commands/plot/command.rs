//! The command that remakes a figure.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::kind_options::uses;
use super::setup::Setup;
use crate::analysis::metrics::library::with_inputs;
use crate::cli::invocation::Invocation;
use crate::cli::option_list::{OptionList, shell_line};
use crate::engine::jobs::Task;
use crate::error::{Error, Result};
use crate::figure::Size;
use crate::figure::file::DEFAULT_DPI;
use crate::model::Scope;
use crate::progress::Progress;
use crate::protocol::Backend;
use crate::protocol::plot::{Plot, PlotKind, PlotOptions, Use};
use crate::protocol::rows::{PathsOf, Target};
use crate::protocol::summary::{Summary, SummaryOf};
use crate::remote::Host;
use crate::view::saved::Options;

#[derive(Clone, PartialEq)]
pub struct PlotCommandOf(pub Plot);

/// The part of the command that says what the plot shows.
pub struct PlotCommand {
    kind: PlotKind,
    runs: Vec<PathBuf>,
    options: Options,
}

impl Task for PlotCommandOf {
    type Output = PlotCommand;

    fn run(&self, backend: &dyn Backend, progress: &Progress) -> Result<Arc<PlotCommand>> {
        let Plot { of, options: own } = &self.0;
        if own.kind().uses(Use::ManyRuns) {
            return of_many_runs(&self.0).map(Arc::new);
        }
        let summary = backend.ask(SummaryOf(of.study.clone()), progress)?;
        let mut study = of.study.clone();
        study.formulas = match study
            .formulas
            .iter()
            .find(|formula| formula.name == of.metric)
        {
            Some(plotted) => with_inputs(plotted, &study.formulas, &summary.metrics),
            None => Vec::new(),
        };
        let mut options = OptionList::default();
        options.add_study(&study, &summary);
        options.values("metric", [&of.metric]);
        // An id would name another row in the next measurement, and a path names the same one or none.
        let row = PathsOf {
            study: of.study.clone(),
            rows: vec![(of.view, of.row)],
        };
        let paths = backend.ask(row, progress)?;
        options.values(
            "row",
            paths.iter().flatten().find(|path| !path.steps.is_empty()),
        );
        options.flag("exclusive", of.scope == Scope::Exclusive);
        options.values("only", of.only_run);
        add_own_options(own, &mut options)?;
        Ok(Arc::new(PlotCommand {
            kind: own.kind(),
            runs: study.given_paths(),
            options: options.0,
        }))
    }
}

fn of_many_runs(Plot { of, options: own }: &Plot) -> Result<PlotCommand> {
    let mut options = OptionList::default();
    options.add_study(&of.study, &Summary::default());
    options.values("metric", Some(&of.metric).filter(|name| !name.is_empty()));
    match &of.named_row {
        Some(Target::Function(name)) => options.values("function", [name]),
        Some(Target::Path(path)) => options.values("row", [path]),
        Some(Target::Context(id)) => options.values("context", [id]),
        Some(Target::Root) | None => {}
    }
    options.flag("exclusive", of.scope == Scope::Exclusive);
    add_own_options(own, &mut options)?;
    Ok(PlotCommand {
        kind: own.kind(),
        runs: of.study.given_paths(),
        options: options.0,
    })
}

impl PlotCommand {
    /// Quoted for a POSIX shell, and with absolute paths so that it works from any folder.
    pub fn line(&self, host: Option<&Host>, setup: &Setup, output: &Path) -> Result<String> {
        let absolute =
            |path: &Path| std::path::absolute(path).map_err(|cause| Error::in_file(path, cause));
        let address = |run: &PathBuf| match host {
            Some(host) => Ok(host.spell(run)),
            None => absolute(run),
        };
        let mut options = OptionList(self.options.clone());
        add_setup(setup, &mut options);
        let mut command = Invocation {
            command: format!("plot {}", self.kind.name()),
            paths: self.runs.iter().map(address).collect::<Result<_>>()?,
            ..Invocation::default()
        };
        // The window keeps its choices from one kind of plot to the next, and those without effect would draw a warning.
        let given: Vec<&str> = options.0.keys().map(String::as_str).collect();
        for (name, value) in &options.0 {
            if uses(self.kind, name, &given) {
                command.options.insert(
                    name.clone(),
                    value.values().iter().map(OsString::from).collect(),
                );
            }
        }
        command
            .options
            .insert("output".to_owned(), vec![absolute(output)?.into()]);
        shell_line(&command)
    }
}

/// Those that differ from the kind's defaults.
fn add_own_options(own: &PlotOptions, options: &mut OptionList) -> Result<()> {
    let defaults = fields(&own.kind().default_options())?;
    let text = |value: Value| match value {
        Value::String(text) => text,
        other => other.to_string(),
    };
    for field in fields(own)? {
        if defaults.contains(&field) {
            continue;
        }
        match field {
            (name, Value::Bool(is_set)) => options.flag(&name, is_set),
            (name, Value::Array(values)) => options.values(&name, values.into_iter().map(text)),
            (name, value) => options.values(&name, [text(value)]),
        }
    }
    Ok(())
}

/// With those of the structs that it flattens.
fn fields(options: &PlotOptions) -> Result<Vec<(String, Value)>> {
    let whole = serde_json::to_value(options)
        .map_err(|cause| Error::new(format!("internal error: {cause}")))?;
    let mut pending = vec![(String::new(), whole)];
    let mut fields = Vec::new();
    while let Some(field) = pending.pop() {
        match field {
            (_, Value::Object(inner)) => pending.extend(inner),
            plain => fields.push(plain),
        }
    }
    Ok(fields)
}

fn add_setup(setup: &Setup, options: &mut OptionList) {
    options.choice_unless("size", Some(setup.size), Size::default());
    options.values("width", setup.width);
    options.values("height", setup.height);
    options.values("font-size", setup.font_size);
    options.values("title", &setup.title);
    options.values("x-label", &setup.x_label);
    options.values("y-label", &setup.y_label);
    options.flag("no-legend", setup.no_legend);
    options.flag("log", setup.log);
    options.values("x-zoom", setup.x_zoom);
    options.values("y-zoom", setup.y_zoom);
    if setup.dpi != DEFAULT_DPI {
        options.values("dpi", [setup.dpi]);
    }
}
