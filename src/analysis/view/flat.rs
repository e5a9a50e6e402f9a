//! The program's code summed over all contexts: module > file > function > loops, lines and calls.

use std::hash::Hash;

use super::grown::{Arrangement, Group, Groups};
use super::{Anchor, Aspect, FlatLevel, Role, RowSite};
use crate::model::{ContextId, FileId, FunctionId, Kind, Site, Tree};

pub struct Flat(pub FlatLevel);

impl Arrangement for Flat {
    fn top_groups(&self, tree: &Tree, mut contexts: impl Iterator<Item = ContextId>) -> Vec<Group> {
        let procedures = contexts
            .by_ref()
            .filter(|&context| tree.kind(context).is_procedure());
        match self.0 {
            FlatLevel::Module => by_module(tree, procedures),
            FlatLevel::File => by_file(tree, procedures),
            FlatLevel::Function => by_function(tree, procedures, |site| site.function),
            FlatLevel::Name => by_function(tree, procedures, |site| {
                &tree.symbols().function(site.function).name
            }),
            FlatLevel::Loop => all_loops(tree, contexts),
        }
    }

    fn groups_below(&self, tree: &Tree, group: &Group) -> Vec<Group> {
        match group.site.role {
            Role::Module => by_file(tree, group.instances.iter().copied()),
            Role::File => by_function(tree, group.instances.iter().copied(), |site| site.function),
            Role::Code => parts(tree, group),
            Role::Call | Role::Caller => Vec::new(),
        }
    }

    fn has_groups_below(&self, tree: &Tree, group: &Group) -> bool {
        match group.site.role {
            Role::Module | Role::File => true,
            Role::Code => group
                .instances
                .iter()
                .any(|&instance| tree.subtree(instance).len() > 1),
            Role::Call | Role::Caller => false,
        }
    }

    fn route(&self, tree: &Tree, anchor: Anchor) -> Option<Vec<ContextId>> {
        let levels_above_functions: usize = match self.0 {
            FlatLevel::Module => 2,
            FlatLevel::File => 1,
            FlatLevel::Function | FlatLevel::Loop | FlatLevel::Name => 0,
        };
        let (least_steps, levels) = match anchor.aspect {
            Aspect::Module => (0, levels_above_functions.checked_sub(2)?),
            Aspect::File => (0, levels_above_functions.checked_sub(1)?),
            Aspect::Within(steps) => (steps as usize, levels_above_functions),
            Aspect::Itself | Aspect::Caller(_) => (0, levels_above_functions),
        };
        let is_top = |kind: Kind| {
            if self.0 == FlatLevel::Loop {
                kind == Kind::Loop
            } else {
                kind.is_procedure()
            }
        };
        let mut route = Vec::new();
        for context in std::iter::once(anchor.context).chain(tree.ancestors(anchor.context)) {
            route.push(context);
            if route.len() > least_steps && is_top(tree.kind(context)) {
                route.extend(std::iter::repeat_n(context, levels));
                route.reverse();
                return Some(route);
            }
        }
        None
    }
}

fn container(tree: &Tree, procedure: ContextId, role: Role, aspect: Aspect) -> Group {
    let file = if role == Role::File {
        tree.function(procedure).file
    } else {
        FileId(0)
    };
    let site = Site {
        kind: Kind::Function,
        function: tree.site(procedure).function,
        file,
        ..Site::default()
    };
    Group::new(RowSite { role, site }, aspect)
}

fn by_module(tree: &Tree, procedures: impl Iterator<Item = ContextId>) -> Vec<Group> {
    let mut groups = Groups::new();
    for procedure in procedures {
        let make = || container(tree, procedure, Role::Module, Aspect::Module);
        groups
            .entry(tree.function(procedure).module, make)
            .instances
            .push(procedure);
    }
    groups.finish()
}

fn by_file(tree: &Tree, procedures: impl Iterator<Item = ContextId>) -> Vec<Group> {
    let mut groups = Groups::new();
    for procedure in procedures {
        let function = tree.function(procedure);
        let make = || container(tree, procedure, Role::File, Aspect::File);
        groups
            .entry((function.module, function.file), make)
            .instances
            .push(procedure);
    }
    groups.finish()
}

fn by_function<K: Eq + Hash>(
    tree: &Tree,
    procedures: impl Iterator<Item = ContextId>,
    identity: impl Fn(&Site) -> K,
) -> Vec<Group> {
    let mut groups = Groups::new();
    for procedure in procedures {
        let site = tree.site(procedure);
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
        let group = groups.entry(identity(site), make);
        group.instances.push(procedure);
        // A function that is only sometimes inlined is a function.
        if site.kind == Kind::Function {
            group.site.site.kind = Kind::Function;
        }
    }
    groups.finish()
}

/// Nested loops are listed too, since the innermost ones hold the exclusive cost.
fn all_loops(tree: &Tree, contexts: impl Iterator<Item = ContextId>) -> Vec<Group> {
    let mut hosts = vec![FunctionId(0); tree.count()];
    let mut groups = Groups::new();
    for context in contexts.skip(1) {
        let site = tree.site(context);
        let inherited = tree
            .parent(context)
            .map_or(FunctionId(0), |parent| hosts[parent.index()]);
        hosts[context.index()] = if site.kind.is_procedure() {
            site.function
        } else {
            inherited
        };
        if site.kind == Kind::Loop {
            let depth = tree
                .ancestors(context)
                .take_while(|&above| !tree.kind(above).is_frame())
                .take(MOST_NESTING);
            let key = (inherited, site.file, site.line, depth.count());
            // The host's function tells the reader whose loop this is.
            let make = || {
                Group::new(
                    RowSite::code(Site {
                        function: inherited,
                        ..*site
                    }),
                    Aspect::Itself,
                )
            };
            groups.entry(key, make).instances.push(context);
        }
    }
    groups.finish()
}

/// Loops on one line, as an array statement makes them, are told apart by their depth up to here.
const MOST_NESTING: usize = 64;

fn parts(tree: &Tree, whole: &Group) -> Vec<Group> {
    let aspect = match whole.aspect {
        Aspect::Within(steps) => Aspect::Within(steps + 1),
        _ => Aspect::Within(1),
    };
    let mut groups = Groups::new();
    for part in whole
        .instances
        .iter()
        .flat_map(|&instance| tree.children(instance))
    {
        let site = *tree.site(part);
        let role = if site.kind.is_frame() {
            Role::Call
        } else {
            Role::Code
        };
        groups
            .entry(site, || Group::new(RowSite { role, site }, aspect))
            .instances
            .push(part);
    }
    let mut groups = groups.finish();
    // The parts of an outer instance can follow those of an instance nested in it.
    groups
        .iter_mut()
        .for_each(|group| group.instances.sort_unstable());
    groups
}
