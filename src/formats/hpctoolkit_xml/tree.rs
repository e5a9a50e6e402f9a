//! The shown tree, joined in order from chunks that are scanned in parallel.
//!
//! ```text
//! PF main                 main
//!   C line 7                solve, called from line 7
//!     PF solve                [I] dot, called from line 20
//!       Pr "" line 20
//!         Pr dot
//! ```

use std::ops::Range;

use super::chunk::{ABSENT, Chunk, Element, Item, Node, Scanner};
use super::functions::{Callee, Functions};
use super::header::Header;
use super::summary::Cells;
use super::tags;
use crate::bytes::Bytes;
use crate::error::Result;
use crate::model::{ContextId, FileId, Kind, Site, StoredId, Tree, TreeBuilder};
use crate::parallel;
use crate::progress::Progress;

/// Small enough for the processor's cache. Unit tests cross many chunk ends with small files.
const CHUNK_SIZE: u64 = if cfg!(test) { 509 } else { 256 << 10 };
/// So many are scanned while those before them are joined.
const CHUNKS_PER_WORKER: usize = 6;
const MOST_CHUNKS_AT_ONCE: usize = 32;
const MOST_NODES: usize = 1 << 30;
const ROOT_ID: u32 = 1;

pub struct Profile {
    pub tree: Tree,
    /// For each summary column, its values by context.
    pub columns: Vec<Cells>,
    /// The largest id of any element, which is the number of rows of a per-thread file.
    pub last_id: u32,
    /// Where each trace id lies; `None` is no activity.
    pub trace_ids: Vec<(u32, Option<ContextId>)>,
    pub warnings: Vec<String>,
}

pub fn read(file: &Bytes, header: &Header, progress: &Progress) -> Result<Profile> {
    let mut joiner = Joiner::new(file, header);
    let Some(start) = header.tree_start else {
        return Ok(joiner.finish());
    };
    let starts = (start..file.size()).step_by(CHUNK_SIZE as usize);
    let ranges: Vec<Range<u64>> = starts
        .map(|start| start..file.size().min(start + CHUNK_SIZE))
        .collect();
    progress.begin("Reading the tree", ranges.len() as u64);

    let scanner = Scanner::new(file, &header.metrics);
    let at_once = MOST_CHUNKS_AT_ONCE.min(CHUNKS_PER_WORKER * rayon::current_num_threads());
    let mut batches = ranges.chunks(at_once);
    let mut scanned: Vec<(Range<u64>, Result<Chunk>)> = Vec::new();
    while !joiner.open.is_empty() {
        let batch = batches.next().unwrap_or_default();
        if batch.is_empty() && scanned.is_empty() {
            return Err(tags::cut(file));
        }
        // Chunks inside one long comment would each search for its end.
        let passed = joiner.position;
        let ahead = batch.iter().filter(|bytes| bytes.end > passed);
        let (joined, next) = parallel::join(
            || {
                scanned
                    .into_iter()
                    .try_for_each(|(bytes, chunk)| joiner.join(bytes, chunk, &scanner))
            },
            || parallel::map(ahead, |bytes| (bytes.clone(), scanner.scan(bytes.clone()))),
        );
        joined?;
        if passed == 0 && joiner.position > start {
            joiner.reserve(start);
        }
        scanned = next;
        progress.advance(batch.len() as u64)?;
    }
    Ok(joiner.finish())
}

/// An element whose end tag is still to come.
#[derive(Clone, Copy)]
struct Open {
    element: Element,
    /// Its row, or for a call site the row that holds the call.
    context: ContextId,
    /// The file of the lines in it.
    file: FileId,
    /// Set on a call site, which has no row.
    call_line: Option<u32>,
    is_idle: bool,
}

struct Joiner<'a> {
    file: &'a Bytes,
    header: &'a Header,
    functions: Functions<'a>,
    builder: TreeBuilder,
    open: Vec<Open>,
    /// The end of the last tag that was joined.
    position: u64,
    columns: Vec<Cells>,
    /// For each item of the current chunk, the context that is open after it, and whether that is its own row.
    owners: Vec<(ContextId, bool)>,
    node_count: usize,
    last_id: u32,
    trace_ids: Vec<(u32, Option<ContextId>)>,
    has_undeclared_values: bool,
}

impl<'a> Joiner<'a> {
    fn new(file: &'a Bytes, header: &'a Header) -> Self {
        let context = ContextId::ROOT;
        let no_file = FileId::default();
        Self {
            file,
            header,
            functions: Functions::new(&header.names, file.size()),
            builder: TreeBuilder::new(Some(StoredId(ROOT_ID)), 0),
            open: vec![Open {
                element: Element::Root,
                context,
                file: no_file,
                call_line: None,
                is_idle: false,
            }],
            position: 0,
            columns: vec![Cells::default(); header.metrics.len()],
            owners: Vec::new(),
            node_count: 0,
            last_id: ROOT_ID,
            trace_ids: Vec::new(),
            has_undeclared_values: false,
        }
    }

