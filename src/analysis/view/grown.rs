//! What the flat and bottom-up views share: rows that group contexts, made only when their parent is opened.

use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use super::{Anchor, Aspect, RowSite, View, ViewRow};
use crate::cache::size::vec_bytes;
use crate::error::{Error, Result};
use crate::model::{ContextId, Kind, Scope, Site, Tree};
use crate::progress::Progress;

/// Every caller level of a deep recursion lists nearly all its calls again. This bounds them at about 1 GB.
const MOST_INSTANCES: usize = 128_000_000;

/// The contexts of one row.
pub struct Group {
    pub site: RowSite,
    pub aspect: Aspect,
    /// In pre-order.
    pub instances: Vec<ContextId>,
    /// Bottom-up only: for each instance, the frame on its call path that this row has reached.
    pub frames: Vec<ContextId>,
}

impl Group {
    pub fn new(site: RowSite, aspect: Aspect) -> Self {
        Self {
            site,
            aspect,
            instances: Vec::new(),
            frames: Vec::new(),
        }
    }

    fn heap_bytes(&self) -> usize {
        vec_bytes(&self.instances) + vec_bytes(&self.frames)
    }
}

/// Collects groups by a key, in order of first appearance.
pub struct Groups<K> {
    positions: FxHashMap<K, usize>,
    groups: Vec<Group>,
}

impl<K: Eq + Hash> Groups<K> {
    pub fn new() -> Self {
        Self {
            positions: FxHashMap::default(),
            groups: Vec::new(),
        }
    }

    pub fn entry(&mut self, key: K, make: impl FnOnce() -> Group) -> &mut Group {
        let position = *self.positions.entry(key).or_insert_with(|| {
            self.groups.push(make());
            self.groups.len() - 1
        });
        &mut self.groups[position]
    }

    pub fn finish(self) -> Vec<Group> {
        self.groups
    }
}

/// How a view groups contexts.
pub trait Arrangement: Send + Sync {
    fn heap_bytes(&self) -> usize {
        0
    }

    /// `contexts` are those of the tree, in order. They end early if the work is cancelled.
    fn top_groups(&self, tree: &Tree, contexts: impl Iterator<Item = ContextId>) -> Vec<Group>;

    fn groups_below(&self, tree: &Tree, group: &Group) -> Vec<Group>;

    fn has_groups_below(&self, tree: &Tree, group: &Group) -> bool;

    /// For each row from the top one down to the anchor's, a context that it holds.
    fn route(&self, tree: &Tree, anchor: Anchor) -> Option<Vec<ContextId>>;
}

struct Row {
    parent: Option<ViewRow>,
    group: Group,
    children: Option<Range<u32>>,
}

struct Rows {
    rows: Vec<Row>,
    instance_count: usize,
    /// The heap bytes of all groups.
    group_bytes: usize,
}

pub struct Grown<G> {
    tree: Arc<Tree>,
    arrangement: G,
    state: RwLock<Rows>,
    /// The heap bytes of `state`, which can be read while that is locked.
    bytes: AtomicUsize,
}

impl<G: Arrangement> Grown<G> {
    pub fn new(arrangement: G, tree: Arc<Tree>) -> Self {
        // Entries get no top row, so the root's exclusive value holds whatever cost is in no function.
        let mut root = Group::new(RowSite::code(Site::default()), Aspect::Itself);
        root.instances = tree
            .ids()
            .filter(|&context| matches!(tree.kind(context), Kind::Root | Kind::Entry))
            .collect();
        let group_bytes = root.heap_bytes();
        let rows = vec![Row {
            parent: None,
            group: root,
            children: None,
        }];
        let state = RwLock::new(Rows {
            rows,
            instance_count: 0,
            group_bytes,
        });
        Self {
            tree,
            arrangement,
            state,
            bytes: group_bytes.into(),
        }
    }

    /// Only the top rows take a pass over the whole tree, and `prepare` makes those in a way that can be cancelled.
    /// Any other row takes one over its own instances.
    fn grow(&self, row: ViewRow) -> Result<Range<u32>> {
        self.grow_unless_cancelled(row, || Ok(()))
    }

