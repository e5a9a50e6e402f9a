//! The tree that remains. With `wrap` hidden:
//!
//! ```text
//! main            main
//!   wrap            send      both calls, merged
//!     send
//!   send
//! ```

use rustc_hash::FxHashMap;

use super::pattern::Hide;
use crate::cache::size::vec_bytes;
use crate::error::Result;
use crate::model::{ContextId, Site, Tree, TreeBuilder};
use crate::progress::Progress;

/// Relates the contexts of a tree and of its filtered form.
pub struct ContextMap {
    /// For each original context, its new context or else that of its nearest remaining ancestor.
    shown: Vec<ContextId>,
    /// The original contexts that each new one merges, end to end.
    sources: Vec<ContextId>,
    source_starts: Vec<u32>,
    /// For each filter, whether it matches any context.
    pub has_matched: Vec<bool>,
}

impl ContextMap {
    pub fn heap_bytes(&self) -> usize {
        vec_bytes(&self.shown) + vec_bytes(&self.sources) + vec_bytes(&self.source_starts)
    }

    pub fn shown(&self, original: ContextId) -> ContextId {
        self.shown[original.index()]
    }

    /// Never empty, and none lies below another.
    pub fn sources(&self, shown: ContextId) -> &[ContextId] {
        &self.sources[self.source_starts[shown.index()] as usize
            ..self.source_starts[shown.index() + 1] as usize]
    }

    pub fn shown_count(&self) -> usize {
        self.source_starts.len() - 1
    }

    fn add(&mut self, shown: ContextId, sources: &[ContextId]) {
        sources
            .iter()
            .for_each(|source| self.shown[source.index()] = shown);
        self.sources.extend(sources);
        self.source_starts.push(self.sources.len() as u32);
    }
}

/// A context of the new tree that is yet to be added.
struct Pending {
    parent: ContextId,
    site: Site,
    sources: Vec<ContextId>,
}

pub fn reshape(
    tree: &Tree,
    hidden: &[Option<Hide>],
    progress: &Progress,
) -> Result<(Tree, ContextMap)> {
    const UNPLACED: ContextId = ContextId(u32::MAX);
    let mut builder = TreeBuilder::new(tree.stored_id(ContextId::ROOT), tree.count());
    let mut map = ContextMap {
        shown: vec![UNPLACED; tree.count()],
        sources: Vec::new(),
        source_starts: vec![0],
        has_matched: Vec::new(),
    };
    map.add(ContextId::ROOT, &[ContextId::ROOT]);
    let mut pending = remaining_children(tree, hidden, ContextId::ROOT, &[ContextId::ROOT]);
    pending.reverse();
    while let Some(Pending {
        parent,
        site,
        sources,
    }) = pending.pop()
    {
        progress.check()?;
        let context = builder.push(parent, site, tree.stored_id(sources[0]));
        if let Some(detail) = tree.detail(sources[0]) {
            builder.set_detail(context, detail);
        }
        map.add(context, &sources);
        if hidden[sources[0].index()] != Some(Hide::Callees) {
            pending.extend(
                remaining_children(tree, hidden, context, &sources)
                    .into_iter()
                    .rev(),
            );
        }
    }
    for context in tree.ids() {
        if let Some(parent) = tree.parent(context)
            && map.shown(context) == UNPLACED
        {
            map.shown[context.index()] = map.shown(parent);
        }
    }
    Ok((builder.finish(tree.symbols().clone()), map))
}

fn remaining_children(
    tree: &Tree,
    hidden: &[Option<Hide>],
    parent: ContextId,
    sources: &[ContextId],
) -> Vec<Pending> {
    let mut children = Vec::new();
    let mut moved = Vec::new();
    for &source in sources {
        for child in tree.children(source) {
            // Pre-order lets one cursor step into a hidden row, and over a remaining or removed subtree.
            let below = tree.subtree(child);
            let mut hidden_call: Option<ContextId> = None;
            let mut cursor = child;
            while below.contains(&cursor.index()) {
                hidden_call =
                    hidden_call.filter(|&call| tree.subtree(call).contains(&cursor.index()));
                let mut site = *tree.site(cursor);
                match hidden[cursor.index()] {
                    Some(Hide::Row) => {
                        if hidden_call.is_none() && site.kind.is_frame() {
                            hidden_call = Some(cursor);
                        }
                        cursor.0 += 1;
                        continue;
                    }
                    Some(Hide::RowAndCallees) => {}
                    Some(Hide::Callees) | None => {
                        // The remaining caller reaches this frame from the line where it made the hidden call.
                        if let Some(call) = hidden_call
                            && site.kind.is_frame()
                        {
                            site.call_file = tree.site(call).call_file;
                            site.call_line = tree.site(call).call_line;
                        }
                        if cursor != child || sources.len() > 1 {
                            moved.push((site, tree.detail(cursor)));
                        }
                        children.push(Pending {
                            parent,
                            site,
                            sources: vec![cursor],
                        });
                    }
                }
                cursor = ContextId::new(tree.subtree(cursor).end);
            }
        }
    }
    if moved.is_empty() {
        children
    } else {
        merge_equal(tree, children, moved)
    }
}

/// Siblings that were alike before, as in databases without call lines, stay apart unless one like them has moved in.
fn merge_equal<'a>(
    tree: &'a Tree,
    children: Vec<Pending>,
    moved: Vec<(Site, Option<&'a str>)>,
) -> Vec<Pending> {
    let mut positions: FxHashMap<_, Option<usize>> =
        moved.into_iter().map(|key| (key, None)).collect();
    let mut merged: Vec<Pending> = Vec::new();
    for child in children {
        match positions.get_mut(&(child.site, tree.detail(child.sources[0]))) {
            Some(Some(position)) => merged[*position].sources.extend(child.sources),
            Some(unset) => {
                *unset = Some(merged.len());
                merged.push(child);
            }
            None => merged.push(child),
        }
    }
    merged
}
