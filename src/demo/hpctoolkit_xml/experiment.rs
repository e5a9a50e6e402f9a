//! Writes `experiment.xml`, version 2.2.

use std::collections::BTreeMap;

use quick_xml::escape::escape;
use rustc_hash::{FxHashMap, FxHashSet};

use super::nodes::{Node, trace_id};
use crate::bytes::sink::Sink;
use crate::demo::recording::Recording;
use crate::error::Result;
use crate::model::{ContextId, FunctionId, Kind, Scope, Site, Tree};

/// The file's procedure without a name. The model gives its function without a name the same id.
const NAMELESS: FunctionId = FunctionId(0);
const SUFFIXES: [&str; 2] = ["(I)", "(E)"];

pub fn write(run: &Recording, nodes: &[Node], has_trace: bool, out: &mut Sink<'_>) -> Result<()> {
    let title = escape(&run.title);
    writeln!(
        out,
        "<?xml version=\"1.0\"?>\n<HPCToolkitExperiment version=\"2.2\">\n<Header n=\"{title}\">\n<Info>"
    )?;
    for (label, text) in &run.facts {
        writeln!(out, r#"<NV n="{}" v="{}"/>"#, escape(label), escape(text))?;
    }
    writeln!(
        out,
        "</Info>\n</Header>\n<SecCallPathProfile i=\"0\" n=\"{title}\">\n<SecHeader>"
    )?;
    write_metrics(run, out)?;
    if has_trace {
        let [first, last] = run.time_span();
        let range = format!(r#"db-min-time="{first}" db-max-time="{last}""#);
        let trace = format!(
            r#"<TraceDB i="0" u="1000000000" db-glob="*.hpctrace" {range} db-header-sz="32"/>"#
        );
        writeln!(out, "<TraceDBTable>\n{trace}\n</TraceDBTable>")?;
    }
    write_names(&run.tree, out)?;
    writeln!(out, "</SecHeader>\n<SecCallPathProfileData>")?;
    write_tree(run, nodes, has_trace, out)?;
    if has_trace {
        let id = nodes.len() + 1;
        let idle = run.tree.symbols().functions().len();
        writeln!(
            out,
            r#"<PF i="{id}" s="{id}" l="0" lm="0" f="0" n="{idle}">"#
        )?;
        writeln!(
            out,
            "<S i=\"{0}\" s=\"{0}\" l=\"0\" it=\"{1}\"/>\n</PF>",
            id + 1,
            trace_id(None)
        )?;
    }
    writeln!(
        out,
        "</SecCallPathProfileData>\n</SecCallPathProfile>\n</HPCToolkitExperiment>"
    )
}

fn write_metrics(run: &Recording, out: &mut Sink<'_>) -> Result<()> {
    let columns =
        || (0..2 * run.metrics.len()).map(|id| (id, &run.metrics[id / 2], SUFFIXES[id % 2]));
    let relation =
        |id: usize| format!(r#"t="{}" partner="{}""#, Scope::BOTH[id % 2].name(), id ^ 1);
    writeln!(out, "<MetricTable>")?;
    for (id, (name, description), suffix) in columns() {
        let name = escape(name);
        let description = escape(description);
        write!(
            out,
            r#"<Metric i="{id}" n="{name}:Sum {suffix}" v="derived-incr" md="{description}" "#
        )?;
        writeln!(out, r#"{} show="1" show-percent="1">"#, relation(id))?;
        writeln!(
            out,
            r#"<MetricFormula t="combine" frm="sum(${id}, ${id})"/>"#
        )?;
        writeln!(out, r#"<MetricFormula t="finalize" frm="${id}"/>"#)?;
        writeln!(
            out,
            "<Info><NV n=\"units\" v=\"events\"/></Info>\n</Metric>"
        )?;
    }
    writeln!(out, "</MetricTable>\n<MetricDBTable>")?;
    for (id, (name, _), suffix) in columns() {
        write!(
            out,
            r#"<MetricDB i="{id}" n="{} {suffix}" {} db-glob="*.metric-db" "#,
            escape(name),
            relation(id)
        )?;
        writeln!(
            out,
            r#"db-id="{id}" db-num-metrics="{}" db-header-sz="24"/>"#,
            2 * run.metrics.len()
        )?;
    }
    writeln!(out, "</MetricDBTable>")
}

fn write_names(tree: &Tree, out: &mut Sink<'_>) -> Result<()> {
    let symbols = tree.symbols();
    let functions = symbols.functions();
    writeln!(out, "<LoadModuleTable>")?;
    let modules: BTreeMap<_, _> = functions
        .iter()
        .map(|function| (function.module, symbols.module(function.module)))
        .collect();
    for (id, path) in modules {
        writeln!(out, r#"<LoadModule i="{}" n="{}"/>"#, id.0, escape(path))?;
    }
    writeln!(out, "</LoadModuleTable>\n<FileTable>")?;
    for (id, path) in symbols.files().iter().enumerate() {
        writeln!(out, r#"<File i="{id}" n="{}"/>"#, escape(&**path))?;
    }
    writeln!(out, "</FileTable>\n<ProcedureTable>")?;
    let sites = tree.ids().map(|context| tree.site(context));
    let entries: FxHashSet<_> = sites
        .filter(|site| site.kind == Kind::Entry)
        .map(|site| site.function)
        .collect();
    for (id, function) in functions.iter().enumerate() {
        let role = if entries.contains(&FunctionId::new(id)) {
            r#" f="4""#
        } else {
            ""
        };
        writeln!(
            out,
            r#"<Procedure i="{id}" n="{}"{role}/>"#,
            escape(&*function.name)
        )?;
    }
    writeln!(
        out,
        "<Procedure i=\"{}\" n=\"&lt;no activity&gt;\" f=\"3\"/>\n</ProcedureTable>",
        functions.len()
    )
}

fn write_tree(run: &Recording, nodes: &[Node], has_trace: bool, out: &mut Sink<'_>) -> Result<()> {
    let tree = &run.tree;
    let sums: Vec<_> = (0..run.metrics.len())
        .map(|metric| run.values(metric, 0..run.threads.len()))
        .collect();
    let mut static_ids = FxHashMap::default();
    // The name of each open element, and the index at which its subtree ends.
    let mut open: Vec<(&str, usize)> = Vec::new();
    for (index, &node) in nodes.iter().enumerate() {
        let (Node::Row(context) | Node::CallOf(context)) = node;
        while let Some((name, _)) = open.pop_if(|&mut (_, end)| end <= context.index()) {
            writeln!(out, "</{name}>")?;
        }
        if context != ContextId::ROOT {
            let (name, site) = element(tree, node);
            let next_id = static_ids.len() + nodes.len() + 3;
            let static_id = *static_ids.entry((name, site)).or_insert(next_id);
            write!(
                out,
                r#"<{name} i="{}" s="{static_id}" l="{}""#,
                index + 1,
                site.line
            )?;
            let module = tree.function(context).module;
            match name {
                "PF" | "Pr" => write!(
                    out,
                    r#" lm="{}" f="{}" n="{}""#,
                    module.0, site.file.0, site.function.0
                )?,
                "L" => write!(out, r#" f="{}""#, site.file.0)?,
                "S" if has_trace => write!(out, r#" it="{}""#, trace_id(Some(context)))?,
                _ => {}
            }
            out.put(if name == "Pr" { " a=\"1\">\n" } else { ">\n" })?;
            open.push((name, tree.subtree(context).end));
        }
        let values = sums
            .iter()
            .flat_map(|metric| node.values(metric))
            .enumerate();
        for (id, value) in values.filter(|&(_, value)| value != 0.0) {
            write!(out, r#"<M n="{id}" v="{value:.5e}"/>"#)?;
        }
        out.put("\n")?;
    }
    open.iter()
        .rev()
        .try_for_each(|(name, _)| writeln!(out, "</{name}>"))
}

/// The element's name, and the code that it stands for in any context.
fn element(tree: &Tree, node: Node) -> (&'static str, Site) {
    match node {
        Node::CallOf(context) => {
            let Site {
                kind,
                call_file: file,
                call_line: line,
                ..
            } = *tree.site(context);
            (
                if kind == Kind::Inlined { "Pr" } else { "C" },
                Site {
                    function: NAMELESS,
                    file,
                    line,
                    ..Site::default()
                },
            )
        }
        Node::Row(context) => {
            let Site {
                kind,
                function,
                file,
                line,
                ..
            } = *tree.site(context);
            let name = match kind {
                Kind::Root | Kind::Entry | Kind::Function | Kind::Instruction => "PF",
                Kind::Inlined | Kind::Macro => "Pr",
                Kind::Loop => "L",
                Kind::Line | Kind::Address => "S",
            };
            (
                name,
                Site {
                    function,
                    file,
                    line,
                    ..Site::default()
                },
            )
        }
    }
}
