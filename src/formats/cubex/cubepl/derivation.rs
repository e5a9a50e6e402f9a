//! Gives a report's derived metrics their values, or the reason why they have none.

use std::sync::{Arc, Weak};

use rustc_hash::{FxHashMap, FxHashSet};

use super::environment::Environment;
use super::formula::{Formula, PostDerived};
use super::interpreter::{Elements, Interpreter, Limits};
use super::parser::parse;
use super::predefined::Predefined;
use super::prederived::PreDerived;
use super::syntax::{MetricName, Names, Script};
use crate::cache::Cache;
use crate::error::Result;
use crate::formats::cubex::anchor::{Anchor, MetricDefinition};
use crate::formats::cubex::opened::OpenedReport;
use crate::formats::cubex::values::Source;
use crate::model::{Combine, Content, Metric, MetricId, Scope, Tree};
use crate::progress::Progress;

const MOST_DERIVED_METRICS: usize = 1000;
const MOST_SCRIPT_BYTES: usize = 1 << 20;
/// Of metrics that are made of each other. Reading one recurses through them.
const MOST_LEVELS: usize = 24;
/// Of the metrics that reading one reads, each as often as it is reached.
const MOST_READS: usize = 1000;

/// Why a metric is unavailable.
type Outcome<T> = std::result::Result<T, String>;

/// `definitions`, `metrics` and `sources` are by `MetricId`. Those of the derived metrics are completed.
pub fn derive(
    report: &OpenedReport,
    tree: &Arc<Tree>,
    definitions: &[&MetricDefinition],
    metrics: &mut [Metric],
    sources: &mut [Source],
    cache: &Weak<Cache>,
    progress: &Progress,
) -> Result<()> {
    let derived: Vec<MetricId> = (0..definitions.len())
        .filter(|&index| definitions[index].is_derived() && !definitions[index].is_void)
        .map(MetricId::new)
        .collect();
    if derived.is_empty() {
        return Ok(());
    }
    let prepared = prepare(report, tree, definitions, &derived, metrics, progress);
    progress.check()?;
    match prepared {
        Ok((environment, scripts)) => Derivation {
            environment: Arc::new(environment),
            definitions,
            reads: vec![0; metrics.len()],
            metrics,
            sources,
            cache,
            progress,
        }
        .define_all(scripts),
        Err(reason) => {
            for id in derived {
                metrics[id.index()].content = Content::Unavailable(reason.clone());
            }
        }
    }
    progress.check()
}

/// Parses the scripts and runs the initialisation. Metrics that need no evaluation get their content.
fn prepare(
    report: &OpenedReport,
    tree: &Arc<Tree>,
    definitions: &[&MetricDefinition],
    derived: &[MetricId],
    metrics: &mut [Metric],
    progress: &Progress,
) -> Outcome<(Environment, Vec<(MetricId, Script)>)> {
    let anchor = &report.anchor;
    let script_size = |metric: &MetricDefinition| metric.script.len() + metric.initialisation.len();
    let script_bytes: usize = anchor.metrics.iter().map(script_size).sum();
    if derived.len() > MOST_DERIVED_METRICS || script_bytes > MOST_SCRIPT_BYTES {
        return Err(format!(
            "the report's CubePL is beyond the limit of {MOST_DERIVED_METRICS} metrics or {MOST_SCRIPT_BYTES} bytes"
        ));
    }
    let mut names = Names::default();
    let mut variable = |name: &str| names.variables.insert_full(name.into()).0;
    let current_call_path = variable("calculation::callpath::id");
    let current_region = variable("calculation::region::id");
    let mut scripts = Vec::new();
    for &id in derived {
        match script_of(definitions[id.index()], &metrics[id.index()], &mut names) {
            Ok(script) => scripts.push((id, script)),
            Err(reason) => metrics[id.index()].content = Content::Unavailable(reason),
        }
    }
    let (elements, voided) = initialise(anchor, &mut names, progress)
        .map_err(|cause| format!("the report's CubePL initialisation fails: {cause}"))?;

    // The first of a name counts.
    let ids: FxHashMap<&str, MetricId> = (0..definitions.len())
        .rev()
        .map(|index| (&*definitions[index].name, MetricId::new(index)))
        .collect();
    let mut named = Vec::new();
    for (position, name) in names.metrics.iter().enumerate() {
        let Some(&id) = ids.get(&**name) else {
            named.push(None);
            continue;
        };
        let metric = &mut metrics[id.index()];
        if voided.contains(&position) && definitions[id.index()].is_derived() {
            metric.content = Content::Empty;
            metric.hidden = true;
        }
        let is_zero = matches!(metric.content, Content::Empty);
        named.push(if is_zero { None } else { Some(id) });
    }
    scripts.retain(|(id, _)| !matches!(metrics[id.index()].content, Content::Empty));

    let call_paths = anchor.call_paths.iter();
    let environment = Environment {
        tree: tree.clone(),
        locations: anchor.locations.len(),
        call_paths: call_paths.map(|path| (path.id, path.region)).collect(),
        current_call_path,
        current_region,
        elements,
        metrics: named,
        // Equal shares keep the outcome from depending on which metric is read first.
        limits: Limits {
            steps: most_steps(anchor) / derived.len() as u64,
            elements: 1000,
        },
        late_warnings: report.late_warnings.clone(),
    };
    Ok((environment, scripts))
}

/// For the initialisation, and again for all metrics together. Score-P's rules take about 100 steps per call path
/// for the first, and about 15 for each metric.
fn most_steps(anchor: &Anchor) -> u64 {
    20_000_000 + 10_000 * anchor.call_paths.len() as u64
}

