//! Stores a recording as a sparse HPCToolkit database. A context's id in the files is its position in the tree.

mod meta;
mod output;
#[cfg(test)]
mod tests;
mod values;

use std::fmt::Write;
use std::path::Path;
use std::{fs, io};

use rustc_hash::FxHashMap;

use super::recording::Recording;
use crate::error::{Error, Result};
use crate::model::{ContextId, Kind, Site, Tree};
use output::Output;

/// Creates the folder, and replaces a database in it.
pub fn write(recording: &Recording, folder: &Path) -> Result<()> {
    let stored = StoredTree::of(&recording.tree);
    let write_files = || {
        fs::create_dir_all(folder.join("metrics"))?;
        meta::write(recording, &stored, &folder.join("meta.db"))?;
        values::write(recording, &stored, folder)?;
        if !recording.samples.is_empty() {
            write_trace(recording, &folder.join("trace.db"))?;
        }
        fs::write(folder.join("metrics/default.yaml"), presentation(recording))
    };
    write_files().map_err(|cause| Error::in_file(folder, cause))
}

/// The tree as the files have it, with each call below its line.
struct StoredTree {
    /// By id. The ids after the tree's own are those of `added`.
    parents: Vec<u32>,
    /// Lines that make calls and have no cost, and an entry point for a tree that has none.
    added: Vec<Site>,
}

impl StoredTree {
    fn of(tree: &Tree) -> Self {
        let parents = tree.ids().map(|context| tree.parent(context).unwrap_or(ContextId::ROOT).0).collect();
        let mut stored = Self { parents, added: Vec::new() };
        let mut entry = None;
        for outermost in tree.children(ContextId::ROOT).filter(|&child| tree.kind(child) != Kind::Entry) {
            let site = Site { kind: Kind::Entry, ..Site::default() };
            stored.parents[outermost.index()] = *entry.get_or_insert_with(|| stored.add(site, ContextId::ROOT));
        }
        for parent in tree.ids().skip(1) {
            let lines = tree.children(parent).filter(|&child| tree.kind(child) == Kind::Line);
            let mut lines: FxHashMap<_, _> =
                lines.map(|line| ((tree.site(line).file, tree.site(line).line), line.0)).collect();
            for call in tree.children(parent) {
                let &Site { kind, call_file: file, call_line: line, .. } = tree.site(call);
                if matches!(kind, Kind::Function | Kind::Inlined) && line > 0 {
                    let site = Site { kind: Kind::Line, file, line, ..Site::default() };
                    stored.parents[call.index()] =
                        *lines.entry((file, line)).or_insert_with(|| stored.add(site, parent));
                }
            }
        }
        stored
    }

    fn add(&mut self, site: Site, parent: ContextId) -> u32 {
        self.added.push(site);
        self.parents.push(parent.0);
        self.parents.len() as u32 - 1
    }

    fn site(&self, tree: &Tree, id: u32) -> Site {
        let added = (id as usize).checked_sub(tree.count());
        added.map_or_else(|| *tree.site(ContextId(id)), |position| self.added[position])
    }

    /// Greater for a child than for its parent, though a line may stand after the calls on it.
    fn turn(&self, tree: &Tree, id: u32) -> (u32, bool) {
        if matches!(self.site(tree, id).kind, Kind::Line | Kind::Entry) {
            (self.parents[id as usize], true)
        } else {
            (id, false)
        }
    }
}

#[derive(Clone, Copy)]
enum ValueScope {
    Function,
    Lexical,
    Execution,
}

impl ValueScope {
    const ALL: [Self; 3] = [Self::Function, Self::Lexical, Self::Execution];

    /// The two number spaces differ, as they do when hpcprof adds statistics.
    fn id(self, metric: usize, in_summary: bool) -> u16 {
        3 * metric as u16 + self as u16 + u16::from(in_summary)
    }
}

/// Real files hold their threads in any order; these hold them last to first, after the summary.
fn profile_of(recording: &Recording, thread: usize) -> u32 {
    (recording.threads.len() - thread) as u32
}

fn write_trace(recording: &Recording, path: &Path) -> io::Result<()> {
    let mut out = Output::create(path, b"trce", 1)?;
    let times = || recording.samples.iter().flatten().map(|sample| sample.time);
    let span = [times().min().unwrap_or(0), times().max().unwrap_or(0)];
    let mut traces = vec![[0; 3]; recording.samples.len()];
    let table = out.table(0, &span, &traces)?;
    for (thread, samples) in recording.samples.iter().enumerate() {
        let start = out.words([])?;
        for sample in samples {
            out.bytes(&sample.time.to_le_bytes())?;
            out.bytes(&sample.context.map_or(0, |context| context.0).to_le_bytes())?;
        }
        traces[thread] = [profile_of(recording, thread).into(), start, out.position()];
    }
    out.fill(table, traces.as_flattened())?;
    out.finish(b"trace.db")
}

fn presentation(recording: &Recording) -> String {
    let quoted = |text: &str| serde_json::Value::from(text);
    let (mut inputs, mut roots) = (String::new(), String::new());
    for (number, (name, description)) in recording.metrics.iter().enumerate() {
        let (name, description) = (quoted(name), quoted(description));
        for scope in ["execution", "lex_aware", "function"] {
            let _ = writeln!(
                inputs,
                "  - &m{number}-{scope} {{metric: {name}, scope: {scope}, formula: $$, combine: sum}}"
            );
        }
        let _ = writeln!(
            roots,
            "  - name: {name}\n    description: {description}\n    variants:\n      Sum:\n        \
             render: [number, percent]\n        formula:\n          inclusive: {{standard: *m{number}-execution}}\n          \
             exclusive: {{custom: *m{number}-lex_aware, standard: *m{number}-function}}"
        );
    }
    format!("version: 0\ninputs:\n{inputs}roots:\n{roots}")
}
