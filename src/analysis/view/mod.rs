//! The three trees of one run. Each of their rows stands for a set of contexts, and its value on any
//! rank is those contexts' values combined.

mod bottom_up;
mod flat;
mod grown;
mod top_down;

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::model::{ContextId, Kind, Scope, Site, Symbols, Tree, base_name, index_type};
use crate::progress::Progress;

index_type! {
    /// A row of one run's view. In the top-down view it has the number of its context. Elsewhere the
    /// number depends on the order in which rows were opened, so it must never reach output.
    ViewRow
}

impl ViewRow {
    pub const ROOT: Self = Self(0);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ViewKind {
    #[default]
    TopDown,
    BottomUp,
    Flat(FlatLevel),
}

/// What the flat view's top rows are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::ValueEnum, Serialize, Deserialize)]
pub enum FlatLevel {
    Module,
    File,
    #[default]
    Function,
    Loop,
    /// Functions that share a name, as static ones in different files do, share a row.
    #[value(skip)]
    Name,
}

/// What a row says about its site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Role {
    /// The code itself.
    Code,
    /// In the bottom-up view: the site is a caller, and its call line is where it makes the call.
    Caller,
    /// In the flat view: the calls of a function from one line.
    Call,
    /// In the flat view: the load module of the site's function.
    Module,
    /// In the flat view: the file of the site's function.
    File,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RowSite {
    pub role: Role,
    pub site: Site,
}

impl RowSite {
    pub fn code(site: Site) -> Self {
        Self { role: Role::Code, site }
    }

    /// As stored: not demangled.
    pub fn name<'a>(&self, symbols: &'a Symbols) -> Cow<'a, str> {
        let or_unknown = |path: &'a str, unknown| if path.is_empty() { unknown } else { base_name(path) };
        match self.role {
            Role::Module => {
                or_unknown(symbols.module(symbols.function(self.site.function).module), "<unknown module>").into()
            }
            Role::File => or_unknown(symbols.file(self.site.file), "<unknown file>").into(),
            _ => self.site.name(symbols),
        }
    }

    /// The word for the row in CSV and JSON.
    pub fn kind_name(&self) -> &'static str {
        match self.role {
            Role::Module => "module",
            Role::File => "file",
            _ => self.site.kind.name(),
        }
    }

    /// Whether the row stands for a function's own code, so that such rows' exclusive values add up.
    pub fn is_procedure(&self) -> bool {
        self.role == Role::Code && self.site.kind.is_procedure()
    }

    pub fn is_named_by_place(&self) -> bool {
        matches!(self.site.kind, Kind::Loop | Kind::Line)
    }
}

/// Names a row by one of its contexts, and so outlasts the view that it came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Anchor {
    pub context: ContextId,
    pub aspect: Aspect,
}

/// Which of the rows that hold a context is meant. A view takes another view's aspect for `Itself`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Aspect {
    /// The context, or its code over all contexts.
    #[default]
    Itself,
    /// Bottom-up: the row so many callers up.
    Caller(u32),
    /// Flat: the row so many levels below that of an ancestor.
    Within(u32),
    Module,
    File,
}

pub trait View: Send + Sync {
    /// The memory of the rows that it has made so far. It does not wait for rows that are being made.
    fn heap_bytes(&self) -> usize {
        0
    }

    /// Makes the top rows ahead of their first use, in a way that can be cancelled.
    fn prepare(&self, _progress: &Progress) -> Result<()> {
        Ok(())
    }

    fn children(&self, row: ViewRow) -> Result<Vec<ViewRow>>;

    /// Cheaper than `children`, since it grows nothing.
    fn has_children(&self, row: ViewRow) -> bool;

    fn parent(&self, row: ViewRow) -> Option<ViewRow>;

    fn site(&self, row: ViewRow) -> RowSite;

    /// Appends the contexts whose values make the row's: all its instances for the exclusive scope,
    /// and only the outermost for the inclusive one, so that recursion counts once.
    fn contexts(&self, row: ViewRow, scope: Scope, contexts: &mut Vec<ContextId>);

    fn anchor(&self, row: ViewRow) -> Anchor;

    fn locate(&self, anchor: Anchor) -> Result<Option<ViewRow>>;
}

pub fn build(tree: Arc<Tree>, kind: ViewKind) -> Arc<dyn View> {
    match kind {
        ViewKind::TopDown => Arc::new(top_down::TopDown(tree)),
        ViewKind::BottomUp => Arc::new(grown::Grown::new(bottom_up::BottomUp::new(&tree), tree)),
        ViewKind::Flat(level) => Arc::new(grown::Grown::new(flat::Flat(level), tree)),
    }
}
