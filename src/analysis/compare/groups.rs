//! Pairs sibling rows of the bottom-up and flat views, which stand for code rather than for contexts.

use rustc_hash::FxHashMap;

use super::comparison::Side;
use super::functions::Class;
use super::keys::{Key, What};
use super::similar::take_equal;
use super::spelling::library;
use crate::analysis::names::path_ending;
use crate::analysis::view::{Aspect, Role, RowSite, View, ViewRow};
use crate::model::{ContextId, Kind, Scope, base_name};
use crate::order::OrderBy;

/// What is known of a row before any is paired.
struct Described<'a> {
    row: ViewRow,
    site: RowSite,
    /// The function that the row is named after, or that holds its loop.
    class: Class,
    /// The loop, line or call that it stands for, if any.
    key: Option<Key>,
    is_orphan: bool,
    name: &'a str,
    file: &'a str,
    module: &'a str,
}

impl<'a> Described<'a> {
    fn new(side: &'a Side, view: &dyn View, row: ViewRow) -> Self {
        let site = view.site(row);
        let anchor = view.anchor(row);
        let tree = &*side.tree;
        let is_caller = |&above: &ContextId| tree.kind(above).is_caller();
        let code = match anchor.aspect {
            Aspect::Caller(level) => {
                let frames = std::iter::once(anchor.context).chain(tree.ancestors(anchor.context));
                frames.filter(is_caller).nth(level as usize - 1)
            }
            Aspect::Within(_) => Some(anchor.context),
            _ if site.is_named_by_place() => Some(anchor.context),
            _ => None,
        };
        let symbols = tree.symbols();
        let function = tree.symbols().function(site.site.function);
        Self {
            row,
            site,
            class: side.classes[site.site.function.index()],
            key: code.map(|context| side.keys.get(context)),
            is_orphan: code.is_none_or(|context| side.keys.is_orphan(context)),
            name: &function.name,
            file: symbols.file(function.file),
            module: symbols.module(function.module),
        }
    }

    /// Rows pair only where this agrees.
    fn identity(&self) -> (Role, Class, bool) {
        (
            self.site.role,
            self.class,
            self.site.site.kind == Kind::Macro,
        )
    }
}

/// From whole paths down to base names: another build folder changes only how a path begins.
const ENDINGS: [usize; 5] = [usize::MAX, 4, 3, 2, 1];

type Lists<'a> = [Vec<&'a Described<'a>>; 2];

pub fn pair(sides: [&Side; 2], views: [&dyn View; 2], rows: [&[ViewRow]; 2]) -> Vec<[ViewRow; 2]> {
    let described = [0, 1].map(|side| {
        let mut described: Vec<_> = rows[side]
            .iter()
            .map(|&row| Described::new(sides[side], views[side], row))
            .collect();
        // Rows that nothing else tells apart pair in the order of their lines.
        described.order_by_key(|row| (row.site.site.line, row.site.site.call_line));
        described
    });
    let mut lists: Lists<'_> = described.each_ref().map(|rows| rows.iter().collect());
    let mut pairs = match described[0].first().map(|row| row.site.role) {
        Some(Role::Module) => pair_modules(&mut lists),
        Some(Role::File) => ENDINGS
            .into_iter()
            .flat_map(|parts| take_equal(&mut lists, |_, row| Some(path_ending(row.file, parts))))
            .collect(),
        _ => pair_code(&mut lists),
    };
    pairs.extend(pair_by_contexts(sides, views, &mut lists));
    pairs
        .into_iter()
        .map(|pair| pair.map(|described| described.row))
        .collect()
}

fn pair_modules<'a>(lists: &mut Lists<'a>) -> Vec<[&'a Described<'a>; 2]> {
    let mut pairs: Vec<_> = ENDINGS
        .into_iter()
        .flat_map(|parts| take_equal(lists, |_, row| Some(path_ending(row.module, parts))))
        .collect();

    pairs.extend(take_equal(lists, |_, row| library(row.module)));
    pairs
}

fn pair_code<'a>(lists: &mut Lists<'a>) -> Vec<[&'a Described<'a>; 2]> {
    let mut pairs = Vec::new();
    let code = |row: &Described<'_>| {
        let what = |key: Key| {
            if row.site.is_named_by_place() {
                Some(key.what)
            } else {
                None
            }
        };
        (row.identity(), row.key.map(|key| (what(key), key.line)))
    };
    for parts in ENDINGS {
        let exactly = |row: &'a Described<'a>| {
            (
                row.site.site.kind,
                row.name,
                path_ending(row.file, parts),
                path_ending(row.module, parts),
            )
        };
        pairs.extend(take_equal(lists, |_, row| Some((code(row), exactly(row)))));
    }
    for parts in [2, 1] {
        pairs.extend(take_equal(lists, |_, row| {
            Some((
                code(row),
                row.site.site.kind,
                row.name,
                path_ending(row.file, parts),
            ))
        }));
    }
    pairs.extend(take_equal(lists, |_, row| {
        Some((
            code(row),
            row.site.site.kind,
            base_name(row.file),
            base_name(row.module),
        ))
    }));
    pairs.extend(take_equal(lists, |_, row| {
        Some((code(row), row.site.site.kind))
    }));
    pairs.extend(take_equal(lists, |_, row| Some(code(row))));
    let has_moved = |row: &Described<'_>| row.is_orphan && !row.site.is_named_by_place();
    pairs.extend(take_equal(lists, |_, row| {
        if has_moved(row) {
            Some(row.identity())
        } else {
            None
        }
    }));
    pairs
}

/// Pairs a moved loop, or a renamed module or file, with the row that holds most partners of its contexts.
fn pair_by_contexts<'a>(
    sides: [&Side; 2],
    views: [&dyn View; 2],
    lists: &mut Lists<'a>,
) -> Vec<[&'a Described<'a>; 2]> {
    let is_container = |row: &Described<'_>| matches!(row.site.role, Role::Module | Role::File);
    let is_loop = |row: &Described<'_>| {
        row.site.role == Role::Code
            && matches!(
                row.key,
                Some(Key {
                    what: What::Loop(_),
                    ..
                })
            )
    };
    lists
        .iter_mut()
        .for_each(|rows| rows.retain(|row| is_container(row) || is_loop(row)));
    let contexts = |side: usize, row: &Described<'_>| {
        let mut contexts = Vec::new();
        views[side].contexts(row.row, Scope::Exclusive, &mut contexts);
        contexts
    };
    let holders: FxHashMap<ContextId, ViewRow> = lists[1]
        .iter()
        .flat_map(|row| {
            contexts(1, row)
                .into_iter()
                .map(|context| (context, row.row))
        })
        .collect();
    take_equal(lists, |side, row| {
        if side == 1 {
            return Some(row.row);
        }
        let own = contexts(0, row);
        let mut votes: FxHashMap<ViewRow, usize> = FxHashMap::default();
        let partners = own
            .iter()
            .filter_map(|&context| holders.get(&sides[0].partners.get(context)?));
        partners.for_each(|&holder| *votes.entry(holder).or_default() += 1);
        votes
            .into_iter()
            .find(|&(_, count)| 2 * count > own.len())
            .map(|(holder, _)| holder)
    })
}
