//! The tree as the files have it, with each call below its line.

use rankscope::internal::{ContextId, Kind, Site, Tree};
use rustc_hash::FxHashMap;

pub struct StoredTree {
    /// By id. The ids after the tree's own are those of `added`.
    pub parents: Vec<u32>,
    /// Lines that make calls and have no cost, and an entry point for a tree that has none.
    added: Vec<Site>,
}

impl StoredTree {
    pub fn of(tree: &Tree) -> Self {
        let parents = tree
            .ids()
            .map(|context| tree.parent(context).unwrap_or(ContextId::ROOT).0)
            .collect();
        let mut stored = Self {
            parents,
            added: Vec::new(),
        };
        let mut entry = None;
        for outermost in tree
            .children(ContextId::ROOT)
            .filter(|&child| tree.kind(child) != Kind::Entry)
        {
            let site = Site {
                kind: Kind::Entry,
                ..Site::default()
            };
            stored.parents[outermost.index()] =
                *entry.get_or_insert_with(|| stored.add(site, ContextId::ROOT));
        }
        for parent in tree.ids().skip(1) {
            let lines = tree
                .children(parent)
                .filter(|&child| tree.kind(child) == Kind::Line);
            let mut lines: FxHashMap<_, _> = lines
                .map(|line| ((tree.site(line).file, tree.site(line).line), line.0))
                .collect();
            for call in tree.children(parent) {
                let &Site {
                    kind,
                    call_file: file,
                    call_line: line,
                    ..
                } = tree.site(call);
                if matches!(kind, Kind::Function | Kind::Inlined) && line > 0 {
                    let site = Site {
                        kind: Kind::Line,
                        file,
                        line,
                        ..Site::default()
                    };
                    stored.parents[call.index()] = *lines
                        .entry((file, line))
                        .or_insert_with(|| stored.add(site, parent));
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

    pub fn site(&self, tree: &Tree, id: u32) -> Site {
        let added = (id as usize).checked_sub(tree.count());
        added.map_or_else(
            || *tree.site(ContextId(id)),
            |position| self.added[position],
        )
    }

    /// Greater for a child than for its parent, though a line may stand after the calls on it.
    pub fn depth_order(&self, tree: &Tree, id: u32) -> (u32, bool) {
        if matches!(self.site(tree, id).kind, Kind::Line | Kind::Entry) {
            (self.parents[id as usize], true)
        } else {
            (id, false)
        }
    }
}
