//! A row per procedure, with its callers below it. Every row shows cost of its top row's procedure.
//!
//! ```text
//! top-down    I  E      bottom-up     I  E
//! main       10  1      f             9  5
//!   f         9  3        from main   9  3
//!     f       6  2        from f      6  2
//!       g     4  4      g             4  4
//! ```

use rustc_hash::FxHashMap;

use super::grown::{Arrangement, Group, Groups, enclosing_procedure};
use super::{Anchor, Aspect, Role, RowSite};
use crate::model::{ContextId, FileId, FunctionId, Kind, Site, Tree};

pub struct BottomUp {
    /// For each function, the first with its name, file and line: the load module does not matter here.
    identities: Vec<FunctionId>,
}

impl BottomUp {
    pub fn new(tree: &Tree) -> Self {
        let mut first = FxHashMap::default();
        let functions = tree.symbols().functions().iter().enumerate();
        let identities = functions.map(|(index, function)| {
            *first
                .entry((&function.name, function.file, function.line))
                .or_insert(FunctionId::new(index))
        });
        Self {
            identities: identities.collect(),
        }
    }

    fn identity(&self, site: &Site) -> (FunctionId, Kind) {
        (self.identities[site.function.index()], site.kind)
    }
}

fn caller_of(tree: &Tree, frame: ContextId) -> Option<ContextId> {
    tree.ancestors(frame)
        .find(|&above| tree.kind(above).is_caller())
}

/// A top row's frames are its instances.
fn frames(group: &Group) -> &[ContextId] {
    if group.site.role == Role::Caller {
        &group.frames
    } else {
        &group.instances
    }
}

impl Arrangement for BottomUp {
    fn heap_bytes(&self) -> usize {
        size_of_val(&self.identities[..])
    }

    fn top_groups(&self, tree: &Tree, contexts: impl Iterator<Item = ContextId>) -> Vec<Group> {
        let mut groups = Groups::new();
        for context in contexts.filter(|&context| tree.kind(context).is_procedure()) {
            let site = tree.site(context);
            let make = || {
                Group::new(
                    RowSite::code(Site {
                        call_file: FileId(0),
                        call_line: 0,
                        ..*site
                    }),
                    Aspect::Itself,
                )
            };
            groups
                .entry(self.identity(site), make)
                .instances
                .push(context);
        }
        groups.finish()
    }

    fn groups_below(&self, tree: &Tree, group: &Group) -> Vec<Group> {
        let aspect = match group.aspect {
            Aspect::Caller(level) => Aspect::Caller(level + 1),
            _ => Aspect::Caller(1),
        };
        let mut groups = Groups::new();
        for (&instance, &frame) in group.instances.iter().zip(frames(group)) {
            let Some(caller) = caller_of(tree, frame) else {
                continue;
            };
            let Site {
                call_file,
                call_line,
                ..
            } = *tree.site(frame);
            let site = Site {
                call_file,
                call_line,
                ..*tree.site(caller)
            };
            let make = || {
                Group::new(
                    RowSite {
                        role: Role::Caller,
                        site,
                    },
                    aspect,
                )
            };
            let below = groups.entry((self.identity(&site), call_line), make);
            below.instances.push(instance);
            below.frames.push(caller);
        }
        groups.finish()
    }

    fn has_groups_below(&self, tree: &Tree, group: &Group) -> bool {
        frames(group)
            .iter()
            .any(|&frame| caller_of(tree, frame).is_some())
    }

    fn route(&self, tree: &Tree, anchor: Anchor) -> Option<Vec<ContextId>> {
        let callers = if let Aspect::Caller(level) = anchor.aspect {
            level as usize
        } else {
            0
        };
        Some(vec![
            enclosing_procedure(tree, anchor.context)?;
            callers + 1
        ])
    }
}
