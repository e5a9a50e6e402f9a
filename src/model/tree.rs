//! The calling-context tree as it is shown: parallel arrays in pre-order, so a subtree is a range.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::reserve::reserve_in_proportion;
use super::{ContextId, FileId, Function, FunctionId, StoredId, Symbols, base_name};
use crate::cache::size::{map_bytes, vec_bytes};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Kind {
    #[default]
    Root,
    /// `<program root>` and its like: a caller, but no function of the program.
    Entry,
    Function,
    /// An inlined call. Its cost is not part of its host's exclusive cost.
    Inlined,
    /// Inlined code whose cost is part of its host's exclusive cost too.
    Macro,
    /// A called frame in code without symbols, named `module@0xoffset`.
    Instruction,
    Loop,
    Line,
    /// A single instruction inside a function, named like `Instruction`.
    Address,
}

impl Kind {
    /// The word for it in CSV and JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Root => "root",
            Self::Entry => "entry",
            Self::Function => "function",
            Self::Inlined | Self::Macro => "inlined",
            Self::Instruction | Self::Address => "instruction",
            Self::Loop => "loop",
            Self::Line => "line",
        }
    }

    /// Whether the exclusive values of this kind add up to the program's total.
    pub fn is_procedure(self) -> bool {
        matches!(self, Self::Function | Self::Inlined | Self::Instruction)
    }

    /// Whether this kind is part of a call stack.
    pub fn is_frame(self) -> bool {
        self.is_procedure() || self == Self::Entry
    }

    /// A frame or a macro: what the bottom-up view lists as a caller, and what holds its loops' cost.
    pub fn is_caller(self) -> bool {
        self.is_frame() || self == Self::Macro
    }
}

/// The piece of code that a context stands for. Lines count from 1; 0 is unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site {
    pub kind: Kind,
    /// It names the context. The root, loops and lines have none.
    pub function: FunctionId,
    pub file: FileId,
    pub line: u32,
    pub call_file: FileId,
    pub call_line: u32,
}

impl Site {
    /// The row's name as stored, in the words hpcviewer's users know.
    pub fn name<'a>(&self, symbols: &'a Symbols) -> Cow<'a, str> {
        let place = |prefix: &str| {
            let file = match base_name(symbols.file(self.file)) {
                "" => "<unknown file>",
                file => file,
            };
            // An export names millions of rows, and `format!` would take several times as long.
            [prefix, file, ": ", itoa::Buffer::new().format(self.line)].concat()
        };
        match self.kind {
            Kind::Root => "Experiment Aggregate Metrics".into(),
            Kind::Loop => place("loop at ").into(),
            Kind::Line => place("").into(),
            _ => Cow::Borrowed(&symbols.function(self.function).name),
        }
    }
}

const NO_STORED_ID: u32 = u32::MAX;

#[derive(Debug)]
pub struct Tree {
    parents: Vec<ContextId>,
    subtree_ends: Vec<u32>,
    sites: Vec<Site>,
    stored_ids: Vec<u32>,
    /// Text that tells equal siblings apart, such as Score-P's parameters. Few contexts have any.
    details: FxHashMap<ContextId, Box<str>>,
    symbols: Arc<Symbols>,
}

impl Tree {
    /// Without the symbols, which a filtered tree shares with its original.
    pub fn heap_bytes(&self) -> usize {
        let arrays = vec_bytes(&self.parents)
            + vec_bytes(&self.subtree_ends)
            + vec_bytes(&self.sites)
            + vec_bytes(&self.stored_ids);
        arrays
            + map_bytes(&self.details)
            + self
                .details
                .values()
                .map(|detail| detail.len())
                .sum::<usize>()
    }

    /// The number of contexts, the root included.
    pub fn count(&self) -> usize {
        self.sites.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = ContextId> + ExactSizeIterator + use<> {
        (0..self.count() as u32).map(ContextId)
    }

    #[inline]
    pub fn parent(&self, context: ContextId) -> Option<ContextId> {
        if context == ContextId::ROOT {
            None
        } else {
            Some(self.parents[context.index()])
        }
    }

    /// From the parent up to the root.
    pub fn ancestors(&self, context: ContextId) -> impl Iterator<Item = ContextId> {
        std::iter::successors(self.parent(context), |&above| self.parent(above))
    }

    /// The indices of the context and of all below it.
    #[inline]
    pub fn subtree(&self, context: ContextId) -> Range<usize> {
        context.index()..self.subtree_ends[context.index()] as usize
    }

    #[inline]
    pub fn children(&self, context: ContextId) -> impl Iterator<Item = ContextId> {
        let end = self.subtree_ends[context.index()];
        let within = move |index: u32| {
            if index < end {
                Some(ContextId(index))
            } else {
                None
            }
        };
        // The next sibling begins where a child's subtree ends.
        std::iter::successors(within(context.0 + 1), move |child| {
            within(self.subtree_ends[child.index()])
        })
    }

    #[inline]
    pub fn site(&self, context: ContextId) -> &Site {
        &self.sites[context.index()]
    }

    #[inline]
    pub fn kind(&self, context: ContextId) -> Kind {
        self.site(context).kind
    }

    #[inline]
    pub fn function(&self, context: ContextId) -> &Function {
        self.symbols.function(self.site(context).function)
    }

    pub fn name(&self, context: ContextId) -> Cow<'_, str> {
        self.site(context).name(&self.symbols)
    }

