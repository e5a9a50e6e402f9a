//! Which names a search finds.

use rustc_hash::FxHashMap;
use wildmatch::WildMatch;

use super::rows::RowId;
use super::view_table::Table;
use crate::analysis::names::demangle;
use crate::analysis::view::RowSite;
use crate::model::{FunctionId, Kind, Site};

/// Finds text anywhere in a name, stored or demangled, in any case. `*` and `?` stand for any letters and any one.
pub struct Matcher(Option<WildMatch>);

impl Matcher {
    /// Empty text finds nothing.
    pub fn new(text: &str) -> Self {
        let text = text.trim();
        if text.is_empty() {
            return Self(None);
        }
        Self(Some(WildMatch::new_case_insensitive(&format!("*{text}*"))))
    }

    pub fn matches(&self, stored_name: &str) -> bool {
        self.0.as_ref().is_some_and(|pattern| {
            pattern.matches(stored_name) || pattern.matches(&demangle(stored_name))
        })
    }

    /// A test for many rows, which judges each name once.
    pub fn for_rows(&self, table: &Table) -> impl FnMut(RowId) -> bool {
        let mut judged: FxHashMap<(usize, RowSite), bool> = FxHashMap::default();
        move |row| {
            let (run, side) = table.first_side(row);
            let RowSite { role, site } = table.views[run].site(side);
            let named_by = match site.kind {
                Kind::Loop | Kind::Line => Site {
                    function: FunctionId::default(),
                    ..site
                },
                _ => Site {
                    kind: site.kind,
                    function: site.function,
                    ..Site::default()
                },
            };
            *judged
                .entry((
                    run,
                    RowSite {
                        role,
                        site: named_by,
                    },
                ))
                .or_insert_with(|| self.matches(&table.name(row)))
        }
    }
}