    fn grow_unless_cancelled(
        &self,
        row: ViewRow,
        check: impl Fn() -> Result<()>,
    ) -> Result<Range<u32>> {
        if let Some(children) = &self.state.read().rows[row.index()].children {
            return Ok(children.clone());
        }
        let mut state = self.state.write();
        let opened = &state.rows[row.index()];
        if let Some(children) = &opened.children {
            return Ok(children.clone());
        }
        let groups = match opened.parent {
            None => self
                .arrangement
                .top_groups(&self.tree, self.tree.ids().take_while(|_| check().is_ok())),
            Some(_) => self.arrangement.groups_below(&self.tree, &opened.group),
        };
        check()?;
        let instance_count = state.instance_count
            + groups
                .iter()
                .map(|group| group.instances.len())
                .sum::<usize>();
        if instance_count > MOST_INSTANCES {
            return Err(Error::new(format!(
                "the opened rows stand for more than {MOST_INSTANCES} calls"
            ))
            .advise("Open fewer levels."));
        }
        state.instance_count = instance_count;
        state.group_bytes += groups.iter().map(Group::heap_bytes).sum::<usize>();
        let children = state.rows.len() as u32..(state.rows.len() + groups.len()) as u32;
        state.rows.extend(groups.into_iter().map(|group| Row {
            parent: Some(row),
            group,
            children: None,
        }));
        let opened = &mut state.rows[row.index()];
        opened.children = Some(children.clone());
        let frames = std::mem::take(&mut opened.group.frames);
        state.group_bytes -= vec_bytes(&frames);
        self.bytes
            .store(vec_bytes(&state.rows) + state.group_bytes, Relaxed);
        Ok(children)
    }
}

impl<G: Arrangement> View for Grown<G> {
    fn heap_bytes(&self) -> usize {
        self.arrangement.heap_bytes() + self.bytes.load(Relaxed)
    }

    fn prepare(&self, progress: &Progress) -> Result<()> {
        self.grow_unless_cancelled(ViewRow::ROOT, || progress.check())
            .map(drop)
    }

    fn children(&self, row: ViewRow) -> Result<Vec<ViewRow>> {
        Ok(self.grow(row)?.map(ViewRow).collect())
    }

    fn has_children(&self, row: ViewRow) -> bool {
        if row == ViewRow::ROOT {
            return self.grow(row).is_ok_and(|children| !children.is_empty());
        }
        let row = &self.state.read().rows[row.index()];
        match &row.children {
            Some(children) => !children.is_empty(),
            None => self.arrangement.has_groups_below(&self.tree, &row.group),
        }
    }

    fn parent(&self, row: ViewRow) -> Option<ViewRow> {
        self.state.read().rows[row.index()].parent
    }

    fn site(&self, row: ViewRow) -> RowSite {
        self.state.read().rows[row.index()].group.site
    }

    fn contexts(&self, row: ViewRow, scope: Scope, contexts: &mut Vec<ContextId>) {
        let instances = &self.state.read().rows[row.index()].group.instances;
        if scope == Scope::Exclusive {
            return contexts.extend(instances);
        }
        let mut covered_until = 0;
        for &instance in instances {
            if instance.index() >= covered_until {
                covered_until = self.tree.subtree(instance).end;
                contexts.push(instance);
            }
        }
    }

    fn anchor(&self, row: ViewRow) -> Anchor {
        let group = &self.state.read().rows[row.index()].group;
        Anchor {
            context: group.instances[0],
            aspect: group.aspect,
        }
    }

    fn locate(&self, anchor: Anchor) -> Result<Option<ViewRow>> {
        if anchor.context == ContextId::ROOT {
            return Ok(Some(ViewRow::ROOT));
        }
        let Some(route) = self.arrangement.route(&self.tree, anchor) else {
            return Ok(None);
        };
        let mut row = ViewRow::ROOT;
        for context in route {
            let mut children = self.grow(row)?;
            let state = self.state.read();
            match children.find(|&child| {
                state.rows[child as usize]
                    .group
                    .instances
                    .binary_search(&context)
                    .is_ok()
            }) {
                Some(child) => row = ViewRow(child),
                None => return Ok(None),
            }
        }
        Ok(Some(row))
    }
}

/// The context itself if it is a procedure, or else the procedure that it lies in.
pub fn enclosing_procedure(tree: &Tree, context: ContextId) -> Option<ContextId> {
    std::iter::once(context)
        .chain(tree.ancestors(context))
        .find(|&above| tree.kind(above).is_procedure())
}