    pub fn detail(&self, context: ContextId) -> Option<&str> {
        self.details.get(&context).map(|detail| &**detail)
    }

    #[inline]
    pub fn stored_id(&self, context: ContextId) -> Option<StoredId> {
        match self.stored_ids[context.index()] {
            NO_STORED_ID => None,
            id => Some(StoredId(id)),
        }
    }

    pub fn symbols(&self) -> &Arc<Symbols> {
        &self.symbols
    }

    /// Turns a value per context that counts only the context itself into one that counts its subtree.
    pub fn accumulate(&self, values: &mut [f64]) {
        // Children follow their parents, so one backward pass suffices.
        for index in (1..self.count()).rev() {
            values[self.parents[index].index()] += values[index];
        }
    }

    /// Turns each context's own cost into its exclusive value: a frame or a macro holds all that it
    /// does not call, and a loop only its direct lines.
    pub fn gather_exclusive(&self, values: &mut [f64]) {
        // For each context, its own cost and that of all below it up to the next frame.
        let mut in_frame = values.to_vec();
        for index in (1..self.count()).rev() {
            let kind = self.sites[index].kind;
            let parent = self.parents[index].index();
            if kind.is_caller() {
                values[index] = in_frame[index];
            }
            if !kind.is_frame() {
                in_frame[parent] += in_frame[index];
            }
            if matches!(kind, Kind::Line | Kind::Address) {
                values[parent] += values[index];
            }
        }
        values[0] = in_frame[0];
    }
}

/// Takes contexts in pre-order.
pub struct TreeBuilder {
    parents: Vec<ContextId>,
    sites: Vec<Site>,
    stored_ids: Vec<u32>,
    details: FxHashMap<ContextId, Box<str>>,
}

impl TreeBuilder {
    /// A tree that holds only the root, with room for `capacity` contexts.
    pub fn new(root_id: Option<StoredId>, capacity: usize) -> Self {
        let mut builder = Self {
            parents: Vec::with_capacity(capacity),
            sites: Vec::with_capacity(capacity),
            stored_ids: Vec::with_capacity(capacity),
            details: FxHashMap::default(),
        };
        builder.push(ContextId::ROOT, Site::default(), root_id);
        builder
    }

    /// `parent` must be the context pushed last, or one of its ancestors.
    #[inline]
    pub fn push(
        &mut self,
        parent: ContextId,
        site: Site,
        stored_id: Option<StoredId>,
    ) -> ContextId {
        self.parents.push(parent);
        self.sites.push(site);
        self.stored_ids
            .push(stored_id.map_or(NO_STORED_ID, |id| id.0));
        ContextId::new(self.sites.len() - 1)
    }

    /// Makes room for `growth` times as many contexts as it has, on top of those.
    pub fn reserve_in_proportion(&mut self, growth: f64) {
        reserve_in_proportion(&mut self.parents, growth);
        reserve_in_proportion(&mut self.sites, growth);
        reserve_in_proportion(&mut self.stored_ids, growth);
    }

    pub fn set_detail(&mut self, context: ContextId, detail: impl Into<Box<str>>) {
        self.details.insert(context, detail.into());
    }

    pub fn finish(self, symbols: impl Into<Arc<Symbols>>) -> Tree {
        let Self {
            parents,
            sites,
            stored_ids,
            details,
        } = self;
        let mut subtree_ends: Vec<u32> = (1..=sites.len() as u32).collect();
        for index in (1..sites.len()).rev() {
            let parent = parents[index].index();
            subtree_ends[parent] = subtree_ends[parent].max(subtree_ends[index]);
        }
        Tree {
            parents,
            subtree_ends,
            sites,
            stored_ids,
            details,
            symbols: symbols.into(),
        }
    }
}