    fn join(
        &mut self,
        bytes: Range<u64>,
        chunk: Result<Chunk>,
        scanner: &Scanner<'_>,
    ) -> Result<()> {
        if self.open.is_empty() || self.position >= bytes.end {
            return Ok(());
        }
        // A chunk that begins inside a comment or a quoted value may have taken some of that for a tag.
        let overlap = self.file.range(
            bytes.start,
            self.position.saturating_sub(bytes.start),
            "the XML",
        )?;
        let chunk = if overlap.contains(&b'<') {
            scanner.scan(self.position..bytes.end)?
        } else {
            chunk?
        };
        self.position = self.position.max(chunk.bytes.end);
        self.has_undeclared_values |= chunk.has_undeclared_values;
        self.add_items(&chunk)
            .map_err(|cause| tags::malformed(self.file, chunk.bytes.end, &cause))?;
        self.functions
            .copies
            .check()
            .map_err(|error| error.about(self.file.path()))?;
        for ((all, cells), column) in self
            .columns
            .iter_mut()
            .zip(chunk.columns)
            .zip(&self.header.metrics)
        {
            let counts_own_cost = column.is_raw && column.scope.is_none();
            all.append(cells, |item| {
                let (context, is_own_row) = self.owners[item as usize];
                (context.0, is_own_row | counts_own_cost)
            });
        }
        Ok(())
    }

    /// Expects the rest of the file to be like the tree so far, which began at `start`.
    fn reserve(&mut self, start: u64) {
        const SPARE: f64 = 1.2;
        let rest = self.file.size().saturating_sub(self.position);
        let growth = SPARE * rest as f64 / (self.position - start) as f64;
        self.builder.reserve_in_proportion(growth);
        for cells in &mut self.columns {
            cells.reserve_in_proportion(growth);
        }
    }

    fn add_items(&mut self, chunk: &Chunk) -> std::result::Result<(), String> {
        let items = &chunk.items;
        self.node_count += items.len() / 2;
        if self.node_count > MOST_NODES {
            return Err(format!(
                "the tree has more than the limit of {MOST_NODES} nodes"
            ));
        }
        // Looked up in a row, their misses of the cache overlap.
        let callee = |frame| self.functions.callee(frame);
        let callees: Vec<Callee> = chunk.frames.iter().map(callee).collect();
        let mut callees = callees.into_iter();
        self.owners.clear();
        for item in items {
            let Some(&(mut current)) = self.open.last() else {
                break;
            };
            match item {
                Item::Open(node) => {
                    current = self.add_node(node, current, &mut callees);
                    self.open.push(current);
                }
                Item::Close(element) if *element == current.element => drop(self.open.pop()),
                Item::Close(_) => {
                    return Err(format!(
                        "an end tag does not match its start, after node {}",
                        self.last_id
                    ));
                }
                Item::Anchor => {}
            }
            self.owners
                .push((current.context, current.call_line.is_none()));
        }
        Ok(())
    }

    /// `callees` are those of the frames from this node on.
    #[inline]
    fn add_node(
        &mut self,
        node: &Node,
        parent: Open,
        callees: &mut impl Iterator<Item = Callee>,
    ) -> Open {
        let mut open = Open {
            element: node.element,
            call_line: None,
            ..parent
        };
        let mut site = Site {
            kind: Kind::Line,
            file: parent.file,
            line: node.line,
            ..Site::default()
        };
        match node.element {
            Element::Root | Element::Statement => {}
            Element::Call => open.call_line = Some(node.line),
            Element::Loop => {
                site.kind = Kind::Loop;
                site.file = self.functions.file(node.file).unwrap_or(parent.file);
            }
            Element::Frame | Element::Inlined => {
                let callee = callees.next().unwrap_or_default();
                site.function = callee.function;
                site.file = callee.file;
                open.file = callee.file;
                open.is_idle |= callee.is_idle;
                if let Some(line) = parent.call_line {
                    site.call_file = parent.file;
                    site.call_line = line;
                }
                match node.element {
                    Element::Frame if callee.is_entry => site.kind = Kind::Entry,
                    Element::Frame => site.kind = Kind::Function,
                    _ if callee.is_nameless => open.call_line = Some(node.line),
                    _ if parent.call_line.is_some() => site.kind = Kind::Inlined,
                    _ => site.kind = Kind::Macro,
                }
            }
        }
        let id = if node.id == ABSENT {
            None
        } else {
            Some(node.id)
        };
        self.last_id = self.last_id.max(id.unwrap_or(0));
        if open.call_line.is_none() {
            open.context = self.builder.push(parent.context, site, id.map(StoredId));
        }
        if node.trace_id != ABSENT {
            let context = if open.is_idle {
                None
            } else {
                Some(open.context)
            };
            self.trace_ids.push((node.trace_id, context));
        }
        open
    }

    fn finish(mut self) -> Profile {
        let faults = [
            (
                self.has_undeclared_values,
                "values of metrics that it does not declare; they are left out",
            ),
            (
                self.functions.has_undeclared_names,
                "frames whose procedures it does not name",
            ),
        ];
        let found = faults.into_iter().filter(|&(is_found, _)| is_found);
        let symbols = std::mem::take(&mut self.functions.symbols);
        let tidy = || {
            self.columns.iter_mut().for_each(Cells::sort);
            // Freeing its many names takes as long as finishing the tree.
            drop(self.functions);
        };
        let (tree, ()) = parallel::join(|| self.builder.finish(symbols), tidy);
        Profile {
            tree,
            columns: self.columns,
            last_id: self.last_id,
            trace_ids: self.trace_ids,
            warnings: found
                .map(|(_, fault)| format!("{} has {fault}.", self.file.path().display()))
                .collect(),
        }
    }
}