fn script_of(definition: &MetricDefinition, metric: &Metric, names: &mut Names) -> Outcome<Script> {
    if definition.has_own_aggregation || metric.over_contexts != Combine::Sum {
        return Err("its CubePL values are not combined by adding, which is not supported".into());
    }
    if definition.script.is_empty() {
        return Err("it has no CubePL formula".into());
    }
    parse(&definition.script, names).map_err(|cause| format!("in its CubePL, {cause}"))
}

/// The variables' elements after all initialisation scripts, and the metrics that those have made zero.
fn initialise(
    anchor: &Anchor,
    names: &mut Names,
    progress: &Progress,
) -> Outcome<(Elements, FxHashSet<MetricName>)> {
    let mut scripts = Vec::new();
    for metric in &anchor.metrics {
        if !metric.initialisation.is_empty() {
            scripts.push(parse(&metric.initialisation, names)?);
        }
    }
    let mut elements = Elements::default();
    for (variable, name) in names.variables.iter().enumerate() {
        if let Some(predefined) = Predefined::named(name) {
            for (index, value) in predefined.elements(anchor) {
                elements.insert((variable, index), value);
            }
        }
    }
    let limits = Limits {
        steps: most_steps(anchor),
        elements: 500_000 + 32 * anchor.call_paths.len(),
    };
    let mut interpreter = Interpreter::new(&elements, &[], limits, progress);
    for script in &scripts {
        interpreter.initialise(script)?;
    }
    let Interpreter {
        assigned, voided, ..
    } = interpreter;
    elements.extend(assigned);
    Ok((elements, voided))
}

struct Derivation<'a> {
    environment: Arc<Environment>,
    definitions: &'a [&'a MetricDefinition],
    /// For each metric, how many others are read for it.
    reads: Vec<usize>,
    metrics: &'a mut [Metric],
    sources: &'a mut [Source],
    cache: &'a Weak<Cache>,
    progress: &'a Progress,
}

impl Derivation<'_> {
    /// Each metric after those that it reads.
    fn define_all(&mut self, mut waiting: Vec<(MetricId, Script)>) {
        for _ in 0..MOST_LEVELS {
            let undefined: FxHashSet<MetricId> = waiting.iter().map(|(id, _)| *id).collect();
            let ready: Vec<_> = waiting
                .extract_if(.., |(_, script)| {
                    !self.inputs(script).iter().any(|id| undefined.contains(id))
                })
                .collect();
            for (id, script) in ready {
                let content = self.define(id, script);
                self.metrics[id.index()].content = content.unwrap_or_else(Content::Unavailable);
            }
        }
        for (id, _) in waiting {
            self.metrics[id.index()].content = Content::Unavailable(format!(
                "its CubePL leads to metrics that refer to each other in a circle, or more than {MOST_LEVELS} deep"
            ));
        }
    }

    fn inputs(&self, script: &Script) -> Vec<MetricId> {
        let names = script.metrics.iter();
        names
            .filter_map(|&name| self.environment.metrics[name])
            .collect()
    }

    fn define(&mut self, id: MetricId, script: Script) -> Outcome<Content> {
        let inputs = self.inputs(&script);
        let mut reads = 0;
        for input in &inputs {
            let metric = &self.metrics[input.index()];
            if matches!(metric.content, Content::Unavailable(_)) {
                return Err(format!("it needs {}, which is unavailable", metric.name));
            }
            reads += 1 + self.reads[input.index()];
        }
        if reads > MOST_READS {
            return Err(format!(
                "its CubePL reads more than the limit of {MOST_READS} metrics"
            ));
        }
        self.reads[id.index()] = reads;

        let scope = match &*self.definitions[id.index()].storage {
            "PREDERIVED_EXCLUSIVE" => Scope::Exclusive,
            "PREDERIVED_INCLUSIVE" => Scope::Inclusive,
            _ => return self.define_on_sums(id, &script),
        };
        let ratios = inputs.into_iter().filter(|&input| !self.adds_up(input));
        let metric = PreDerived::new(
            self.metrics[id.index()].name.clone(),
            script,
            scope,
            ratios.collect(),
            self.environment.clone(),
            self.cache,
        );
        self.sources[id.index()] = Source::Computed(Box::new(metric));
        Ok(Content::Stored)
    }

    fn define_on_sums(&mut self, id: MetricId, script: &Script) -> Outcome<Content> {
        if script.needs_call_path {
            return Err(
                "its CubePL asks for the call path of a sum, which can have several".into(),
            );
        }
        let environment = &*self.environment;
        let found = Interpreter::new(
            &environment.elements,
            &environment.metrics,
            environment.limits,
            self.progress,
        )
        .formula(script, &[])
        .map_err(|cause| format!("its CubePL fails: {cause}"))?;
        let formula = Formula::new(found.expression, &|input| self.adds_up(input));
        // A sum or difference of costs is a cost: it has shares, and filters can move it.
        let content = if formula.is_zero() {
            Content::Empty
        } else if formula.is_linear && !formula.has_fixed_scope() {
            Content::Stored
        } else {
            Content::Formula {
                inclusive: Some(formula.expression.clone()),
                exclusive: Some(formula.expression.clone()),
            }
        };
        self.sources[id.index()] = Source::Computed(Box::new(PostDerived {
            formula,
            contexts: environment.tree.count(),
            locations: environment.locations,
        }));
        Ok(content)
    }

    fn adds_up(&self, id: MetricId) -> bool {
        self.metrics[id.index()].is_additive()
    }
}
